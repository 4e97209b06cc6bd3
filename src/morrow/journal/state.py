"""Single values that outlast the cache."""

import os
from sqlite3 import Connection
from typing import Literal

# The last commit that the journal has recorded. Whatever the drive holds beyond it is not yet trusted.
HEAD = "head"
MACHINE = "machine"
# Set when the journal was made anew beside a drive, until `doctor --fix` has been run.
JOURNAL_LOST = "journal lost"
# Set by a restore, until the next sync: the notes that it changed, as they were before.
RESTORED = "restored"
# The commit that a purge moved the branch from, until the files have followed.
REPLACED = "replaced"


def machine(db: Connection) -> str:
    """This machine's id, which tells its own operations from those that came by sync. Made when first asked for."""
    if not get(db, MACHINE):
        db.execute("INSERT OR IGNORE INTO state VALUES (?, ?)", (MACHINE, os.urandom(4).hex()))
    return get(db, MACHINE)


def drop_machine(db: Connection) -> None:
    """Give up the id, so that `machine` makes another."""
    db.execute("DELETE FROM state WHERE key = ?", (MACHINE,))


def host_key(host: str, event: Literal["connected", "fired"]) -> str:
    """The key for the time when `setup` last changed the host, or one of its hooks last ran."""
    return f"{host} {event}"


def get(db: Connection, key: str) -> str:
    row = db.execute("SELECT value FROM state WHERE key = ?", (key,)).fetchone()
    return str(row[0]) if row else ""


def put(db: Connection, key: str, value: str) -> None:
    db.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", (key, value))
