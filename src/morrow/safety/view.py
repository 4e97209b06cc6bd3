"""Text as the rules should read it, with the way back to offsets in the original.

Invisible characters and terminal colours are dropped and JSON escapes are decoded, so neither hides a
secret. A span of the view covers only whole escapes, so replacing it leaves valid JSON valid.
"""

import re
from bisect import bisect_right
from functools import cached_property

from morrow.safety.hidden import INVISIBLE, has_invisible

MASK = "[secret removed]"
# A mask reads as one character that no rule takes for a secret.
ELLIPSIS = "…"

# Any number of backslashes, because a transcript quotes JSON inside JSON.
# The first is written apart, since a search skips ahead to a fixed character.
_ESCAPE = r'\\\\*(?:u001[bB]\[[0-9;]{0,20}m|u[0-9a-fA-F]{4}|[nrtbf"/])?|' + re.escape(MASK)
_COLOUR = r"\x1b\[[0-9;]{0,20}m"
_DECODED = {"": "\\", "n": "\n", "r": "\r", "t": "\t", '"': '"', "/": "/", MASK: ELLIPSIS}


class View:
    """`gap` stands in for each invisible character: nothing joins its neighbours, a space parts them.

    A carriage return alone parts them as a line's end, which it is for some spreadsheets.
    """

    def __init__(self, original: str, gap: str = "") -> None:
        self._original = original
        self._gap = gap
        self.has_gaps = False
        self._pattern = f"{_ESCAPE}|{_COLOUR}|{INVISIBLE}" if has_invisible(original) else _ESCAPE
        decoded = re.sub(self._pattern, self._read, original)
        self.text = re.sub(r"\r(?!\n)", "\n", decoded) if "\r" in decoded else decoded

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        """Where the characters `start` to `end` of the view came from."""
        return self._source(start)[0], self._source(end - 1)[1]

    def _read(self, match: re.Match[str]) -> str:
        code = match[0].lstrip("\\")
        if code in _DECODED:
            return _DECODED[code]
        if (
            len(code) == len("u0000")
            and code[0] == "u"
            and not has_invisible(letter := chr(int(code[1:], 16)))
        ):
            return letter
        self.has_gaps = True
        return "\n" if self._gap and code == "\r" else self._gap

    @cached_property
    def _pieces(self) -> list[tuple[int, int, int]]:
        """For each stretch that reads as one character or as itself: its view offset, source and width."""
        pieces, shrunk = [(0, 0, 1)], 0
        for match in re.finditer(self._pattern, self._original):
            pieces.append((match.start() - shrunk, match.start(), len(match[0])))
            shrunk += len(match[0]) - len(self._read(match))
            pieces.append((match.end() - shrunk, match.end(), 1))
        return pieces

    def _source(self, offset: int) -> tuple[int, int]:
        index = bisect_right(self._pieces, offset, key=lambda piece: piece[0]) - 1
        first, source, width = self._pieces[index]
        start = source + offset - first
        return start, start + width
