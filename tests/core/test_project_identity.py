"""A path is not an identity: which folders share notes, and which are kept apart."""

import json
import shutil

import pytest

from morrow import Memory
from morrow.config import marks
from morrow.config.environment import read_environment
from morrow.journal import operations
from morrow.service.notes.projects import relink, relink_candidates
from morrow.service.sharing.drives import add_drive, use_drive
from tests.core.test_projects import TEMPLATE, save, seen
from tests.world import git


def key_of(world, folder):
    with world.context(cwd=folder) as context:
        return context.project.key


def offered(world, folder):
    with world.context(cwd=folder) as context:
        return relink_candidates(context)


def point(folder, url):
    git(folder, "remote", "set-url", "origin", url)


@pytest.fixture
def read_only_git(monkeypatch):
    """Root can write anywhere, so the refusal is scripted."""
    monkeypatch.setattr(marks, "_give", lambda *_: False)


@pytest.mark.parametrize("kind", ["remote", "no remote", "no commit", "plain"])
def test_folders_that_take_turns_at_one_path_keep_their_own_notes(world, read_only_git, kind):
    mount = world.root / "workspace"
    for name in "ab":
        if kind in ("remote", "no remote"):
            world.repository(name, remote=f"https://example.org/{name}/app" if kind == "remote" else None)
        else:
            (world.root / name).mkdir()
        if kind == "no commit":
            git(world.root / name, "init", "-q")
    for turn, name in enumerate("abab"):
        (world.root / name).rename(mount)
        assert seen(mount) == ([] if turn < 2 else [name])
        save(mount, name)
        mount.rename(world.root / name)


@pytest.mark.parametrize("becomes_repository", [False, True])
def test_a_new_folder_at_a_deleted_ones_path_is_only_offered_its_notes(world, becomes_repository):
    folder = world.root / "scratch"
    folder.mkdir()
    save(folder)
    key = key_of(world, folder)
    folder.rmdir()
    folder.mkdir()
    if becomes_repository:
        git(folder, "init", "-q")
    assert (seen(folder), offered(world, folder)) == ([], [key])


@pytest.mark.parametrize("remote", [TEMPLATE, None])
def test_a_copy_is_apart_even_where_the_original_was(world, remote):
    original = world.repository("workspace", remote=remote)
    save(original)
    copy = shutil.copytree(original, world.root / "copy", copy_function=shutil.copy)
    if remote:
        point(copy, "https://example.org/other/app")
    original.rename(world.root / "away")
    assert seen(copy.rename(original)) == []


@pytest.mark.parametrize("where", ["copy", "original"])
@pytest.mark.parametrize("copy_is_first", [False, True])
def test_a_copy_with_no_remote_does_not_pass_for_its_moved_original(world, where, copy_is_first):
    original = world.repository("original")
    save(original)
    key = key_of(world, original)
    copy = shutil.copytree(original, world.root / "copy")
    moved = original.rename(world.root / "moved")
    copy = copy.rename(world.root / where)
    order = (copy, moved) if copy_is_first else (moved, copy)
    assert {folder: seen(folder) for folder in order} == {copy: [], moved: ["fact"]}
    assert offered(world, copy) == [key]


def test_of_two_folders_with_one_unproven_mark_only_the_first_gets_the_notes(world):
    save(world.project)
    (world.project / ".git/morrow-folder").unlink()  # 0.1.0 wrote none.
    copy = shutil.copytree(world.project, world.root / "copy")
    assert [seen(world.project.rename(world.root / "moved")), seen(copy)] == [["fact"], []]


def test_a_repository_that_moves_to_a_new_disk_with_the_home_keeps_its_notes(world):
    save(world.project)
    for folder in (world.project, world.home):
        shutil.copytree(folder.rename(world.root / f"old-{folder.name}"), folder, symlinks=True)
    assert seen(world.project) == ["fact"]


def working_copy(world, kind):
    root, source = world.root, world.project
    if kind == "shallow":
        git(source, "commit", "-q", "--allow-empty", "-m", "More")
        git(root, "clone", "-q", "--depth=1", source.as_uri(), "copy")
    elif kind == "worktree of a bare clone":
        git(root, "clone", "-q", "--bare", source, "bare.git")
        git(root / "bare.git", "worktree", "add", "-q", root / "copy")
    elif kind == "clone of a mirror":
        git(root, "clone", "-q", "--mirror", source, "bare.git")
        git(root, "clone", "-q", "bare.git", "copy")
    elif kind == "separate git folder":
        git(root, "clone", "-q", "--separate-git-dir", root / "store", source, "copy")
    elif kind == "jj workspace":
        (source / ".jj/repo/store").mkdir(parents=True)
        (source / ".jj/repo/store/git_target").write_text("../../../.git")
        (root / "copy/.jj").mkdir(parents=True)
        (root / "copy/.jj/repo").write_text(str(source / ".jj/repo"))
    elif kind == "jj clone":
        git(root, "clone", "-q", "--bare", source, "copy/.jj/repo/store/git")
        (root / "copy/.jj/repo/store/git_target").write_text("git")
    elif kind == "sapling":
        git(source, "remote", "add", "origin", "git@github.com:acme/shop.git")
        (root / "copy/.sl").mkdir(parents=True)
        (root / "copy/.sl/requires").touch()
        (root / "copy/.sl/config").write_text("[paths]\ndefault = ssh://git@ssh.github.com:443/acme/shop\n")
    (root / "copy/src").mkdir()
    return root / "copy/src"


