"""Everything kept under one Morrow home, each part opened when first needed."""

import _thread
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cached_property
from pathlib import Path
from sqlite3 import Connection
from typing import TYPE_CHECKING

from morrow.catalog import Catalog
from morrow.config.drives import base_of
from morrow.database import close_quickly, is_sound
from morrow.drive.worktree import WorkTree
from morrow.files import can_write_in, locked
from morrow.journal import state
from morrow.journal.schema import open_journal

if TYPE_CHECKING:
    from morrow.drive.repository import Repository
    from morrow.drive.watcher import Watcher
    from morrow.search.index import Index
    from morrow.search.model import ModelFiles

LOCK_SECONDS = 60.0
# Slow to get again, and they hold nothing from any note.
_KEPT_CACHES = ("models", "screen")


class Storage:
    """One home's drive, journal and caches.

    `long_lived` trades a little start-up time for quicker operations afterwards.
    """

    def __init__(self, home: Path, *, long_lived: bool = False, lock_seconds: float = LOCK_SECONDS) -> None:
        self.home = home
        self.cache = home / "cache"
        self.indexes = self.cache / "search"
        self.models = base_of(home) / "cache" / "models"
        self.journal_path = home / "journal.db"
        self.worktree = WorkTree(home / "drive")
        self.thread_lock = _thread.RLock()
        self.holds_lock = False
        # A server sets this, to run background jobs in threads of its own.
        self.run_job: Callable[[str], None] | None = None
        self._lock_seconds = lock_seconds
        self._wants_watcher = long_lived and sys.platform == "linux"
        self._watcher: Watcher | None = None
        # Files that may differ from their stamps; None while that could be any of them.
        self._suspects: set[str] | None = None
        self._indexes: dict[str, tuple[Index, ModelFiles | None]] = {}
        # Each open database or repository, with the number that its file had then.
        self._opened: dict[Path, int] = {}

    @cached_property
    def journal(self) -> Connection:
        self._make_home()
        log = self.journal_path.with_name(f"{self.journal_path.name}-wal")
        self._let_go_of_emptied_journal(log)
        is_there = self.journal_path.exists() and self.journal_path.stat().st_size
        was_lost = not is_there and self.worktree.head()
        journal = open_journal(self.journal_path)
        self._watch_for_replacement(self.journal_path)
        self._watch_for_replacement(log)
        if was_lost:
            state.put(journal, state.JOURNAL_LOST, "untold")
        return journal

    @cached_property
    def catalog(self) -> Catalog:
        self._make_home()
        catalog = Catalog(self.cache)
        self._watch_for_replacement(catalog.path)
        return catalog

    @cached_property
    def repository(self) -> "Repository":
        from morrow.drive.repository import Repository

        with self.lock() if can_write_in(self.home) else nullcontext():
            repository = Repository(self.worktree.root)
        self._watch_for_replacement(repository.git_folder)
        return repository

    def index(self, name: str, model: "ModelFiles | None") -> "Index":
        from morrow.search.index import Index

        if name in self._indexes and self._indexes[name][1] != model:
            self._indexes.pop(name)[0].close()
        if name not in self._indexes:
            self._indexes[name] = Index(self.indexes / name, model), model
        return self._indexes[name][0]

    @contextmanager
    def lock(self) -> Iterator[None]:
        """The one lock that every writer holds."""
        if self.holds_lock:
            yield
            return
        self._make_home()
        with locked(self.home / "write.lock", self._lock_seconds):
            self.holds_lock = True
            try:
                # A repair, a restore or a purge may have run while this process waited.
                self.reopen_if_replaced()
                if "repository" in vars(self) and self.repository.was_repacked():
                    self.close_repository()
                yield
            finally:
                self.holds_lock = False

    def changed_files(self) -> dict[str, int | None]:
        """Files that are not as they were when Morrow last checked them, with their stamps now."""
        touched = self._watcher.touched() if self._watcher else None
        if touched is None or self._suspects is None:
            now, folders = self.worktree.scan()
            known = self.catalog.stamps()
            watched = self._watch(folders)
        else:
            paths = self._suspects | touched
            now = {path: stamp for path in paths if (stamp := self.worktree.stamp(path)) is not None}
            known = self.catalog.stamps(paths) if paths else {}
            watched = True
        changed = {} if now == known else {path: now.get(path) for path, _ in now.items() ^ known.items()}
        self._suspects = set(changed) if watched else None
        return changed

    def had_history(self) -> bool:
        """Whether the journal or the catalog remembers a commit of the drive."""
        if state.get(self.journal, state.HEAD):
            return True
        return is_sound(lambda: self.catalog.db) and bool(self.catalog.head())

    def rescan(self) -> None:
        self._suspects = None

    def reopen_if_replaced(self) -> None:
        """Let go of files that were deleted, repaired or restored under this process."""
        with suppress(FileNotFoundError):
            if all(os.stat(path).st_ino == number for path, number in self._opened.items()):
                return
        self.close()

    def discard_cache(self, *kept: Path) -> list[Path]:
        """Delete what can be rebuilt, except the databases `kept`. Return the files left: Windows keeps open ones."""
        import shutil

        kept_names = (*_KEPT_CACHES, *(database.name for database in kept))

        def rebuilt(folder: Path = self.cache) -> Iterator[Path]:
            for path in sorted(folder.glob("*")):
                if any(path in database.parents for database in kept):
                    yield from rebuilt(path)
                elif not path.name.startswith(kept_names) and path.suffix != ".lock":
                    yield path

        self.close()
        for path in rebuilt():
            with suppress(OSError):
                if path.is_dir():
                    shutil.rmtree(path, ignore_errors=True)
                else:
                    path.unlink()
        return [file for path in rebuilt() for file in (path, *path.rglob("*")) if file.is_file()]

    def close_repository(self) -> None:
        vars(self).pop("repository", None)
        self._opened.pop(self.worktree.root / ".git", None)

    def close(self, *, quickly: bool = False) -> None:
        """`quickly` is for a hook, whose few lines of bookkeeping can stay in the journal's log."""
        opened = vars(self)
        if "catalog" in opened:
            opened.pop("catalog").db.close()
        if "journal" in opened:
            close = close_quickly if quickly else Connection.close
            close(opened.pop("journal"))
        self.close_repository()
        while self._indexes:
            self._indexes.popitem()[1][0].close()
        if self._watcher:
            self._watcher.close()
        self._watcher = self._suspects = None
        self._opened.clear()

    def _let_go_of_emptied_journal(self, log: Path) -> None:
        """Delete a journal that was emptied while in use, so that its holders cannot write over its successor."""

        def was_emptied() -> bool:
            return log.exists() and self.journal_path.exists() and not self.journal_path.stat().st_size

        if was_emptied() and can_write_in(self.home):
            with self.lock():
                if was_emptied():
                    for file in self.home.glob(f"{self.journal_path.name}*"):
                        file.unlink()

    def _watch_for_replacement(self, path: Path) -> None:
        # In a home that cannot be written, a missing database exists in memory alone.
        with suppress(FileNotFoundError):
            self._opened[path] = path.stat().st_ino

    def _make_home(self) -> None:
        if can_write_in(self.home):
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)

    def _watch(self, folders: list[str]) -> bool:
        if not self._wants_watcher:
            return False
        from morrow.drive.watcher import Watcher

        try:
            self._watcher = self._watcher or Watcher(self.worktree.root)
            return self._watcher.watch(folders)
        except OSError:
            return False  # Out of watches, or no drive yet: scanning is slower and as right.
