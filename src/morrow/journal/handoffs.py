"""Each session's handoff, the agent's additions to it, and the owner's offers of it to another session."""

import json
from collections.abc import Sequence
from sqlite3 import Connection
from typing import Literal, NamedTuple

from morrow.database import transaction
from morrow.model.handoff import Item, Packet

OfferStatus = Literal["shown", "accepted", "taken"]

NEXT_SESSION = ""
KEPT_ADDITIONS = 20


class Tracked(NamedTuple):
    """`due` counts the signs that the transcript has grown since `items` were made from it."""

    session: str
    host: str
    project: str
    time: str
    transcript: str
    due: int


def track(db: Connection, tracked: Tracked) -> None:
    db.execute(
        "INSERT INTO handoffs VALUES (?1, ?2, ?3, ?4, ?5, ?6, '[]') ON CONFLICT DO UPDATE"
        " SET time = ?4, transcript = iif(?5 = '', transcript, ?5), due = due + ?6",
        tracked,
    )


def of_project(db: Connection, project: str) -> list[Tracked]:
    """Latest first."""
    query = (
        f"SELECT {', '.join(Tracked._fields)} FROM handoffs WHERE project = ? ORDER BY time DESC, rowid DESC"
    )
    return list(map(Tracked._make, db.execute(query, (project,))))


def put_items(db: Connection, tracked: Tracked, items: Sequence[Item]) -> None:
    db.execute(
        "UPDATE handoffs SET items = ?, due = max(0, due - ?) WHERE session = ?",
        (json.dumps(items, ensure_ascii=False), tracked.due, tracked.session),
    )


def items(db: Connection, session: str) -> list[Item]:
    made = db.execute("SELECT items FROM handoffs WHERE session = ?", (session,)).fetchone()
    added = db.execute(
        "SELECT text, time FROM handoff_additions WHERE session = ? ORDER BY rowid", (session,)
    )
    return [*map(Item._make, json.loads(made[0]) if made else []), *(Item("added", *row) for row in added)]


def add(db: Connection, session: str, time: str, text: str) -> None:
    with transaction(db, durable=True):
        db.execute("DELETE FROM handoff_additions WHERE session = ? AND text = ?", (session, text))
        db.execute("INSERT INTO handoff_additions VALUES (?, ?, ?)", (session, time, text))
        db.execute(
            "DELETE FROM handoff_additions WHERE rowid IN"
            " (SELECT rowid FROM handoff_additions WHERE session = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
            (session, KEPT_ADDITIONS),
        )


def put_offer(
    db: Connection, project: str, receiver: str, status: OfferStatus, time: str, packet: Packet
) -> None:
    row = (project, receiver, status, time, json.dumps(packet, ensure_ascii=False))
    db.execute("INSERT OR REPLACE INTO handoff_offers VALUES (?, ?, ?, ?, ?)", row)


def offer(db: Connection, project: str, receiver: str, status: OfferStatus, since: str = "") -> Packet | None:
    row = db.execute(
        "SELECT packet FROM handoff_offers WHERE project = ? AND receiver = ? AND status = ? AND time >= ?",
        (project, receiver, status, since),
    ).fetchone()
    if row is None:
        return None
    packet = Packet._make(json.loads(row[0]))
    return packet._replace(items=tuple(map(Item._make, packet.items)))


def drop_offer(db: Connection, project: str, receiver: str) -> None:
    db.execute("DELETE FROM handoff_offers WHERE project = ? AND receiver = ?", (project, receiver))


def expire(db: Connection, before: str) -> None:
    with transaction(db):
        for table in ("handoffs", "handoff_additions", "handoff_offers"):
            db.execute(f"DELETE FROM {table} WHERE time < ?", (before,))
