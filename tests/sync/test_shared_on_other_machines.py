"""What the owner shares with a team stays in force on their other machines."""

import pytest

from morrow import Memory
from morrow.service.rules.guards import denial
from morrow.service.sharing.sync.run import sync
from morrow.service.sharing.team import share
from morrow.service.upkeep.status import status
from tests.sync.machines import Machine, sync_all
from tests.world import git

FILE = ".morrow/memory/no-reset.md"


@pytest.fixture
def machines(world):
    git(world.root, "init", "-q", "--bare", "memory.git")
    pair = [Machine(world, name) for name in ("laptop", "desktop")]
    for machine in pair:
        machine.project = machine.root / "clone"
        git(world.root, "clone", "-q", world.project, machine.project)
        git(machine.project, "remote", "set-url", "origin", "https://example.org/acme/shop")
        machine.owner = Memory(machine.project, home=machine.home)
        machine.sync(str(world.root / "memory.git"))
    laptop, desktop = pair
    laptop.owner.remember("It wipes staging", name="no-reset", guard="make reset-db")
    with laptop.context() as context:
        share(context, "no-reset")
    laptop.sync()
    with desktop.context(cwd=world.project) as elsewhere:
        sync(elsewhere)
    return pair


def is_guarded(machine, command="make reset-db"):
    with machine.context() as context:
        return bool(denial(context, command))


def pull(laptop, desktop):
    git(laptop.project, "add", "-A")
    git(laptop.project, "commit", "-qm", "Team notes")
    git(desktop.project, "-c", "core.autocrlf=true", "pull", "-q", laptop.project, "main")


def test_a_shared_guard_holds_before_and_after_the_pull_with_no_trust(machines):
    laptop, desktop = machines
    assert is_guarded(desktop) and git(desktop.project, "status", "--porcelain") == ""
    assert [(note.name, note.scope, note.origin) for note in desktop.owner.list()] == [
        ("no-reset", "team", "owner")
    ]
    laptop.owner.rename("no-reset", "never-reset")
    laptop.owner.remember("Frozen", name="frozen", scope="team", guard="make deploy")
    sync_all(laptop, desktop)
    assert is_guarded(desktop)
    pull(laptop, desktop)
    assert is_guarded(desktop) and is_guarded(desktop, "make deploy")
    assert desktop.bodies() == {"frozen": "Frozen", "never-reset": "It wipes staging"}


def test_a_note_whose_file_has_not_arrived_hides_no_untrusted_one(machines):
    _, desktop = machines
    (desktop.project / FILE).parent.mkdir(parents=True)
    (desktop.project / FILE).with_name("theirs.md").write_text("A teammate's words")
    with desktop.context() as context:
        assert status(context)["untrusted_team_notes"] == 1


@pytest.mark.parametrize("change", ["rewrites", "removes"])
def test_what_a_teammate_does_to_the_file_is_not_the_owners_word(machines, change):
    laptop, desktop = machines
    file = laptop.project / FILE
    pull(laptop, desktop)
    file.write_text(file.read_text().replace("make reset-db", "make test"))
    if change == "removes":
        file.unlink()
    pull(laptop, desktop)
    assert desktop.bodies() == {} and not is_guarded(desktop, "make test")


@pytest.mark.parametrize("where", [0, 1])
def test_forgetting_a_shared_note_ends_it_before_any_pull_and_can_be_undone(machines, where):
    acting, desktop = machines[where], machines[1]
    for step, guarded in [(lambda: acting.owner.forget("no-reset"), False), (acting.owner.undo, True)]:
        step()
        acting.sync()
        desktop.sync()
        assert is_guarded(desktop) == guarded


def test_a_purge_reaches_a_note_whose_file_has_not_arrived(machines):
    laptop, desktop = machines
    assert is_guarded(desktop)
    laptop.run("purge", "--text", "wipes staging", "--yes")
    sync_all(laptop, desktop)
    assert is_guarded(desktop) and not desktop.holds("wipes staging")


def test_a_purge_that_arrives_in_the_background_names_the_team_file_that_it_cannot_reach(machines):
    laptop, desktop = machines
    desktop.run("purge", "--text", "wipes staging", "--yes")
    with laptop.context() as context:
        sync(context, unattended=True)
    assert "A purge did not reach team or mounted notes: no-reset" in laptop.run("list").stderr


def test_a_new_machine_knows_the_owners_file_at_once_though_the_repository_was_renamed(world, machines):
    laptop, desktop = machines
    laptop.owner.remember("Deploy from release")
    laptop.run("purge", "--text", "from release", "--yes")
    pull(laptop, desktop)
    new = Machine(world, "container")
    new.project = new.root / "clone"
    git(world.root, "clone", "-q", laptop.project, new.project)
    for machine in (laptop, new):
        git(machine.project, "remote", "set-url", "origin", "https://example.org/acme/renamed")
    laptop.sync()
    assert "trust" not in new.run("sync", "--remote", world.root / "memory.git").stderr
    assert is_guarded(new)
