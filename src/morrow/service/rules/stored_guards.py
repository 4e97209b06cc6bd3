"""Reading guards straight from the drive, for when the disk is full or read-only or the catalog is behind."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import pygit2

from morrow.drive.worktree import WorkTree
from morrow.formats.note import note_text, parse_note
from morrow.model.errors import MorrowError
from morrow.model.layout import is_note
from morrow.model.note import Note
from morrow.service.base.context import Context
from morrow.service.base.team_folder import team_root


def stored_guards(context: Context, folders: Sequence[str]) -> Iterator[Note]:
    """The verified notes in `folders` that have a guard."""
    for path, data in _stored(context, folders).items():
        if is_note(path) and b"guard" in data:
            with suppress(MorrowError):
                note = parse_note(path, note_text(path.rpartition("/")[2], data))
                if note.guard and note.verified:
                    yield note


def _stored(context: Context, folders: Sequence[str]) -> dict[str, bytes]:
    """The folders' files as last committed, since an edit has had no review.

    If git cannot say, they are as the catalog last had them, or else as they are.
    """
    drive, team = context.storage.worktree.root, context.project.team_folder
    try:
        repository = pygit2.Repository(drive, pygit2.enums.RepositoryOpenFlag.NO_SEARCH)
        tree = repository.head.peel(pygit2.Tree)
        found = [file for folder in folders if folder in tree for file in _committed(folder, tree[folder])]
        # The drive keeps each version of a team note that was written here.
        shared = _files(team, root) if (root := team_root(context)) else ()
        found += [(path, data) for path, data in shared if pygit2.hash(data) in repository]
    except (pygit2.GitError, KeyError, OSError, ValueError):
        files = dict(file for folder in folders for file in _files(folder, drive / folder))
        return files | _catalogued(context, folders)
    return _catalogued(context, [team]) | dict(found)


def _catalogued(context: Context, folders: Sequence[str]) -> dict[str, bytes]:
    with suppress(OSError, sqlite3.Error):
        catalog = context.storage.catalog
        return {path: (catalog.text(path) or "").encode() for path, *_ in catalog.rules(folders)}
    return {}


def _committed(path: str, entry: pygit2.Object) -> Iterator[tuple[str, bytes]]:
    if isinstance(entry, pygit2.Blob):
        yield path, entry.data
    elif isinstance(entry, pygit2.Tree):
        for inner in entry:
            yield from _committed(f"{path}/{inner.name}", inner)


def _files(folder: str, root: Path) -> Iterator[tuple[str, bytes]]:
    files = WorkTree(root)
    with suppress(OSError):
        for path in files.scan()[0]:
            with suppress(MorrowError, OSError):
                yield f"{folder}/{path}", files.read(path) or b""
