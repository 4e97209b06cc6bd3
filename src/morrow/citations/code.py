"""The files that may be cited: plain ones inside the repository, however links lead."""

import os
import re
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from morrow.citations.lines import Lines
from morrow.config.checkout import checkout_at

if TYPE_CHECKING:
    from morrow.citations.history import History

MAX_FILE_BYTES = 2 * 1024 * 1024
_FILES_KEPT = 400
_REFTABLE = "reftable/tables.list"


class Code:
    """A project's folder, for the length of one request. Paths are relative to it, with forward slashes."""

    def __init__(self, root: Path) -> None:
        self.root = Path(os.path.realpath(root))
        self.checkout = checkout_at(self.root)
        self.lines = lru_cache(_FILES_KEPT)(lambda path: Lines(self.read(path)))

    @cached_property
    def history(self) -> "History | None":
        """The repository's history, if it has one. This starts git, so ask only when the files leave a doubt."""
        if not self.checkout:
            return None
        from morrow.citations.history import open_history

        return open_history(self.checkout)

    @cached_property
    def branch(self) -> str:
        if not (self.checkout and os.path.isfile(self.checkout.git_folder / "HEAD")):
            return ""
        head = (self.checkout.git_folder / "HEAD").read_bytes()
        if b"refs/heads/.invalid" in head:
            # With reftable, that file is a stand-in.
            from morrow.config.git_reader import ask_history

            head = ask_history(self.checkout.git_folder, "symbolic-ref", "-q", "HEAD") or b""
        return os.fsdecode(head).partition("refs/heads/")[2].strip()

    def branch_files(self) -> list[Path]:
        """One of these changes whenever the branch does."""
        return [self.checkout.git_folder / name for name in ("HEAD", _REFTABLE)] if self.checkout else []

    def head_files(self) -> list[Path]:
        """One of these changes whenever HEAD does."""
        if not self.checkout:
            return []
        names = (f"refs/heads/{self.branch}", "packed-refs", _REFTABLE)
        return [*self.branch_files(), *(self.checkout.common_folder / name for name in names)]

    def inside(self, path: str | Path) -> str | None:
        """Where `path` really leads; None if that is outside, in git's folder, or a file of secrets."""
        try:
            parts = Path(os.path.realpath(self.root / path)).relative_to(self.root).parts
        except (OSError, ValueError):
            return None
        private = any(re.fullmatch(r"(?i)\.git|\.env(?:rc|\..+)?|.+\.env", part) for part in parts)
        return None if private else "/".join(parts)

    def has(self, path: str) -> bool:
        return os.path.isfile(os.path.join(self.root, path)) and self.inside(path) is not None

    def read(self, path: str) -> bytes:
        """A file's bytes; none for one that is missing or too large."""
        with suppress(OSError):
            if self.has(path) and (self.root / path).stat().st_size <= MAX_FILE_BYTES:
                return (self.root / path).read_bytes()
        return b""
