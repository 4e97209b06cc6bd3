"""The Markdown files of a store. Nothing is written, and no link is followed."""

import os
import stat
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from morrow.model.errors import InvalidInput
from morrow.model.layout import INDEX_NAME
from morrow.model.note import MAX_NOTE_BYTES

GEMINI_FILE = "GEMINI.md"
CODEX_SUMMARY = "memory_summary.md"
COLLECTIONS = (INDEX_NAME, GEMINI_FILE, CODEX_SUMMARY)
"""Files that may hold many facts, and are never one note."""

MAX_COLLECTION_BYTES = 16 * MAX_NOTE_BYTES
MAX_FILES = 100_000
EMPTY = "empty"
TOO_LARGE = "over {} KB"

Left = list[tuple[Path, str]]


class Page(NamedTuple):
    """A file's text, or the part of it that becomes one note. `path` is relative, with forward slashes."""

    path: str
    file: Path
    text: str
    modified: float
    is_copy: bool = False
    """Whether `modified` says no more than when the file was copied or cloned."""


def markdown_files(root: Path, left: Left) -> list[Path]:
    """The files under `root`, shallow ones first, in an order that does not depend on the file system."""
    files = []
    for count, entry in enumerate(_entries(root, left)):
        if count >= MAX_FILES:
            raise InvalidInput(
                f"{root} holds over {MAX_FILES:,} files.", hint="Name the memory folder itself."
            )
        if entry.name.lower().endswith(".md"):
            files.append(Path(entry.path))
        elif not entry.name.startswith("."):
            left.append((Path(entry.path), "not Markdown"))
    return sorted(files, key=lambda file: (len(file.parts), file.parts))


def stamp_of(store: Path) -> tuple[int, int]:
    """A number that changes with any Markdown file of the store, and how many there are. No file is opened."""
    entries: Iterable[os.DirEntry[str] | Path] = _entries(store, []) if store.is_dir() else [store]
    stamps = []
    for entry in entries:
        if entry.name.lower().endswith(".md"):
            with suppress(OSError):
                status = entry.stat()
                stamps.append((os.fspath(entry), status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return 1 + zlib.crc32(ascii(sorted(stamps)).encode()), len(stamps)


def key_of(*parts: str) -> str:
    """A short hash, by which the journal knows a file or a text without holding it."""
    import hashlib

    return hashlib.sha256("\0".join(parts).encode("utf-8", "replace")).hexdigest()[:24]


def read_page(file: Path, path: str, left: Left) -> Page | None:
    limit = MAX_COLLECTION_BYTES if file.name in COLLECTIONS else MAX_NOTE_BYTES
    try:
        status = file.stat()
        if not stat.S_ISREG(status.st_mode):
            reason = "not a regular file"
        elif status.st_size > limit:
            reason = TOO_LARGE.format(limit // 1024)
        elif "\0" in (text := file.read_bytes().decode("utf-8-sig")):
            reason = "not UTF-8 text"
        elif not text.strip():
            reason = EMPTY
        elif "\r" in text and "\n" not in text:
            reason = "its lines end in a bare CR"
        else:
            return Page(path, file, text, status.st_mtime)
    except UnicodeDecodeError:
        reason = "not UTF-8 text"
    except OSError as error:
        reason = f"unreadable: {error.strerror}"
    left.append((file, reason))
    return None


def _entries(root: Path, left: Left) -> Iterator[os.DirEntry[str]]:
    folders = [root]
    while folders:
        folder = folders.pop()
        try:
            entries = list(os.scandir(folder))
        except OSError as error:
            left.append((folder, f"unreadable: {error.strerror}"))
            continue
        for entry in entries:
            if entry.name == ".git":
                continue
            if entry.is_symlink() or (entry.is_dir() and not Path(entry).resolve().is_relative_to(root)):
                left.append((Path(entry), "a link, which is not followed"))
            elif not entry.is_dir():
                yield entry
            elif entry.name.startswith("."):
                left.append((Path(entry), "a hidden folder"))
            else:
                folders.append(Path(entry))
