"""Listing and reading notes, and keeping a record of what a session was given."""

from collections.abc import Iterable, Mapping
from typing import Any

from morrow.journal import deliveries
from morrow.journal.deliveries import Channel, Delivery
from morrow.model.errors import NotFound
from morrow.model.note import Listing, Note
from morrow.model.words import well_formed
from morrow.service.base.context import Context
from morrow.service.base.lookup import find_note, withheld
from morrow.service.write.use_case import reading


@reading
def list_notes(context: Context, *, scope: str | None = None, kind: str | None = None) -> list[Listing]:
    """The notes seen from here, narrowest scope first. An agent is shown only what it could be given."""
    folders = context.folders(scope)
    hidden = {} if context.is_owner else withheld(context, folders)
    notes = context.storage.catalog.listings(folders)
    notes = [note for note in notes if note.path not in hidden and kind in (None, note.type)]
    return sorted(notes, key=lambda note: folders.index(note.folder))


@reading
def read_note(context: Context, name: str, *, scope: str | None = None) -> Note:
    note = find_note(context, name, scope)
    record_delivery(context, "read", [note])
    return note


@reading
def read_named_or_linked(context: Context, name: str, *, scope: str | None = None) -> Note:
    """The note of that name, or else the one that a link with that target means."""
    try:
        return read_note(context, name, scope=scope)
    except NotFound:
        from morrow.service.base.links import Links

        path = None if scope else Links(context).resolve(well_formed(name).strip("[]"))
        listing = context.storage.catalog.listing(path) if path else None
        if listing is None:
            raise
        return read_note(context, listing.name, scope=listing.scope)


@reading
def record_delivery(
    context: Context,
    /,
    channel: Channel,
    notes: Iterable[Note | Listing],
    left_out: Mapping[str, str] | None = None,
    **details: Any,
) -> None:
    """Record what an agent's session was given. `details` are further fields of the `Delivery`."""
    if context.is_owner:
        return
    session, host = context.actor.session or "unknown", context.actor.via
    given, not_given = {note.path: note.revision for note in notes}, dict(left_out or {})
    made = Delivery(session, host, context.project.key, context.now(), channel, given, not_given, **details)
    deliveries.add(context.storage.journal, made)
