"""Lines for the owner's eyes only, each told once.

A receipt is shown by the hooks of the session that earned it. Any other notice goes wherever the owner is next.
"""

from contextlib import suppress
from sqlite3 import Connection, OperationalError

from morrow.database import transaction

_UNTOLD = (
    "NOT told AND project IN ('', :project)"
    " AND (NOT receipt OR :receipts AND (session IN ('', :session) OR :session = ''))"
)


def add(
    db: Connection, key: str, text: str, *, project: str = "", session: str = "", receipt: bool = False
) -> None:
    """Keep a line for the owner. A key that was added before is not told again."""
    # A full disk must not make a failure of the change that the line is about.
    with suppress(OperationalError):
        db.execute(
            "INSERT OR IGNORE INTO notices VALUES (?, ?, ?, ?, ?, 0)", (key, receipt, project, session, text)
        )


def withdraw(db: Connection, key: str) -> None:
    db.execute("DELETE FROM notices WHERE key = ?", (key,))


def withdraw_untold(db: Connection, prefix: str) -> bool:
    """Return whether there was any."""
    return bool(db.execute("DELETE FROM notices WHERE NOT told AND instr(key, ?) = 1", (prefix,)).rowcount)


def exists(db: Connection, key: str) -> bool:
    return db.execute("SELECT 1 FROM notices WHERE key = ?", (key,)).fetchone() is not None


def take(db: Connection, project: str, *, session: str = "", receipts: bool = False) -> list[str]:
    """The lines not told yet. Where the journal cannot be written, they are kept for later."""
    values = {"project": project, "session": session, "receipts": receipts}
    query = f"SELECT text FROM notices WHERE {_UNTOLD} ORDER BY rowid"
    if not db.execute(query, values).fetchall():
        return []
    try:
        with transaction(db):
            lines = [row[0] for row in db.execute(query, values) if row[0]]
            db.execute(f"DELETE FROM notices WHERE receipt AND {_UNTOLD}", values)
            db.execute(f"UPDATE notices SET told = 1, text = '' WHERE {_UNTOLD}", values)
    except OperationalError:
        return []
    return lines


def look_again(db: Connection, prefix: str) -> None:
    """Drop the empty notices which record that there was nothing to say."""
    db.execute("DELETE FROM notices WHERE key LIKE ? AND text = ''", (f"{prefix}%",))
