"""Changing the registry, the marks and the partings together, under one lock."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from morrow.config.drives import PROJECTS_LOCK, base_of
from morrow.config.marks import Mark, Marks
from morrow.config.project import (
    PARTINGS_FILE,
    REGISTRY_FILE,
    RegisteredProject,
    Registry,
    clones_of,
    read_partings,
    read_registry,
)
from morrow.files import locked, replace_file
from morrow.model.names import slug

_LOCK_SECONDS = 5


class Ledger:
    """What one drive knows of projects and their folders, in memory until `save`."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self.registry = read_registry(home)
        self.partings = read_partings(home)
        self.base = base_of(home)
        self.marks = Marks(self.base)

    def clones(self, key: str) -> dict[Path, Mark]:
        return dict(clones_of(key, self.registry.get(key, RegisteredProject("")), self.marks))

    def new_key(self, name: str, identity: str) -> str:
        """An unused key, derived from `identity` so that every machine arrives at the same one for one remote."""
        key = key_for(name, identity)
        return key if key not in self.registry else f"{slug(name)}-{os.urandom(4).hex()}"

    def vacate(self, *folders: Path, besides: str = "") -> None:
        """Take these paths from whichever projects were last seen there."""
        paths = set(map(str, folders))
        for key, known in self.registry.items():
            if key == besides:
                continue
            self.registry[key] = known._replace(
                folder="" if known.folder in paths else known.folder,
                clones=tuple(clone for clone in known.clones if clone not in paths),
            )

    def save(self) -> None:
        # The marks go last: until they are written, the next process comes to the same change again.
        if not self.partings:
            (self._home / PARTINGS_FILE).unlink(missing_ok=True)
        elif self.partings != read_partings(self._home):
            replace_file(self._home / PARTINGS_FILE, json.dumps(self.partings).encode())
        if _serialised(self.registry) != _serialised(read_registry(self._home)):
            replace_file(self._home / REGISTRY_FILE, _serialised(self.registry))
        self.marks.save()


def key_for(name: str, identity: str) -> str:
    return f"{slug(name)}-{hashlib.sha256(os.fsencode(identity)).hexdigest()[:8]}"


@contextmanager
def editing(home: Path, *, must_save: bool = True) -> Iterator[Ledger]:
    """The ledger, under its lock, saved at the end of the block.

    Unless it `must_save`, a change on a full or read-only disk holds for this request only.
    """
    with ExitStack() as stack:
        is_locked = False
        try:
            for folder in (base_of(home), home):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            stack.enter_context(locked(base_of(home) / PROJECTS_LOCK, _LOCK_SECONDS))
            is_locked = True
        except OSError:
            if must_save:
                raise
        ledger = Ledger(home)
        yield ledger
        try:
            if is_locked:
                ledger.save()
        except OSError:
            if must_save:
                raise


def _serialised(registry: Registry) -> bytes:
    return json.dumps({key: known._asdict() for key, known in registry.items()}, indent=1).encode()
