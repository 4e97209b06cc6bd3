"""Importing other tools' memory, and exporting to a plain folder."""

from pathlib import Path

from morrow.formats import index
from morrow.model.errors import InvalidInput
from morrow.model.layout import INDEX_NAME, USER_FOLDER, index_path, is_external
from morrow.model.words import counted, well_formed
from morrow.service.base.context import Context
from morrow.service.notes.citations import warnings
from morrow.service.notes.host_memory.changing_drives import notice_arrival
from morrow.service.notes.host_memory.known_stores import may_have_arrived, store_at
from morrow.service.notes.host_memory.reconciling import Reconciler
from morrow.service.notes.host_memory.report import ImportReport as ImportReport
from morrow.service.notes.search import notes_index
from morrow.service.write.commit import as_bytes, commit
from morrow.service.write.receipts import subject_of
from morrow.service.write.use_case import reading, writing
from morrow.stores.find import find_stores
from morrow.stores.read import memory_within
from morrow.stores.store import FoundStore


def stores_here(context: Context) -> list[FoundStore]:
    environment = context.environment
    return find_stores(environment.variables, environment.user_home, context.project.root)


@writing
def import_stores(
    context: Context,
    stores: list[tuple[Path, str | None]],
    *,
    batch: str = "",
    report: ImportReport | None = None,
) -> ImportReport:
    """Bring in each (path, scope) in one commit. Nothing that the drive holds is lost to it.

    Imports that share a `batch` are one undo, and may add to one `report`.
    """
    context.require_owner("import")
    if any(scope and is_external(context.folder(scope)) for _, scope in stores):
        raise InvalidInput(
            "Notes are imported into the drive.", hint="Import them, then `morrow share` each one."
        )
    if any(path.resolve().is_relative_to(context.storage.worktree.root.resolve()) for path, _ in stores):
        raise InvalidInput("That is Morrow's own drive.")
    if any(well_formed(text := str(path.resolve())) != text for path, _ in stores):
        raise InvalidInput("That path is not valid UTF-8.", hint="Rename the folder, or copy it elsewhere.")
    if may_have_arrived(context):
        notice_arrival(context)
    reconciler = Reconciler(context, "importer", report)
    for path, scope in stores:
        reconciler.read(store_at(context, memory_within(path), scope or ""))
    if applied := reconciler.applied.values():
        operation = commit(
            context, "import", f"Import {counted(len(applied), 'note')}", *applied, batch=batch
        )
        reconciler.report.id = batch or operation.id
    reconciler.record()
    if applied:
        # So that no hook has to index an imported note, or load git for it.
        notes_index(context)
        warnings(context, [subject_of(*decision) for decision in applied])
    return reconciler.report


@reading
def export(context: Context, target: Path, *, scope: str | None = None, everything: bool = False) -> int:
    """Copy notes, laid out and indexed as in the drive, to a new folder. Return their number."""
    if everything:
        context.require_owner("export other projects")
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InvalidInput(f"{target} is not an empty folder.", hint="Name a new one.")
    if target.resolve().is_relative_to(context.storage.home.resolve()):
        raise InvalidInput("That is inside Morrow's own folder.", hint="Name a folder elsewhere.")
    catalog = context.storage.catalog
    visible = context.folders(scope)
    folders = [folder for folder in catalog.folders() if everything or folder in visible]
    notes = catalog.listings(folders)
    files = {note.path: as_bytes(catalog.text(note.path)) for note in notes}
    for folder in folders:
        path = index_path(folder)
        files[path] = index.scope_index(_own_lines(context, path), catalog.entries(folder))
    root = index.root_index(_own_lines(context, INDEX_NAME) if USER_FOLDER in visible else None, [], folders)
    target.mkdir(mode=0o700, parents=True, exist_ok=True)
    for path, data in (files | {INDEX_NAME: root.encode()}).items():
        (target / path).parent.mkdir(parents=True, exist_ok=True)
        (target / path).write_bytes(data or b"")
    return len(notes)


def _own_lines(context: Context, path: str) -> str:
    """What others wrote in an index, without its facts: each is a note already, or waits for review."""
    return index.without_facts(context.storage.catalog.index_frame(path) or "", lambda _: True)
