"""Denying a shell command that the owner has a guard against.

Guards hold whatever a repository's files say, and need no write: when the catalog cannot be had or brought up
to date, they are read from the drive itself.
"""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from morrow.config.environment import read_environment
from morrow.config.identity import known_project
from morrow.config.settings import own_settings
from morrow.model.errors import MorrowError
from morrow.model.layout import USER_FOLDER
from morrow.model.note import Note
from morrow.model.times import has_expired
from morrow.service.base.context import Context
from morrow.service.base.storage import Storage
from morrow.service.rules.at_tool_call import as_given, in_force
from morrow.service.write.external_notes import refresh_team_notes
from morrow.service.write.use_case import open_drive

if TYPE_CHECKING:
    from morrow.formats.rules import ShellLine
    from morrow.formats.shell import Shell

DENIED = "Not run: the user has a standing rule against this command. Do not work around it; ask them."
_LOCK_SECONDS = 1.5
_TROUBLE = (MorrowError, OSError, sqlite3.Error)


def denial(context: Context, line: str, shell: "Shell" = "bash", *, cwd: Path | None = None) -> str:
    """Why the shell line may not run; "" if it may. `cwd` is where the shell is, if it has moved."""
    if not line:
        return ""
    cwd = cwd or context.environment.cwd
    if reason := _denial_in(context, line, shell, cwd):
        return reason
    if cwd == context.environment.cwd:
        return ""
    # The project that the shell has moved into has its say too. It may use another drive.
    there = read_environment(context.environment.base, cwd)
    project = known_project(there)
    if project is None or (project, there.home) == (context.project, context.storage.home):
        return ""
    with closing(Storage(there.home, lock_seconds=_LOCK_SECONDS)) as storage:
        visiting = Context(storage, there, context.actor, context.clock).in_project(project)
        return _denial_in(visiting, line, shell, cwd)


def broken_in_drive(context: Context, line: str, shell: "Shell", cwd: Path) -> list[Note]:
    """The guards that the line breaks, as the drive itself has them."""
    from morrow.service.rules.stored_guards import stored_guards

    parsed = _parsed(context, line, shell, cwd)
    notes = stored_guards(context, _folders(context))
    return [
        note for note in notes if not has_expired(note.expires, context.clock()) and parsed.runs(note.guard)
    ]


def owner_turned_off(context: Context) -> bool:
    """Whether the owner's own settings turn Morrow off. Those that cannot be read do not."""
    with suppress(*_TROUBLE):
        return not own_settings(context.storage.home).enabled
    return False


def _denial_in(context: Context, line: str, shell: "Shell", cwd: Path) -> str:
    notes = _broken_in_catalog(context, line, shell, cwd)
    if notes is None:
        notes = broken_in_drive(context, line, shell, cwd)
    if not notes or owner_turned_off(context):
        return ""
    with suppress(*_TROUBLE):
        return as_given(context, DENIED, notes)
    return as_given(context, DENIED, notes, recorded=False)


def _broken_in_catalog(context: Context, line: str, shell: "Shell", cwd: Path) -> list[Note] | None:
    """The guards that the line breaks; None if the catalog cannot say."""
    storage, folders = context.storage, _folders(context)
    # A sync or a pull may just have turned one of the drive's guards into a team note.
    with suppress(*_TROUBLE):
        refresh_team_notes(context)
    with suppress(*_TROUBLE):
        if storage.catalog.head() != storage.worktree.head():
            open_drive(context)
        if storage.catalog.head() == storage.worktree.head():
            guards = {path: guard for path, _, guard, _ in storage.catalog.rules(folders) if guard}
            if not guards:
                return []
            parsed = _parsed(context, line, shell, cwd)
            return in_force(context, (path for path, guard in guards.items() if parsed.runs(guard)))
    return None


def _folders(context: Context) -> list[str]:
    project = context.project
    return [project.workspace_folder, project.folder, project.team_folder, USER_FOLDER]


def _parsed(context: Context, line: str, shell: "Shell", cwd: Path) -> "ShellLine":
    from morrow.formats.rules import Folders, ShellLine

    places = (context.environment.user_home, context.project.root, cwd)
    return ShellLine(line, shell, Folders(*(place.as_posix() for place in places)))
