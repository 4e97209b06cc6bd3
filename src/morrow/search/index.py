"""A searchable index of documents, kept in one folder that is safe to delete.

Many processes may share the folder, and several threads one `Index` if they take turns. A ruined file raises
`sqlite3.DatabaseError`; delete the folder and build it again. Only `search`, `embed_pending` and `model_fault`
import anything heavy.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from morrow.database import corruption, transaction
from morrow.files import locked
from morrow.model.progress import OnProgress
from morrow.model.words import well_formed
from morrow.search.database import LISTED, UNEMBEDDED, digest_of, mark_changed, open_database, reading
from morrow.search.document import Document, Hit
from morrow.search.lookup import Lookup
from morrow.search.postings import BLOCK_IDS, PostingChanges

if TYPE_CHECKING:
    from morrow.search.model import ModelFiles, ModelUnavailable
    from morrow.search.searcher import Searcher

# By group and block.
_Changes = defaultdict[tuple[str, int], PostingChanges]


class Index:
    def __init__(self, folder: Path, model: "ModelFiles | None") -> None:
        self._folder = folder
        self._model = model
        self._database = open_database(folder)
        self._searchers: dict[ModelFiles | None, Searcher] = {}
        # The newest document when all were last seen to be embedded. Ids only rise.
        self._embedded_up_to = 0

    def version(self) -> str:
        """What the caller passed to the last `update`, or an empty string."""
        return str(self._database.execute("SELECT version FROM state").fetchone()[0])

    def revisions(self, keys: Iterable[str] | None = None) -> dict[str, str]:
        query = "SELECT key, revision FROM documents"
        if keys is None:
            return dict(self._database.execute(query))
        return dict(self._database.execute(f"{query} WHERE key IN {LISTED}", (json.dumps(list(keys)),)))

    def update(self, put: Iterable[Document], remove: Iterable[str], version: str) -> None:
        """Removes, then adds or replaces, all or nothing. What is put can be found by keyword at once."""
        changes: _Changes = defaultdict(PostingChanges)
        with transaction(self._database):
            for key in remove:
                self._remove(well_formed(key), changes)
            for document in put:
                self._put(_well_formed(document), changes)
            with self._noticing_damage():
                for (group, block), postings in changes.items():
                    postings.write(self._database, group, block)
            self._database.execute("UPDATE state SET version = ?", (version,))
            if changes:
                mark_changed(self._database)

    def keep_only(self, revisions: Mapping[str, str]) -> None:
        """Removes each document that is not among these keys at these revisions, and its vectors too."""
        from morrow.search.embedding import drop_unused_vectors

        self.update((), [key for key, held in self.revisions().items() if revisions.get(key) != held], "")
        with self._noticing_damage():
            drop_unused_vectors(self._database)

    def search(
        self,
        query: str,
        groups: Iterable[str],
        *,
        kinds: Collection[str] = (),
        exclude: Collection[str] = (),
        limit: int = 10,
        by_meaning: bool = True,
    ) -> list[Hit]:
        """The best documents of `groups`, best first. `kinds` narrows them, and `exclude` lists keys."""
        names = sorted(set(groups))
        if limit < 1 or not query.strip() or not self._holds_any(names):
            return []
        model = self._model if by_meaning else None
        if model not in self._searchers:
            from morrow.search.searcher import Searcher

            self._searchers[model] = Searcher(self._database, model)
        with self._noticing_damage():
            return self._searchers[model].search(query, names, kinds, exclude, limit)

    @contextmanager
    def lookup(self, groups: Iterable[str]) -> Iterator[Lookup]:
        """Quick look-ups in `groups`, which all see one state of the index."""
        with self._noticing_damage(), reading(self._database):
            yield Lookup(self._database, sorted(set(groups)))

    def pending(self) -> int:
        """How many documents wait for `embed_pending`. Without a model, none do."""
        if self._model is None:
            return 0
        counted = self._database.execute(f"SELECT count(*) FROM {UNEMBEDDED}", (self._model.identity,))
        return int(counted.fetchone()[0])

    def has_pending(self) -> bool:
        """Whether a document waits for `embed_pending`. Those that were embedded when last asked are not read."""
        if self._model is None:
            return False
        with reading(self._database):
            query = f"SELECT 1 FROM {UNEMBEDDED} AND id >= ? ORDER BY id DESC LIMIT 1"
            if self._database.execute(query, (self._model.identity, self._embedded_up_to)).fetchone():
                return True
            (newest,) = self._database.execute("SELECT max(id) FROM documents").fetchone()
        self._embedded_up_to = newest or 0
        return False

    def embed_pending(self, progress: OnProgress | None = None) -> None:
        """Returns once every document is embedded, first waiting for any other process that is at it.

        `progress` is called with the number of documents done and the number in all.
        """
        if self._model is None or not self.pending():
            return
        with locked(self._folder / "embed.lock", seconds=-1):
            if self.pending():
                from morrow.search.embedding import Embedder

                embedder = Embedder(self._database, self._model)
                embedder.embed_all(progress)
                embedder.drop_unused()

    def model_fault(self) -> "ModelUnavailable | None":
        """Why searches go by keyword alone although there is a model. It loads the model to find out."""
        if self._model:
            from morrow.search.encoder import load_encoder
            from morrow.search.model import ModelUnavailable

            try:
                load_encoder(self._model)
            except ModelUnavailable as fault:
                return fault
        return None

    def close(self) -> None:
        self._searchers.clear()
        self._database.close()

    @contextmanager
    def _noticing_damage(self) -> Iterator[None]:
        """Turns an error into SQLite's own for a ruined file, but only if a ruined row is really there."""
        try:
            yield
        except (LookupError, TypeError, ValueError) as error:
            from morrow.search.damage import is_damaged

            if not is_damaged(self._database):
                raise
            raise corruption("the search index is damaged") from error

    def _holds_any(self, groups: list[str]) -> bool:
        find = "SELECT 1 FROM documents WHERE group_name = ? LIMIT 1"
        return any(self._database.execute(find, (group,)).fetchone() for group in groups)

    def _put(self, document: Document, changes: _Changes) -> None:
        self._remove(document.key, changes)
        texts = (document.title, document.description, document.body, document.occasions)
        inserted = self._database.execute(
            "INSERT INTO texts (title, description, body, occasions, cues) VALUES (?, ?, ?, ?, ?)",
            (*texts, document.cues),
        )
        document_id = inserted.lastrowid or 0
        sizes = changes[document.group, document_id // BLOCK_IDS].add(document_id, document)
        labels = (document.key, document.group, document.revision, document.kind)
        self._database.execute(
            "INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (document_id, *labels, *sizes, digest_of(*texts)),
        )
        self._database.executemany(
            "INSERT OR IGNORE INTO triggers VALUES (?, ?, ?, ?, ?)",
            [(document.group, *trigger, document_id) for trigger in document.triggers],
        )

    def _remove(self, key: str, changes: _Changes) -> None:
        row = self._database.execute(
            "SELECT id, key, group_name, revision, title, description, body, kind, cues"
            " FROM documents JOIN texts USING (id) WHERE key = ?",
            (key,),
        ).fetchone()
        if row:
            document_id, *fields = row
            document = Document(*fields)
            changes[document.group, document_id // BLOCK_IDS].remove(document_id, document)
            self._database.execute("DELETE FROM documents WHERE id = ?", (document_id,))
            self._database.execute("DELETE FROM texts WHERE id = ?", (document_id,))
            self._database.execute("DELETE FROM triggers WHERE document = ?", (document_id,))


def _well_formed(document: Document) -> Document:
    texts = {field: well_formed(text) for field, text in document._asdict().items() if isinstance(text, str)}
    return Document(**texts, triggers=document.triggers)
