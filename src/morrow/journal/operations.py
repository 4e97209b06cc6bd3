"""The drive's commits, indexed for `log` and `undo`. All of it can be rebuilt from git."""

import json
from collections.abc import Iterator, Mapping, Sequence
from sqlite3 import Connection
from typing import Any

from morrow.database import transaction
from morrow.journal import deliveries, dreams, events, imports, proposals, state, team_changes
from morrow.model.change import Actor
from morrow.model.history import Operation, OperationKind, Touch
from morrow.model.layout import TEAM_PARENT, folder_of, is_index, name_of
from morrow.model.names import name_key

_EVENTS = {
    "start": "started",
    "create": "created",
    "update": "updated",
    "merge": "merged",
    "supersede": "superseded",
    "delete": "deleted",
    "conflict": "resolved",
    "rename": "renamed",
    "import": "imported",
    "tidy": "tidied",
    "outside": "edited_outside",
    "approve": "approved",
    "reject": "rejected",
    "undo": "undone",
    "sync": "synced",
}
_STANDING = "EXISTS (SELECT 1 FROM touches WHERE operation = operations.id AND undone_by = '')"


def record(
    db: Connection, operation: Operation, commit: str, changed: Sequence[Touch], hand_moves: Mapping[str, str]
) -> int:
    """Note a commit, and all that follows from it, in one step. Return how many there are now.

    `hand_moves` are the renames among outside edits, which only the notes' texts can tell.
    """
    # What a sync's merge brings is recorded as the operations that made it.
    touches = [] if operation.kind in ("start", "sync") else [t for t in changed if not is_index(t.path)]
    with transaction(db):
        added = db.execute(
            "INSERT INTO operations VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            _row(operation),
        )
        db.executemany(
            "INSERT INTO touches VALUES (?, ?, ?, ?, ?, ?, '')",
            [
                (operation.id, t.path, folder_of(t.path), name_key(name_of(t.path)), t.before, t.after)
                for t in touches
            ],
        )
        db.executemany(
            "INSERT OR REPLACE INTO hand_moves VALUES (?, ?, ?)",
            [(operation.id, *move) for move in hand_moves.items()],
        )
        team_changes.record(db, operation)
        subject = operation.proposal or operation.id
        names = [name_of(touch.path) for touch in touches]
        kind = _EVENTS[operation.kind]
        is_news = events.add(
            db, operation.time, kind, operation.actor, operation.project, subject, names, operation.id
        )
        paths = {touch.path for touch in touches}
        decided = [
            proposal for undone in operation.undoes for proposal in _mark(db, undone, paths, operation.id)
        ]
        # One that is recorded again, after a purge, must not overturn what has happened since.
        if is_news:
            for proposal in filter(None, [*decided, operation.proposal]):
                _set_proposal_status(db, proposal)
            moved = moves(db, operation)
            proposals.withdraw_choices(db, [t.path for t in touches if not t.after and t.path not in moved])
            for old, new in moved.items():
                proposals.follow(db, old, new)
                deliveries.follow(db, old, new)
                dreams.follow(db, old, new)
                imports.follow(db, old, new)
        state.put(db, state.HEAD, commit)
    return added.lastrowid or 0


def clear(db: Connection) -> None:
    """Start over, because the drive no longer has these commits."""
    with transaction(db):
        db.execute("DELETE FROM operations")
        db.execute("DELETE FROM touches")
        state.put(db, state.HEAD, "")


def forget_since(db: Connection, operation_ids: Sequence[str], head: str) -> None:
    """Forget operations whose commits were replaced; `head` is a commit that the journal still has whole."""
    listed = (json.dumps(operation_ids),)
    with transaction(db):
        db.execute("DELETE FROM operations WHERE id IN (SELECT value FROM json_each(?))", listed)
        db.execute("DELETE FROM touches WHERE operation IN (SELECT value FROM json_each(?))", listed)
        state.put(db, state.HEAD, head)


