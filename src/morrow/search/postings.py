"""The keyword index: for each group and term, the documents that hold the term and how often.

An entry is one 64-bit number: document id, then its counts in the cues, the heading and the body. A search reads
a term's entries as one array and scores them with its own groups' statistics, which FTS5 cannot do.
"""

import json
import sqlite3
from array import array
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from morrow.search.database import LISTED
from morrow.search.document import Document
from morrow.search.languages import LATIN_LANGUAGES
from morrow.search.words import count_terms, languages_of, native_forms, native_terms

if TYPE_CHECKING:
    from numpy import int64
    from numpy.typing import NDArray

MAX_COUNT = 0xFF
HEADING_SHIFT = 8
CUE_SHIFT = 16
ID_SHIFT = 24
ENTRY_BYTES = 8
# A row holds a term's entries for this many ids, so that a new document rewrites little of a common term.
BLOCK_IDS = 2048

Whole = TypeVar("Whole", int, "NDArray[int64]")


class Posting(NamedTuple, Generic[Whole]):
    """A document's id, and how often each of its parts holds a term."""

    document: Whole
    cues: Whole
    heading: Whole
    body: Whole


def unpack(entry: Whole) -> Posting[Whole]:
    """One entry, or a numpy array of them."""
    cues, heading = entry >> CUE_SHIFT & MAX_COUNT, entry >> HEADING_SHIFT & MAX_COUNT
    return Posting(entry >> ID_SHIFT, cues, heading, entry & MAX_COUNT)


class PostingChanges:
    """Additions and removals in one block of one group, gathered so that each term's row is written once."""

    def __init__(self) -> None:
        self._added: defaultdict[str, array[int]] = defaultdict(partial(array, "Q"))
        self._removed: defaultdict[str, list[int]] = defaultdict(list)

    def add(self, document_id: int, document: Document) -> tuple[int, int]:
        """Returns how many terms it has, and how many different ones. Ids must rise, to keep rows sorted."""
        parts = {0: document.body, HEADING_SHIFT: document.heading, CUE_SHIFT: document.cues}
        counts = {shift: count_terms(text) for shift, text in parts.items()}
        length = sum(terms.total() for terms in counts.values())
        vocabulary = len(set().union(*counts.values()))
        if languages := languages_of(document.body or document.description):
            for shift, text in parts.items():
                counts[shift] += native_terms(text, languages)
            counts[0].update(map(_marker, languages))
        for terms in counts.values():
            _cap(terms)
        entries = counts.pop(0)
        for shift, terms in counts.items():
            for term, count in terms.items():
                entries[term] = entries.get(term, 0) | count << shift
        added, owner = self._added, document_id << ID_SHIFT
        for term, entry in entries.items():
            added[term].append(owner | entry)
        return length, vocabulary

    def remove(self, document_id: int, document: Document) -> None:
        text = f"{document.heading} {document.body} {document.cues}"
        languages = languages_of(document.body or document.description)
        for term in count_terms(text) + native_terms(text, languages) + Counter(map(_marker, languages)):
            self._removed[term].append(document_id)

    def write(self, database: sqlite3.Connection, group: str, block: int) -> None:
        terms = sorted(self._added.keys() | self._removed.keys())
        query = f"SELECT term, entries FROM postings WHERE group_name = ? AND block = ? AND term IN {LISTED}"
        stored = dict(database.execute(query, (group, block, json.dumps(terms))))
        kept, emptied = [], []
        for term in terms:
            entries = array("Q", stored.get(term, b""))
            entries.extend(self._added.get(term, ()))
            for document_id in self._removed.get(term, ()):
                first = bisect_left(entries, document_id << ID_SHIFT)
                del entries[first : bisect_left(entries, document_id + 1 << ID_SHIFT)]
            if entries:
                kept.append((group, term, block, entries.tobytes()))
            else:
                emptied.append((group, term, block))
        database.executemany(
            "INSERT INTO postings VALUES (?, ?, ?, ?)"
            " ON CONFLICT (group_name, term, block) DO UPDATE SET entries = excluded.entries",
            kept,
        )
        database.executemany("DELETE FROM postings WHERE group_name = ? AND term = ? AND block = ?", emptied)


def read_postings(
    database: sqlite3.Connection, groups: Iterable[str], terms: Iterable[str]
) -> dict[str, bytes]:
    """The entries of each term that one of the groups holds."""
    rows = database.execute(
        f"SELECT term, entries FROM postings WHERE group_name IN {LISTED} AND term IN {LISTED}",
        (json.dumps(list(groups)), json.dumps(list(terms))),
    )
    blocks = defaultdict(list)
    for term, entries in rows:
        blocks[term].append(entries)
    return {term: b"".join(parts) for term, parts in blocks.items()}


def query_postings(
    database: sqlite3.Connection, groups: Sequence[str], query: str, terms: Sequence[str]
) -> dict[str, bytes]:
    """As `read_postings`, and a document that is not in English also counts for another form of a word."""
    postings = read_postings(database, groups, [*terms, *map(_marker, LATIN_LANGUAGES)])
    languages = [language for language in LATIN_LANGUAGES if postings.pop(_marker(language), None)]
    if not languages:
        return postings
    forms = native_forms(query, languages)
    native = read_postings(database, groups, {form for term in terms for form in forms.get(term, ())})
    for term in terms:
        if others := [native[form] for form in forms.get(term, ()) if form in native]:
            entries = array("Q", b"".join([postings.get(term, b""), *others]))
            by_document = {entry >> ID_SHIFT: entry for entry in entries}
            postings[term] = array("Q", by_document.values()).tobytes()
    return postings


def _cap(terms: Counter[str]) -> None:
    if max(terms.values(), default=0) > MAX_COUNT:
        terms &= Counter(dict.fromkeys(terms, MAX_COUNT))


def _marker(language: str) -> str:
    """A term that every document in the language holds, and that no text can."""
    return f":{language}"
