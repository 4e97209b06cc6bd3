"""Small values that one session's hooks leave for its later ones. The oldest make way."""

from sqlite3 import Connection

from morrow.database import transaction

KEPT_MARKS = 5_000


def get(db: Connection, session: str, key: str) -> str:
    row = db.execute(
        "SELECT value FROM session_marks WHERE session = ? AND key = ?", (session, key)
    ).fetchone()
    return str(row[0]) if row else ""


def put(db: Connection, session: str, key: str, value: str) -> None:
    with transaction(db):
        added = db.execute(
            "INSERT OR REPLACE INTO session_marks VALUES (NULL, ?, ?, ?)", (session, key, value)
        )
        db.execute("DELETE FROM session_marks WHERE number <= ?", ((added.lastrowid or 0) - KEPT_MARKS,))
