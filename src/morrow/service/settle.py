"""Bringing the journal, the catalog and the files back in step with git, after a crash or an outside edit."""

from contextlib import suppress

from morrow.cache.catalog import UNCHECKED
from morrow.database import transaction
from morrow.drive.worktree import FORMAT_FILE, FORMAT_VERSION
from morrow.formats.commit_message import read_message
from morrow.journal import operations, state
from morrow.model.change import Actor
from morrow.model.errors import Damaged
from morrow.model.history import Touch
from morrow.service.commit import catalog_files, commit
from morrow.service.context import Context
from morrow.service.outside_edits import take_in_outside_edits
from morrow.service.storage import Storage


def settle(context: Context) -> None:
    """The caller holds the lock."""
    storage = context.storage
    if not (storage.worktree.root / ".git").is_dir():
        vars(storage).pop("repository", None)
    trusted = _catch_up_journal(storage)
    _catch_up_catalog(storage, trusted)
    found = storage.worktree.head()
    if not trusted:
        starter = context.acting_as(Actor("owner", "morrow"))
        commit(starter, "start", "Start the drive", {FORMAT_FILE: f"{FORMAT_VERSION}\n"}, keep_files=True)
    if storage.changed_files() or found != trusted:
        take_in_outside_edits(context, found if found != trusted else "")


def _catch_up_journal(storage: Storage) -> str:
    """Record Morrow's commits that the journal lacks, and return the last one."""
    repository, journal = storage.repository, storage.journal
    trusted = state.get(journal, state.HEAD)
    if trusted and not repository.has(trusted):
        operations.clear(journal)
        trusted = ""
    head = storage.worktree.head()
    if head in ("", trusted):
        return trusted
    touches: list[Touch] = []
    with transaction(journal):
        for found in repository.commits(head, since=trusted):
            read = read_message(found.message, found.time)
            # An amended or cherry-picked commit repeats a known id, and is someone else's work.
            if read and not operations.get(journal, read[0].id):
                operation, base = read
                base = "" if operation.kind == "start" else base or found.parent
                touches = repository.differences(base, found.id)
                operations.record(journal, operation, found.id, touches)
                trusted = found.id
        if trusted == head:
            _finish_writing(storage, touches)
    return trusted


def _finish_writing(storage: Storage, touches: list[Touch]) -> None:
    """Write the files that the last commit's process did not live to write."""
    repository = storage.repository
    for path, before, after in touches:
        with suppress(Damaged):
            if storage.worktree.read(path) == (repository.blob(before) if before else None):
                storage.worktree.write(path, repository.blob(after) if after else None)
    repository.restage()


def _catch_up_catalog(storage: Storage, trusted: str) -> None:
    catalog, repository = storage.catalog, storage.repository
    known = catalog.head()
    if known == trusted:
        return
    with transaction(catalog.db):
        if not (trusted and repository.has(known)):
            catalog.clear()
            known = ""
        touches = repository.differences(known, trusted)
        catalog_files(catalog, {touch.path: repository.text(touch.after) for touch in touches})
        catalog.set_stamps({touch.path: UNCHECKED for touch in touches})
        catalog.set_head(trusted)
    storage.rescan()
