"""Renaming a note or moving it to another scope, with the links to it."""

from morrow.formats.note import revise
from morrow.model.change import Change, Edit, Outcome
from morrow.model.errors import InvalidInput, NameTaken
from morrow.model.layout import folder_of, name_of, note_path
from morrow.model.names import checked_name
from morrow.model.note import Note
from morrow.service.base.context import Context
from morrow.service.base.lookup import find_note
from morrow.service.base.screen import refuse_secrets
from morrow.service.write.relinking import Relinker
from morrow.service.write.submit import submit
from morrow.service.write.use_case import writing


@writing
def rename(
    context: Context,
    name: str,
    *,
    new_name: str | None = None,
    new_scope: str | None = None,
    scope: str | None = None,
) -> Outcome:
    note = find_note(context, name, scope)
    refuse_secrets(context, f"{new_name or ''}\n{new_scope or ''}")
    new_name = checked_name(new_name) if new_name is not None else note.name
    folder = context.folder(new_scope) if new_scope else folder_of(note.path)
    path = note_path(folder, new_name)
    if path == note.path:
        raise InvalidInput(f"{note.name} has that name and scope already.")
    for other in context.storage.catalog.named(new_name, [folder]):
        if other.path != note.path:
            raise NameTaken(
                f"A note named {other.name} already exists in {other.scope} scope.", hint="Rename one."
            )
    return move_to(context, note, path)


def move_to(context: Context, note: Note, path: str) -> Outcome:
    text = note.text if name_of(path) == note.name else revise(note.text, {"name": name_of(path)})
    # A link may spell a name in many ways, but only one that gives the whole path minds a move.
    holding = note.path.removesuffix(".md") if name_of(path) == note.name else "]"
    links = Relinker(context).edits(note.path, path, context.storage.catalog.texts_holding(holding))
    edits = (Edit(path, None, text), Edit(note.path, note.text, None), *links)
    return submit(context, Change("update", edits, sources=context.sources()), kind="rename")
