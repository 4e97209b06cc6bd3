"""What the drive does not say about lessons: checks approved here, lessons set aside, and steps to undo."""

from sqlite3 import Connection
from typing import NamedTuple


class Shelved(NamedTuple):
    """A lesson that has no note. `operation` is the one that removed it; "" if it never had one."""

    path: str
    status: str
    text: str
    operation: str


class Step(NamedTuple):
    number: int
    name: str
    target: str
    """The id of an operation or a proposal, or the digest of a check."""


def is_approved(db: Connection, digest: str) -> bool:
    return db.execute("SELECT 1 FROM approved_checks WHERE digest = ?", (digest,)).fetchone() is not None


def approve_check(db: Connection, digest: str) -> None:
    db.execute("INSERT OR IGNORE INTO approved_checks VALUES (?)", (digest,))


def revoke_check(db: Connection, digest: str) -> bool:
    return db.execute("DELETE FROM approved_checks WHERE digest = ?", (digest,)).rowcount > 0


def shelve(db: Connection, shelved: Shelved) -> None:
    db.execute("INSERT OR REPLACE INTO shelved_lessons VALUES (?, ?, ?, ?)", shelved)


def shelf(db: Connection) -> list[Shelved]:
    return list(map(Shelved._make, db.execute("SELECT * FROM shelved_lessons ORDER BY path")))


def imported(db: Connection, store: str) -> dict[str, str]:
    """The status that each of a store's lessons had at the last import, by its note's path."""
    return dict(db.execute("SELECT path, status FROM imported_lessons WHERE store = ?", (store,)))


def put_imported(db: Connection, store: str, path: str, status: str) -> None:
    db.execute("INSERT OR REPLACE INTO imported_lessons VALUES (?, ?, ?)", (store, path, status))


def add_step(db: Connection, project: str, name: str, target: str) -> None:
    db.execute("INSERT INTO lesson_steps VALUES (NULL, ?, ?, ?)", (project, name, target))


def steps(db: Connection, project: str) -> list[Step]:
    """Latest first."""
    rows = db.execute(
        "SELECT number, name, target FROM lesson_steps WHERE project = ? ORDER BY 1 DESC", (project,)
    )
    return list(map(Step._make, rows))


def drop_step(db: Connection, step: Step) -> None:
    db.execute("DELETE FROM lesson_steps WHERE number = ?", (step.number,))
