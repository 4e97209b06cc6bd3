"""A session's own git checkout of the notes that it may see, to grep and edit with ordinary file tools."""

import os
import shutil
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

from morrow.config.environment import CHECKOUT_PROJECT_FILE, CHECKOUTS_FOLDER
from morrow.drive.session_checkout import SessionCheckout
from morrow.files import replace_file
from morrow.formats import index
from morrow.formats.note import note_text
from morrow.model.change import Actor, Outcome
from morrow.model.errors import Damaged
from morrow.model.history import new_id
from morrow.model.layout import INDEX_NAME, folder_of, index_path, is_external, is_index, is_note, name_of
from morrow.model.words import some_of
from morrow.service.base.context import Context
from morrow.service.write.commit import as_bytes, commit
from morrow.service.write.door import refuse_unless_auto
from morrow.service.write.intake import take_in
from morrow.service.write.receipts import tell_owner
from morrow.service.write.use_case import reading, writing

IDLE_SECONDS = 24 * 3600


class Saving(NamedTuple):
    """Paths by what became of them. A refused file stays in the checkout as it was."""

    id: str
    saved: list[str]
    proposed: list[Outcome]
    refused: dict[str, str]


@reading
def open_checkout(context: Context) -> Path:
    remove_checkouts(context, IDLE_SECONDS)
    root = context.storage.home / CHECKOUTS_FOLDER / new_id()
    root.parent.mkdir(mode=0o700, exist_ok=True)
    checkout = SessionCheckout(root)
    checkout.show(_visible_files(context), context.clock(), saved=set(), unsaved=set())
    replace_file(root / CHECKOUT_PROJECT_FILE, os.fsencode(context.project.root))
    return root


def save_checkout(context: Context, root: Path) -> Saving:
    """Save the checkout's edits with an agent's rights, whoever asks, and bring in everyone else's."""
    return _save(context.acting_as(Actor("agent", "checkout")) if context.is_owner else context, root)


def close_checkout(root: Path) -> list[str]:
    """Remove the checkout, unless it has unsaved work; return the files and branches that hold it."""
    checkout = SessionCheckout(root)
    unsaved = checkout.edited() + checkout.side_work()
    if not unsaved:
        if os.name == "nt":
            for path in (root / ".git/objects").rglob("*"):
                path.chmod(0o700)  # Windows will not delete git's read-only files.
        shutil.rmtree(root)
    return unsaved


def remove_checkouts(context: Context, idle_seconds: float) -> list[Path]:
    """Remove those that were not saved for so long. Return the ones kept for their unsaved edits."""
    marks = (context.storage.home / CHECKOUTS_FOLDER).glob(f"*/{CHECKOUT_PROJECT_FILE}")
    idle = [mark.parent.parent for mark in marks if time.time() - mark.stat().st_mtime >= idle_seconds]
    return [root for root in idle if close_checkout(root)]


@writing
def _save(context: Context, root: Path) -> Saving:
    checkout = SessionCheckout(root)
    edited = checkout.edited()
    stamps = {path: checkout.files.stamp(path) for path in edited}
    if edited:
        refuse_unless_auto(context)
    readers = {path: partial(_read, context, checkout, path) for path in edited}
    intake = take_in(context, readers, "edited in a session's checkout", keep_index_lines=False)
    operation_id = ""
    if accepted := list(intake.accepted.files):
        names = some_of([name_of(path) for path in accepted])
        operation_id = commit(context, "outside", f"Remember {names}", intake.accepted).id
        tell_owner(context, Outcome("saved", operation_id, "", "", f"Saved from a checkout: {names}"))
    for outcome in intake.queued.values():
        tell_owner(context, outcome)
    unsaved = {
        path for path in edited if path in intake.problems or checkout.files.stamp(path) != stamps[path]
    }
    checkout.show(_visible_files(context), context.clock(), saved=set(edited) - unsaved, unsaved=unsaved)
    (root / CHECKOUT_PROJECT_FILE).touch()
    return Saving(operation_id, accepted, list(intake.queued.values()), intake.problems)


def _read(context: Context, checkout: SessionCheckout, path: str) -> tuple[str | None, str | None]:
    folder = folder_of(path)
    if is_external(path) or not (folder in context.folders() or folder.startswith("skills/")):
        raise Damaged("it is outside this project's and the user's folders")
    if not is_note(path) and not is_index(path):
        raise Damaged("it is not a Markdown note")
    data = checkout.files.read(path)
    return checkout.base_text(path), None if data is None else note_text(path, data)


def _visible_files(context: Context) -> dict[str, bytes]:
    catalog = context.storage.catalog
    folders = [folder for folder in context.folders() if not is_external(folder)]
    files = {note.path: as_bytes(catalog.text(note.path)) for note in catalog.listings(folders)}
    # An index shows where a scope's first note goes, so an empty scope has one too.
    empty = index.root_index(None, [], []).encode()
    files |= {
        index_path(folder): index.scope_index(None, catalog.entries(folder)) or empty for folder in folders
    }
    files[INDEX_NAME] = index.root_index(None, catalog.standing_entries(), folders).encode()
    return {path: data for path, data in files.items() if data is not None}
