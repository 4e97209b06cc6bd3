"""The one function that writes to the drive.

Git goes first. If the process dies after that, `settle` finishes the files, journal and catalog from the commit.
"""

import sqlite3
from collections.abc import Iterable, Mapping
from datetime import datetime

from morrow.cache.catalog import Catalog
from morrow.database import is_corruption, transaction
from morrow.formats import index
from morrow.formats.commit_message import write_message
from morrow.formats.note import parse_note
from morrow.journal import operations, state
from morrow.model.errors import Damaged
from morrow.model.history import Operation, OperationKind, Touch, new_id
from morrow.model.layout import INDEX_NAME, USER_FOLDER, folder_of, index_path, is_note
from morrow.model.times import time_text
from morrow.service.context import Context
from morrow.service.embedding import embed_soon
from morrow.service.storage import Storage
from morrow.service.use_case import discard_ruined_cache
from morrow.timing import phase

Files = Mapping[str, str | None]


def commit(
    context: Context,
    kind: OperationKind,
    summary: str,
    files: Files,
    *,
    proposal: str = "",
    batch: str = "",
    undoes: tuple[str, ...] = (),
    keep_files: bool = False,
) -> Operation:
    """Commit `files` (None deletes one) with fresh indexes. The caller holds the lock, on a settled drive.

    With `keep_files`, only files that are missing are written to disk.
    """
    storage, when = context.storage, context.clock()
    catalog = storage.catalog
    problems = catalog.problems()
    _refuse_overwriting(storage, files, problems)
    operation = Operation(
        new_id(), kind, summary, context.actor, time_text(when), context.project.key, proposal, batch, undoes
    )
    commit_id = ""
    try:
        with transaction(catalog.db):
            with phase("indexes"):
                catalog_files(catalog, files)
                files = {**files, **_fresh_indexes(storage, files)}
            with phase("git"):
                commit_id, touches = _commit_to_git(storage, operation, files, when)
            with phase("files"):
                written = [
                    path
                    for path in files
                    if not _blocking(path, problems) and not (keep_files and storage.worktree.stamp(path))
                ]
                stamps = {path: _write(storage, path, files[path]) for path in written}
            operations.record(storage.journal, operation, commit_id, touches)
            catalog.set_stamps(stamps)
            catalog.set_head(commit_id)
    except sqlite3.DatabaseError as error:
        # Once git has the change, letting the use case start again would make it twice.
        if not (commit_id and is_corruption(error)):
            raise
        discard_ruined_cache(context)
    embed_soon(context)
    return operation


def committed_text(storage: Storage, path: str) -> str | None:
    if is_note(path):
        return storage.catalog.text(path)
    repository = storage.repository
    return repository.text(repository.blob_id(state.get(storage.journal, state.HEAD), path))


def catalog_files(catalog: Catalog, files: Files) -> None:
    for path, text in files.items():
        if is_note(path) and text is not None:
            note = parse_note(path, text)
            catalog.put(note, index.entry(note))
        else:
            catalog.remove(path)


def _commit_to_git(
    storage: Storage, operation: Operation, files: Files, when: datetime
) -> tuple[str, list[Touch]]:
    repository = storage.repository
    head, base = storage.worktree.head(), state.get(storage.journal, state.HEAD)
    message = write_message(operation, base if base != head else "")
    encoded = {path: None if text is None else text.encode("utf-8") for path, text in files.items()}
    author = f"{operation.actor.role} ({operation.actor.via})"
    commit_id, touches = repository.commit(head, base, encoded, message, author, when)
    if head == base:
        repository.stage(touches)
    else:
        repository.restage()
    return commit_id, touches


def _fresh_indexes(storage: Storage, files: Files) -> Files:
    catalog = storage.catalog

    def old(path: str) -> str | None:
        return files[path] if path in files else committed_text(storage, path)

    fresh: dict[str, str | None] = {}
    for folder in {folder_of(path) for path in files}:
        path = index_path(folder)
        fresh[path] = index.scope_index(old(path), catalog.entries(folder))
    folders = sorted(catalog.folders(), key=lambda folder: folder != USER_FOLDER)
    old_root = old(INDEX_NAME)
    root = index.root_index(old_root, catalog.standing_entries(), folders)
    return fresh if root == old_root else {**fresh, INDEX_NAME: root}


def _write(storage: Storage, path: str, text: str | None) -> int | None:
    storage.worktree.write(path, None if text is None else text.encode("utf-8"))
    return storage.worktree.stamp(path)


def _blocking(path: str, problems: Iterable[str]) -> str | None:
    return next((held for held in problems if path == held or path.startswith(f"{held}/")), None)


def _refuse_overwriting(storage: Storage, files: Files, problems: Mapping[str, str]) -> None:
    for path in files:
        if held := _blocking(path, problems):
            raise Damaged(
                f"{storage.worktree.root / held} was changed outside Morrow and {problems[held]}.",
                hint="Mend or remove that file first.",
            )
