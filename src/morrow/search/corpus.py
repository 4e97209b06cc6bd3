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
            "SELECT id, key, kind, length, vocabulary, vector, chunks FROM documents"
            " LEFT JOIN embeddings ON model = ? AND embeddings.content = documents.content"
            f" WHERE group_name IN {LISTED}",
            (model, json.dumps(groups)),
        ).fetchall()
        rows.sort()
        ids, keys, kinds, lengths, vocabularies, vectors, chunks = (
            zip(*rows, strict=True) if rows else [()] * 7
        )
        self.groups = groups
        self.ids = np.array(ids, dtype=np.int64)
        self.keys: tuple[str, ...] = keys
        self.lengths = np.array(lengths, dtype=np.float32)
        self.vocabularies = np.array(vocabularies, dtype=np.float32)
        self.chunks: tuple[bytes, ...] = chunks
        self.embedded = np.array([vector is not None for vector in vectors], dtype=np.bool_)
        self.vectors = _stack(vectors)
        self._kinds = np.array(kinds, dtype=np.str_)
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


def _stack(vectors: tuple[bytes | None, ...]) -> Floats:
    """Unit vectors, and zeros for documents that have none."""
    zeros = bytes(len(next(filter(None, vectors), b"")))
    stacked = np.frombuffer(b"".join(vector or zeros for vector in vectors), np.int8)
    return unit(stacked.reshape(len(vectors), len(zeros)).astype(np.float32))
