"""The mark that says which project a folder belongs to.

A clone carries its mark in git's common folder. That of a plain folder, or of a clone that cannot be written, is
kept in Morrow's home under the folder's fingerprint. Each has a spare, since a project's guards would go with it.
"""

import json
import os
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from morrow.config.checkout import settings_file
from morrow.config.fingerprint import fingerprint
from morrow.files import replace_file

MARK_FILE = "morrow.json"
KEPT_MARKS_FILE = "marks.json"
_SPARE_MARKS_FILE = "cache/marks.json"
# A spare of the mark, with the fingerprints of its folder and of the home that wrote it. These are apart from
# the mark because 0.1.0 reads that too.
_RECEIPT_FILE = "morrow-folder"
_KEY = re.compile(r"\w[\w-]{0,99}")


class Mark(NamedTuple):
    project: str
    # "" for a plain folder.
    clone: str
    # Where the mark was written, which tells a move from a copy, and what git's settings were then.
    path: str
    settings_stamp: int = 0
    remote: str = ""
    # Whether the project was inferred from the remote, and so is given up when the remotes part ways.
    inferred: bool = False
    drive: str = ""

    def is_current(self, folder: Path) -> bool:
        return self.path == str(folder) and (not self.clone or self.settings_stamp == settings_stamp(folder))


class Marks:
    """All marks as one home sees them. Changes are held back until `save`."""

    def __init__(self, base: Path) -> None:
        self._base = base
        self._unsaved: dict[Path, Mark | None] = {}

    def of(self, folder: Path) -> Mark | None:
        """The mark of a clone's common folder, or of a plain folder."""
        if folder in self._unsaved:
            return self._unsaved[folder]
        return self._kept_for(folder) or carried_mark(folder)

    def of_plain(self, folder: Path) -> Mark | None:
        """The mark of a plain folder. It is never a file in that folder, since those are the project's own."""
        mark = self._unsaved[folder] if folder in self._unsaved else self._kept_for(folder)
        return mark if mark and not mark.clone else None

    def keeps_one_of(self, project: str) -> bool:
        return any(mark.project == project for mark in self._kept.values())

    def put(self, folder: Path, mark: Mark | None) -> None:
        if mark != self.of(folder):
            self._unsaved[folder] = mark

    def save(self) -> None:
        """Write the marks that were put. The caller holds the lock."""
        kept = dict(self._kept)
        for folder, mark in self._unsaved.items():
            kept.pop(fingerprint(folder), None)
            if mark and not (mark.clone and _give(folder, mark, self._base)):
                kept[fingerprint(folder)] = mark
        if kept != self._kept:
            stored = {key: mark._asdict() for key, mark in kept.items() if key}
            (self._base / _SPARE_MARKS_FILE).parent.mkdir(mode=0o700, exist_ok=True)
            for name in (KEPT_MARKS_FILE, _SPARE_MARKS_FILE):
                replace_file(self._base / name, json.dumps(stored, indent=1).encode())

    def was_written_by_this_home(self, common_folder: Path) -> bool:
        """Whether this very home wrote the clone's mark. To another machine, every folder looks like a copy."""
        return _read(common_folder / _RECEIPT_FILE).get("home") == fingerprint(self._base)

    def _kept_for(self, folder: Path) -> Mark | None:
        # Most folders are ruled out by their inode, which is cheaper to get than the fingerprint.
        with suppress(OSError, ValueError):
            inode = f"{os.stat(folder).st_ino} "
            if any(key.startswith(inode) for key in self._kept):
                return self._kept.get(fingerprint(folder))
        return None

    @cached_property
    def _kept(self) -> dict[str, Mark]:
        if not os.path.lexists(self._base / KEPT_MARKS_FILE):
            return {}
        return _marks_in(self._base / KEPT_MARKS_FILE) or _marks_in(self._base / _SPARE_MARKS_FILE)


def carried_mark(common_folder: Path) -> Mark | None:
    mark = _checked(_read(common_folder / MARK_FILE))
    mark = mark or _checked(_read(common_folder / _RECEIPT_FILE).get("mark"))
    return mark if mark and mark.clone else None


def marked_folder(common_folder: Path) -> str:
    """The fingerprint of the folder that the clone's mark was written in; "" if that is not known."""
    return str(_read(common_folder / _RECEIPT_FILE).get("folder", ""))


def settings_stamp(common_folder: Path) -> int:
    """Differs when git's settings change, and in a copy, which can keep their first time but not the second."""
    with suppress(OSError):
        found = settings_file(common_folder).stat()
        return found.st_mtime_ns + found.st_ctime_ns
    return 0


def _give(common_folder: Path, mark: Mark, base: Path) -> bool:
    """Write the mark into the clone; False if that cannot be done, or would destroy another user's."""
    path = common_folder / MARK_FILE
    if os.path.exists(path) and not os.access(path, os.R_OK):
        return False
    try:
        _write_for_all(path, mark._asdict())
        # Only now, since the first write gives a folder in a container's image a new fingerprint.
        receipt = {"folder": fingerprint(common_folder), "home": fingerprint(base), "mark": mark._asdict()}
        _write_for_all(common_folder / _RECEIPT_FILE, receipt)
    except OSError:
        return False
    return True


def _write_for_all(path: Path, fields: dict[str, Any]) -> None:
    replace_file(path, json.dumps(fields).encode())
    # Whoever can read the repository can read its mark, such as its owner outside a container.
    with suppress(OSError):
        path.chmod(0o644)


def _read(path: Path) -> dict[str, Any]:
    """The file's JSON object; empty if it is missing or damaged."""
    with suppress(OSError, ValueError, RecursionError):
        if isinstance(stored := json.loads(path.read_bytes()), dict):
            return stored
    return {}


def _marks_in(path: Path) -> dict[str, Mark]:
    return {key: mark for key, fields in _read(path).items() if (mark := _checked(fields))}


def _checked(fields: Any) -> Mark | None:
    with suppress(TypeError):
        mark = Mark(**fields)
        is_typed = all(isinstance(text, str) for text in (mark.path, mark.remote, mark.drive))
        if is_typed and _KEY.fullmatch(mark.project) and _KEY.fullmatch(mark.clone or mark.project):
            return mark
    return None
