"""The one function that writes to the drive.

Git goes first. If the process dies after that, `settle` finishes the files, journal and catalog from it.
"""

import sqlite3
from collections.abc import Iterable
from datetime import datetime

from morrow.database import is_corruption, transaction
from morrow.formats import index
from morrow.formats.commit_message import read_message, write_message
from morrow.journal import clones, operations, state
from morrow.model.errors import Damaged
from morrow.model.history import Operation, OperationKind, Touch, new_id
from morrow.model.layout import INDEX_NAME, USER_FOLDER, folder_of, index_path, is_external, is_note
from morrow.model.times import time_text
from morrow.service.base.context import Context
from morrow.service.base.embedding import embed_soon
from morrow.service.base.packing import pack_if_due
from morrow.service.base.ruined_cache import discard_ruined_cache
from morrow.service.base.storage import Storage
from morrow.service.base.sync_link import machine_name, sync_soon
from morrow.service.write import team_files
from morrow.service.write.cataloging import catalog_files
from morrow.service.write.door import Apply, Batch, Files, Trusted
from morrow.service.write.external_notes import refresh_external_notes
from morrow.timing import phase

_Contents = dict[str, bytes | None]


def commit(
    context: Context,
    kind: OperationKind,
    summary: str,
    *permits: Apply | Batch | Trusted,
    proposal: str = "",
    batch: str = "",
    undoes: tuple[str, ...] = (),
    merged: str = "",
    purges: str = "",
) -> Operation:
    """Commit what the door let through, with fresh indexes. The caller holds the lock, on a settled drive.

    `merged` is a remote's commit whose changes this one brings in. `purges` is a record of purges for it to carry.
    """
    from pygit2 import GitError

    storage = context.storage
    when = context.clock()
    operation = Operation(
        new_id(), kind, summary, context.actor, time_text(when), context.project.key, proposal, batch, undoes
    )
    files: Files = {path: text for permit in permits for path, text in permit.files.items()}
    shared = {path: as_bytes(text) for path, text in files.items() if is_external(path)}
    operation = operation._replace(team_versions=team_files.versions(context, shared))
    files = {path: text for path, text in files.items() if path not in shared}
    refuse_overwriting(storage, files)
    # A note on its way in or out of the team's folder is in both places for a moment, never in neither.
    shared_touches = team_files.write(context, shared, deleting=False)
    commit_id = ""
    follows_own_commit = storage.worktree.head() == state.get(storage.journal, state.HEAD)
    try:
        with transaction(storage.catalog.db):
            with phase("indexes"):
                catalog_files(storage.catalog, files)
                files = {**files, **fresh_indexes(storage, files)}
            contents = {path: as_bytes(text) for path, text in files.items()}
            with phase("git"):
                commit_id, touches = _commit_to_git(storage, operation, contents, when, merged, purges)
                if follows_own_commit:
                    storage.repository.staging.add(touches)
                else:
                    storage.repository.restage()
            with phase("files"):
                stamps = _write_files(storage, contents, only_missing=kind == "start")
                shared_touches += team_files.write(context, shared, deleting=True)
            with transaction(storage.journal):
                record_commits(storage, merged)
                clones.record(storage.journal, context.project, operation.id)
                number = _record(storage, operation, commit_id, touches + shared_touches)
            storage.catalog.set_stamps(stamps)
            storage.catalog.set_head(commit_id)
        pack_if_due(context, number)
        if shared:
            refresh_external_notes(context, force=True)
    except (OSError, sqlite3.DatabaseError, GitError) as error:
        # Once git has the change it is saved, and `settle` does the rest when the disk has room again.
        if not commit_id:
            raise
        if isinstance(error, sqlite3.DatabaseError) and is_corruption(error):
            discard_ruined_cache(context)
    embed_soon(context)
    sync_soon(context)
    return operation


def record_commits(storage: Storage, head: str) -> list[Touch]:
    """Record Morrow's commits up to `head` that the journal lacks. Return what the last one changed."""
    if not head:
        return []
    from morrow.drive.replay import steps

    repository, journal = storage.repository, storage.journal
    touches: list[Touch] = []
    for found, _, changed in steps(repository, head, since=state.get(journal, state.HEAD)):
        read = read_message(found.message, found.time, state.machine(journal))
        # An amended or cherry-picked commit repeats a known id, and is someone else's work.
        if read and not operations.get(journal, read[0].id):
            operation, base = read
            start = "" if operation.kind == "start" else base or found.parent
            touches = changed if start == found.parent else repository.differences(start, found.id)
            _record(storage, operation, found.id, touches)
    return touches


def committed_text(storage: Storage, path: str) -> str | None:
    if is_note(path):
        return storage.catalog.text(path)
    repository = storage.repository
    return repository.text(repository.blob_id(state.get(storage.journal, state.HEAD), path))


def refuse_overwriting(storage: Storage, paths: Iterable[str]) -> None:
    """Raise if a path is that of a file which could not be taken in, and so holds the only copy of an edit."""
    problems = storage.catalog.problems()
    for path in paths:
        if held := _blocking(path, problems):
            raise Damaged(
                f"{storage.worktree.root / held} was changed outside Morrow and {problems[held]}.",
                hint="Mend or remove that file first.",
            )


def as_bytes(text: str | bytes | None) -> bytes | None:
    return text.encode("utf-8") if isinstance(text, str) else text


def _record(storage: Storage, operation: Operation, commit_id: str, touches: list[Touch]) -> int:
    from morrow.drive.branch import renames

    hand_moves = renames(storage.repository, touches) if operation.kind == "outside" else {}
    return operations.record(storage.journal, operation, commit_id, touches, hand_moves)


def _commit_to_git(
    storage: Storage, operation: Operation, contents: _Contents, when: datetime, merged: str, purges: str
) -> tuple[str, list[Touch]]:
    from morrow.drive.repository import Stamp

    repository = storage.repository
    head, base = storage.worktree.head(), state.get(storage.journal, state.HEAD)
    message = write_message(
        operation, state.machine(storage.journal), base if base != head else "", machine_name(), purges
    )
    blobs = repository.store(contents)
    stamp = Stamp(message, f"{operation.actor.role} ({operation.actor.via})", when)
    return repository.commit(head, base, blobs, stamp, merged)


def fresh_indexes(storage: Storage, files: Files) -> Files:
    """The indexes of the folders that `files` are in, as the catalog now has them."""
    catalog = storage.catalog
    fresh: dict[str, bytes | None] = {}
    for folder in {folder_of(path) for path in files}:
        path = index_path(folder)
        fresh[path] = index.scope_index(catalog.index_frame(path), catalog.entries(folder))
    folders = sorted(catalog.folders(), key=lambda folder: folder != USER_FOLDER)
    root = index.root_index(catalog.index_frame(INDEX_NAME), catalog.standing_entries(), folders)
    old_root = files[INDEX_NAME] if INDEX_NAME in files else committed_text(storage, INDEX_NAME)
    return fresh if root == old_root else {**fresh, INDEX_NAME: root}


def _write_files(storage: Storage, contents: _Contents, *, only_missing: bool) -> dict[str, int | None]:
    """Write the files to the drive's folder, and return their stamps."""
    worktree = storage.worktree
    problems = storage.catalog.problems()
    wanted = {
        path: data
        for path, data in contents.items()
        if not _blocking(path, problems) and not (only_missing and worktree.stamp(path))
    }
    worktree.write_all(wanted)
    return {path: worktree.stamp(path) for path in wanted}


def _blocking(path: str, problems: Iterable[str]) -> str | None:
    return next((held for held in problems if path == held or path.startswith(f"{held}/")), None)
