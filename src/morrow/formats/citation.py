"""How a note points at code: `FILE:LINES#FINGERPRINT`, the paths its text names, and where it was written."""

import re
from typing import NamedTuple

from morrow.formats.frontmatter import Frontmatter
from morrow.formats.note import texts
from morrow.model.words import dotted_words

MAX_NAMED_PATHS = 200

_CITATION = re.compile(r"(.+?)(?::L?(\d{1,9})(?:-L?(\d{1,9}))?)?(?:#([0-9a-f.]{1,60}))?", re.DOTALL)
_EXTENSION = re.compile(r"[^.]\.[A-Za-z]\w{0,9}$")


class Citation(NamedTuple):
    """A file and its lines. With no lines, it says only that the file exists."""

    path: str
    first: int = 0
    last: int = 0
    fingerprint: str = ""

    @property
    def place(self) -> str:
        lines = f":{self.first}" + (f"-{self.last}" if self.last != self.first else "")
        return self.path + (lines if self.first else "")

    def __str__(self) -> str:
        return self.place + (f"#{self.fingerprint}" if self.fingerprint else "")


class Anchor(NamedTuple):
    """The checkout as it was when a note was written. Each field is a frontmatter key, after `cite_`."""

    # The named paths that existed; None if the note was not written in a checkout.
    paths: tuple[str, ...] | None = None
    project: str = ""
    commit: str = ""
    branch: str = ""
    # Files and lines that only `branch` had. They show that it was merged, however that was done.
    witnesses: tuple[str, ...] = ()

    def values(self) -> dict[str, object]:
        return {f"cite_{key}": value or None for key, value in self._asdict().items()} | {
            "cite_paths": self.paths
        }


def parse_citation(text: str) -> Citation:
    found = _CITATION.fullmatch(text)
    if not found:
        return Citation("")
    first = int(found[2] or 0)
    return Citation(found[1], first, int(found[3] or first), found[4] or "")


def parse_anchor(front: Frontmatter) -> Anchor:
    paths = texts(front, "cite_paths") if front.text("cite_paths") else None
    project, commit, branch = (front.text(f"cite_{key}") for key in ("project", "commit", "branch"))
    return Anchor(paths, project, commit, branch, texts(front, "cite_witnesses"))


def named_paths(text: str) -> list[str]:
    """Words that could be relative paths of files, in order."""
    found = re.findall(r"[\w./@~+-]+", dotted_words(text))
    words = dict.fromkeys(word.rstrip(".").removeprefix("./") for word in found)
    paths = [
        word
        for word in words
        if ("/" in word or ("." in word and _EXTENSION.search(word)))
        and not word.startswith(("/", "~", "../"))
        and len(word) <= 255
    ]
    return paths[:MAX_NAMED_PATHS]
