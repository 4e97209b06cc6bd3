"""`morrow setup` with the notes and sessions that the hosts have already."""

import json
import os
import pty
import subprocess

import pytest

from morrow.service.delivery.feedback import mute
from morrow.service.notes.host_memory.handing_back import hand_back, kept_by
from tests.hosts.sessions import session
from tests.rig.run import needs_hosts
from tests.stores.own_memory import OwnMemory, note_text
from tests.world import MORROW, names


@pytest.fixture
def own(world):
    world.configure(embedding_model="none")
    memory = OwnMemory(world)
    memory.write("staging-database-port", "The staging database listens on port 5433.")
    return memory


def typed_at_setup(world, *answers):
    ours, theirs = pty.openpty()
    os.write(ours, "".join(f"{answer}\n" for answer in answers).encode())
    try:
        done = subprocess.run(
            [MORROW, "setup", "claude"], stdin=theirs, capture_output=True, text=True, timeout=60, check=True
        )
    finally:
        os.close(ours)
        os.close(theirs)
    return done.stdout + done.stderr


def claude_settings(world):
    return json.loads((world.user_home / ".claude/settings.json").read_text(encoding="utf-8"))


def memory_findings(world, expect=0):
    return [found for found in world.json("doctor", expect=expect)["findings"] if found["check"] == "memory"]


def notes_in(world, project):
    return names(world.json("list", cwd=project))


def test_from_anywhere_every_project_gets_its_own_notes_in_its_own_drive(world, own):
    dashed, work = world.repository("my-app.v2/sub_dir"), world.repository("work/api")
    world.run("drive", "add", "work", "--folder", work.parent)
    OwnMemory(world, dashed).write("dashed", "In a path that Claude Code spells ambiguously")
    OwnMemory(world, work).write("internal", "For work alone")
    OwnMemory(world, world.root / "deleted").write("orphan", "Of a project that is gone")
    record = {"type": "user", "sessionId": "s", "cwd": str(world.project), "message": {"content": "hi"}}
    (own.folder.parent / "s.jsonl").write_text(json.dumps(record) + "\n", encoding="utf-8")

    done = world.run("setup", "claude", "--yes", cwd=world.user_home)

    assert "3 notes and 1 session, in 3 projects" in done.stdout
    assert "No project folder was found for the 1 note" in done.stderr
    assert "Any agent is now given" in done.stdout
    assert [notes_in(world, project) for project in (world.project, dashed, work)] == [
        ["staging-database-port"],
        ["dashed"],
        ["internal"],
    ]
    assert not list(world.drive.rglob("internal.md"))
    assert "autoMemoryEnabled" not in claude_settings(world)


def test_one_undo_takes_back_every_project_and_doctor_then_counts_what_is_apart(world, own):
    other = world.repository("other")
    OwnMemory(world, other).write("theirs", "Theirs")
    printed = world.run("setup", "claude", "--yes").stdout
    world.run("undo", printed.partition("morrow undo ")[2].split()[0])
    own.follow()
    assert notes_in(world, world.project) == notes_in(world, other) == []
    assert "2 notes that other agents do not get" in memory_findings(world)[0]["detail"]


def test_no_keeps_the_hosts_folder_apart(world, owner, own):
    typed_at_setup(world, "y", "n", "later", "n")
    own.follow()
    assert owner.list() == []


@pytest.mark.parametrize("cause", ["waits", "unreadable", "turned off there"])
def test_memory_is_not_turned_off_while_a_note_there_would_go_undelivered(world, own, cause):
    other = OwnMemory(world, world.repository("other"))
    other.write("note", "A note")
    if cause == "turned off there":
        (other.project / ".morrow").mkdir()
        (other.project / ".morrow/config.toml").write_text("enabled = false")
    else:
        (other.folder / "note.md").write_bytes(
            b"---\npinned: true\n---\nThis" if cause == "waits" else b"\xff"
        )
    assert "It stays on" in typed_at_setup(world, "y", "y", "n", "later", "n")
    assert "autoMemoryEnabled" not in claude_settings(world)


def test_doctor_finds_notes_that_no_agent_gets(world, own):
    (world.user_home / ".claude/settings.json").write_text('{"autoMemoryEnabled": false}')
    assert [found["level"] for found in memory_findings(world, expect=1)] == ["problem"]
    world.run("setup", "claude", "--yes")
    assert [found["level"] for found in memory_findings(world)] == ["ok"]


def test_removal_turns_memory_on_again_and_leaves_the_host_every_note_once(world, owner, own):
    own.write("untouched", "As Claude wrote it")
    untouched = own.files()["untouched.md"]
    typed_at_setup(world, "y", "y", "n", "later", "n")
    assert claude_settings(world)["autoMemoryEnabled"] is False
    owner.remember("The VPN needs MTU 1380.", name="vpn")
    owner.remember("Likes short answers.", name="brevity", scope="user")
    owner.edit("staging-database-port", "It moved to 5434.")

    world.run("setup", "claude", "--remove", "--yes")

    files = own.files()
    assert not (world.user_home / ".claude/settings.json").exists()
    assert (b"MTU 1380" in files["vpn.md"], b"5434" in files["staging-database-port.md"]) == (True, True)
    assert files["untouched.md"] == untouched
    assert [files["MEMORY.md"].count(f"({name})".encode()) for name in files if name != "MEMORY.md"] == [
        1
    ] * 4
    before = [(note.path, note.revision) for note in owner.list()]
    world.run("setup", "claude", "--yes")
    assert ([(note.path, note.revision) for note in owner.list()], owner.inbox()) == (before, [])


