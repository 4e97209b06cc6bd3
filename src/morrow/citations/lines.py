"""Fingerprints of lines, which find them again wherever they move. Spacing and blank lines do not count."""

from codecs import BOM_UTF8
from functools import cached_property
from typing import NamedTuple
from zlib import crc32

MAX_CITED_LINES = 1_000
_DIGEST = 4


class Fingerprint(NamedTuple):
    """`copies` and the two neighbours tell the cited lines from others that read the same."""

    size: int
    digest: int
    copies: int = 1
    above: int = 0
    below: int = 0

    def __str__(self) -> str:
        return ".".join(f"{part:x}" for part in (self if self.copies > 1 else self[:2]))


def parse_fingerprint(text: str) -> Fingerprint | None:
    parts = [int(part, 16) for part in text.split(".") if part]
    return Fingerprint(*parts) if len(parts) in (2, 5) and 0 < parts[0] <= MAX_CITED_LINES else None


class Lines:
    """The lines of a file that are not blank. A position counts among those, and a number among all."""

    def __init__(self, data: bytes) -> None:
        squeezed = [b" ".join(line.split()) for line in data.removeprefix(BOM_UTF8).split(b"\n")]
        self.numbers = [number for number, line in enumerate(squeezed, 1) if line]
        self.texts = [line for line in squeezed if line]

    @cached_property
    def _digests(self) -> bytes:
        return b"".join([crc32(line).to_bytes(_DIGEST) for line in self.texts])

    def fingerprint(self, first: int, last: int) -> Fingerprint | None:
        """The fingerprint of the lines numbered `first` to `last`; None if they are all blank."""
        positions = [position for position, number in enumerate(self.numbers) if first <= number <= last]
        if not positions:
            return None
        start, size = positions[0], len(positions)
        plain = Fingerprint(size, self._digest(start, size))
        return Fingerprint(size, plain.digest, len(self.matches(plain)), *self._neighbours(start, size))

    def matches(self, wanted: Fingerprint) -> list[int]:
        digests = self._digests
        width = wanted.size * _DIGEST
        digest = wanted.digest
        offsets = range(0, len(digests) - width + 1, _DIGEST)
        return [offset // _DIGEST for offset in offsets if crc32(digests[offset : offset + width]) == digest]

    def find(self, wanted: Fingerprint, near: int) -> tuple[int, int] | None:
        """The first and last number of the lines. Where copies were lost, a neighbour must vouch for them."""
        starts = self.matches(wanted)
        if wanted.copies > 1:
            known = wanted.above, wanted.below
            votes = {
                start: sum(a == b for a, b in zip(self._neighbours(start, wanted.size), known, strict=True))
                for start in starts
            }
            needed = max([*votes.values(), len(starts) < wanted.copies])
            starts = [start for start in starts if votes[start] == needed]
        if not starts:
            return None
        start = min(starts, key=lambda start: abs(self.numbers[start] - near))
        return self.numbers[start], self.numbers[start + wanted.size - 1]

    def _digest(self, start: int, size: int) -> int:
        return crc32(self._digests[start * _DIGEST : (start + size) * _DIGEST])

    def _neighbours(self, start: int, size: int) -> tuple[int, int]:
        return self._digest(start - 1, 1) & 0xFFFF, self._digest(start + size, 1) & 0xFFFF
