"""The keyword index: for each group and term, the documents that hold the term and how often.

An entry is one 64-bit number: document id, count in the heading, count in the body. A search reads a term's
entries as one array and scores them with its own groups' statistics, which FTS5 cannot do.
"""

import json
import sqlite3
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable

from morrow.search.database import LISTED
from morrow.search.document import Document
from morrow.search.words import count_terms

COUNT_BITS = 8
MAX_COUNT = (1 << COUNT_BITS) - 1
ID_SHIFT = 2 * COUNT_BITS


class PostingChanges:
    """Additions and removals in one group, gathered so that each term's row is written once."""

    def __init__(self) -> None:
        self._added: defaultdict[str, array[int]] = defaultdict(lambda: array("Q"))
        self._removed: defaultdict[str, list[int]] = defaultdict(list)

    def add(self, document_id: int, document: Document) -> tuple[int, int]:
        """Returns how many terms it has, and how many different ones. Ids must rise, to keep rows sorted."""
        heading = count_terms(f"{document.title} {document.description}")
        counts = count_terms(document.body)
        length = counts.total() + heading.total()
        base, added = document_id << ID_SHIFT, self._added
        for term, count in heading.items():
            added[term].append(
                base | min(count, MAX_COUNT) << COUNT_BITS | min(counts.pop(term, 0), MAX_COUNT)
            )
        for term, count in counts.items():
            added[term].append(base | (count if count < MAX_COUNT else MAX_COUNT))
        return length, len(heading) + len(counts)

    def remove(self, document_id: int, texts: Iterable[str]) -> None:
        for term in count_terms(" ".join(texts)):
            self._removed[term].append(document_id)

    def write(self, database: sqlite3.Connection, group: str) -> None:
        terms = sorted(self._added.keys() | self._removed.keys())
        stored = dict(read_postings(database, [group], terms))
        kept, emptied = [], []
        for term in terms:
            entries = array("Q", stored.get(term, b""))
            entries.extend(self._added.get(term, ()))
            for document_id in self._removed.get(term, ()):
                first = bisect_left(entries, document_id << ID_SHIFT)
                del entries[first : bisect_left(entries, document_id + 1 << ID_SHIFT)]
            if entries:
                kept.append((group, term, entries.tobytes()))
            else:
                emptied.append((group, term))
        database.executemany(
            "INSERT INTO postings VALUES (?, ?, ?)"
            " ON CONFLICT (group_name, term) DO UPDATE SET entries = excluded.entries",
            kept,
        )
        database.executemany("DELETE FROM postings WHERE group_name = ? AND term = ?", emptied)


def read_postings(
    database: sqlite3.Connection, groups: Iterable[str], terms: Iterable[str]
) -> list[tuple[str, bytes]]:
    """A row for each of the groups that holds each of the terms."""
    return database.execute(
        f"SELECT term, entries FROM postings WHERE group_name IN {LISTED} AND term IN {LISTED}",
        (json.dumps(list(groups)), json.dumps(list(terms))),
    ).fetchall()