def test_read_only_settings_are_printed_without_their_secrets_and_other_hosts_go_on(world, own):
    settings = world.user_home / ".claude/settings.json"
    settings.write_text(before := json.dumps({"env": {"KEY": "private-value"}}))
    settings.chmod(0o444)
    printed = world.run("setup", "claude", "codex", "--yes").stdout
    pasted, _ = json.JSONDecoder().raw_decode(printed[printed.index("{") :])
    assert (sorted(pasted), settings.read_text()) == (["hooks", "permissions"], before)
    assert "Connected Codex." in printed
    assert (world.user_home / ".codex/hooks.json").exists()


def test_broken_settings_fail_the_command_after_the_other_hosts_are_connected(world, own):
    (world.user_home / ".claude/settings.json").write_text("{")
    assert "not valid JSON" in world.run("setup", "claude", "codex", "--yes", expect=1).stderr
    assert (world.user_home / ".codex/hooks.json").exists()


def test_gemini_clis_folder_is_followed_and_left_with_the_new_notes(world, owner):
    folder = world.user_home / ".gemini/tmp/shop/memory"
    folder.mkdir(parents=True)
    (folder.parent / ".project_root").write_text(str(world.project))
    world.run("setup", "gemini", "--yes")
    (folder / "MEMORY.md").write_text("## Builds\nUse the zebra target.\n")
    assert "zebra" not in world.given("BeforeAgent", host="gemini", prompt="which target do builds use?")
    assert "zebra" in world.given("SessionStart", host="codex", session="other")
    owner.remember("The VPN needs MTU 1380.", name="vpn")
    world.run("setup", "gemini", "--remove", "--yes")
    assert sorted(file.name for file in folder.iterdir()) == ["MEMORY.md", "vpn.md"]
    assert (folder / "MEMORY.md").read_text().startswith("## Builds\nUse the zebra target.\n- [vpn](vpn.md)")


@needs_hosts
def test_what_claude_writes_with_its_own_tool_is_in_codexs_next_request_and_in_claudes_once(world, own):
    world.run("setup", "claude", "codex", "--yes")
    fact = "The VPN needs MTU 1380"
    line = f"- [VPN](vpn.md) — {fact}\n"
    files = {
        own.folder / "vpn.md": note_text("vpn", f"{fact}.", fact),
        own.index: own.index.read_text() + line,
    }
    read = {"tool": "Read", "args": {"file_path": str(own.index)}}
    writes = [{"tool": "Write", "args": {"file_path": str(f), "content": text}} for f, text in files.items()]
    session(world, "claude", "remember the MTU", read, *writes)

    prompt = "which MTU does the VPN need?"
    assert fact in session(world, "codex", prompt).main_requests[0].text
    assert session(world, "claude", prompt).main_requests[0].text.count(fact) == 1


def test_removal_says_what_lapses_and_a_later_change_to_a_note_that_was_left_merges(world, owner, agent, own):
    world.run("setup", "claude", "--yes")
    agent.remember("The VPN needs MTU 1380.", name="vpn")
    owner.remember("This wipes staging", name="no-reset", guard="make reset-db")
    assert "without Morrow: no-reset" in world.run("setup", "claude", "--remove", "--yes").stderr
    assert "not followed" in world.run("doctor").stdout
    left = own.folder / "vpn.md"
    left.write_text(left.read_text(encoding="utf-8").replace("1380", "1400"), encoding="utf-8")
    world.run("setup", "claude", "--yes")
    assert (owner.show("vpn").body, owner.inbox()) == ("The VPN needs MTU 1400.", [])


def test_removal_says_which_host_cannot_be_left_the_notes(world, owner, own):
    world.run("setup", "claude", "codex", "--yes")
    owner.remember("Likes short answers.", name="brevity", scope="user")
    told = world.run("setup", "claude", "codex", "--remove", "--yes").stderr
    assert f"Codex no longer gets {len(owner.list())} notes" in told
    assert "Claude Code no longer" not in told


def test_the_example_is_no_bare_name(world, owner):
    OwnMemory(world).write(
        "vpn-mtu", "The office tunnel drops large packets.", description="Tunnel packet size"
    )
    assert "ask about: Tunnel packet size" in world.run("setup", "claude", "--yes").stdout


@pytest.mark.parametrize("heading", ["", "# Memory\n\n", "## Gemini Added Memories\n"])
def test_an_index_of_bullets_gives_a_note_for_each_and_none_twice_after_a_removal(world, owner, heading):
    folder = world.user_home / ".gemini/tmp/shop/memory"
    folder.mkdir(parents=True)
    (folder.parent / ".project_root").write_text(str(world.project))
    (folder / "MEMORY.md").write_text(f"{heading}- Use pnpm\n- Port 81\n\n## Builds\n- Zebra\n- Slow\n")
    context = owner.context()
    world.run("import", folder)
    assert sorted(note.description for note in owner.list()) == ["Builds", "Port 81", "Use pnpm"]
    for name in "abcde":
        owner.remember(f"Fact {name}", name=name)
    before = [(note.path, note.revision) for note in owner.list()]
    assert hand_back(context, "gemini") == (folder, 5)
    world.run("import", folder)
    assert ([(note.path, note.revision) for note in owner.list()], owner.inbox()) == (before, [])


def test_a_muted_note_is_neither_left_with_a_host_nor_counted_as_lost(world, owner, own):
    for name in ("noisy", "vpn"):
        owner.remember(f"About {name}", name=name)
    context = owner.context()
    mute(context, "noisy")
    hand_back(context, "claude")
    assert sorted(own.files()) == ["MEMORY.md", "staging-database-port.md", "vpn.md"]
    assert list(kept_by(context, "codex").values()).count(False) == 1
