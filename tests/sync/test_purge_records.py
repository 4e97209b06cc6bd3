"""A purge holds through a lost journal and a push in two parts, and hides no forced push."""

import json
import os
from datetime import timedelta

import pytest

from morrow.drive.git_program import Git
from morrow.drive.remote import Remote
from morrow.model.errors import NotAllowed, Purged
from morrow.model.times import parse_time
from morrow.service.base.sync_link import LINK_FILE
from morrow.service.sharing.purge.resume import finish_interrupted_purge
from morrow.service.upkeep.backup import back_up
from morrow.service.upkeep.repair import restart_history, restart_journal
from morrow.service.upkeep.restore import restore
from tests.sync.machines import Machine, objects_of, sync_all
from tests.sync.test_purge_text import CLIENT, purge_note, purge_text
from tests.world import git, names


@pytest.fixture
def pair(machines):
    """Two machines that share the note `client`, and then `slip`."""
    one, two = machines(2)
    one.owner.remember(f"The client is {CLIENT}", name="client")
    one.owner.remember("Should never have been sent", name="slip", scope="user")
    sync_all(one, two)
    return one, two


def force_out_the_slip(world, remote):
    """Rewrite every commit of the remote without `slip`, keeping each message."""
    git(world.root, "clone", "-q", remote, clone := world.root / "clone")
    stream = git(clone, "fast-export", "--no-data", "main")
    kept = "".join(line for line in stream.splitlines(True) if not line.endswith(" user/slip.md\n"))
    Git(clone, os.environ).run("fast-import", "--quiet", "--force", given=kept.encode())
    git(clone, "push", "-qf", "origin", "main")


def as_the_first_release_left_it(machine):
    link = json.loads((machine.home / LINK_FILE).read_text())
    (machine.home / LINK_FILE).write_text(json.dumps(dict(list(link.items())[:8])))


def lose_the_journal(world):
    for file in world.home.glob("journal.db*"):
        file.unlink()


def test_a_forced_push_is_noticed_behind_a_new_purge(world, pair, remote):
    one, two = pair
    purge_text(one.owner, CLIENT)
    one.sync()
    force_out_the_slip(world, remote)
    for _ in range(2):
        with pytest.raises(NotAllowed, match="rewritten"):
            two.sync()
    assert names(two.owner.list()) == ["client", "slip"] and CLIENT not in two.owner.show("client").body
    purge_note(two.owner, "slip")
    two.sync()
    assert "never have been" not in git(remote, "log", "-p", "main", "--", "user/slip.md")


def test_a_rewind_is_noticed_although_the_machine_that_purged_never_saw_the_commit(pair, remote):
    one, two = pair
    two.owner.remember("Another slip")
    two.sync()
    git(remote, "update-ref", "refs/heads/main", one.head().strip())
    purge_note(one.owner, "client")
    one.sync()
    with pytest.raises(NotAllowed, match="rewritten"):
        two.sync()


@pytest.mark.parametrize("purges_first", [False, True])
def test_a_forced_push_is_noticed_at_the_first_sync_after_an_upgrade(pair, remote, purges_first):
    for machine in pair:
        as_the_first_release_left_it(machine)
    one, two = pair
    one.sync()
    git(remote, "update-ref", "refs/heads/main", f"{one.head().strip()}~1")
    if purges_first:
        purge_text(two.owner, CLIENT)
    for _ in range(2):
        with pytest.raises(NotAllowed, match="rewritten"):
            two.sync()


def test_a_stale_clone_that_is_forced_back_does_not_undo_a_purge(world, pair, remote):
    one, _ = pair
    git(world.root, "clone", "-q", "--no-local", remote, stale := world.root / "stale")
    purge_text(one.owner, CLIENT)
    one.sync()
    git(stale, "push", "-qf")
    with pytest.raises(NotAllowed, match="rewritten"):
        one.sync()
    one.sync(str(remote))
    assert CLIENT not in objects_of(remote) + objects_of(one.drive)


