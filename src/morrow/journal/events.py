"""Every change and change of status, in order. Events hold names, never a note's text."""

import json
from collections.abc import Iterable
from sqlite3 import Connection

from morrow.model.change import Actor
from morrow.model.history import Event


def add(
    db: Connection,
    time: str,
    kind: str,
    actor: Actor,
    project: str,
    subject: str,
    names: Iterable[str],
    operation: str | None = None,
) -> None:
    """An operation is one event, however often the journal is rebuilt from git."""
    db.execute(
        "INSERT OR IGNORE INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            time,
            f"memory.{kind}",
            *actor,
            project,
            subject,
            json.dumps(list(names), ensure_ascii=False),
            operation,
        ),
    )


def latest(db: Connection, limit: int, after: int = 0) -> list[Event]:
    """The newest events numbered above `after`, oldest first."""
    rows = db.execute("SELECT * FROM events WHERE number > ? ORDER BY number DESC LIMIT ?", (after, limit))
    return [
        Event(number, time, kind, Actor(role, via, session), project, subject, tuple(json.loads(names)))
        for number, time, kind, role, via, session, project, subject, names, _ in reversed(rows.fetchall())
    ]