def forget_team_changes(db: Connection) -> None:
    db.execute("DELETE FROM touches WHERE folder LIKE ?", (f"{TEAM_PARENT}/%",))


def get(db: Connection, operation_id: str) -> Operation | None:
    row = db.execute("SELECT * FROM operations WHERE id = ?", (operation_id,)).fetchone()
    return _operation(row) if row else None


def named_by(db: Connection, prefix: str) -> list[Operation]:
    """Operations whose id, proposal or batch starts with `prefix`, newest first."""
    rows = db.execute(
        "SELECT * FROM operations WHERE ?1 IN (substr(id, 1, ?2), substr(proposal, 1, ?2), substr(batch, 1, ?2))"
        " ORDER BY number DESC",
        (prefix, len(prefix)),
    )
    return [_operation(row) for row in rows]


def of_kind(db: Connection, kind: OperationKind) -> list[Operation]:
    return [_operation(row) for row in db.execute("SELECT * FROM operations WHERE kind = ?", (kind,))]


def touching(db: Connection, folders: Sequence[str], name: str = "") -> Iterator[Operation]:
    """Operations on these folders, or on one name in them, newest first."""
    by_name = "AND id IN (SELECT operation FROM touches WHERE name_key = :name)" if name else ""
    rows = db.execute(
        "SELECT * FROM operations WHERE EXISTS (SELECT 1 FROM touches WHERE operation = operations.id"
        " AND folder IN (SELECT value FROM json_each(:folders)) AND :name IN ('', name_key))"
        f" {by_name} ORDER BY number DESC",
        {"folders": json.dumps(folders), "name": name_key(name)},
    )
    return map(_operation, rows)


def history_of(db: Connection, folders: Sequence[str], name: str) -> Iterator[Operation]:
    """Operations in these folders on one name, and on its notes under earlier and later names, newest first."""
    ids = {operation.id for operation in touching(db, folders, name)}
    for path, folder in db.execute(
        "SELECT DISTINCT path, folder FROM touches WHERE name_key = ?", (name_key(name),)
    ).fetchall():
        if folder in folders:
            ids.update(operation.id for operation, _ in lineage(db, followed(db, path)))
    rows = db.execute(
        "SELECT * FROM operations WHERE id IN (SELECT value FROM json_each(?)) AND EXISTS (SELECT 1 FROM touches"
        " WHERE operation = operations.id AND folder IN (SELECT value FROM json_each(?))) ORDER BY number DESC",
        (json.dumps(list(ids)), json.dumps(folders)),
    )
    return map(_operation, rows)


def touches(db: Connection, operation_id: str, *, standing: bool = False) -> list[Touch]:
    """What an operation changed; with `standing`, only what has not been undone."""
    rows = db.execute(
        "SELECT path, before, after FROM touches WHERE operation = ? AND (undone_by = '' OR NOT ?)",
        (operation_id, standing),
    )
    return [Touch(*row) for row in rows]


def versions(db: Connection, path: str, *, standing: bool = False) -> list[tuple[Operation, Touch]]:
    """Each change to one file, newest first."""
    rows = db.execute(
        "SELECT operations.*, path, before, after FROM touches JOIN operations ON id = operation"
        " WHERE name_key = ? AND path = ? AND (undone_by = '' OR NOT ?) ORDER BY number DESC",
        (name_key(name_of(path)), path, standing),
    )
    return [(_operation(row[:-3]), Touch(*row[-3:])) for row in rows]


def moves(db: Connection, operation: Operation) -> dict[str, str]:
    """The notes that an operation renamed or moved: each old path with the new one."""
    if operation.kind not in ("rename", "approve", "reject", "undo", "outside"):
        return {}
    changed = touches(db, operation.id)
    left = dict.fromkeys(touch.path for touch in changed if not touch.after)
    arrived = dict.fromkeys(touch.path for touch in changed if not touch.before)
    if not (left and arrived):
        return {}
    if operation.kind == "undo":
        undone = filter(None, (get(db, earlier) for earlier in operation.undoes))
        made = (pair for earlier in undone for pair in moves(db, earlier).items())
        return {new: old for old, new in made if new in left and old in arrived}
    if operation.kind == "outside":
        rows = db.execute("SELECT old, new FROM hand_moves WHERE operation = ?", (operation.id,))
        return {old: new for old, new in rows if old in left and new in arrived}
    # A proposed rename is an update, where a merge or a replacement has an action of its own.
    proposed = proposals.get(db, operation.proposal)
    renames = operation.kind == "rename" or (proposed is not None and proposed.change.action == "update")
    return dict(zip(left, arrived, strict=False)) if renames else {}