@pytest.mark.parametrize("copy_is_first", [False, True])
@pytest.mark.parametrize(
    "kind",
    [
        "shallow",
        "worktree of a bare clone",
        "clone of a mirror",
        "separate git folder",
        "jj workspace",
        "jj clone",
        "sapling",
    ],
)
def test_every_working_copy_of_one_repository_shares_its_notes(world, kind, copy_is_first):
    folders = [world.project, working_copy(world, kind)]
    first, second = reversed(folders) if copy_is_first else folders
    save(first)
    save(first, "local", scope="workspace")
    assert seen(second) == ["fact"]


@pytest.mark.parametrize("who_leaves", ["first", "second"])
def test_a_templates_clones_each_keep_their_own_notes_when_they_part(world, who_leaves):
    clones = {name: world.repository(name, remote=TEMPLATE) for name in ("first", "second")}
    for name, folder in clones.items():
        save(folder, name, guard=f"make {name}")
        with Memory(folder) as memory:
            memory.propose(f"{name} waits")
    with Memory(clones["first"]) as memory:
        memory.rename("second", "renamed")
    point(clones[who_leaves], "https://example.org/client/app")
    for name, notes in [("first", ["first"]), ("second", ["renamed"])]:
        with Memory(clones[name]) as memory:
            assert [(note.name, note.origin) for note in memory.list()] == [(notes[0], "owner")]
            assert [proposal.change.subject.path.split("/")[2] for proposal in memory.inbox()] == [
                f"{name}-waits.md"
            ]


@pytest.mark.parametrize("who_leaves", ["first", "second"])
def test_a_templates_clones_part_even_if_they_are_never_seen_together(world, who_leaves):
    mount = world.root / "workspace"

    def mounted(name, action):
        (world.root / name).rename(mount)
        action(name)
        names = seen(mount)
        mount.rename(world.root / name)
        return names

    for name in ("first", "second"):
        world.repository(name, remote=TEMPLATE)
        mounted(name, lambda name: save(mount, name))
    mounted(who_leaves, lambda _: point(mount, "https://example.org/client/app"))
    assert [mounted(name, str) for name in ("second", "first")] == [["second"], ["first"]]


@pytest.mark.parametrize("order", [("first", "second"), ("second", "first")])
def test_clones_of_a_renamed_repository_come_together_again(world, order):
    clones = {name: world.repository(name, remote=TEMPLATE) for name in ("first", "second")}
    for name, folder in clones.items():
        save(folder, name)
    for name in order:
        point(clones[name], "https://example.org/acme/renamed")
        assert name in seen(clones[name])
    assert [seen(folder) for folder in clones.values()] == [["first", "second"]] * 2


def parted_after_an_older_release(world):
    """Two clones of a template, with notes of which the journal cannot say where they were saved."""
    first, second = (world.repository(name, remote=TEMPLATE) for name in ("first", "second"))
    log = world.user_home / ".claude/projects/second/s1.jsonl"
    log.parent.mkdir(parents=True)
    said = {
        "type": "user",
        "sessionId": "s1",
        "cwd": str(second),
        "message": {"role": "user", "content": "Hi"},
    }
    log.write_text(json.dumps(said | {"timestamp": "2027-01-01T00:00:00Z"}) + "\n")
    save(first, "typed")
    save(first, "guarded", guard="make deploy")
    with Memory(second) as memory:
        memory.agent("claude", "s1", connected=True).remember("traced")
    with world.context() as context:
        context.storage.journal.execute("DELETE FROM made_in_clones")
    save(first, "recorded")
    return first, second


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("used_between", [False, True])
def test_an_older_note_follows_its_session_or_else_waits_once_both_clones_have_left(
    world, order, used_between
):
    first, second = parted_after_an_older_release(world)
    for folder in (first, second)[::order]:
        if used_between:
            assert "typed" in seen(first)
        point(folder, f"https://example.org/{folder.name}/app")
    assert [seen(first), seen(second), seen(first)][1:] == [["traced"], ["guarded", "recorded"]]
    with Memory(second) as memory:
        for proposal in memory.inbox():
            memory.approve(proposal.id)
    assert [seen(first), seen(second)] == [["guarded", "recorded"], ["guarded", "traced", "typed"]]


