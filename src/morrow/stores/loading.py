"""How much of its own memory a host puts before its model at the start of every session."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from morrow.model.layout import INDEX_NAME
from morrow.stores.kinds import traits_of
from morrow.stores.store import ForeignNote

# A note's whole text, only its line in the index, or nothing.
Loaded = Literal["whole", "line", ""]

# An index line with this share of a note's words leaves the note nothing to add.
_SAYS_IT_ALL = 0.6


def memory_is_on(host: str, environ: Mapping[str, str], home: Path, root: Path) -> bool:
    """Whether the host loads its own memory in the project at `root`."""
    traits = traits_of(host)
    return traits.is_on(environ, home, root) if traits.is_on else bool(traits.loaded_files)


class Loading:
    """What `host` loads of the store at `path`, while its memory is on."""

    def __init__(self, host: str, path: Path) -> None:
        traits = traits_of(host)
        self._path = path
        self._files = [path / name if path.is_dir() else path for name in traits.loaded_files]
        self._last_line = (
            _last_line(path / INDEX_NAME, *traits.index_limit) if traits.index_limit else float("inf")
        )

    def of(self, note: ForeignNote) -> Loaded:
        from morrow.formats.frontmatter import split
        from morrow.formats.note import telling_words

        if note.lines:
            return "whole" if note.file in self._files and max(note.lines) <= self._last_line else ""
        if not (0 < note.listed_at <= self._last_line and self._path / INDEX_NAME in self._files):
            return ""
        body = split(note.text).rest
        # A body with several times the line's length cannot be in it.
        if len(body) > 4 * len(note.index_text) + 40:
            return "line"
        words = telling_words(body)
        return "whole" if len(words & telling_words(note.index_text)) >= _SAYS_IT_ALL * len(words) else "line"


def _last_line(index: Path, most_lines: int, most_characters: int) -> int:
    try:
        text = index.read_text(encoding="utf-8", errors="replace") + "\n"
    except OSError:
        return 0
    return min(most_lines, text.count("\n", 0, most_characters))
