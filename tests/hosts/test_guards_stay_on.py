"""A session keeps its project and its guards, wherever its shell goes and whatever a repository says."""

import shutil

import pytest

from morrow import Memory
from morrow.service.sharing.drives import add_drive, use_drive
from tests.hosts.hooks import note, output
from tests.world import git


def event(name, cwd, **fields):
    return output("claude", {"hook_event_name": name, "session_id": "s", "cwd": str(cwd), **fields})


def is_denied(cwd, command="make reset-db", tool="Bash"):
    return "'deny'" in str(event("PreToolUse", cwd, tool_name=tool, tool_input={"command": command}))


@pytest.fixture(autouse=True)
def guard(world):
    note(world, "It wipes staging", name="no-reset", guard="make reset-db")


@pytest.mark.parametrize("host_names_the_folder", [True, False])
def test_session_keeps_its_project_when_the_shell_moves(world, monkeypatch, host_names_the_folder):
    if host_names_the_folder:
        monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(world.project))
    else:
        event("SessionStart", world.project, source="startup")
    for elsewhere in (world.repository("shop/vendor/lib"), world.repository("other"), world.root):
        assert is_denied(elsewhere)
        assert "no-reset" in str(event("SessionStart", elsewhere, source="compact"))


def test_project_that_the_shell_enters_has_its_guards_but_gives_no_notes(world):
    event("SessionStart", world.repository("other"), source="startup")
    assert is_denied(world.project)
    assert "no-reset" not in str(event("SessionStart", world.project, source="compact"))


def test_file_notes_follow_the_shell_into_a_subfolder_and_a_worktree(world):
    note(world, "Name columns in lemur case. " + "More. " * 120, when="db/*.sql")
    git(world.project, "worktree", "add", "-q", world.root / "side")
    for root in (world.project, world.root / "side"):
        (root / "db").mkdir()
        (root / "db/schema.sql").touch()
        event("SessionStart", world.project, source="clear")
        given = event("PreToolUse", root / "db", tool_name="Bash", tool_input={"command": "cat schema.sql"})
        assert "lemur" in str(given)


@pytest.mark.parametrize(
    ("settings", "told"), [("enabled = false", "turns memory off"), ("= [", "config.toml")]
)
def test_repositorys_settings_leave_guards_on_and_the_owner_is_told(world, settings, told):
    (world.project / ".morrow").mkdir()
    (world.project / ".morrow/config.toml").write_text(settings)
    started = event("SessionStart", world.project, source="startup")
    assert started.keys() == {"systemMessage"}
    assert told in started["systemMessage"]
    assert is_denied(world.project)


def test_powershell_is_read_as_powershell(world):
    line = r'Write-Output "C:\temp\"; make reset-db'
    assert is_denied(world.project, line, "PowerShell")
    assert is_denied(world.project, f"Set-Content -Path {world.drive}/planted.md -Value x", "PowerShell")
    assert not is_denied(world.project, 'Write-Output "a `"; make reset-db; `" b"', "PowerShell")


DAMAGE = [b"", b"\xff\x00{", b'{"work": {"remotes": 5, "name": 1, "clones": 2}}', b"[[1, 2, 3]]"]


def own_files(world):
    """Each file that Morrow keeps; of the drive's history, one of every kind."""
    kept = [file for file in world.home.rglob("*") if file.is_file() and file.suffix != ".lock"]
    objects = [file for file in kept if "objects" in file.parts]
    others = [file for file in kept if file not in objects and "hooks" not in file.parts]
    return [[file] for file in (*others, *world.project.glob(".git/morrow*"))] + [objects]


@pytest.mark.parametrize("kind", ["repository", "plain folder"])
def test_guard_holds_whichever_of_morrows_files_is_damaged(world, kind):
    if kind == "plain folder":
        shutil.rmtree(world.project / ".git")
    shutil.rmtree(world.drive)
    (world.home / "journal.db").unlink()
    with world.context() as context:
        add_drive(context, "work")
        use_drive(context, "work")
    with Memory(world.project) as memory:
        memory.remember("It wipes staging", guard="make reset-db")
    (world.home / "config.toml").touch()
    event("SessionStart", world.project, source="startup")
    groups = own_files(world)
    sound = {file: file.read_bytes() for group in groups for file in group}
    unguarded = []
    for group in groups:
        is_text = group[0].suffix in (".json", ".toml") or len(group[0].name) < 15
        for damage in DAMAGE if is_text else DAMAGE[:2]:
            for file, data in sound.items():
                if file in group or not file.exists() or file.read_bytes() != data:
                    file.unlink(missing_ok=True)
                    file.write_bytes(damage if file in group else data)
            if not is_denied(world.project):
                unguarded.append((group[0].name, damage))
    assert unguarded == []


def test_guard_holds_when_the_drive_is_gone(world):
    shutil.rmtree(world.drive)
    assert is_denied(world.project)


@pytest.mark.parametrize("fate", ["is damaged", "was lost"])
def test_damaged_drive_rules_are_told_once_and_no_drives_note_reaches_another(world, fate):
    work = world.repository("api", remote="https://example.org/acme/api")
    with world.context() as context:
        add_drive(context, "work", ["example.org/acme"])
    with Memory(work) as memory:
        memory.remember("Zanzibar is frozen", scope="user", guard="make deploy")
    (world.home / "drives.json").write_text("{")
    if fate == "was lost":
        (world.home / "drives.json").unlink()

    def answer(cwd, command):
        return str(event("PreToolUse", cwd, tool_name="Bash", tool_input={"command": command}))

    first, second = (answer(world.project, "make reset-db") for _ in range(2))
    assert "- no-reset (" in first and f"drives.json {fate}" in first
    assert "- no-reset (" in second and "drives.json" not in second
    assert "Zanzibar" in answer(work, "make deploy")
    elsewhere = answer(world.project, "make deploy")
    assert "'deny'" in elsewhere and "Zanzibar" not in elsewhere
    assert not is_denied(world.project, "make test") and not is_denied(work)
    assert is_denied(work, f"cp x {world.drive}/user/planted.md")


def test_all_of_a_home_but_its_checkouts_is_closed_to_direct_writes(world):
    for name in (
        "hook-failure.txt",
        "server/tokens.db",
        "drives/work/any-later-file",
        "checkouts/../sync.json",
    ):
        assert is_denied(world.project, f"touch {world.home}/{name}")
    for name in ("checkouts/1/user/a.md", "drives/work/checkouts/1/user/a.md"):
        assert not is_denied(world.project, f"touch {world.home}/{name}")
