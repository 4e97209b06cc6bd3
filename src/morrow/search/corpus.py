"""The documents of some groups as arrays, which a long-lived process keeps between searches."""

import json
import sqlite3
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from morrow.search.database import LISTED
from morrow.search.encoder import Floats, unit

# Kinds of document that hold standing rules. A rule applies to more prompts than it shares words with.
RULE_KINDS = ("feedback", "user")


class Corpus:
    """A document's place is its position in each of these arrays."""

    def __init__(self, database: sqlite3.Connection, groups: list[str], model: str) -> None:
        rows = database.execute(
            "SELECT id, key, kind, length, vector, chunks FROM documents"
            " LEFT JOIN embeddings ON model = ? AND embeddings.content = documents.content"
            f" WHERE group_name IN {LISTED}",
            (model, json.dumps(groups)),
        ).fetchall()
        rows.sort()
        self.groups = groups
        self.ids = np.array([row[0] for row in rows], dtype=np.int64)
        self.keys: list[str] = [row[1] for row in rows]
        self.lengths = np.array([row[3] for row in rows], dtype=np.float64)
        self.chunks: list[bytes] = [row[5] or b"" for row in rows]
        self.embedded = np.array([row[4] is not None for row in rows], dtype=np.bool_)
        self.vectors = _stack([row[4] for row in rows])
        self._kinds = np.array([row[2] for row in rows], dtype=np.str_)
        self._places = {key: place for place, key in enumerate(self.keys)}
        self.rules = np.isin(self._kinds, RULE_KINDS)

    def __len__(self) -> int:
        return len(self.keys)

    def places_of(self, ids: NDArray[np.int64]) -> NDArray[np.intp]:
        return np.searchsorted(self.ids, ids)

    def allowed(self, kinds: Collection[str], exclude: Collection[str]) -> NDArray[np.bool_]:
        flags = np.isin(self._kinds, list(kinds)) if kinds else np.ones(len(self), dtype=np.bool_)
        flags[[self._places[key] for key in exclude if key in self._places]] = False
        return flags


def _stack(vectors: list[bytes | None]) -> Floats:
    """Unit vectors, and zeros for documents that have none."""
    zeros = bytes(len(next(filter(None, vectors), b"")))
    stacked = np.frombuffer(b"".join(vector or zeros for vector in vectors), np.int8)
    return unit(stacked.reshape(len(vectors), len(zeros)).astype(np.float32))
