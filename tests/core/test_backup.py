"""A backup makes a new machine behave the same, and a restore lasts."""

import tarfile

import pytest

from morrow import Memory
from morrow.model.errors import Damaged
from morrow.service.sharing.drives import add_drive
from morrow.service.sharing.sync.run import sync
from morrow.service.upkeep.backup import back_up
from morrow.service.upkeep.restore import restore
from tests.world import git, names


@pytest.fixture
def archive(world):
    return world.root / "backup.tar.gz"


@pytest.fixture
def synced(world, owner, archive):
    """A backup of two notes, on a drive with a remote."""
    world.configure(auto_sync=False)
    git(world.root, "init", "-q", "--bare", "remote.git")
    owner.remember("Staging is built from release", name="staging")
    owner.remember("Invoices round half-even", name="invoices")
    sync(owner.context(), str(world.root / "remote.git"))
    back_up(owner.context(), archive)
    owner.forget("staging")
    owner.edit("invoices", "Invoices round up")
    owner.remember("Flags need a ticket", name="flags")
    sync(owner.context())
    return owner


@pytest.mark.parametrize("purged_since", [False, True])
def test_what_the_owner_rolled_back_stays_so_after_a_sync(world, synced, archive, purged_since):
    if purged_since:
        world.run("purge", "--text", "Invoices round", "--yes")
        sync(synced.context())
    restore(synced.context(), archive)
    assert names(synced.list()) == ["invoices", "staging"]
    for _ in range(2):
        sync(synced.context())
        assert names(synced.list()) == ["flags", "invoices", "staging"]
        assert synced.show("invoices").body.endswith(" half-even")
    assert synced.inbox() == []


def test_on_a_new_machine_later_work_stands_and_the_backups_versions_wait(world, synced, archive):
    with Memory(home=world.root / "new") as new:
        restore(new.context(), archive)
        sync(new.context())
        assert names(new.list()) == ["flags", "invoices"]
        for proposal in new.inbox():
            new.approve(proposal.id)
        assert new.show("invoices").body == "Invoices round half-even"
        assert "staging" in names(new.list())


def test_a_restore_does_not_bring_back_what_was_purged_since(world, owner, archive):
    owner.remember("Our client is Zanzibar Freight", name="client")
    back_up(owner.context(), archive)
    world.run("purge", "--text", "Zanzibar", "--yes")
    restore(owner.context(), archive)
    assert "Zanzibar" not in world.run("show", "client").stdout


@pytest.mark.parametrize("from_work", [False, True])
def test_a_named_drive_comes_back_with_its_rule_and_settings(world, archive, from_work):
    work = world.repository("payroll")
    world.configure(review="all")
    world.run("drive", "add", "work", "--folder", work)
    world.run("remember", "Personal", "--scope", "user")
    world.run("remember", "Confidential", "--scope", "user", cwd=work)
    world.run("backup", archive, cwd=work if from_work else None)
    new = {"MORROW_HOME": str(world.root / "new")}
    world.run("restore", archive, env=new)
    assert names(world.json("list", cwd=work, env=new)) == ["confidential"]
    assert world.json("status", cwd=work, env=new)["review"] == "all"
    assert names(world.json("list", env=new)) == ([] if from_work else ["personal"])


def test_a_named_drive_that_lost_its_journal_is_still_backed_up(world, owner, archive):
    add_drive(owner.context(), "work")
    with Memory(home=world.home / "drives/work") as work:
        work.remember("Invoices round half-even", name="invoices")
    (world.home / "drives/work/journal.db").unlink()
    back_up(owner.context(), archive)
    with Memory(home=world.root / "new") as new:
        restore(new.context(), archive)
    with Memory(home=world.root / "new/drives/work") as work:
        assert names(work.list()) == ["invoices"]


def test_a_damaged_history_is_neither_backed_up_nor_restored(world, owner, archive):
    owner.remember("one")
    owner.remember("two")
    owner.close()
    tree = git(world.drive, "rev-parse", "HEAD~1^{tree}").strip()
    (world.drive / ".git/objects" / tree[:2] / tree[2:]).unlink()
    with pytest.raises(Damaged, match="no backup was made"):
        back_up(owner.context(), archive)
    with tarfile.open(archive, "w:gz") as tar:
        for name in ("drive", "journal.db"):
            tar.add(world.home / name, name)
    with pytest.raises(Damaged, match="not a whole Morrow backup"):
        restore(owner.context(), archive)


def test_a_rename_that_was_rolled_back_leaves_one_note(synced, archive):
    synced.rename("invoices", "rounding")
    sync(synced.context())
    restore(synced.context(), archive)
    sync(synced.context())
    assert names(synced.list()) == ["flags", "invoices", "staging"]
