"""Scores documents by what they mean: whole against whole, then token against token (late interaction)."""

import json
import math
import sqlite3
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morrow.search.corpus import Corpus
from morrow.search.database import LISTED
from morrow.search.embedding import chunk_record
from morrow.search.encoder import Encoded, Floats, pack_bits
from morrow.search.space import Space

CHUNKS_PER_DOCUMENT = 3
BACKGROUND_CHUNKS = 32
MAX_QUERY_TOKENS = 64
SHARPNESS = 10
# A token's likeness to unrelated text, which stands in for the background that a small corpus lacks.
CHANCE_LIKENESS = 0.2
CHANCE_CHUNKS = 4


class TokenMatch(NamedTuple):
    """One document's result. `closeness` and `span` are those of its best chunk.

    `specificity` is how much of the query is unlike routine prompts, and `specific_similarity` what that part
    adds to `similarity`.
    """

    similarity: float
    specific_similarity: float
    specificity: float
    evidence: float
    closeness: float
    span: tuple[int, int]


class Meaning:
    """One query's vectors against one corpus."""

    def __init__(self, database: sqlite3.Connection, corpus: Corpus, query: Encoded, space: Space) -> None:
        self._database = database
        self._corpus = corpus
        self._record = chunk_record(len(space.centre))
        self._vector = space.direction(query.vector)
        self._specific = space.specific_part(self._vector)
        self._tokens = query.tokens[:: math.ceil(len(query.tokens) / MAX_QUERY_TOKENS)] - space.centre
        self.token_count = len(query.tokens)
        self.similarity: Floats = corpus.vectors @ self._vector

    def match_tokens(self, places: list[int]) -> dict[int, TokenMatch]:
        """Each token counts by how much better a document's chunks match it than other chunks do."""
        if not places:
            return {}
        chunks, owners = self._nearest_chunks(places)
        background = self._background_ids()
        likeness = self._best_likeness(chunks["id"].tolist() + background)
        strength = np.exp(SHARPNESS * likeness)
        chance = CHANCE_CHUNKS * math.exp(SHARPNESS * CHANCE_LIKENESS)
        usual = (strength[:, len(chunks) :].sum(axis=1) + chance) / (len(background) + CHANCE_CHUNKS)
        sizes = np.bincount(owners)
        starts = np.cumsum(sizes) - sizes
        ratios = np.add.reduceat(strength[:, : len(chunks)], starts, axis=1) / sizes / usual[:, None]
        evidence = np.log((1 + ratios) / 2).sum(axis=0) / math.sqrt(len(self._tokens))
        closeness = likeness[:, : len(chunks)].mean(axis=0)
        # Heading and cues have an empty span, and sort last because a passage comes from the body.
        shown = chunks[np.lexsort((-closeness, chunks["end"] == 0, owners))[starts]]
        spans = zip(shown["start"].tolist(), shown["end"].tolist(), strict=True)
        closest = np.maximum.reduceat(closeness, starts)
        matches = map(
            TokenMatch,
            self.similarity[places].tolist(),
            (self._corpus.vectors[places] @ self._specific).tolist(),
            repeat(float(np.linalg.norm(self._specific))),
            evidence.tolist(),
            closest.tolist(),
            spans,
        )
        return dict(zip(places, matches, strict=True))

    def _nearest_chunks(self, places: list[int]) -> tuple[NDArray[np.void], NDArray[np.intp]]:
        """A few chunks of each document, and for each chunk its document's position in `places`."""
        stored = [self._corpus.chunks[place] for place in places]
        chunks = np.frombuffer(b"".join(stored), self._record)
        sizes = np.array([len(records) // self._record.itemsize for records in stored])
        owners = np.repeat(np.arange(len(places)), sizes)
        order = np.lexsort((-_likeness(self._vector[None], chunks["signs"])[0], owners))
        kept = order[np.arange(len(chunks)) - (np.cumsum(sizes) - sizes)[owners] < CHUNKS_PER_DOCUMENT]
        return chunks[kept], owners[kept]

    def _background_ids(self) -> list[int]:
        """Chunks spread evenly through the corpus."""
        places = np.flatnonzero(self._corpus.embedded)
        sampled = places[:: math.ceil(len(places) / BACKGROUND_CHUNKS)]
        ids = np.frombuffer(b"".join(self._corpus.chunks[place] for place in sampled), self._record)["id"]
        return list(ids[:: math.ceil(len(ids) / BACKGROUND_CHUNKS)].tolist())

    def _best_likeness(self, chunk_ids: list[int]) -> Floats:
        """For each query token and chunk, the likeness of the chunk's nearest token."""
        rows = self._database.execute(
            f"SELECT id, tokens FROM chunks WHERE id IN {LISTED}", (json.dumps(chunk_ids),)
        )
        stored = list(map(dict(rows).__getitem__, chunk_ids))
        (words,) = self._record["signs"].shape
        sizes = np.array([len(tokens) // (8 * words) for tokens in stored])
        signs = np.frombuffer(b"".join(stored), np.uint64).reshape(-1, words)
        return _likeness(self._tokens, signs, np.cumsum(sizes) - sizes)


def _likeness(vectors: Floats, signs: NDArray[np.uint64], starts: NDArray[np.intp] | None = None) -> Floats:
    """Estimates cosines from the signs that differ in each vector's larger dimensions.

    With `starts`, the rows of `signs` form runs, and each run gives only its best.
    """
    sizes = np.abs(vectors)
    larger = sizes >= 0.6 * sizes.mean(axis=1, keepdims=True)
    columns = np.ascontiguousarray(signs.T)
    # Used again for each vector: memory of this size comes fresh from the system, a page fault at a time.
    bits = np.empty_like(columns)
    differing = np.empty((len(vectors), len(signs)), dtype=np.uint16)
    for row, own, mask in zip(differing, pack_bits(vectors > 0), pack_bits(larger), strict=True):
        np.bitwise_xor(columns, own[:, None], out=bits)
        bits &= mask[:, None]
        np.bitwise_count(bits).sum(axis=0, dtype=np.uint16, out=row)
    fewest = differing if starts is None else np.minimum.reduceat(differing, starts, axis=1)
    return np.asarray(0.87 * (1 - 2 * (fewest / larger.sum(axis=1, keepdims=True))), dtype=np.float32)
