"""Text to the terms that keyword search matches: stems, parts of identifiers, and pairs of CJK characters."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from itertools import chain

from Stemmer import Stemmer

MAX_WORD_LENGTH = 64

STOP_WORDS = frozenset(
    """
    a about above after again against all also am an and any are aren as at be because been before being
    below between both but by can cannot cant could couldn d did didn do does doesn doesnt doing don dont
    down during each either else few for from further had hadn has hasn have haven having he her here hers
    him his how i if im in into is isn isnt it its itself just let lets ll m me might more most much must
    my myself no nor not now of off on once only or other our ours out over own please re s same shall she
    should shouldn so some such t than that the their theirs them then there these they this those through
    to too under until up us ve very was wasn we were weren what whats when where which while who whom
    whose why will with won would wouldn yet you your yours
    """.split()  # noqa: SIM905
)

_WORD = re.compile(r"\w+")
# Hiragana, katakana, Han and Hangul, in which spaces do not mark words. Compiled on first use: it takes 4 ms.
_CJK_RUN = "([\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3]+)"
_HAN = "[\u3400-\u9fff]"
_PART_BORDER = re.compile(r"_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ACCENT = re.compile("[\u0300-\u036f]")


def split_words(text: str) -> list[str]:
    """Runs of letters, digits and underscores, without accents or full-width forms."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    return _WORD.findall(text)


def count_terms(text: str) -> Counter[str]:
    return Counter(chain.from_iterable(map(terms_of, split_words(text))))


@lru_cache(maxsize=1 << 16)
def terms_of(word: str) -> tuple[str, ...]:
    """`parseJson` gives `parsejson`, `pars` and `json`, so it also matches `parse_json` and `parsing`."""
    if word.isascii():
        return _spelled_terms(word)
    terms: list[str] = []
    for position, run in enumerate(re.split(_CJK_RUN, word)):
        terms += _cjk_terms(run) if position % 2 else _spelled_terms(run)
    return tuple(terms)


def is_cjk(term: str) -> bool:
    return not term.isascii() and re.match(_CJK_RUN, term) is not None


def stems_of(words: list[str]) -> list[str]:
    # A stemmer holds state, so threads cannot share one.
    stems: list[str] = Stemmer("english", 0).stemWords(words)
    return stems


def _spelled_terms(word: str) -> tuple[str, ...]:
    parts = [part.casefold() for part in _PART_BORDER.split(word[:MAX_WORD_LENGTH]) if part]
    if len(parts) > 1:
        parts.insert(0, "".join(parts))
    return tuple(stems_of([part for part in parts if part not in STOP_WORDS]))


def _cjk_terms(run: str) -> list[str]:
    """Each pair of neighbours, and each Han character, since one of those can be a word."""
    pairs = [run[start : start + 2] for start in range(len(run) - 1)]
    return pairs + re.findall(_HAN, run) or [run]
