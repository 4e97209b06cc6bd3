"""What happened to the notes, and which sessions they reached."""

from itertools import islice
from typing import NamedTuple

from morrow.journal import deliveries, events, operations
from morrow.journal.deliveries import Delivery
from morrow.model.errors import NotFound
from morrow.model.history import Event, Operation
from morrow.model.layout import folder_of, name_of, scope_of
from morrow.model.note import Note
from morrow.service.base.context import Context
from morrow.service.write.use_case import reading


class LogEntry(NamedTuple):
    operation: Operation
    names: list[str]
    scopes: list[str]
    undone: bool


@reading
def log(
    context: Context, name: str | None = None, *, scope: str | None = None, limit: int = 50
) -> list[LogEntry]:
    """Changes to the notes seen from here, newest first. With `name`, to that note, through renames."""
    journal = context.storage.journal
    folders = history_folders(context, scope)
    found = operations.history_of(journal, folders, name) if name else operations.touching(journal, folders)
    entries = []
    for operation in islice(found, limit):
        paths = [touch.path for touch in operations.touches(journal, operation.id)]
        seen = [path for path in paths if folder_of(path) in folders]
        names = [name_of(path) for path in seen]
        # An operation that spans projects may name another project's notes.
        shown = (
            operation if context.is_owner or seen == paths else operation._replace(summary=", ".join(names))
        )
        undone = not operations.touches(journal, operation.id, standing=True)
        entries.append(LogEntry(shown, names, sorted({scope_of(folder_of(path)) for path in seen}), undone))
    if name and not entries:
        raise NotFound(f"History has no note named {name[:200]!r}.")
    return entries


def history_folders(context: Context, scope: str | None) -> list[str]:
    if scope:
        return [context.folder(scope)]
    return context.session_folders + operations.skill_folders(context.storage.journal)


@reading
def list_events(context: Context, *, limit: int = 50, after: int = 0) -> list[Event]:
    context.require_owner("read the events")
    return events.latest(context.storage.journal, limit, after)


@reading
def session_deliveries(context: Context, session: str | None = None) -> list[Delivery]:
    """What a session was given, in order; by default the last session in this project."""
    journal = context.storage.journal
    found = deliveries.latest_session(journal, context.project.key, session or "")
    given = deliveries.of_session(journal, found) if found else []
    if not (given := [d for d in given if context.is_owner or d.project == context.project.key]):
        what = f"starts with {session[:100]!r}" if session else "has run in this project yet"
        raise NotFound(f"No session {what}.", hint="`morrow doctor` checks that the hosts are connected.")
    return given


@reading
def sessions_reached(context: Context, note: Note, limit: int = 20) -> list[Delivery]:
    reached = deliveries.of_note(context.storage.journal, note.path, limit)
    return [delivery for delivery in reached if context.is_owner or delivery.project == context.project.key]
