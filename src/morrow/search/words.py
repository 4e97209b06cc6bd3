"""Text to the terms that keyword search matches: stems, parts of identifiers, and pairs of CJK characters."""

import _thread
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

from Stemmer import Stemmer

from morrow.search.languages import FUNCTION_WORDS, likely_languages, script_language, stem

MAX_WORD_LENGTH = 64
# The language of a text is judged by its opening.
LANGUAGE_SAMPLE = 600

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
# To `\w`, the vowel signs of Arabic and Indian scripts are no letters.
_MARKED_WORD = r"[\w\u064b-\u0652\u0900-\u0963\u0b80-\u0bff]+"
# Hiragana, katakana, Han and Hangul, in which spaces do not mark words. Compiled on first use: it takes 4 ms.
_CJK_RUN = "([\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3]+)"
_HAN = "[\u3400-\u9fff]"
_PART_BORDER = re.compile(r"_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# The breve stays, since the Russian stemmer tells й from и.
_ACCENT = "[\u0300-\u036f](?<![иИ]\u0306)"

# For `bytes.translate`: a space for each ASCII character that is in no word.
_SPACED = bytes(code if code > 127 or _WORD.match(chr(code)) else ord(" ") for code in range(256))

_ENGLISH = Stemmer("english", 0)
_stemming = _thread.allocate_lock()


def split_words(text: str) -> list[str]:
    """Runs of letters, digits and underscores, without accents or full-width forms."""
    return _WORD.findall(text) if text.isascii() else re.findall(_MARKED_WORD, _unaccented(text))


def count_terms(text: str) -> Counter[str]:
    # Cut at ASCII's punctuation first, in one step: only the few pieces that are not ASCII need more.
    pieces = text.encode("utf-8", "replace").translate(_SPACED).split()
    return Counter(chain.from_iterable(map(_terms_in, pieces)))


@lru_cache(maxsize=1 << 14)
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
    # A stemmer holds state, so threads take turns.
    with _stemming:
        stems: list[str] = _ENGLISH.stemWords(words)
    return stems


def languages_of(text: str) -> list[str]:
    """The languages in Latin letters that a text may be in; none for English."""
    words = _latin_words(text[:LANGUAGE_SAMPLE])
    english = sum(len(word) > 2 and word in STOP_WORDS for word in words)
    return likely_languages(((word, _unaccented(word)) for word in words), english)


def native_terms(text: str, languages: Sequence[str]) -> Counter[str]:
    """The stems of a text in its own languages, which are indexed beside those that `count_terms` gives."""
    words = _latin_words(text) if languages else []
    return Counter(_native_term(word, language) for word in words if terms_of(word) for language in languages)


def native_forms(query: str, languages: Sequence[str]) -> dict[str, list[str]]:
    """For each term of a query, the `native_terms` that stand for the same word."""
    return {
        term: [_native_term(word, language) for language in languages]
        for word in _latin_words(query)
        for term in terms_of(_unaccented(word))
    }


@lru_cache(maxsize=1 << 16)
def _terms_in(piece: bytes) -> tuple[str, ...]:
    text = piece.decode("utf-8")
    if piece.isascii():
        return _spelled_terms(text)
    return tuple(chain.from_iterable(map(terms_of, split_words(text))))


def _latin_words(text: str) -> list[str]:
    words = _WORD.findall(unicodedata.normalize("NFC", text).lower())
    return [
        word[:MAX_WORD_LENGTH]
        for word in words
        if word.isalpha() and (word.isascii() or max(word) < "\u0250")
    ]


@lru_cache(maxsize=1 << 14)
def _native_term(word: str, language: str) -> str:
    return f"{language}:{_unaccented(stem(word, language))}"


def _unaccented(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", re.sub(_ACCENT, "", unicodedata.normalize("NFKD", text)))


def _spelled_terms(word: str) -> tuple[str, ...]:
    # Most words have no parts.
    if word.isascii() and "_" not in word and (word.isdigit() or word[1:].islower()):
        plain = word[:MAX_WORD_LENGTH].lower()
        return () if plain in STOP_WORDS else tuple(stems_of([plain]))
    pieces = _PART_BORDER.split(word[:MAX_WORD_LENGTH])
    parts = [piece.casefold() for piece in pieces if piece]
    if len(parts) > 1:
        parts.insert(0, "".join(parts))
    kept = [part for part in parts if part not in STOP_WORDS]
    if not word.isascii() and (language := script_language(word)):
        return tuple(stem(part, language) for part in kept if part not in FUNCTION_WORDS)
    return tuple(stems_of(kept))


def _cjk_terms(run: str) -> list[str]:
    """Each pair of neighbours, and each Han character, since one of those can be a word."""
    pairs = [run[start : start + 2] for start in range(len(run) - 1)]
    return pairs + re.findall(_HAN, run) or [run]
