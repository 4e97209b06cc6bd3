"""The purges that this drive has had, and erasing text from the journal itself."""

import re
from sqlite3 import Connection

from morrow.database import transaction

# Rows of these outlive the text, with a word in its place. Elsewhere a row that holds it goes.
_REWORDED = {"events": ("names",), "deliveries": ("given", "left_out")}
# Rebuilt from git, erased by their own rules, or free of notes' text.
_LEFT_ALONE = ("state", "purges", "operations", "touches", "proposals")


def add(db: Connection, purge_id: str, description: str) -> None:
    with transaction(db, durable=True):
        db.execute("INSERT OR IGNORE INTO purges VALUES (NULL, ?, ?, 0)", (purge_id, description))


def finish(db: Connection, purge_id: str) -> None:
    db.execute("UPDATE purges SET finished = 1 WHERE id = ?", (purge_id,))


def every(db: Connection, *, unfinished: bool = False) -> list[str]:
    rows = db.execute(
        "SELECT description FROM purges WHERE NOT (finished AND ?) ORDER BY number", (unfinished,)
    )
    return [description for (description,) in rows]


def texts(db: Connection) -> list[str]:
    return [
        value
        for table in _tables(db)
        for row in db.execute(f"SELECT * FROM {table}")
        for value in row
        if isinstance(value, str)
    ]


def erase(db: Connection, pattern: re.Pattern[str], replacement: str) -> None:
    db.create_function("holds", 1, lambda value: isinstance(value, str) and bool(pattern.search(value)))
    db.create_function("erased", 1, lambda value: pattern.sub(lambda m: _like(m[0], replacement), value))
    with transaction(db):
        for table in set(_tables(db)) - set(_LEFT_ALONE):
            for column in _REWORDED.get(table, ()):
                db.execute(f"UPDATE {table} SET {column} = erased({column}) WHERE holds({column})")
            if table not in _REWORDED:
                columns = [row[1] for row in db.execute(f"PRAGMA table_info({table})")]
                db.execute(
                    f"DELETE FROM {table} WHERE " + " OR ".join(f'holds("{name}")' for name in columns)
                )


def drop_free_pages(db: Connection) -> bool:
    """Deleted rows linger in the file until it is rewritten. False if another process was in the way."""
    db.execute("VACUUM")
    return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]


def _tables(db: Connection) -> list[str]:
    return [row[0] for row in db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")]


def _like(found: str, replacement: str) -> str:
    """A whole JSON string is replaced by a JSON string."""
    return f'"{replacement}"' if found[0] == found[-1] == '"' else replacement
