"""Orders documents for a query, by adding up the evidence of keywords and of meaning."""

import sqlite3
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morrow.search.corpus import Corpus
from morrow.search.keywords import KeywordMatch
from morrow.search.meaning import Meaning, TokenMatch

SHORTLIST = 30

# Scores are log-odds: one more point makes a document e times as likely to be the one wanted.
KEYWORD_WEIGHT = 0.85
SIMILARITY_WEIGHT = 7.0
TOKEN_WEIGHT = 1.4
RULE_BONUS = 1.5


class Ranked(NamedTuple):
    place: int
    score: float
    parts: dict[str, float]
    tokens: TokenMatch | None


def rank(
    corpus: Corpus, allowed: NDArray[np.bool_], keywords: KeywordMatch, meaning: Meaning | None, limit: int
) -> list[Ranked]:
    weight = KEYWORD_WEIGHT if meaning else 2 * KEYWORD_WEIGHT
    rough = weight * keywords.scores + RULE_BONUS * corpus.rules
    found = keywords.evidence.any(axis=0)
    if meaning:
        found |= corpus.embedded
        rough = rough + SIMILARITY_WEIGHT * np.where(
            corpus.embedded, meaning.similarity, meaning.similarity.max()
        )
    places = np.flatnonzero(found & allowed)
    size = max(SHORTLIST, limit)
    if len(places) > size:
        places = places[np.argpartition(-rough[places], size)[:size]]
    tokens = meaning.match_tokens(places[corpus.embedded[places]].tolist()) if meaning else {}
    ranked = []
    for place in places.tolist():
        parts = {
            "keywords": weight * float(keywords.scores[place]),
            "rule": RULE_BONUS * float(corpus.rules[place]),
        }
        if meaning and place in tokens:
            parts["meaning"] = SIMILARITY_WEIGHT * float(meaning.similarity[place])
            parts["tokens"] = TOKEN_WEIGHT * tokens[place].evidence
        ranked.append(Ranked(place, sum(parts.values()), parts, tokens.get(place)))
    return sorted(ranked, key=lambda entry: -entry.score)
