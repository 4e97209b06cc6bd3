"""The keyword score. Each function takes one document's numbers, or numpy arrays of many, and needs no numpy.

The score is query likelihood under a smoothed Pólya urn model (SPUD): how much likelier the query's terms are
in a document than in the groups as a whole. It ranks real notes better than BM25, and needs no rescaling.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from morrow.search.postings import Posting

if TYPE_CHECKING:
    from numpy import floating
    from numpy.typing import NDArray

Real = TypeVar("Real", float, "NDArray[floating]")

HEADING_WEIGHT = 2
SMOOTHING_TERMS = 300
# In a corpus of three short notes every word looks common, so the corpus is taken to be this much longer.
UNSEEN_TERMS = 2000


def scale_of(vocabulary: Real, length: Real, all_terms: float) -> Real:
    """What one occurrence counts for in a document. `length` is at least 1; `all_terms` sums all vocabularies."""
    return vocabulary / length * ((all_terms + UNSEEN_TERMS) / SMOOTHING_TERMS)


def evidence_of(posting: Posting[Any], scale: Real, holders: Real, log1p: Callable[[Real], Real]) -> Real:
    """What a term that `holders` documents hold adds to the score of one of them."""
    return log1p((HEADING_WEIGHT * posting.heading + posting.cues + posting.body) * scale / holders)


def score_of(evidence: Real, vocabulary: Real, terms: int, log1p: Callable[[Real], Real]) -> Real:
    """A document's `evidence` for all of `terms` terms, less what its size alone would bring."""
    score: Real = evidence - terms * log1p(vocabulary / SMOOTHING_TERMS)
    return score
