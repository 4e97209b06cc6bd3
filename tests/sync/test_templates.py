"""Two machines that each began a project from one remote."""

import pytest

from morrow import Memory
from morrow.drive.remote import STATE_REFERENCE
from morrow.journal import feedback
from morrow.service.delivery.feedback import mute
from morrow.service.upkeep.backup import back_up
from morrow.service.upkeep.restore import restore
from tests.core.test_projects import TEMPLATE
from tests.sync.machines import Machine, sync_all
from tests.world import git, names


@pytest.fixture
def machines(world):
    git(world.root, "init", "-q", "--bare", "memory.git")
    pair = [Machine(world, name) for name in ("laptop", "desktop")]
    for machine in pair:
        machine.project = machine.repository("app", remote=TEMPLATE)
        machine.owner = Memory(machine.project, home=machine.home)
        machine.owner.remember(machine.root.name)
    return pair


def connect(world, machines):
    for machine in machines:
        machine.sync(str(world.root / "memory.git"))
    sync_all(*machines)


def point(machine, name):
    git(machine.project, "remote", "set-url", "origin", f"https://example.org/{name}/app")


@pytest.mark.parametrize("leaving", [[0], [1], [0, 1]])
@pytest.mark.parametrize("saved_by_older_release", [False, True])
def test_clones_that_parted_before_syncing_never_meet(world, machines, leaving, saved_by_older_release):
    for number, machine in enumerate(machines):
        machine.owner.remember(f"To client {number}", name="deploy")
        if saved_by_older_release:
            with machine.context() as context:
                context.storage.journal.execute("DELETE FROM made_in_clones")
        if number in leaving:
            point(machine, number)
    connect(world, machines)
    assert [(machine.bodies(), machine.owner.inbox()) for machine in machines] == [
        ({"deploy": "To client 0", "laptop": "laptop"}, []),
        ({"deploy": "To client 1", "desktop": "desktop"}, []),
    ]


@pytest.mark.parametrize("order", [1, -1])
def test_synced_clones_share_only_while_their_remotes_agree(world, machines, order):
    def seen():
        for machine in machines:
            machine.owner.list()
        sync_all(*machines)
        return [names(machine.owner.list()) for machine in machines]

    connect(world, machines)
    assert seen() == [["desktop", "laptop"]] * 2
    one, other = machines[::order]
    point(one, "renamed")
    assert seen() == [["laptop"], ["desktop"]]
    point(other, "renamed")
    assert seen() == [["desktop", "laptop"]] * 2


def test_a_clone_that_the_owner_linked_stays_whatever_the_remotes(world, machines):
    laptop, desktop = machines
    point(desktop, "fork")
    connect(world, machines)
    desktop.run("project", laptop.json("project")["key"], "--with-notes")
    point(laptop, "moved")
    laptop.owner.list()
    sync_all(*machines)
    assert [names(machine.owner.list()) for machine in machines] == [["desktop", "laptop"]] * 2


@pytest.mark.parametrize("renamed_first", [False, True])
def test_a_renamed_repository_stays_one_project_when_its_keeper_restores_a_backup(
    world, machines, renamed_first
):
    laptop = machines[0]
    connect(world, machines)
    back_up(laptop.owner.context(), world.root / "backup")

    def rename():
        for machine in machines:
            point(machine, "renamed")
            machine.owner.list()
        sync_all(*machines)

    if renamed_first:
        rename()
    restore(laptop.owner.context(), world.root / "backup")
    sync_all(*machines)
    rename()
    assert [names(machine.owner.list()) for machine in machines] == [["desktop", "laptop"]] * 2
    claims = git(
        world.root / "memory.git", "grep", "-lE", '"[^"]+", false]', STATE_REFERENCE, "--", "machines"
    )
    assert len(claims.splitlines()) == 1


def test_a_mute_outlasts_the_loss_of_one_machines_journal(world, machines):
    laptop, desktop = machines
    connect(world, machines)
    mute(desktop.owner.context(), "laptop")
    sync_all(desktop, laptop)
    laptop.owner.close()
    for file in laptop.home.glob("journal.db*"):
        file.unlink()
    sync_all(laptop, desktop)
    for machine in machines:
        with machine.context() as context:
            assert len(feedback.muted(context.storage.journal)) == 1


def test_the_clone_that_stays_is_told_which_rules_left_with_the_other(world, machines):
    laptop, desktop = machines
    connect(world, machines)
    desktop.owner.remember("It wipes staging", name="no-reset", guard="make reset-db")
    sync_all(desktop, laptop)
    point(desktop, "renamed")
    desktop.owner.list()
    sync_all(desktop, laptop)
    told = laptop.run("list").stderr
    assert "2 notes left for" in told and "no longer act here: no-reset" in told