def test_a_machine_that_syncs_between_the_two_pushes_of_a_purge_loses_the_text(machines, remote, monkeypatch):
    one, two = machines(2)
    sync_all(one, two)
    git(remote, "config", "receive.advertiseAtomic", "false")
    one.owner.remember(f"The client is {CLIENT}", name="client")
    two.owner.remember(f"Invoice {CLIENT} monthly", name="invoices")
    purge_text(one.owner, CLIENT)
    move = Remote._move

    def move_and_let_the_other_in(self, moves, *options):
        move(self, moves, *options)
        monkeypatch.setattr(Remote, "_move", move)
        two.sync()

    monkeypatch.setattr(Remote, "_move", move_and_let_the_other_in)
    sync_all(one, two)
    assert (list(one.bodies()), one.head()) == (["client", "invoices"], two.head())
    assert not any(CLIENT in objects_of(repository) for repository in (remote, one.drive, two.drive))


@pytest.mark.parametrize("words", [["client"], ["--text", CLIENT]])
def test_a_lost_journal_does_not_forget_a_purge(world, words):
    (store := world.root / "store").mkdir()
    (store / "client.md").write_text(f"---\ndescription: Client\n---\n- {CLIENT}\n- pays late\n- by cheque\n")
    (store / "other.md").write_text("Stays")
    world.run("import", store)
    world.run("purge", *words, "--yes")
    lose_the_journal(world)
    assert "you purged it" in world.run("import", store).stderr
    assert not world.holds("anzibar")


def test_a_backup_that_is_restored_for_a_lost_journal_does_not_bring_it_back(world, owner):
    owner.remember(CLIENT, name="client")
    back_up(owner.context(), backup := world.root / "backup.tar.gz")
    purge_text(owner, CLIENT)
    owner.close()
    lose_the_journal(world)
    restore(owner.context(), backup)
    assert CLIENT not in objects_of(world.drive)


def test_a_new_history_and_then_a_new_journal_do_not_forget_it_either(world, owner, agent):
    owner.remember(CLIENT, name="client")
    purge_text(owner, CLIENT)
    for mend in (restart_history, restart_journal):
        mend(owner.context())
        finish_interrupted_purge(owner.context())
    with pytest.raises(Purged):
        agent.remember(f"Call {CLIENT}")


def test_a_sync_tells_only_of_what_it_did_to_the_owners_notes(world, pair, remote):
    one, two = pair
    purge_text(one.owner, CLIENT)
    assert one.sync().purges == two.sync().purges == 1
    fresh = Machine(world, "fresh")
    assert fresh.run("sync", "--remote", remote).stdout.endswith(": received changes to 2 notes\n")
    fresh.owner.close()


def test_a_conflict_gives_its_times_by_the_readers_clock(pair):
    for machine, text in zip(pair, ("Mine", "Yours"), strict=True):
        machine.owner.edit("slip", text)
    sync_all(*pair)
    (conflict,) = pair[0].owner.inbox()
    there = parse_time(conflict.change.sides[0].time) + timedelta(hours=9)
    (shown,) = pair[0].json("inbox", env={"TZ": "JST-9"})
    assert f" at {there:%Y-%m-%d %H:%M}," in shown["reason"] and "Z;" not in shown["reason"]


def test_a_process_that_outlives_a_purge_does_not_count_on_the_objects_that_it_dropped(world, owner):
    owner.remember("The client is private", name="client")
    owner.remember("Deploys are on Tuesdays", name="deploys")
    git(world.drive, "gc", "--quiet")
    repository = owner.context().storage.repository
    assert repository.has(git(world.drive, "rev-parse", "HEAD").strip())
    dropped = git(world.drive, "rev-parse", "HEAD^{tree}").strip()
    world.run("purge", "client", "--yes")
    with owner.context().storage.lock():
        assert not owner.context().storage.repository.has(dropped)


def test_a_note_that_was_brought_back_elsewhere_in_other_words_is_purged_too(machines, remote):
    first, second = machines(2)
    first.owner.remember("The client is private", name="client")
    sync_all(first, second)
    note = second.owner.show("client")
    purge_note(first.owner, "client")
    second.owner.forget("client")
    (second.drive / note.path).parent.mkdir(parents=True, exist_ok=True)
    (second.drive / note.path).write_text(f"{note.text}It is Zanzibar\n")
    for waiting in second.owner.inbox():
        second.owner.approve(waiting.id)
    assert "Zanzibar" in second.bodies()["client"]
    sync_all(second, first)
    assert first.bodies() == second.bodies() == {}
