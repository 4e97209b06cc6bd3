"""Bringing the journal, the catalog and the files back in step with git, after a crash or an outside edit."""

from contextlib import suppress

from morrow.catalog import UNCHECKED
from morrow.database import transaction
from morrow.drive.worktree import FORMAT_FILE, FORMAT_VERSION
from morrow.journal import dreams, notices, operations, purges, state
from morrow.model.change import Actor
from morrow.model.errors import Damaged
from morrow.model.history import Touch
from morrow.model.layout import is_index, is_note
from morrow.service.base.context import Context
from morrow.service.base.storage import Storage
from morrow.service.write.cataloging import catalog_files
from morrow.service.write.commit import commit, record_commits
from morrow.service.write.door import Trusted
from morrow.service.write.hand_edits import requeue_copies
from morrow.service.write.outside_edits import take_in_outside_edits


def settle(context: Context) -> None:
    """Catch up with git, start the drive if it is new, and take in outside edits. The caller holds the lock."""
    storage = context.storage
    _refuse_lost_history(storage)
    _follow_purge(storage)
    trusted = _catch_up_journal(storage)
    catch_up_catalog(storage, trusted)
    if state.get(storage.journal, state.JOURNAL_LOST) == "untold":
        _after_lost_journal(context)
    found = storage.worktree.head()
    if not trusted:
        starter = context.acting_as(Actor("owner", "morrow"))
        commit(starter, "start", "Start the drive", Trusted("repair", {FORMAT_FILE: f"{FORMAT_VERSION}\n"}))
    if storage.changed_files() or found != trusted:
        take_in_outside_edits(context, found if found != trusted else "")


def finish_writing(storage: Storage, touches: list[Touch]) -> None:
    """Write committed changes to the files that still are as they were before."""
    repository = storage.repository
    for path, before, after in sorted(touches, key=lambda touch: bool(touch.after)):
        with suppress(Damaged):
            if storage.worktree.read(path) == (repository.blob(before) if before else None):
                storage.worktree.write(path, repository.blob(after) if after else None)
    repository.restage()


def _refuse_lost_history(storage: Storage) -> None:
    """Raise if git's history is gone: starting anew unasked would drop every note's origin, and so every guard."""
    if not storage.worktree.head() and storage.had_history():
        gone = storage.worktree.root / ".git" if storage.worktree.root.exists() else storage.worktree.root
        raise Damaged(
            f"The drive's history is missing or damaged: {gone}.",
            hint="Put it back, `morrow restore` a backup, or run `morrow doctor --fix` to keep the last known notes.",
        )


def _follow_purge(storage: Storage) -> None:
    """Write the files of a history that a purge has just rewritten."""
    if replaced := state.get(storage.journal, state.REPLACED):
        if storage.repository.has(replaced):
            finish_writing(storage, storage.repository.differences(replaced, storage.worktree.head()))
        state.put(storage.journal, state.REPLACED, "")


def _after_lost_journal(context: Context) -> None:
    from morrow.drive.purge_records import carried_purges

    journal = context.storage.journal
    carried = carried_purges(context.storage.repository, context.storage.worktree.head())
    with transaction(journal, durable=True):
        for purge in carried.purges:
            if purges.add(journal, purge):
                purges.set_stage(journal, purge.id, purges.ERASED)
        dreams.put_marks(journal, carried.marks)
    requeue_copies(context)
    text = (
        f"{context.storage.journal_path} was missing, and has been rebuilt from git."
        " Agents' proposals that were not synced are gone."
    )
    notices.add(journal, state.JOURNAL_LOST, text)
    state.put(journal, state.JOURNAL_LOST, "told")


def _catch_up_journal(storage: Storage) -> str:
    """Record Morrow's commits that the journal lacks, and return the last one."""
    repository, journal = storage.repository, storage.journal
    known = state.get(journal, state.HEAD)
    if known and not repository.has(known):
        operations.clear(journal)
        known = ""
    head = storage.worktree.head()
    if head in ("", known):
        return known
    with transaction(journal):
        last = record_commits(storage, head)
        trusted = state.get(journal, state.HEAD)
        if trusted == head:
            finish_writing(storage, repository.differences(known, head) if known else last)
    return trusted


def catch_up_catalog(storage: Storage, trusted: str) -> None:
    """Make the catalog hold the notes of the commit `trusted`."""
    catalog, repository = storage.catalog, storage.repository
    known = catalog.head()
    if known == trusted:
        return
    with transaction(catalog.db):
        if not (trusted and repository.has(known)):
            catalog.clear()
            known = ""
        touches = repository.differences(known, trusted)
        kept = [touch for touch in touches if is_note(touch.path) or is_index(touch.path)]
        catalog_files(catalog, {path: repository.text(blob) for path, _, blob in kept})
        catalog.set_stamps({touch.path: UNCHECKED for touch in touches})
        catalog.set_head(trusted)
    storage.rescan()
