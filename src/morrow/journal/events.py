"""Every change and change of status, in order. Events hold names, never a note's text."""

import json
from collections.abc import Iterable
from sqlite3 import Connection

from morrow.model.change import Actor
from morrow.model.history import Event


def add(
    db: Connection, time: str, kind: str, actor: Actor, project: str, subject: str, names: Iterable[str]
) -> None:
    db.execute(
        "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
        (time, f"memory.{kind}", *actor, project, subject, json.dumps(list(names))),
    )


def latest(db: Connection, limit: int, after: int = 0) -> list[Event]:
    """The newest events numbered above `after`, oldest first."""
    rows = db.execute("SELECT * FROM events WHERE number > ? ORDER BY number DESC LIMIT ?", (after, limit))
    return [
        Event(number, time, kind, Actor(role, via, session), project, subject, tuple(json.loads(names)))
        for number, time, kind, role, via, session, project, subject, names in reversed(rows.fetchall())
    ]
