"""Orders documents for a query, by adding up the evidence of keywords and of meaning."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morrow.search.corpus import Corpus
from morrow.search.keywords import KeywordMatch
from morrow.search.meaning import Meaning, TokenMatch

SHORTLIST = 30

# Scores are log-odds: one more point makes a document e times as likely to be the one wanted.
KEYWORD_WEIGHT = 0.9
SIMILARITY_WEIGHT = 7.0
TOKEN_WEIGHT = 0.9
CLOSENESS_WEIGHT = 8.0
RULE_BONUS = 1.5
# A long document holds a near token for any query. The cost grows with the log of its vocabulary.
LENGTH_COST = 0.5
SHORT_VOCABULARY = 20
# Keywords count for more when they must also stand in for meaning.
LONE_KEYWORD_WEIGHT = 2.5


class Ranked(NamedTuple):
    """`parts` add up to the score. `match` is None for a document ranked by keywords alone."""

    place: int
    parts: dict[str, float]
    match: TokenMatch | None = None

    @property
    def score(self) -> float:
        return sum(self.parts.values())


def rank(
    corpus: Corpus, allowed: NDArray[np.bool_], keywords: KeywordMatch, meaning: Meaning | None, limit: int
) -> list[Ranked]:
    """The shortlist, best first. It holds `limit` documents or more, if that many match."""
    size = max(SHORTLIST, limit)
    bonus = (RULE_BONUS if meaning else RULE_BONUS / 2) * corpus.rules
    shares_words = allowed & keywords.evidence.any(axis=0)
    by_keyword = LONE_KEYWORD_WEIGHT * keywords.scores + bonus

    def entry(place: int, weight: float, match: TokenMatch | None = None) -> Ranked:
        parts = {"keywords": weight * float(keywords.scores[place]), "rule": float(bonus[place])}
        if meaning:
            parts["length"] = -LENGTH_COST * math.log1p(corpus.vocabularies[place] / SHORT_VOCABULARY)
        return Ranked(place, parts | (_meaning_parts(match) if match else {}), match)

    if meaning is None:
        return [entry(place, LONE_KEYWORD_WEIGHT) for place in _best(by_keyword, shares_words, size)]
    rough = by_keyword + 2 * SIMILARITY_WEIGHT * meaning.similarity
    matches = meaning.match_tokens(_best(rough, allowed & corpus.embedded, size))
    ranked = [entry(place, KEYWORD_WEIGHT, match) for place, match in matches.items()]
    waiting = [
        entry(place, KEYWORD_WEIGHT) for place in _best(by_keyword, shares_words & ~corpus.embedded, size)
    ]
    if waiting:
        _presume_meaning(waiting, ranked)
    return sorted(ranked + waiting, key=lambda entry: -entry.score)


def _best(scores: NDArray[np.floating], among: NDArray[np.bool_], size: int) -> list[int]:
    places = np.flatnonzero(among)
    if len(places) > size:
        places = np.sort(places[np.argpartition(-scores[places], size)[:size]])
    return list(places[np.argsort(-scores[places], kind="stable")].tolist())


def _meaning_parts(match: TokenMatch) -> dict[str, float]:
    return {
        "meaning": SIMILARITY_WEIGHT * match.similarity,
        "tokens": TOKEN_WEIGHT * match.evidence,
        "passage": CLOSENESS_WEIGHT * match.closeness,
    }


def _presume_meaning(waiting: list[Ranked], embedded: list[Ranked]) -> None:
    """A document that is not embedded yet is presumed to rank as high by meaning as it does by keywords."""
    known = sorted(
        (sum(_meaning_parts(entry.match).values()) for entry in embedded if entry.match), reverse=True
    )
    by_keywords = sorted(embedded + waiting, key=lambda entry: -entry.parts["keywords"])
    for position, entry in enumerate(by_keywords):
        if entry.match is None and known:
            entry.parts["presumed"] = known[min(position, len(known) - 1)]
