"""Warnings remembered with what they rest on, so that a hook need only look at a few files' stamps."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from morrow.files import replace_file

MAX_REMEMBERED = 2_000


class Memo:
    """One checkout's. It is rewritten whole, and a race or a damaged file costs only a second check."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._entries = dict(_stored(path, _stamp(path)))
        self._changed = False

    def get(self, revision: str) -> str | None:
        match self._entries.get(revision):
            case [str(warning), dict(stamps)] if stamps == stamps_of(stamps):
                return warning
        return None

    def put(self, revision: str, warning: str, stamps: dict[str, int]) -> None:
        self._entries.pop(revision, None)
        self._entries[revision] = [warning, stamps]
        self._changed = True

    def save(self) -> None:
        if self._changed:
            newest = dict(list(self._entries.items())[-MAX_REMEMBERED:])
            with suppress(OSError):
                self._path.parent.mkdir(mode=0o700, exist_ok=True)
                replace_file(self._path, json.dumps(newest).encode("utf-8"), durable=False)


def stamps_of(paths: Iterable[str | Path]) -> dict[str, int]:
    return {str(path): _stamp(path) for path in paths}


@lru_cache(maxsize=64)  # A server asks for each of its drives at every search.
def _stored(path: Path, stamp: int) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _stamp(path: str | Path) -> int:
    try:
        found = os.stat(path)
    except (OSError, ValueError):
        return 0
    return hash((found.st_mtime_ns, found.st_ctime_ns, found.st_size, found.st_ino))
