"""Leaving a host that is disconnected with the notes that Morrow was giving it."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from morrow.journal import feedback, imports
from morrow.journal.imports import ImportedStore, Link
from morrow.model.layout import USER_FOLDER
from morrow.model.names import numbered
from morrow.model.note import Note
from morrow.service.base.context import Context
from morrow.service.base.lookup import load_notes, withheld
from morrow.service.notes.host_memory.copies import is_on, is_reworded, loaded_stores
from morrow.service.notes.host_memory.known_stores import store_at
from morrow.service.write.use_case import reading, writing
from morrow.stores.editing import write_notes
from morrow.stores.loading import Loading
from morrow.stores.places import saving_place
from morrow.stores.read import read_store


@writing
def hand_back(context: Context, host: str) -> tuple[Path, int] | None:
    """Write into the host's folder for this project each note that it lacks, or has in older words.

    Return the folder and how many were written; None if there is no such folder or nothing to write.
    """
    context.require_owner("change a host's own memory")
    environment = context.environment
    place = saving_place(host, environment.variables, environment.user_home, context.project.root)
    if place is None or not is_on(context, host):
        return None
    # A folder that serves every project is no place for one project's notes.
    folders = [USER_FOLDER] if place.scope == "user" else [context.project.folder, USER_FOLDER]
    notes = list(_lacking(context, host, folders))
    is_used_here = place.path.parent.exists() or any(note.scope == "project" for note in notes)
    if not notes or not is_used_here:
        return None
    stores = (store for store in loaded_stores(context, host) if Path(store.path) == place.path.resolve())
    store = next(stores, None) or store_at(context, place.path, place.scope)
    files = _files_for(context, store, notes)
    write_notes(Path(store.path), files)
    _link(context, store, files)
    return place.path, len(files)


@reading
def kept_by(context: Context, host: str) -> dict[str, bool]:
    """By path, whether the host's own memory gives it each project and user note here."""
    folders = [context.project.folder, USER_FOLDER]
    lacking = {note.path for note in _lacking(context, host, folders)}
    return {note.path: note.path not in lacking for note in context.storage.catalog.listings(folders)}


@reading
def out_of_force(context: Context) -> list[str]:
    """The names of the notes here that a host's own memory cannot stand in for: rules, and other scopes' notes."""
    catalog, project = context.storage.catalog, context.project
    unshared = catalog.listings([project.workspace_folder, project.team_folder, *catalog.folders("skills/")])
    handed = load_notes(catalog, catalog.listings([project.folder, USER_FOLDER]))
    return [note.name for note in unshared] + [note.name for note in handed if note.is_rule]


def _lacking(context: Context, host: str, folders: list[str]) -> Iterator[Note]:
    catalog = context.storage.catalog
    left_out = {*withheld(context, folders), *feedback.muted(context.storage.journal)}
    for store in loaded_stores(context, host):
        links = imports.links(context.storage.journal, store.id).values()
        left_out.update(link.path for link in links if not is_reworded(context, store, link))
    return load_notes(catalog, (note for note in catalog.listings(folders) if note.path not in left_out))


def _files_for(context: Context, store: ImportedStore, notes: list[Note]) -> dict[Path, Note]:
    """A note takes the place of its own older copy. Anything else that the host has stays as it is."""
    folder, journal = Path(store.path), context.storage.journal
    links, digests = imports.links(journal, store.id), imports.digests(journal, store.id)
    older = {
        links[copy.key].path: copy.file
        for copy in (read_store(folder).notes if folder.exists() else ())
        if copy.key in links and digests[copy.key] == copy.digest and not copy.lines
    }
    files: dict[Path, Note] = {}
    for note in notes:
        wanted = (folder / f"{name}.md" for name in numbered(note.name))
        files[older.get(note.path) or next(f for f in wanted if not f.exists() and f not in files)] = note
    return files


def _link(context: Context, store: ImportedStore, files: Mapping[Path, Note]) -> None:
    """Tie the new files to their notes, so that they do not come in again as others."""
    folder, journal = Path(store.path), context.storage.journal
    loading, digests = Loading(store.host, folder), imports.digests(journal, store.id)
    links = []
    for copy in read_store(folder).notes:
        if note := files.get(copy.file):
            digests[copy.key] = copy.digest
            links.append((Link(copy.key, note.path, loading.of(copy), "", note.revision, False), copy.text))
    imports.record(journal, store, digests, links)
