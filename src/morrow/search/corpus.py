"""The documents of some groups as arrays, which a long-lived process keeps between searches."""

import json
import sqlite3
from collections.abc import Collection
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from morrow.search.database import LISTED
from morrow.search.encoder import Floats, unit

# Kinds of document that hold standing rules. A rule applies to more prompts than it shares words with.
RULE_KINDS = ("feedback", "user")
_SPARE_VECTORS = 100


class Corpus:
    """A document's place is its position in each of these arrays."""

    def __init__(self, groups: list[str], model: str) -> None:
        """It is empty until `catch_up`."""
        self.groups = groups
        self._model = model
        self.ids = np.zeros(0, np.int64)
        self.keys: list[str] = []
        self.lengths = self.vocabularies = np.zeros(0, np.float32)
        self.chunks: list[bytes] = []
        self.embedded = self.rules = np.zeros(0, np.bool_)
        self.vectors: Floats = np.zeros((0, 0), np.float32)
        # `vectors` is the start of this, so that a save does not copy them all.
        self._room = self.vectors
        self._kinds: NDArray[np.object_] = np.zeros(0, np.object_)
        self._places: dict[str, int] = {}

    def catch_up(self, database: sqlite3.Connection) -> None:
        """Read the documents as they are now. After a save or its embedding, only the last few are read again."""
        kept = self._unchanged(database)
        rows = self._rows(database, int(self.ids[kept]) if kept else 0)
        ids, keys, kinds, lengths, vocabularies, vectors, chunks = (
            zip(*rows, strict=True) if rows else [()] * 7
        )

        def extended(old: NDArray[Any], new: ArrayLike) -> NDArray[Any]:
            added = np.asarray(new, old.dtype)
            return np.concatenate([old[:kept], added]) if kept else added

        for key in self.keys[kept:]:
            del self._places[key]
        self._places.update(zip(keys, count(kept), strict=False))
        self.keys[kept:] = keys
        self.chunks[kept:] = chunks
        self._kinds = extended(self._kinds, kinds)
        self.ids = extended(self.ids, ids)
        self.lengths = extended(self.lengths, lengths)
        self.vocabularies = extended(self.vocabularies, vocabularies)
        self.embedded = extended(self.embedded, [vector is not None for vector in vectors])
        self.rules = extended(self.rules, [kind in RULE_KINDS for kind in kinds])
        self._replace_vectors(kept, _stack(vectors))

    def __len__(self) -> int:
        return len(self.keys)

    def places_of(self, ids: NDArray[np.int64]) -> NDArray[np.intp]:
        return np.searchsorted(self.ids, ids)

    def allowed(self, kinds: Collection[str], exclude: Collection[str]) -> NDArray[np.bool_]:
        flags = np.isin(self._kinds, list(kinds)) if kinds else np.ones(len(self), dtype=np.bool_)
        flags[[self._places[key] for key in exclude if key in self._places]] = False
        return flags

    def _replace_vectors(self, kept: int, added: Floats) -> None:
        size = kept + len(added)
        if not kept:
            self._room = added
        elif size <= len(self._room):
            self._room[kept:size] = added
        else:
            spare = np.zeros((_SPARE_VECTORS, added.shape[1]), np.float32)
            self._room = np.concatenate([self._room[:kept], added, spare])
        self.vectors = self._room[:size]

    def _unchanged(self, database: sqlite3.Connection) -> int:
        """How many leading documents need not be read again.

        A changed document gets a new and higher id. So they are those before the last one that lacks nothing, if none
        of them is gone and that one still has its chunks, which a change of model would have taken.
        """
        is_complete = not self._model or self.embedded.all()
        last = (len(self) if is_complete else int(self.embedded.argmin())) - 1
        if last < 1:
            return 0
        last_id = int(self.ids[last])
        query = f"SELECT count(*) FROM documents WHERE group_name IN {LISTED} AND id <= ?"
        if database.execute(query, (json.dumps(self.groups), last_id)).fetchone()[0] != last + 1:
            return 0
        *_, chunks = self._rows(database, last_id)[0]
        return last if chunks == self.chunks[last] else 0

    def _rows(self, database: sqlite3.Connection, first_id: int) -> list[tuple[Any, ...]]:
        # The plus sign keeps SQLite to the ids, unless all are wanted: other groups may hold far more.
        return sorted(
            database.execute(
                "SELECT id, key, kind, length, vocabulary, vector, chunks FROM documents"
                " LEFT JOIN embeddings ON model = ? AND embeddings.content = documents.content"
                f" WHERE {'+' if first_id else ''}group_name IN {LISTED} AND id >= ?",
                (self._model, json.dumps(self.groups), first_id),
            )
        )


def _stack(vectors: tuple[bytes | None, ...]) -> Floats:
    """Unit vectors, and zeros for documents that have none."""
    zeros = bytes(len(next(filter(None, vectors), b"")))
    stacked = np.frombuffer(b"".join(vector or zeros for vector in vectors), np.int8)
    return unit(stacked.reshape(len(vectors), len(zeros)).astype(np.float32))