def followed(db: Connection, path: str, revision: str = "") -> str:
    """Where the note is now, or was last, that had `revision` at `path`; by default the last one there."""
    since: list[tuple[Operation, Touch]] = []
    for operation, touch in versions(db, path):
        if touch.after and touch.after.startswith(revision):
            break
        since.append((operation, touch))
    else:
        return path
    for operation, touch in reversed(since):
        if not touch.after and (new := moves(db, operation).get(path)):
            arrival = next(other for other in touches(db, operation.id) if other.path == new)
            return followed(db, new, arrival.after)
    return path


def lineage(db: Connection, path: str) -> Iterator[tuple[Operation, Touch]]:
    """Each change to the note that is or was last at `path`, newest first, back through renames.

    An earlier note that had this name and was renamed away is another note.
    """
    changes = versions(db, path)
    if changes and not changes[0][1].after:
        yield changes.pop(0)
    while changes:
        operation, touch = changes.pop(0)
        moved = {} if touch.before and touch.after else moves(db, operation)
        if touch.path in moved:
            return
        yield operation, touch
        for old in (old for old, new in moved.items() if new == touch.path):
            earlier = versions(db, old)
            changes = earlier[[other for other, _ in earlier].index(operation) + 1 :]


def skill_folders(db: Connection) -> list[str]:
    """Every skill scope that ever held a note."""
    return [row[0] for row in db.execute("SELECT DISTINCT folder FROM touches WHERE folder LIKE 'skills/%'")]


def _mark(db: Connection, operation_id: str, paths: set[str], undone_by: str) -> Iterator[str]:
    """Mark files of an operation as undone, or with "" as standing. Yield the proposals that this bears on."""
    others = (touch for touch in touches(db, operation_id) if touch.after and touch.path not in paths)
    paths = paths | {touch.path for touch in others if followed(db, touch.path, touch.after) in paths}
    db.execute(
        "UPDATE touches SET undone_by = ? WHERE operation = ? AND path IN (SELECT value FROM json_each(?))",
        (undone_by, operation_id, json.dumps(list(paths))),
    )
    if operation := get(db, operation_id):
        # Undoing an undo is a redo.
        for earlier in operation.undoes:
            yield from _mark(db, earlier, paths, "" if undone_by else operation_id)
        yield operation.proposal


def _set_proposal_status(db: Connection, proposal: str) -> None:
    """Give a proposal the status of the last decision about it that still stands."""
    row = db.execute(
        f"SELECT kind FROM operations WHERE proposal = ? AND proposal != '' AND {_STANDING} ORDER BY number DESC",
        (proposal,),
    ).fetchone()
    if row is None:
        proposals.set_status(db, proposal, "undone")
    else:
        proposals.set_status(db, proposal, "approved" if row[0] == "approve" else "rejected")


def _row(operation: Operation) -> tuple[object, ...]:
    operation_id, kind, summary, actor, time, project, proposal, batch, undoes, synced, _ = operation
    return operation_id, kind, summary, *actor, time, project, proposal, batch, " ".join(undoes), synced


def _operation(row: Sequence[Any]) -> Operation:
    _, operation_id, kind, summary, role, via, session, time, project, proposal, batch, undoes, synced = row
    actor = Actor(role, via, session)
    return Operation(
        operation_id,
        kind,
        summary,
        actor,
        time,
        project,
        proposal,
        batch,
        tuple(undoes.split()),
        bool(synced),
    )
