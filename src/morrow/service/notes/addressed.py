"""Notes that a program stores at an address of its own, such as a file path, and reads back exactly."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from morrow.formats import frontmatter
from morrow.formats.note import parse_note, redescribed, revise
from morrow.formats.spacing import put_together, take_apart
from morrow.model.change import Change, Edit, Outcome, change_of
from morrow.model.errors import InvalidInput
from morrow.model.layout import folder_of, note_path
from morrow.model.names import name_words, safe_name
from morrow.model.note import Note
from morrow.model.words import well_formed
from morrow.service.base.context import Context
from morrow.service.base.lookup import withheld
from morrow.service.base.screen import screened_text, storable
from morrow.service.write.anchoring import anchored
from morrow.service.write.door import refuse_unless_auto
from morrow.service.write.drafts import MAX_FIELD_LENGTH, Draft, free_name, new_text
from morrow.service.write.receipts import saved
from morrow.service.write.submit import submit
from morrow.service.write.use_case import reading, writing


class Stored(NamedTuple):
    note: Note

    @property
    def text(self) -> str:
        spacing = frontmatter.split(self.note.text).data("spacing")
        return put_together(self.note.body, spacing) if self.note.address else f"{self.note.body}\n"


@reading
def stored_under(context: Context, prefix: str, scope: str | None) -> dict[str, Stored]:
    """The notes of one scope whose address starts with `prefix`, by address."""
    folder = context.folder(scope or context.settings.scope)
    start = well_formed(prefix)
    rows = context.storage.catalog.texts_holding("\naddress: " + json.dumps(start, ensure_ascii=False)[:-1])
    hidden = withheld(context, [folder])
    notes = (
        parse_note(path, text)
        for path, text in sorted(rows)
        if folder_of(path) == folder and path not in hidden
    )
    return {note.address: Stored(note) for note in notes if note.address.startswith(prefix)}


@writing
def store(
    context: Context,
    address: str,
    text: str,
    scope: str | None,
    *,
    over: Stored | None,
    description: str = "",
) -> Outcome:
    """Keep `text` at `address`, in place of `over`, which the caller read under the same lock."""
    body, spacing = take_apart(storable(context, text))
    values: dict[str, object] = {"description": description} if description else {}
    if over is None:
        folder = context.folder(scope or context.settings.scope)
        name = _name_for(context, address, folder)
        values |= {"address": address, "spacing": spacing or None}
        new = revise(new_text(context, name, folder, Draft(body)), values)
        return submit(context, change_of(Edit(note_path(folder, name), None, new), "", context.sources()))
    note = over.note
    if text == over.text:
        refuse_unless_auto(context)
        return saved("", "Already saved as", note)
    values |= {"updated": context.now(), "spacing": (note.address and spacing) or None}
    new = revise(note.text, values, body=body, sources=context.sources())
    new = anchored(context, note.path, note.text, new if description else redescribed(note, new))
    return submit(context, change_of(Edit(note.path, note.text, new), "", context.sources()))


@writing
def readdress(context: Context, moves: Mapping[str, Stored]) -> Outcome:
    """Give each note its new address, all in one change. Names stay, and so do the links to them."""
    edits = []
    for address, stored in moves.items():
        values = {"address": _checked(context, address), "spacing": take_apart(stored.text)[1] or None}
        edits.append(Edit(stored.note.path, stored.note.text, revise(stored.note.text, values)))
    return submit(context, Change("update", tuple(edits), "", context.sources()))


@writing
def remove(context: Context, notes: Iterable[Stored]) -> Outcome:
    edits = tuple(Edit(stored.note.path, stored.note.text, None) for stored in notes)
    return submit(context, Change("delete", edits, "", context.sources()))


def _name_for(context: Context, address: str, folder: str) -> str:
    """A note's name for an address. It is always the same, so that two writes that wait cannot both be approved."""
    words = name_words(_checked(context, address).removesuffix(".md"))
    digest = hashlib.sha256(address.encode("utf-8")).hexdigest()[:6]
    name = f"{safe_name('-'.join(words[1:])[:40])}-{digest}"
    return free_name(context, name, folder) if context.storage.catalog.named(name, [folder]) else name


def _checked(context: Context, address: str) -> str:
    if len(address) > MAX_FIELD_LENGTH or not address.isprintable() or address != address.strip():
        raise InvalidInput(f"A path or key must be printable, and at most {MAX_FIELD_LENGTH:,} characters.")
    if screened_text(context, address) != address:
        raise InvalidInput("A path or key cannot hold a home folder.", hint="Choose another.")
    return address
