import os
import subprocess
from pathlib import Path

import pytest

from morrow.service.sharing.checkouts import close_checkout, open_checkout, save_checkout
from tests.fakes import github_token
from tests.world import MORROW, git, names


@pytest.fixture
def folder(owner, agent):
    agent.remember("- one\n- two", name="topic", description="A topic")
    owner.remember("The owner's rule", name="rule")
    return owner.show("topic").path.rpartition("/")[0]


def checkout(world):
    return Path(world.json("checkout")["path"])


def append(path, text):
    with open(path, "a") as file:
        file.write(text)


def test_a_checkout_holds_only_what_the_session_may_see(world, agent, folder):
    world.run("remember", "Another project's note", cwd=world.repository("other"))
    agent.propose("Text that waits")
    root = checkout(world)
    everything = git(root, "cat-file", "--batch-all-objects", "--batch")
    assert "The owner's rule" in everything and "Another" not in everything and "waits" not in everything
    assert git(root, "status", "--porcelain") == ""
    assert names(world.json("list", cwd=root / folder)) == ["rule", "topic"]


def test_its_changes_pass_the_screen_and_the_review_table(world, owner, folder):
    root, token = checkout(world), github_token()
    append(root / folder / "topic.md", "- three\n")
    append(root / folder / "rule.md", "Or not\n")
    append(root / folder / "leak.md", token)
    (root / "projects/other").mkdir()
    append(root / "projects/other/planted.md", "text")
    owner.remember("Saved meanwhile", name="meanwhile")
    saving = world.json("sync", cwd=root, expect=1)
    assert saving["saved"] == [f"{folder}/topic.md"]
    assert [proposal["name"] for proposal in saving["proposed"]] == ["rule"]
    assert set(saving["refused"]) == {f"{folder}/leak.md", "projects/other/planted.md"}
    assert (owner.show("topic").body, owner.show("rule").body) == (
        "- one\n- two\n- three",
        "The owner's rule",
    )
    assert (root / folder / "meanwhile.md").exists() and "Or not" not in (
        root / folder / "rule.md"
    ).read_text()
    assert (root / folder / "leak.md").read_text() == token
    assert token not in git(root, "cat-file", "--batch-all-objects", "--batch")


def test_a_stale_edit_goes_to_the_inbox(world, owner, agent, folder):
    root = checkout(world)
    agent.edit("topic", "- ONE\n- two")
    note = root / folder / "topic.md"
    note.write_text(note.read_text().replace("- one", "- uno"))
    git(root, "commit", "-qam", "Remember")
    world.run("sync", cwd=root)
    assert owner.show("topic").body == "- ONE\n- two"
    assert [(item["action"], item["body"]) for item in world.json("inbox")] == [("conflict", "- uno\n- two")]
    assert git(root, "status", "--porcelain") == ""


def test_sixteen_checkouts_saving_at_once_lose_nothing(world, owner, folder):
    with world.context() as context:
        roots = [open_checkout(context) for _ in range(16)]
    for number, root in enumerate(roots):
        append(root / folder / "topic.md", f"- line {number}\n")
        append(root / folder / f"own-{number}.md", f"Note {number}")
    saving = [subprocess.Popen([MORROW, "sync"], cwd=root, stdout=subprocess.DEVNULL) for root in roots]
    assert [process.wait() for process in saving] == [0] * 16
    assert sorted(owner.show("topic").body.split("\n")) == sorted(
        ["- one", "- two", *(f"- line {n}" for n in range(16))]
    )
    assert len(owner.list()) == 18


def test_finished_checkouts_are_removed_but_never_with_unsaved_edits(world, owner, folder):
    saved, unsaved, done = (checkout(world) for _ in range(3))
    append(unsaved / folder / "draft.md", "Not saved yet")
    append(done / folder / "MEMORY.md", "- A bullet in the index\n")
    world.run("checkout", "--done", cwd=done)
    for root in (saved, unsaved):
        os.utime(root / ".git/morrow-project", (0, 0))
    checkout(world)
    assert [root.exists() for root in (saved, unsaved, done)] == [False, True, False]
    assert owner.show("a-bullet-in-the-index").origin == "agent"


@pytest.mark.parametrize("name", [".draft.md", ".ideas/one.md", "user/#rule.md#", "user/draft.md~"])
def test_a_checkout_with_text_in_a_hidden_file_is_kept(world, folder, name):
    with world.context() as context:
        root = open_checkout(context)
        (root / name).parent.mkdir(exist_ok=True)
        append(root / name, "Typed")
        save_checkout(context, root)
    assert close_checkout(root) == [f"{name} (hidden, so never saved)"]
    assert (root / name).read_text() == "Typed"


@pytest.mark.parametrize("name", ["topic.md", "new.md"])
def test_text_that_is_only_staged_outlasts_a_save_and_keeps_the_checkout(world, folder, name):
    path = f"{folder}/{name}"
    with world.context() as context:
        root = open_checkout(context)
        append(root / path, "Only staged\n")
        git(root, "add", path)
        (root / path).unlink()
        git(root, "restore", "--source=HEAD", f"{folder}/topic.md")
        save_checkout(context, root)
    assert close_checkout(root) == [f"{path} (only staged)"]
    assert "Only staged" in git(root, "show", f":{path}")


@pytest.mark.parametrize("trouble", ["split", "ruined", "locked"])
def test_no_state_of_gits_index_stops_a_save(world, owner, folder, trouble):
    with world.context() as context:
        root = open_checkout(context)
        append(root / folder / "topic.md", "- staged\n")
        git(root, "-c", f"core.splitIndex={trouble == 'split'}", "add", "-A")
        (root / folder / "topic.md").write_text("Reworded")
        if trouble != "split":
            (root / ".git" / ("index" if trouble == "ruined" else "index.lock")).write_bytes(b"DIRC")
        assert save_checkout(context, root).saved == [f"{folder}/topic.md"]
    assert owner.show("topic").body == "Reworded"
    assert ("- staged" in git(root, "show", f":{folder}/topic.md")) == (trouble == "locked")


def test_what_holds_no_text_of_its_own_does_not_keep_a_checkout(world, owner, folder):
    with world.context() as context:
        root = open_checkout(context)
        topic = root / folder / "topic.md"
        topic.with_suffix(".md~").write_bytes(topic.read_bytes())
        append(root / ".DS_Store", "Icons")
        append(root / "user/.keep", "")
        append(topic, "- three\n")
        git(root, "add", topic)
        append(topic, "- four\n")
        save_checkout(context, root)
    assert (close_checkout(root), root.exists()) == ([], False)
    assert owner.show("topic").body.endswith("- three\n- four")
