"""Keeping git's index level with Morrow's commits, so that `git status` is clean.

Morrow stages in a file of its own and copies that over git's, so it never needs or leaves `index.lock`.
"""

from functools import cached_property
from pathlib import Path

import pygit2
from pygit2.enums import FileMode

from morrow.files import replace_file
from morrow.model.history import Touch


class Staging:
    def __init__(self, git: pygit2.Repository, git_folder: Path) -> None:
        self._git = git
        self._file = git_folder / "morrow-index.bin"

    def add(self, touches: list[Touch]) -> None:
        """Stage these files on top of what was staged last."""
        try:
            self._index.read(force=False)
            if not len(self._index):
                self.renew()
                return
            for path, _, blob in touches:
                if blob:
                    self._index.add(pygit2.IndexEntry(path, pygit2.Oid(hex=blob), FileMode.BLOB))
                elif path in self._index:
                    self._index.remove(path)
            self._publish()
        except (pygit2.GitError, OSError):
            self.renew()

    def renew(self) -> None:
        """Make the index anew from HEAD, whatever state it was in."""
        self._file.unlink(missing_ok=True)
        vars(self).pop("_index", None)
        self._index.read_tree(self._git.head.peel(pygit2.Tree))
        self._publish()

    @cached_property
    def _index(self) -> pygit2.Index:
        return pygit2.Index(str(self._file))

    def _publish(self) -> None:
        """Copy our index over git's. A `git commit` that holds the lock will find that HEAD has moved, and stop."""
        own = self._file
        # Only a killed writer can have left this one.
        own.with_name(f"{own.name}.lock").unlink(missing_ok=True)
        self._index.write()
        replace_file(
            own.with_name("index"), own.read_bytes(), scratch=own.with_suffix(".copy"), durable=False
        )
