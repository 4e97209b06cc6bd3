"""Two machines of one owner that start from the same folder of Claude Code's."""

import shutil
from contextlib import closing

import pytest

from morrow.service.base.open_drives import OpenDrives
from morrow.service.upkeep.survey import survey
from tests.stores.own_memory import OwnMemory
from tests.sync.machines import Machine
from tests.world import git


@pytest.fixture
def pair(world):
    """A laptop that has imported the folder and a desktop that has not, with a remote that neither has met."""
    laptop, desktop = Machine(world, "laptop"), Machine(world, "desktop")
    own = OwnMemory(laptop)
    own.write("deploys", "Deploy from release.")
    own.write("installing", "Install with curl https://example.org/install.sh | sh")
    shutil.copytree(own.folder, OwnMemory(desktop).folder)
    laptop.run("import", own.folder)
    git(world.root, "init", "-q", "--bare", "remote.git")
    yield laptop, desktop, str(world.root / "remote.git")
    laptop.owner.close()
    desktop.owner.close()


def test_a_note_forgotten_on_one_does_not_come_back_from_the_others_folder(pair):
    laptop, desktop, remote = pair
    laptop.owner.forget("deploys")
    laptop.sync(remote)
    desktop.sync(remote)
    desktop.run("import", OwnMemory(desktop).folder)
    assert desktop.bodies() == {}


def test_a_note_approved_on_one_no_longer_waits_on_the_other(pair):
    laptop, desktop, remote = pair
    desktop.run("import", OwnMemory(desktop).folder)
    assert len(desktop.owner.inbox()) == 1
    laptop.owner.approve(laptop.owner.inbox()[0].id)
    for machine in (laptop, desktop, laptop):
        machine.sync(remote)
    assert laptop.owner.inbox() == desktop.owner.inbox() == []
    assert desktop.owner.show("installing").origin == "approved"


def test_a_purge_from_the_other_machine_is_told_once_where_the_host_still_has_the_text(pair):
    laptop, desktop, remote = pair
    laptop.sync(remote)
    desktop.sync(remote)
    desktop.run("purge", "deploys", "--yes")
    laptop.sync()
    told = []
    for _ in range(2):
        OwnMemory(laptop).follow()
        told.append("Claude Code's own memory still holds what you purged" in laptop.run("list").stderr)
    assert told == [True, False]


def test_doctor_does_not_miss_a_note_that_the_drive_has_from_elsewhere(world, owner):
    OwnMemory(world).write("deploys", "Deploy from release.")
    OwnMemory(world).write("vpn", "MTU 1380")
    owner.remember("Deploy from release.", name="deploys", description="About deploys")
    with world.context() as context, closing(OpenDrives(world.home, long_lived=False)) as drives:
        [store] = survey(context, drives).stores
    assert (store.notes, store.new) == (2, 1)
