"""Which versions of team notes the owner's machines wrote. Each commit names its own, so this follows from git."""

from collections.abc import Iterator
from sqlite3 import Connection
from typing import TYPE_CHECKING

from morrow.journal import state

if TYPE_CHECKING:
    from morrow.model.history import Operation

_LATEST = "latest team change"
_OF_OPERATION = "team change "


def record(db: Connection, operation: "Operation") -> None:
    if operation.team_versions:
        state.put(db, _OF_OPERATION + operation.id, " ".join(operation.team_versions))
    # An undo on another machine than the sharer's takes a sharing back without touching a team note.
    if operation.team_versions or (operation.undoes and latest(db)):
        state.put(db, _LATEST, operation.id)


def latest(db: Connection) -> str:
    """Differs whenever `in_project` may; "" if no team note was ever changed."""
    return state.get(db, _LATEST)


def in_project(db: Connection, project: str) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """Each operation's id, oldest first, with the revisions of its team notes before and after."""
    rows = db.execute(
        "SELECT id, value FROM state CROSS JOIN operations ON id = substr(key, ?)"
        " WHERE key GLOB ? AND project = ? ORDER BY number",
        (len(_OF_OPERATION) + 1, f"{_OF_OPERATION}*", project),
    )
    for operation_id, versions in rows:
        pairs = (version.partition("..") for version in versions.split())
        yield operation_id, [(before, after) for before, _, after in pairs]
