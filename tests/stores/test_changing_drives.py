"""A project that goes to another drive keeps out what it kept out, and can take its notes along."""

import pytest

from morrow import Memory
from morrow.config.environment import read_environment
from morrow.model.errors import Purged
from morrow.service.base.open_drives import OpenDrives
from morrow.service.base.purged import was_purged
from morrow.service.sharing.drives import add_drive
from tests.stores.own_memory import OwnMemory
from tests.world import OWNER, git, names

CLIENT = "Zanzibar Holdings"


@pytest.fixture
def own(world, owner):
    memory = OwnMemory(world)
    memory.write("client", f"The pilot is for {CLIENT}.")
    memory.write("vpn", "MTU 1380.")
    memory.write("deploys", "Deploy from release.")
    memory.follow()
    owner.forget("vpn")
    owner.remember("This wipes staging", name="no-reset", guard="make reset-db")
    world.run("purge", "--text", CLIENT, "--yes")
    return memory


def test_what_was_purged_or_forgotten_stays_out_of_the_project_and_no_other(world, owner, agent, own):
    other = world.repository("other")
    own.write("vpn", "MTU 1380, says the host again.")
    own.follow()
    told = world.run("drive", "add", "work", "--folder", world.root).stderr
    assert "3 notes and 1 proposal in default" in told
    world.hook("SessionStart")
    assert names(world.json("list")) == ["deploys"]
    assert not world.holds(CLIENT)
    with pytest.raises(Purged):
        agent.remember(f"Invoices go to {CLIENT}")
    drives = OpenDrives(world.home, long_lived=False)
    assert CLIENT not in drives.context(OWNER, world.project).scanner.mask(f"We met {CLIENT}")
    assert not was_purged(drives.context(OWNER, other), "", CLIENT)
    drives.close()


@pytest.mark.parametrize("at_once", [True, False])
def test_notes_are_copied_on_request_with_their_rules_and_stay_tied_to_the_hosts_copies(
    world, owner, own, at_once
):
    world.run("rename", "deploys", "shipping")
    world.run("mute", "client")
    world.run("drive", "add", "work", "--folder", world.project, *(["--with-notes"] if at_once else []))
    world.run("drive", "use", "work", "--with-notes")
    own.write("deploys", "Deploy from main.")
    call = {"tool_name": "Bash", "tool_input": {"command": "make reset-db"}}
    assert "pilot" not in world.given("SessionStart")
    assert world.hook("PreToolUse", **call)["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert names(owner.list()) == ["client", "no-reset", "shipping"]
    assert (owner.show("shipping").body, owner.inbox()) == ("Deploy from main.", [])
    assert "1 note in work" in world.run("drive", "use", "default").stderr
    assert owner.show("shipping").body == "Deploy from release."


def test_a_later_copy_brings_the_owners_changes_and_asks_where_both_drives_differ(world, owner, agent):
    own = OwnMemory(world)
    for name in ("deploys", "vpn", "ports", "queue"):
        own.write(name, f"Fact {name}")
    own.follow()
    for name in ("deploys", "vpn", "ports"):
        owner.edit(name, f"The owner's {name}")
    world.run("rename", "queue", "jobs")
    agent.remember("Always lint.", name="lint", pin=True)
    world.run("drive", "add", "work", "--folder", world.project)
    world.hook("SessionStart")
    owner.edit("vpn", "Changed in the new drive")
    owner.forget("ports")

    assert "3 proposals" in world.run("drive", "use", "work", "--with-notes").stderr

    assert {note.name: note.short_body for note in owner.list()} == {
        "deploys": "The owner's deploys",
        "jobs": "Fact queue",
        "vpn": "Changed in the new drive",
    }
    for waiting in owner.inbox():
        owner.approve(waiting.id)
    bodies = [owner.show(name).body for name in ("vpn", "ports", "lint")]
    assert bodies == ["The owner's vpn", "The owner's ports", "Always lint."]
    assert not world.run("drive", "use", "work", "--with-notes").stderr


def test_a_restore_names_a_drives_folder_that_this_machine_lacks(world, owner):
    owner.remember("Staging is built from release")
    world.run("drive", "add", "work", "--folder", world.root / "elsewhere")
    world.run("backup", world.root / "backup.tar.gz")
    new = {"MORROW_HOME": str(world.root / "new")}
    assert (
        "morrow drive add work --folder" in world.run("restore", world.root / "backup.tar.gz", env=new).stderr
    )


def test_a_project_that_a_new_remote_sends_to_another_drive_is_followed_too(world, own):
    world.run("drive", "add", "work", "--remote", "example.org/acme")
    git(world.project, "remote", "add", "origin", "git@example.org:acme/shop.git")
    assert "morrow drive use work --with-notes" in world.hook("SessionStart")["systemMessage"]
    assert names(world.json("list")) == ["deploys"]
    assert not world.holds(CLIENT)


def test_lost_drive_rules_stop_every_save_until_each_drive_is_added_again(world):
    with world.context() as context:
        add_drive(context, "work", folders=[world.project])
        add_drive(context, "hobby")
    (world.home / "drives.json").unlink()
    assert "use: hobby, work" in world.run("remember", "For work", expect=1).stderr
    assert "still lost" in world.run("drive", "add", "hobby").stderr
    assert "use: work" in world.run("remember", "For work", expect=1).stderr
    world.run("drive", "add", "work", "--folder", world.project)
    world.run("remember", "For work", "--name", "kept")
    assert [file.is_relative_to(world.home / "drives/work") for file in world.home.rglob("kept.md")] == [True]


@pytest.mark.parametrize("change", ["remote", "folder"])
def test_a_clone_that_no_rule_fits_any_more_stays_in_its_drive_until_another_rule_does(world, change):
    clone = world.repository("job/api", remote="https://example.org/acme/api")
    rule = {"remotes": ["example.org/acme"]} if change == "remote" else {"folders": [clone.parent]}
    with world.context() as context:
        add_drive(context, "work", **rule)
    with Memory(clone) as memory:
        memory.remember("For work", name="kept")
    git(clone, "remote", "set-url", "origin", "https://example.org/acme-inc/api")
    if change == "folder":
        clone = clone.rename(world.root / "api")
    for _ in range(2):
        with Memory(clone) as memory:
            assert names(memory.list()) == ["kept"]
    git(world.root, "clone", "-q", clone, "second")
    assert read_environment(world.home, world.root / "second").home.name == "work"
    with world.context() as context:
        add_drive(context, "new-job", ["example.org/acme-inc"])
    assert read_environment(world.home, clone).home.name == "new-job"
