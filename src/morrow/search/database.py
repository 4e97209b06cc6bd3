"""The SQLite file of an index: its tables, and transactions that many processes can share."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# The format is part of the file's name, so two versions of Morrow never read each other's index.
FILE_NAME = "index-3.db"
BUSY_SECONDS = 30

_SCHEMA = """
CREATE TABLE state (version TEXT NOT NULL, generation INTEGER NOT NULL);
INSERT INTO state VALUES ('', 0);
CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    group_name TEXT NOT NULL,
    revision TEXT NOT NULL,
    kind TEXT NOT NULL,
    length INTEGER NOT NULL,
    vocabulary INTEGER NOT NULL,
    content BLOB NOT NULL
);
CREATE INDEX documents_by_group ON documents (group_name);
CREATE TABLE texts (id INTEGER PRIMARY KEY AUTOINCREMENT, title TEXT, description TEXT, body TEXT);
CREATE TABLE postings (group_name TEXT, term TEXT, entries BLOB, UNIQUE (group_name, term));
CREATE TABLE models (model TEXT PRIMARY KEY, centre BLOB);
CREATE TABLE embeddings (model TEXT, content BLOB, vector BLOB, chunks BLOB, UNIQUE (model, content));
CREATE TABLE chunks (id INTEGER PRIMARY KEY AUTOINCREMENT, digest BLOB UNIQUE, vector BLOB, tokens BLOB)
"""

# `column IN {LISTED}` takes a list of any length as one JSON parameter.
LISTED = "(SELECT value FROM json_each(?))"
UNEMBEDDED = (
    "documents WHERE NOT EXISTS (SELECT 1 FROM embeddings WHERE model = ? AND content = documents.content)"
)


def connect(folder: Path) -> sqlite3.Connection:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    database = sqlite3.connect(
        folder / FILE_NAME, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )
    try:
        database.execute("PRAGMA synchronous = NORMAL")
        if not _has_tables(database):
            _create_tables(database, folder)
    except sqlite3.Error:
        database.close()
        raise
    return database


@contextmanager
def reading(database: sqlite3.Connection) -> Iterator[None]:
    """Every query inside sees the same state, whatever other processes write."""
    with database:
        database.execute("BEGIN")
        yield


@contextmanager
def writing(database: sqlite3.Connection) -> Iterator[None]:
    with database:
        database.execute("BEGIN IMMEDIATE")
        yield


def mark_changed(database: sqlite3.Connection) -> None:
    """Tells every open index that what it holds in memory is out of date."""
    database.execute("UPDATE state SET generation = generation + 1")


def digest_of(*texts: str) -> bytes:
    import hashlib

    return hashlib.sha256("\0".join(texts).encode("utf-8")).digest()[:16]


def _has_tables(database: sqlite3.Connection) -> bool:
    return database.execute("SELECT 1 FROM sqlite_master").fetchone() is not None


def _create_tables(database: sqlite3.Connection, folder: Path) -> None:
    from filelock import FileLock

    # SQLite does not wait for other connections when it changes the journal mode.
    with FileLock(folder / "create.lock"):
        database.execute("PRAGMA journal_mode = WAL")
        with writing(database):
            if not _has_tables(database):
                for statement in _SCHEMA.split(";"):
                    database.execute(statement)
