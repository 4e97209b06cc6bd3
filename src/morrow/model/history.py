"""What has happened to the drive."""

import os
from typing import Literal, NamedTuple

from morrow.model.change import Actor

OperationKind = Literal[
    "start",
    "create",
    "update",
    "merge",
    "supersede",
    "delete",
    "conflict",
    "rename",
    "import",
    "tidy",
    "outside",
    "approve",
    "reject",
    "undo",
    "sync",
]


class Operation(NamedTuple):
    """One commit. All of it is in the commit's message, so the journal can be rebuilt from git."""

    id: str
    kind: OperationKind
    summary: str
    actor: Actor
    time: str
    project: str = ""
    proposal: str = ""
    # Operations of one batch, such as a dream, are one undo.
    batch: str = ""
    undoes: tuple[str, ...] = ()
    # Whether it was made on another machine.
    synced: bool = False
    # Team notes are in no commit of the drive, so each that it changed is named by its revisions: BEFORE..AFTER.
    team_versions: tuple[str, ...] = ()


class Touch(NamedTuple):
    """A file that an operation changed, with git's ids for it. "" means no file."""

    path: str
    before: str
    after: str


class Event(NamedTuple):
    """A change or a change of status. `subject` is the id of an operation or a proposal."""

    number: int
    time: str
    type: str
    actor: Actor
    project: str
    subject: str
    names: tuple[str, ...]


def new_id() -> str:
    return os.urandom(5).hex()
