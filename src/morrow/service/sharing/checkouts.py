"""A session's own git checkout of the notes that it may see, to grep and edit with ordinary file tools."""

import os
import shutil
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pygit2

from morrow.config.environment import CHECKOUT_PROJECT_FILE, CHECKOUTS_FOLDER
from morrow.drive.repository import Repository, Stamp
from morrow.drive.worktree import WorkTree
from morrow.files import replace_file
from morrow.formats import index
from morrow.formats.note import note_text
from morrow.model.change import Actor, Outcome
from morrow.model.errors import Damaged
from morrow.model.history import new_id
from morrow.model.layout import (
    INDEX_NAME,
    folder_of,
    index_path,
    is_external,
    is_index,
    is_note,
    is_scanned,
    name_of,
)
from morrow.model.words import some_of
from morrow.service.base.context import Context
from morrow.service.write.commit import commit
from morrow.service.write.door import refuse_unless_auto
from morrow.service.write.intake import take_in
from morrow.service.write.receipts import tell_owner
from morrow.service.write.use_case import reading, writing

IDLE_SECONDS = 24 * 3600
# The drive as the checkout last saw it. The session's own commits do not move it.
_BASE = "refs/morrow/base"
# What macOS leaves in any folder that it has shown.
_FINDER_FILE = ".DS_Store"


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
    checkout = _Checkout(root)
    checkout.show(_visible_files(context), context, saved=set(), unsaved=set())
    replace_file(root / CHECKOUT_PROJECT_FILE, os.fsencode(context.project.root))
    return root


def save_checkout(context: Context, root: Path) -> Saving:
    """Save the checkout's edits with an agent's rights, whoever asks, and bring in everyone else's."""
    return _save(context.acting_as(Actor("agent", "checkout")) if context.is_owner else context, root)


def close_checkout(root: Path) -> list[str]:
    """Remove the checkout, unless it has unsaved work; return the files and branches that hold it."""
    checkout = _Checkout(root)
    unsaved = checkout.edited() + checkout.side_work()
    if not unsaved:
        for path in (root / ".git/objects").rglob("*") if os.name == "nt" else ():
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
    checkout = _Checkout(root)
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
    checkout.show(_visible_files(context), context, saved=set(edited) - unsaved, unsaved=unsaved)
    (root / CHECKOUT_PROJECT_FILE).touch()
    return Saving(operation_id, accepted, list(intake.queued.values()), intake.problems)


def _read(context: Context, checkout: "_Checkout", path: str) -> tuple[str | None, str | None]:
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
    texts = {note.path: catalog.text(note.path) for note in catalog.listings(folders)}
    # An index shows where a scope's first note goes, so an empty scope has one too.
    empty = index.root_index(None, [], [])
    texts |= {
        index_path(folder): index.scope_index(None, catalog.entries(folder)) or empty for folder in folders
    }
    texts[INDEX_NAME] = index.root_index(None, catalog.standing_entries(), folders)
    return {path: text.encode("utf-8") for path, text in texts.items() if text is not None}


class _Checkout:
    def __init__(self, root: Path) -> None:
        self.files = WorkTree(root)
        self._repository = Repository(root)
        # Commits made with no branch are found again only through git's log of HEAD.
        self._repository.git.config["core.logAllRefUpdates"] = True
        self._last_saved = self._repository.reference(_BASE)
        # On a branch that lacks the last save, what that brought has not been deleted by anyone.
        head = self.files.head()
        forked = self._last_saved and head and self._repository.merge_base(head, self._last_saved)
        self._base = forked or self._last_saved
        self._blobs = {path: blob for path, _, blob in self._repository.differences("", self._base)}

    def base_text(self, path: str) -> str | None:
        return self._repository.text(self._blobs.get(path, ""))

    def edited(self) -> list[str]:
        return sorted(filter(self._differs, {*self.files.scan()[0], *self._blobs}))

    def side_work(self) -> list[str]:
        git = self._repository.git
        unmerged = self._repository.unmerged(self.files.head())
        folders = [
            tree.path for tree in map(git.lookup_worktree, git.list_worktrees()) if not tree.is_prunable
        ]
        return [
            *(f"{name} (not merged)" for name in unmerged),
            *(f"the worktree {path}" for path in folders),
            *(f"{entry.path} (only staged)" for entry in self._only_staged()),
            *(f"{path} (hidden, so never saved)" for path in sorted(self._hidden())),
        ]

    def show(self, wanted: dict[str, bytes], context: Context, *, saved: set[str], unsaved: set[str]) -> None:
        """Make the files `wanted`, and commit them. Of the edited files, the `unsaved` ones stay as they are."""
        repository = self._repository
        staged = self._only_staged()
        paths = {*wanted, *self._blobs} - unsaved
        changed = {
            path: wanted.get(path)
            for path in paths
            if repository.id_of(wanted.get(path)) != self._blobs.get(path, "")
        }
        for path in sorted(changed.keys() | saved, key=lambda path: path in wanted):
            self.files.write(path, wanted.get(path))
        head = self.files.head()
        if changed or head != self._last_saved:
            stamp = Stamp("Bring in the drive's notes\n", "morrow", context.clock())
            saved_elsewhere = "" if self._base == self._last_saved else self._last_saved
            commit_id, _ = repository.commit(
                head, self._base, repository.store(changed), stamp, saved_elsewhere
            )
            repository.git.references.create(_BASE, commit_id, force=True)
        repository.restage()
        if staged:
            git_index = self._git_index()
            for entry in staged:
                git_index.add(entry)
            git_index.write()

    def _git_index(self) -> pygit2.Index:
        return pygit2.Index(str(self._repository.git_folder / "index"))

    def _only_staged(self) -> list[pygit2.IndexEntry]:
        """What `git add` took that is not committed, and has lines that its file no longer has."""
        repository = self._repository
        committed = {blob for _, _, blob in repository.differences("", self.files.head())}
        git_index = self._git_index()
        # The sides of a merge that is under way are in their own commits.
        merging = {side.path for sides in git_index.conflicts or () for side in sides if side}
        return [
            entry
            for entry in git_index
            if str(entry.id) not in committed and entry.path not in merging and self._lacks_lines_of(entry)
        ]

    def _lacks_lines_of(self, entry: pygit2.IndexEntry) -> bool:
        try:
            present = self.files.read(str(entry.path)) or b""
            return not set(self._repository.blob(str(entry.id)).splitlines()) <= set(present.splitlines())
        except (Damaged, pygit2.GitError):
            return True

    def _hidden(self) -> Iterator[str]:
        """Hidden files and editors' leftovers, but for empty ones and backups of a version that git has."""
        root = self.files.root
        tops = (top for top in root.iterdir() if top.name != ".git")
        for file in (file for top in tops for file in (top, *top.rglob("*"))):
            path = file.relative_to(root).as_posix()
            if file.is_file() and not is_scanned(path) and file.name != _FINDER_FILE:
                is_backup = file.name.endswith("~") and self._repository.has(str(pygit2.hashfile(str(file))))
                if file.stat().st_size and not is_backup:
                    yield path

    def _differs(self, path: str) -> bool:
        try:
            return self._repository.id_of(self.files.read(path)) != self._blobs.get(path, "")
        except Damaged:
            return True
