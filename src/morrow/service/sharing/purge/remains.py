"""Erasing what a purge leaves in caches and in SQLite's unused pages.

The catalog and the notes' index are slow to build, so they lose only what has changed. Other caches are deleted.
"""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

from morrow.database import connect, transaction
from morrow.journal import purges
from morrow.search.database import FILE_NAME
from morrow.search.index import Index
from morrow.service.base.context import Context
from morrow.service.write.external_notes import refresh_external_notes


def erase_remains(context: Context) -> list[str]:
    """The catalog has followed the drive already. Return what could not be reached."""
    storage = context.storage
    with transaction(storage.catalog.db):
        for folder in storage.catalog.external_stamps():
            storage.catalog.reset_external(folder, 0)
    refresh_external_notes(context)
    index = storage.indexes / "notes" / FILE_NAME
    with ThreadPoolExecutor() as pool:
        # Rewriting a database is mostly waiting for the disk.
        keeps_index = pool.submit(_erased_from_index, index, storage.catalog.revisions())
        are_rewritten = [purges.drop_free_pages(db) for db in (storage.journal, storage.catalog.db)]
    kept = [storage.catalog.path, index] if keeps_index.result() else [storage.catalog.path]
    left = storage.discard_cache(*kept)
    not_reached = [f"the cache file {path}" for path in left if not _emptied(path)]
    if not all(are_rewritten):
        not_reached.append("SQLite's logs, until the other running Morrow processes end")
    return not_reached


def _erased_from_index(path: Path, revisions: dict[str, str]) -> bool:
    """Whether there is an index, and its files now hold nothing but these notes."""
    if path.exists():
        with (
            suppress(sqlite3.Error),
            closing(Index(path.parent, None)) as index,
            closing(connect(path)) as db,
        ):
            index.keep_only(revisions)
            return purges.drop_free_pages(db)
    return False


def _emptied(path: Path) -> bool:
    """Empty a database that cannot be deleted because a server has it open, as on Windows.

    The server finds its tables gone, and makes them anew as it does for any damaged cache.
    """
    database = path.with_name(path.name.removesuffix("-wal").removesuffix("-shm"))
    with suppress(sqlite3.Error), closing(connect(database)) as db:
        for table in purges.tables(db):
            db.execute(f'DROP TABLE IF EXISTS "{table}"')
        db.execute("PRAGMA user_version = 0")
        return purges.drop_free_pages(db)
    return False
