"""The SQLite file of an index: its tables, and what its readers and writers share."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from morrow.database import connect, format_version, migrate

# The format is part of the file's name, so two versions of Morrow never read each other's index.
# Raise it whenever the tables, the terms, the triggers, the chunks or the routine prompts change.
FORMAT = 8
FILE_NAME = f"index-{FORMAT}.db"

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
CREATE INDEX documents_by_group ON documents (group_name, vocabulary);
CREATE TABLE texts (
    id INTEGER PRIMARY KEY AUTOINCREMENT, title TEXT, description TEXT, body TEXT, cues TEXT, occasions TEXT
);
CREATE TABLE triggers (
    group_name TEXT, handle TEXT, kind TEXT, pattern TEXT, document INTEGER,
    PRIMARY KEY (group_name, handle, kind, pattern, document)
) WITHOUT ROWID;
CREATE INDEX triggers_by_document ON triggers (document);
CREATE TABLE postings (group_name TEXT, term TEXT, block INTEGER, entries BLOB, UNIQUE (group_name, term, block));
CREATE TABLE models (model TEXT PRIMARY KEY, space BLOB);
CREATE TABLE embeddings (model TEXT, content BLOB, vector BLOB, chunks BLOB, UNIQUE (model, content));
CREATE TABLE chunks (id INTEGER PRIMARY KEY AUTOINCREMENT, digest BLOB UNIQUE, vector BLOB, tokens BLOB)
"""

# `column IN {LISTED}` takes a list of any length as one JSON parameter.
LISTED = "(SELECT value FROM json_each(?))"
UNEMBEDDED = (
    "documents WHERE NOT EXISTS (SELECT 1 FROM embeddings WHERE model = ? AND content = documents.content)"
)


def open_database(folder: Path) -> sqlite3.Connection:
    database = connect(folder / FILE_NAME)
    try:
        if not format_version(database):
            migrate(database, FORMAT, _SCHEMA)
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


def mark_changed(database: sqlite3.Connection) -> None:
    """Tells every open index that what it holds in memory is out of date."""
    database.execute("UPDATE state SET generation = generation + 1")


def digest_of(*texts: str) -> bytes:
    import hashlib

    return hashlib.sha256("\0".join(texts).encode("utf-8")).digest()[:16]
