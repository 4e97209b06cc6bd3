"""Look-ups for a tool call: they need neither the model nor numpy, so a cold process can afford them."""

import json
import math
import sqlite3
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from morrow.search.database import LISTED
from morrow.search.document import Trigger
from morrow.search.postings import Posting, query_postings, unpack
from morrow.search.query import is_topical, query_terms
from morrow.search.scoring import evidence_of, scale_of, score_of

MAX_TERMS = 80
# A term in more documents than this singles out none, and would take the longest to score.
MAX_HOLDERS = 120
SHORTLIST = 20
# In a store of three notes every word looks common, so it is taken to be larger.
UNSEEN_DOCUMENTS = 10


class WordMatch(NamedTuple):
    """The words that one document shares with a text.

    `score` is the log of how much likelier the document makes them, as in `scoring`. `in_heading` and `in_cues`
    add up the rarity of those that stand there. `terms` holds what each adds.
    """

    key: str
    score: float
    in_heading: float
    in_cues: float
    terms: dict[str, float]


class Traits(NamedTuple):
    kind: str
    has_occasions: bool


class Lookup:
    """Some groups of an index, for the length of one request."""

    def __init__(self, database: sqlite3.Connection, groups: Sequence[str]) -> None:
        self._database = database
        self._groups = groups
        query = f"SELECT count(*), total(vocabulary) FROM documents WHERE group_name IN {LISTED}"
        self.documents, self._all_terms = database.execute(query, (json.dumps(groups),)).fetchone()

    def rarity(self, holders: int) -> float:
        """1 for what a single document has, and near 0 for what all have."""
        documents = self.documents + UNSEEN_DOCUMENTS
        return math.log(documents / (holders + 0.5)) / math.log(documents / 1.5)

    def triggers(self, handles: Iterable[str]) -> dict[Trigger, list[str]]:
        """Each trigger that is filed under one of `handles`, with the keys of the documents that have it."""
        rows = self._database.execute(
            "SELECT handle, triggers.kind, pattern, key FROM triggers JOIN documents ON id = document"
            f" WHERE triggers.group_name IN {LISTED} AND handle IN {LISTED} ORDER BY key",
            (json.dumps(self._groups), json.dumps(list(handles))),
        )
        holders = defaultdict(list)
        for *trigger, key in rows:
            holders[Trigger(*trigger)].append(key)
        return holders

    def traits(self, keys: Iterable[str]) -> dict[str, Traits]:
        rows = self._database.execute(
            f"SELECT key, kind, occasions != '' FROM documents JOIN texts USING (id) WHERE key IN {LISTED}",
            (json.dumps(list(keys)),),
        )
        return {key: Traits(*traits) for key, *traits in rows}

    def body(self, key: str) -> str:
        query = "SELECT body FROM documents JOIN texts USING (id) WHERE key = ?"
        return str(self._database.execute(query, (key,)).fetchone()[0])

    def words(self, text: str) -> list[WordMatch]:
        """The documents that share the most with `text`."""
        asked = [term for term in query_terms(text) if is_topical(term) and not term.isdigit()][:MAX_TERMS]
        postings = query_postings(self._database, self._groups, text, asked) if asked else {}
        held: defaultdict[int, list[tuple[str, Posting[int], int]]] = defaultdict(list)
        rough: defaultdict[int, float] = defaultdict(float)
        known = 0
        for term, stored in postings.items():
            entries = array("Q", stored)
            if len(entries) <= MAX_HOLDERS:
                known += 1
                rarity = self.rarity(len(entries))
                for posting in map(unpack, entries):
                    held[posting.document].append((term, posting, len(entries)))
                    rough[posting.document] += rarity * (2 if posting.heading else 1)
        if not rough:
            return []
        rows = self._database.execute(
            f"SELECT id, key, length, vocabulary FROM documents WHERE id IN {LISTED}",
            (json.dumps(sorted(rough, key=lambda document: -rough[document])[:SHORTLIST]),),
        )
        per_term = 1 / math.sqrt(len(asked) + 2)
        matches = []
        for document, key, length, vocabulary in rows:
            scale = scale_of(vocabulary, max(length, 1), self._all_terms)
            terms, in_heading, in_cues = {}, 0.0, 0.0
            for term, posting, holders in held[document]:
                terms[term] = evidence_of(posting, scale, holders, math.log1p)
                in_heading += self.rarity(holders) if posting.heading else 0
                in_cues += self.rarity(holders) if posting.cues else 0
            score = score_of(sum(terms.values()), vocabulary, known, math.log1p)
            matches.append(WordMatch(key, score * per_term, in_heading * per_term, in_cues * per_term, terms))
        return matches
