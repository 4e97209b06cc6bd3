"""The purges that this drive has had, and erasing text from the journal itself."""

import json
from collections.abc import Iterator
from sqlite3 import Connection
from typing import TYPE_CHECKING

from morrow.database import transaction

if TYPE_CHECKING:
    from morrow.formats.purge import Purge
    from morrow.formats.values import Reword

# How far a purge has got: it is on record; files, history and journal are rid of it; so is git's store.
RECORDED, ERASED, FINISHED = range(3)

# Rebuilt from git, erased by their own rules, or free of notes' text. Any other table is searched.
_LEFT_ALONE = ("state", "purges", "operations", "touches", "proposals", "imported_stores")
# A row of these tells what happened, so it outlives a purged note.
_RECORDS = ("events", "deliveries")
# A row of these mirrors a file elsewhere, so it cannot be reworded.
_MIRRORS = ("imported_notes", "imported_digests")


def add(db: Connection, purge: "Purge") -> bool:
    """Record a purge. False if it is on record already."""
    with transaction(db, durable=True):
        row = (purge.id, json.dumps(purge), RECORDED)
        return db.execute("INSERT OR IGNORE INTO purges VALUES (NULL, ?, ?, ?)", row).rowcount > 0


def set_stage(db: Connection, purge_id: str, stage: int) -> None:
    db.execute("UPDATE purges SET finished = ? WHERE id = ?", (stage, purge_id))


def reopen(db: Connection) -> None:
    """Have the last stage run again, for a history that has been replaced."""
    db.execute("UPDATE purges SET finished = min(finished, ?)", (ERASED,))


def count(db: Connection, *, before: int = FINISHED + 1) -> int:
    return int(db.execute("SELECT count(*) FROM purges WHERE finished < ?", (before,)).fetchone()[0])


def every(db: Connection, *, before: int = FINISHED + 1) -> list["Purge"]:
    """The purges, oldest first; with `before`, those that have not reached that stage."""
    rows = db.execute(
        "SELECT description FROM purges WHERE finished < ? ORDER BY number", (before,)
    ).fetchall()
    if not rows:
        return []
    import msgspec

    from morrow.formats.purge import Purge

    return [msgspec.json.decode(description, type=Purge) for (description,) in rows]


def search(db: Connection, look_at: "Reword") -> None:
    """Hand each value that `erase` could change to `look_at`."""
    for table, column in _text_columns(db):
        for (cell,) in db.execute(f'SELECT DISTINCT "{column}" FROM {table}').fetchall():
            _reworded_cell(cell, look_at)


def erase(db: Connection, reword: "Reword", reword_mirror: "Reword", *, whole_rows: bool) -> None:
    """Reword every value of every table. With `whole_rows`, a row that would change is deleted instead."""
    db.create_function("reworded", 1, lambda cell: _reworded_cell(cell, reword))
    db.create_function("reworded_mirror", 1, lambda cell: _reworded_cell(cell, reword_mirror))
    with transaction(db):
        for table, column in _text_columns(db):
            function = "reworded_mirror" if table in _MIRRORS else "reworded"
            changes = f'{function}("{column}") IS NOT "{column}"'
            if table in _MIRRORS or (whole_rows and table not in _RECORDS):
                db.execute(f"DELETE FROM {table} WHERE {changes}")
            else:
                db.execute(f'UPDATE OR REPLACE {table} SET "{column}" = reworded("{column}") WHERE {changes}')


def drop_free_pages(db: Connection) -> bool:
    """Rewrite the file, in which deleted rows would linger. False if another process was in the way."""
    db.execute("VACUUM")
    return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]


def tables(db: Connection) -> list[str]:
    query = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
    return [name for (name,) in db.execute(query)]


def _text_columns(db: Connection) -> Iterator[tuple[str, str]]:
    from morrow.formats.values import LABELS

    for table in (table for table in tables(db) if table not in _LEFT_ALONE):
        columns = db.execute(
            "SELECT name FROM pragma_table_info(?) WHERE type != 'INTEGER'", (table,)
        ).fetchall()
        yield from ((table, column) for (column,) in columns if column not in LABELS)


def _reworded_cell(cell: str | bytes | float | None, reword: "Reword") -> str | bytes | float | None:
    from morrow.formats.values import reworded_json

    return (reworded_json(cell, reword) or reword(cell)) if isinstance(cell, str) else cell
