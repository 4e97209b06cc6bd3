"""A store's note made ready for the drive: its place, its masked text, and its tie to an earlier reading."""

from pathlib import Path

from morrow.formats import frontmatter
from morrow.formats.note import parse_note, revise
from morrow.journal import operations
from morrow.journal.imports import ImportedStore
from morrow.model.layout import folder_of, name_of, note_path, scope_of
from morrow.model.names import safe_name
from morrow.model.note import Note
from morrow.service.base.context import Context
from morrow.service.base.screen import storable
from morrow.stores.kinds import traits_of
from morrow.stores.store import ForeignNote, Kind

# Tells a note that came from this store from another store's note of the same name.
_IMPORTED_FROM = "imported_from"
_SETTLED_AT_FIRST = ("name", "created", "copied", "prominence")


def cleaned(context: Context, store: ImportedStore, kind: Kind, foreign: ForeignNote) -> tuple[Note, bool]:
    """The note at its place in the drive, and whether a secret had to be masked in it."""
    root = Path(store.path)
    exported = _exported_scope(foreign, root) if traits_of(kind).is_export and not store.scope else ""
    # Two scopes of an export may each have a note of one name.
    name = safe_name(foreign.file.stem) if exported else foreign.name
    folder = context.folder(exported) if exported else folder_for(context, store)
    text = storable(context, revise(foreign.text, {"name": name, _IMPORTED_FROM: root.as_posix()}))
    # The very string that the door screens, which then need not scan it again.
    path, masked = context.scanner.mask_secrets(f"{note_path(folder, name)}\n{text}").split("\n", 1)
    return parse_note(note_path(folder, safe_name(name_of(path))), masked), masked != text


def folder_for(context: Context, store: ImportedStore) -> str:
    """Where the store's notes go."""
    default = "project" if context.settings.scope == "team" else context.settings.scope
    return context.folder(store.scope or default)


def continued(context: Context, base: str, theirs: Note) -> str:
    """The text of `theirs` as the next version of `base`. Its date moves only if it says something else."""
    was, front = parse_note(theirs.path, base), frontmatter.split(base)
    if was.substance == theirs.substance:
        updated = was.updated
    else:
        updated = theirs.updated if theirs.updated > was.updated else context.now()
    settled = {key: front.data(key) for key in _SETTLED_AT_FIRST}
    return revise(theirs.text, settled | {"updated": updated or None})


def last_imported(context: Context, note: Note) -> str:
    """What the note's store last gave, by git: the base where the journal has none.

    Another machine's import counts only if it brought the same words, since its store may be ahead of this one.
    """
    storage = context.storage
    for operation, touch in operations.versions(storage.journal, note.path, standing=True):
        if operation.kind != "import":
            continue
        text = storage.repository.text(touch.after) or ""
        if not operation.synced:
            return text if store_of(text) == store_of(note.text) else ""
        if text and parse_note(note.path, text).wording == note.wording:
            return text
    return ""


def store_of(text: str) -> str:
    return frontmatter.split(text).text(_IMPORTED_FROM)


def _exported_scope(foreign: ForeignNote, root: Path) -> str:
    path = foreign.file.relative_to(root).as_posix() if root.is_dir() else ""
    folder = folder_of(path)
    return scope_of(folder) if path.startswith(f"{folder}/") else ""
