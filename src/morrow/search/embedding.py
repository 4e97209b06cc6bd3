"""Embeds the documents that lack vectors, in short transactions that any later run carries on from.

A chunk's vectors are stored under a digest of its text, so an edit costs only the chunks that it changed.
"""

import json
import re
import sqlite3
from functools import cache
from typing import NamedTuple

import numpy as np

from morrow.database import transaction
from morrow.model.progress import OnProgress
from morrow.search.database import LISTED, UNEMBEDDED, digest_of, mark_changed
from morrow.search.encoder import Floats, load_encoder, pack_bits, unit
from morrow.search.model import ModelFiles
from morrow.search.passages import split_chunks
from morrow.search.runtime import prepare_graph
from morrow.search.space import measure_space, read_space, store_space


@cache
def chunk_record(dimensions: int) -> np.dtype[np.void]:
    """A document's entry for one chunk: its row, its place in the body, and its vector's signs."""
    words = -(-dimensions // 64)
    return np.dtype([("id", "i8"), ("start", "i4"), ("end", "i4"), ("signs", "u8", (words,))])


class _Chunk(NamedTuple):
    digest: bytes
    vector: bytes
    tokens: bytes


class Embedder:
    """Only one may work on an index at a time; the caller holds the lock."""

    def __init__(self, database: sqlite3.Connection, files: ModelFiles) -> None:
        self._database = database
        self._encoder = load_encoder(files)
        prepare_graph(files)
        self._model = files.identity
        if (space := read_space(database, self._model)) is None:
            space = measure_space(self._encoder)
            store_space(database, self._model, space)
        self._space = space
        self._record = chunk_record(len(space.centre))

    def embed_all(self, progress: OnProgress | None) -> None:
        """Newest first, and again for what arrived meanwhile."""
        done = 0
        while waiting := self._database.execute(
            f"SELECT id FROM {UNEMBEDDED} ORDER BY id DESC", (self._model,)
        ).fetchall():
            total = done + len(waiting)
            for (document_id,) in waiting:
                self._embed_document(document_id)
                done += 1
                if progress:
                    progress(done, total)

    def drop_unused(self) -> None:
        """Deletes the vectors of texts that are gone, and those of other models."""
        with transaction(self._database):
            self._database.execute("DELETE FROM models WHERE model != ?", (self._model,))
            dropped = self._database.execute(
                "DELETE FROM embeddings WHERE model != ? OR content NOT IN (SELECT content FROM documents)",
                (self._model,),
            ).rowcount
            if dropped:
                drop_unused_vectors(self._database)

    def _embed_document(self, document_id: int) -> None:
        row = self._database.execute(
            "SELECT content, title, description, body, occasions FROM texts JOIN documents USING (id)"
            " WHERE id = ?",
            (document_id,),
        ).fetchone()
        if row is None:
            return
        content, title, description, body, occasions = row
        pieces = [(start, end, body[start:end]) for start, end in split_chunks(body)]
        if title or description or not pieces:
            pieces.insert(0, (0, 0, f"{re.sub('[-_]+', ' ', title)}. {description}"))
        if occasions:
            pieces.append((0, 0, occasions))
        chunks = [self._embed_chunk(text) for _, _, text in pieces]
        vectors = [unit(np.frombuffer(chunk.vector, np.int8).astype(np.float32)) for chunk in chunks]
        records = np.zeros(len(pieces), self._record)
        records["signs"] = pack_bits(np.array(vectors) > 0)
        records["start"], records["end"], _ = zip(*pieces, strict=True)
        vector = unit(np.sum(vectors, axis=0))
        with transaction(self._database):
            # It may have been purged meanwhile, and then nothing of it is to be written.
            if self._database.execute("SELECT 1 FROM documents WHERE id = ?", (document_id,)).fetchone():
                records["id"] = list(map(self._store_chunk, chunks))
                self._database.execute(
                    "INSERT OR IGNORE INTO embeddings VALUES (?, ?, ?, ?)",
                    (self._model, content, _as_bytes(vector), records.tobytes()),
                )
                mark_changed(self._database)

    def _embed_chunk(self, text: str) -> _Chunk:
        digest = digest_of(self._model, text)
        find = "SELECT digest, vector, tokens FROM chunks WHERE digest = ?"
        if row := self._database.execute(find, (digest,)).fetchone():
            return _Chunk(*row)
        vector, tokens = self._encoder.encode_document(text)
        signs = pack_bits(tokens > self._space.centre)
        return _Chunk(digest, _as_bytes(self._space.direction(vector)), signs.tobytes())

    def _store_chunk(self, chunk: _Chunk) -> int:
        self._database.execute(
            "INSERT OR IGNORE INTO chunks (digest, vector, tokens) VALUES (?, ?, ?)", chunk
        )
        return int(self._database.execute("SELECT id FROM chunks WHERE digest = ?", chunk[:1]).fetchone()[0])


def drop_unused_vectors(database: sqlite3.Connection) -> None:
    """Deletes each vector that no document has. It needs no model, and is safe beside an embedder."""
    with transaction(database):
        database.execute("DELETE FROM embeddings WHERE content NOT IN (SELECT content FROM documents)")
        unused = {row[0] for row in database.execute("SELECT id FROM chunks")}
        for dimensions, records in database.execute("SELECT length(vector), chunks FROM embeddings"):
            unused.difference_update(np.frombuffer(records, chunk_record(dimensions))["id"].tolist())
        database.execute(f"DELETE FROM chunks WHERE id IN {LISTED}", (json.dumps(list(unused)),))
        mark_changed(database)


def _as_bytes(vector: Floats) -> bytes:
    """The vector's direction, at one byte a dimension."""
    return bytes(np.rint(vector * (127 / max(np.abs(vector).max(), 1e-9))).astype(np.int8).tobytes())
