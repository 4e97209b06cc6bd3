"""Paths as they appear in notes, prompts and command lines."""

import re
from collections.abc import Iterable

from morrow.model.words import dotted_words

MAX_PATHS = 40
_MAX_WORD_LENGTH = 300
# A whole word with a dot or a slash in it.
_DOTTED_WORD = r"(?<![\w.~@/-])[\w~@-]*+[./][\w.~@/-]*"
# Folders that hold the packages of a monorepo.
_PACKAGE_PARENTS = ("apps", "packages", "services", "crates", "libs")


def paths_in(text: str) -> list[str]:
    """The words that look like paths: those with a slash or an extension."""
    words = (word.rstrip("./") for word in re.findall(_DOTTED_WORD, dotted_words(text.replace("\\", "/"))))
    paths = (word for word in words if len(word) < _MAX_WORD_LENGTH and ("/" in word or extension_of(word)))
    return list(dict.fromkeys(path.removeprefix("./") for path in paths))


def extension_of(path: str) -> str:
    _, dot, extension = path.rpartition("/")[2].rpartition(".")
    return extension.lower() if dot and extension.isalnum() and extension[0].isalpha() else ""


def tails(path: str) -> list[str]:
    """The path from each of its folders on: a worktree or a `cd` hides where the project starts."""
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def packages_of(paths: Iterable[str]) -> set[str]:
    """The packages of a monorepo that these paths lie in, such as `apps/web`."""
    starts = (path.split("/")[:2] for path in paths if "/" in path)
    return {f"{parent}/{name}" for parent, name in starts if parent in _PACKAGE_PARENTS and _is_folder(name)}


def _is_folder(name: str) -> bool:
    return bool(re.fullmatch(r"[\w-]+", name))
