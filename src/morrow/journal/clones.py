"""Which clone each change and proposal was made in, since a clone may yet leave its project."""

from sqlite3 import Connection

from morrow.config.project import Project
from morrow.journal import operations
from morrow.model.history import Operation


def record(db: Connection, project: Project, made: str) -> None:
    """`made` is the id of an operation or of a proposal."""
    if project.clone:
        db.execute("INSERT OR IGNORE INTO made_in_clones VALUES (?, ?)", (project.clone, made))


def makers(db: Connection) -> dict[str, str]:
    """The clone by the id of each operation and proposal. 0.1.0 recorded none, and other machines keep their own."""
    return dict(db.execute("SELECT id, clone FROM made_in_clones"))


def first_operations(db: Connection, folder: str) -> dict[str, Operation]:
    """For each note, by its latest path, the operation that brought it into `folder`."""
    first: dict[str, Operation] = {}
    for operation in reversed(list(operations.touching(db, [folder]))):
        earlier = {new: old for old, new in operations.moves(db, operation).items()}
        for path, before, _ in operations.touches(db, operation.id):
            old = earlier.get(path, "")
            is_back = operation.kind == "undo" and not old
            if path.startswith(f"{folder}/") and not (before or is_back):
                first[path] = first.get(old, operation)
    return first
