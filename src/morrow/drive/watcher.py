"""Tells a long-lived process which files were touched, so that it need not look at all of them.

The kernel queues an event before the editor's write returns, so nothing is seen late. Only Linux offers that.
"""

from pathlib import Path

from inotify_simple import INotify, flags

from morrow.model.layout import is_scratch

_WATCHED = (
    flags.MODIFY | flags.ATTRIB | flags.MOVED_FROM | flags.MOVED_TO | flags.CREATE | flags.DELETE
) | flags.MOVE_SELF
_NEEDS_SCAN = flags.ISDIR | flags.Q_OVERFLOW | flags.IGNORED | flags.MOVE_SELF


class Watcher:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._events = INotify()
        self._folders: dict[int, str] = {}

    def watch(self, folders: list[str]) -> bool:
        """Whether these folders were all watched already, so that a scan just made missed nothing."""
        before = self._folders
        self._folders = {self._events.add_watch(self._root / folder, _WATCHED): folder for folder in folders}
        return self._folders == before

    def touched(self) -> set[str] | None:
        """Paths touched since the last call; None when only a full scan can tell."""
        paths = set()
        complete = True
        for event in self._events.read(timeout=0):
            if event.mask & _NEEDS_SCAN or event.wd not in self._folders or not event.name.isprintable():
                complete = False
            elif event.name and not is_scratch(event.name):
                paths.add(self._folders[event.wd] + event.name)
        return paths if complete else None

    def close(self) -> None:
        self._events.close()
