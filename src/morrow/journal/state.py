"""Single values that outlast the cache."""

from sqlite3 import Connection

# The last commit that the journal has recorded. Whatever the drive holds beyond it is not yet trusted.
HEAD = "head"


def get(db: Connection, key: str) -> str:
    row = db.execute("SELECT value FROM state WHERE key = ?", (key,)).fetchone()
    return str(row[0]) if row else ""


def put(db: Connection, key: str, value: str) -> None:
    db.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", (key, value))
