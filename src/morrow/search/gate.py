"""Decides which ranked documents are worth returning, and which are good enough to show unasked.

Ranking says which document is best; it cannot say whether any is wanted. That takes absolute signs, weighed by
logistic regression on labelled prompts.
"""

import math
from typing import NamedTuple

from morrow.search.corpus import Corpus
from morrow.search.keywords import KeywordMatch
from morrow.search.query import is_topical
from morrow.search.ranking import Ranked
from morrow.search.words import is_cjk

# Beyond this, a longer query says no more about whether it belongs to the corpus.
LONG_QUERY_TERMS = 30
# Most pairs of Chinese characters straddle two words, so a missing pair says little.
MISSING_PAIR_WEIGHT = 0.2
# How far behind a fitting best document, in score and below zero in confidence, another may be and still fit.
RUNNER_UP_GAP = 4.0
RUNNER_UP_CONFIDENCE = -2.0
# Below these a document is unrelated, and a query has no answer but a few guesses.
RELATED_SIMILARITY = 0.2
HOPELESS_CONFIDENCE = -3.0
GUESSES = 3


class Signs(NamedTuple):
    """What confidence is made of; also the weight of each."""

    constant: float
    shared_terms: float
    heading_terms: float
    # A big corpus holds some match for anything, and a word that even it lacks marks a foreign subject.
    corpus_size: float
    foreign_terms: float
    similarity: float = 0.0
    closeness: float = 0.0


WITH_MEANING = Signs(
    constant=-4.2,
    shared_terms=1.8,
    heading_terms=0,
    corpus_size=-0.57,
    foreign_terms=-0.6,
    similarity=13,
    closeness=10,
)
KEYWORDS_ONLY = Signs(
    constant=0.7, shared_terms=2.9, heading_terms=2.2, corpus_size=-0.41, foreign_terms=-0.3
)


class Verdict(NamedTuple):
    """`confidence` is the log-odds that the query wants a document as good as this one."""

    entry: Ranked
    confidence: float
    fits: bool


class Gate:
    def __init__(self, corpus: Corpus, keywords: KeywordMatch) -> None:
        self._keywords = keywords
        self._rows = [row for row, term in enumerate(keywords.terms) if is_topical(term)]
        # Ids, hashes and times are new in every log, whatever its subject.
        missing = sum(
            MISSING_PAIR_WEIGHT if is_cjk(term) else 1
            for term in set(keywords.asked).difference(keywords.terms)
            if is_topical(term) and term.isalpha()
        )
        count = max(len(self._rows) + missing, 1)
        self._per_term = math.sqrt(min(count, LONG_QUERY_TERMS)) / count
        vocabulary = float(corpus.vocabularies.sum())
        self._size = math.log(vocabulary + 20)
        self._foreign = missing * self._per_term * math.log1p(vocabulary / 100)
        self._only_talk = not any(map(is_topical, keywords.asked))

    def judge(self, ranked: list[Ranked], limit: int) -> list[Verdict]:
        related = [entry for entry in ranked if self._is_related(entry)][:limit]
        if not related:
            return []
        best, confidences = related[0], [self._confidence(entry) for entry in related]
        if max(confidences) < HOPELESS_CONFIDENCE and not self._holds_half_the_terms(best):
            del related[GUESSES:], confidences[GUESSES:]
        wanted = not self._only_talk and confidences[0] > 0
        return [
            Verdict(
                entry,
                confidence,
                wanted and best.score - entry.score < RUNNER_UP_GAP and confidence > RUNNER_UP_CONFIDENCE,
            )
            for entry, confidence in zip(related, confidences, strict=True)
        ]

    def _signs(self, entry: Ranked) -> Signs:
        shared = int((self._keywords.evidence[self._rows, entry.place] > 0).sum())
        in_heading = int(self._keywords.in_heading[self._rows, entry.place].sum())
        signs = Signs(1, shared * self._per_term, in_heading * self._per_term, self._size, self._foreign)
        if entry.match is None:
            return signs
        return signs._replace(similarity=entry.match.similarity, closeness=entry.match.closeness)

    def _confidence(self, entry: Ranked) -> float:
        weights = WITH_MEANING if entry.match else KEYWORDS_ONLY
        return sum(weight * sign for weight, sign in zip(weights, self._signs(entry), strict=True))

    def _is_related(self, entry: Ranked) -> bool:
        if entry.match and entry.match.similarity >= RELATED_SIMILARITY:
            return True
        return bool(self._keywords.evidence[:, entry.place].any())

    def _holds_half_the_terms(self, entry: Ranked) -> bool:
        return 2 * len(self._keywords.weights_at(entry.place)) >= len(self._keywords.asked) > 0
