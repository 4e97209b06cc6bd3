"""Scores documents by the words that they share with a query.

The score is query likelihood with Dirichlet smoothing: how much likelier the query's terms are in a document
than in the groups as a whole. It beat BM25 on real notes, and its scale holds from one corpus to the next.
"""

import math
import sqlite3
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morrow.search.corpus import Corpus
from morrow.search.postings import COUNT_BITS, ID_SHIFT, MAX_COUNT, read_postings
from morrow.search.query import is_topical, respellings
from morrow.search.words import count_terms, split_words, stems_of, terms_of

HEADING_WEIGHT = 2
SMOOTHING_TERMS = 200
# In a corpus of three short notes every word looks common, so the corpus is taken to be this much longer.
UNSEEN_TERMS = 2000
MAX_TERMS = 200
# A longer query has enough other words, and more words that only look like typos.
MAX_TERMS_TO_RESPELL = 8
RESPELLED_LENGTHS = range(5, 21)


class KeywordMatch(NamedTuple):
    """`evidence` has a row for each of `terms` and a column for each document; 0 means absent."""

    terms: list[str]
    evidence: NDArray[np.float32]
    scores: NDArray[np.float64]
    asked: list[str]

    def weights_at(self, place: int) -> dict[str, float]:
        column = self.evidence[:, place].tolist()
        return {term: weight for term, weight in zip(self.terms, column, strict=True) if weight}


def match_keywords(database: sqlite3.Connection, corpus: Corpus, query: str) -> KeywordMatch:
    asked = list(count_terms(query))[:MAX_TERMS]
    postings = _merged_postings(database, corpus, asked)
    if len(asked) <= MAX_TERMS_TO_RESPELL:
        postings |= _respelled_postings(database, corpus, query, postings)
    evidence = np.zeros((len(postings), len(corpus)), dtype=np.float32)
    total = corpus.lengths.sum() + UNSEEN_TERMS
    for row, stored in zip(evidence, postings.values(), strict=True):
        entries = np.frombuffer(stored, np.int64)
        counts = HEADING_WEIGHT * (entries >> COUNT_BITS & MAX_COUNT) + (entries & MAX_COUNT)
        expected = SMOOTHING_TERMS * counts.sum() / total
        row[corpus.places_of(entries >> ID_SHIFT)] = np.log1p(counts / expected)
    dilution = len(postings) * np.log1p(corpus.lengths / SMOOTHING_TERMS)
    return KeywordMatch(
        list(postings), evidence, (evidence.sum(axis=0) - dilution) / math.sqrt(len(asked) or 1), asked
    )


def _merged_postings(database: sqlite3.Connection, corpus: Corpus, terms: list[str]) -> dict[str, bytes]:
    merged: dict[str, bytes] = {}
    for term, entries in read_postings(database, corpus.groups, terms):
        merged[term] = merged.get(term, b"") + entries
    return merged


def _respelled_postings(
    database: sqlite3.Connection, corpus: Corpus, query: str, known: dict[str, bytes]
) -> dict[str, bytes]:
    """For each word that no document holds, the commonest term that is one slip away."""
    found = {}
    for word in dict.fromkeys(split_words(query.lower())):
        if len(word) not in RESPELLED_LENGTHS or not (word.isascii() and word.isalpha()):
            continue
        if any(is_topical(term) and term not in known for term in terms_of(word)):
            options = _merged_postings(database, corpus, sorted(set(stems_of(respellings(word)))))
            if options:
                term, entries = max(options.items(), key=lambda option: len(option[1]))
                found[term] = entries
    return found