def test_older_notes_stay_through_a_rename_of_their_repository(world):
    clones = parted_after_an_older_release(world)
    for folder in clones:
        point(folder, "https://example.org/acme/renamed")
        assert "typed" in seen(clones[0])
    assert seen(clones[1]) == ["guarded", "recorded", "traced", "typed"]


def test_a_submodule_is_offered_its_parents_notes(world):
    git(world.project, "-c", "protocol.file.allow=always", "submodule", "add", world.repository("lib"), "lib")
    save(world.project)
    assert offered(world, world.project / "lib") == [key_of(world, world.project)]


def test_what_was_registered_by_path_alone_keeps_its_notes(world, read_only_git):
    plain = world.root / "plain"
    plain.mkdir()
    registry = {"plain-1": {"name": "plain", "folder": str(plain)}}
    registry["shop-1"] = {"name": "shop", "folder": str(world.project)}
    (world.home / "projects.json").write_text(json.dumps(registry))
    for _ in range(2):
        assert [key_of(world, plain), key_of(world, world.project)] == ["plain-1", "shop-1"]
    plain.rmdir()
    plain.mkdir()
    assert key_of(world, plain) != "plain-1"


def test_relinking_moves_all_notes_and_proposals_at_once(world):
    other = world.repository("other")
    save(other, "Theirs", name="fact")
    save(world.project, "See [[fact]]", name="fact-a")
    for name in ("fact", "x", "y"):
        save(world.project, f"Ours {name}", name=name)
    left = key_of(world, world.project)
    save(world.project, f"See [[projects/{left}/x]]", name="mine", scope="user")
    with Memory(world.project) as memory:
        memory.propose("New", name="new")
        memory.propose("Ours, changed", name="fact")
    with world.context() as context:
        key = relink(context, key_of(world, other), with_notes=True).key
        journal = context.storage.journal
        assert len([o for o in operations.touching(journal, [f"projects/{key}"]) if o.kind == "rename"]) == 2
        assert operations.followed(journal, f"projects/{left}/fact.md") == f"projects/{key}/fact-2.md"
    with Memory(other) as memory:
        for proposal in memory.inbox():
            memory.approve(proposal.id)
        bodies = {note.name: memory.show(note.name).body for note in memory.list()}
    assert bodies == {
        "fact": "Theirs",
        "fact-2": "Ours, changed",
        "fact-a": "See [[fact-2]]",
        "mine": f"See [[projects/{key}/x]]",
        "new": "New",
        "x": "Ours x",
        "y": "Ours y",
    }


def test_what_is_cloned_from_or_lies_in_a_work_repository_uses_its_drive(world):
    work = world.repository("work", remote="git@example.org:acme/app.git")
    inner = world.repository("work/vendor/lib", remote="https://example.org/public/lib")
    git(world.root, "clone", "-q", work, "second")
    with world.context() as context:
        add_drive(context, "work", ["https://example.org/acme"])
    homes = [
        read_environment(world.home, folder).home for folder in (inner, world.root / "second", world.project)
    ]
    assert homes == [world.home / "drives/work", world.home / "drives/work", world.home]


def test_an_ssh_alias_stands_for_its_host(world):
    (world.user_home / ".ssh").mkdir()
    (world.user_home / ".ssh/config").write_text("Host gh-work other\n  HostName GitHub.com\n  User git\n")
    aliased = world.repository("aliased", remote="git@gh-work:acme/app.git")
    with world.context() as context:
        add_drive(context, "work", ["github.com/acme"])
    assert read_environment(world.home, aliased).home == world.home / "drives/work"
    save(aliased)
    assert seen(world.repository("direct", remote="https://github.com/acme/app")) == ["fact"]


def test_tracked_files_that_look_like_a_repository_are_part_of_the_project(world):
    for name in ("bare/HEAD", "bare/objects/x", "other/.hg/requires"):
        (world.project / name).parent.mkdir(parents=True, exist_ok=True)
        (world.project / name).write_text("x")
    git(world.project, "add", ".")
    git(world.project, "commit", "-qm", "Fixtures")
    save(world.project)
    assert [seen(world.project / name) for name in ("bare", "other")] == [["fact"]] * 2


def test_a_repository_that_cannot_be_written_can_choose_its_drive(world, read_only_git):
    with world.context() as context:
        add_drive(context, "work")
        use_drive(context, "work")
    assert read_environment(world.home, world.project).home == world.home / "drives/work"
