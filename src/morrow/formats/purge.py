"""The record of a purge, and finding what it erased in any text.

A record holds salted hashes and no text, so it can be kept and sent to other machines. Whoever has a text that
holds the purged string recovers the string from it.
"""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote

from morrow.model.names import name_words

SHORTEST_TEXT = 6
LONGEST_TEXT = 4_096
# What the word starts with that stands in place of a purged string.
REPLACEMENT = "purged-"

# A letter, digit or accent, except of the scripts that put no space between words.
_WORD_PART = r"[^\W_\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7af]|[\u0300-\u036f]"
_WORD_START = rf"(?:(?<!{_WORD_PART})|(?<=\\[nrt])|(?<=%[0-9a-f]{{2}}))"
_WORD_END = rf"(?!{_WORD_PART})"
_TOKEN = re.compile(r"(?=.*[0-9])(?=.*[A-Za-z])[!-~]{12,}")
# A path starts with its scope's folder, which a purge does not rename.
_SCOPE_FOLDER = re.compile(r"(?:^|\[\[)(?:projects|workspaces|skills)/[^/\s]+/")


class Needle(NamedTuple):
    """One spelling of a purged string, in small letters and with single spaces."""

    first: str
    last: str
    length: int
    digest: str
    whole_words: bool


# The strings that this process has seen. Looking for one costs far less than trying each place for its hash.
RECOVERED: dict[Needle, str] = {}


class Purge(NamedTuple):
    """A string by its `needles`; or a note by the `digests` of its versions, with needles for its own lines.

    Morrow 0.1.0 recorded a string by its `first_byte`, its `length` in bytes and one digest.
    """

    id: str
    digests: tuple[str, ...] = ()
    first_byte: int = 0
    length: int = 0
    proposals: tuple[str, ...] = ()
    needles: tuple[Needle, ...] = ()

    @property
    def is_of_note(self) -> bool:
        return not self.length and bool(self.digests or self.proposals)

    def digest(self, *parts: str) -> str:
        return hashlib.sha256((self.id + "\0".join(parts)).encode("utf-8", "surrogatepass")).hexdigest()[:32]

    def with_needles(self, strings: Iterable[str], *, whole_words: bool = True) -> "Purge":
        added = {
            Needle(s[0], s[-1], len(s), self.digest(s), whole_words): s for s in map(_folded, strings) if s
        }
        RECOVERED.update(added)
        return self._replace(needles=tuple(dict.fromkeys([*self.needles, *added])))


class Occurrence(NamedTuple):
    start: int
    end: int
    replacement: str


class PurgedText:
    """Finds one purge's strings, in any letter case and however the lines are wrapped."""

    def __init__(self, purge: Purge) -> None:
        self._purge = purge
        self._shortest = min((needle.length for needle in purge.needles), default=0)

    def find(self, text: str) -> list[Occurrence]:
        """Each place, in order and without overlaps."""
        places = [
            Occurrence(*match.span(), REPLACEMENT + needle.digest[:4])
            for needle, string in self._strings_in(text)
            for match in re.finditer(_pattern(string, needle.whole_words), text, re.IGNORECASE)
        ]
        folders = [range(*match.span()) for match in _SCOPE_FOLDER.finditer(text)] if places else []
        found: list[Occurrence] = []
        for place in sorted(places, key=lambda place: (place.start, -place.end)):
            overlaps = found and place.start < found[-1].end
            if not overlaps and not any(place.start in folder for folder in folders):
                found.append(place)
        return found

    def erase(self, text: str) -> str:
        """`text` with a word such as `purged-3fa2` in each place."""
        parts, position = [], 0
        for start, end, replacement in self.find(text):
            parts += [text[position:start], replacement]
            position = end
        return "".join([*parts, text[position:]])

    def may_be_in(self, file: str) -> bool:
        """A quick look at a whole file, to spare reading its values. Quoting could hide a string from that."""
        return "\\" in file or "''" in file or any(self._strings_in(file))

    def _strings_in(self, text: str) -> Iterator[tuple[Needle, str]]:
        if self._purge.length and not self._purge.needles:
            self._recover_old_record(text)
        if len(text) < self._shortest:
            return
        folded = _folded(text)
        for needle in self._purge.needles:
            if (string := RECOVERED.get(needle) or self._recover(needle, folded)) and string in folded:
                yield needle, string

    def _recover(self, needle: Needle, folded: str) -> str | None:
        if not 2 <= needle.length <= len(folded):
            return None
        for match in _starts(needle).finditer(folded):
            candidate = folded[match.start() : match.start() + needle.length]
            if self._purge.digest(candidate) == needle.digest:
                RECOVERED[needle] = candidate
                return candidate
        return None

    def _recover_old_record(self, text: str) -> None:
        purge = self._purge
        data = text.encode("utf-8", "replace")
        for match in re.finditer(re.escape(bytes([purge.first_byte % 256])), data):
            candidate = data[match.start() : match.start() + purge.length].decode("utf-8", "replace")
            if purge.digest(candidate) in purge.digests:
                self._purge = purge.with_needles(spellings(candidate), whole_words=not is_token(candidate))
                return


def spellings(text: str) -> list[str]:
    """`text` as it may stand in a note: as typed, quoted, in a URL, and made into a name."""
    composed, words = unicodedata.normalize("NFC", text), name_words(text)
    forms = [
        composed,
        composed.upper(),
        unicodedata.normalize("NFD", text),
        composed.replace("'", "\u2019"),
        composed.replace("\u2019", "'"),
        json.dumps(text, ensure_ascii=False)[1:-1],
        json.dumps(text)[1:-1],
        quote(composed),
    ]
    letters = len("".join(words))
    if letters >= SHORTEST_TEXT and letters * 2 > len(text):
        forms += ["-".join(words), "_".join(words)]
    return forms


def is_token(text: str) -> bool:
    """Whether this is plainly a key or password, which is no less one inside a longer word."""
    return bool(_TOKEN.fullmatch(text))


def _folded(text: str) -> str:
    # Python's `lower` gives these two letters a form that depends on their place, or is two characters long.
    return " ".join(text.replace("İ", "i").lower().replace("ς", "\u03c3").split())


@lru_cache(maxsize=4_096)
def _starts(needle: Needle) -> re.Pattern[str]:
    """Matches where a string of the needle's length starts and ends as it does."""
    return re.compile(f"{re.escape(needle.first)}(?=.{{{needle.length - 2}}}{re.escape(needle.last)})")


def _pattern(string: str, whole_words: bool) -> str:
    start = _WORD_START if whole_words and re.match(_WORD_PART, string[0]) else ""
    end = _WORD_END if whole_words and re.match(_WORD_PART, string[-1]) else ""
    return start + r"\s+".join(map(re.escape, string.split(" "))) + end
