"""Scores every document by the words that it shares with a query."""

import math
import sqlite3
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morrow.search.corpus import Corpus
from morrow.search.encoder import Floats
from morrow.search.postings import ENTRY_BYTES, query_postings, read_postings, unpack
from morrow.search.query import is_topical, query_terms, respellings
from morrow.search.scoring import evidence_of, scale_of, score_of
from morrow.search.words import split_words, stems_of, terms_of

# A longer query has enough other words, and more words that only look like typos.
MAX_TERMS_TO_RESPELL = 8
RESPELLED_LENGTHS = range(5, 21)


class KeywordMatch(NamedTuple):
    """`asked` are the query's terms, and `terms` those that some document holds, with typos mended.

    `evidence` and `in_heading` have a row for each of `terms` and a column for each document.
    """

    asked: list[str]
    terms: list[str]
    evidence: Floats
    in_heading: NDArray[np.bool_]
    scores: Floats

    def weights_at(self, place: int) -> dict[str, float]:
        """The terms that one document holds, and what each adds to its score."""
        column = self.evidence[:, place].tolist()
        return {term: weight for term, weight in zip(self.terms, column, strict=True) if weight}


def match_keywords(database: sqlite3.Connection, corpus: Corpus, query: str) -> KeywordMatch:
    asked = query_terms(query)
    postings = query_postings(database, corpus.groups, query, asked)
    if len(asked) <= MAX_TERMS_TO_RESPELL:
        postings |= _respelled_postings(database, corpus, query, postings)
    evidence = np.zeros((len(postings), len(corpus)), dtype=np.float32)
    in_heading = np.zeros(evidence.shape, dtype=np.bool_)
    scale = scale_of(corpus.vocabularies, np.maximum(corpus.lengths, 1), corpus.vocabularies.sum())
    posting = unpack(np.frombuffer(b"".join(postings.values()), np.int64))
    holders = np.array([len(stored) // ENTRY_BYTES for stored in postings.values()], np.intp)
    rows = np.repeat(np.arange(len(postings)), holders)
    places = corpus.places_of(posting.document)
    evidence[rows, places] = evidence_of(posting, scale[places], holders[rows].astype(float), np.log1p)
    in_heading[rows, places] = posting.heading
    scores = score_of(evidence.sum(axis=0), corpus.vocabularies, len(postings), np.log1p)
    scores /= math.sqrt(len(asked) or 1)
    return KeywordMatch(asked, list(postings), evidence, in_heading, scores)


def _respelled_postings(
    database: sqlite3.Connection, corpus: Corpus, query: str, known: dict[str, bytes]
) -> dict[str, bytes]:
    """For each word that no document holds, the commonest term that is one slip away."""
    found = {}
    for word in dict.fromkeys(split_words(query.lower())):
        if len(word) not in RESPELLED_LENGTHS or not (word.isascii() and word.isalpha()):
            continue
        if any(is_topical(term) and term not in known for term in terms_of(word)):
            options = read_postings(database, corpus.groups, sorted(set(stems_of(respellings(word)))))
            if options:
                term, entries = max(options.items(), key=lambda option: len(option[1]))
                found[term] = entries
    return found
