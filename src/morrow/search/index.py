"""A searchable index of documents, kept in one folder that is safe to delete."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from morrow.search.database import connect, reading, writing
from morrow.search.document import Document, Hit
from morrow.search.model import ModelFiles
from morrow.search.postings import PostingChanges


class Index:
    def __init__(self, folder: Path, model: ModelFiles | None) -> None:
        self._database = connect(folder)

    def version(self) -> str:
        """What the caller passed to the last `update`, or an empty string."""
        return str(self._database.execute("SELECT version FROM state").fetchone()[0])

    def revisions(self) -> dict[str, str]:
        return dict(self._database.execute("SELECT key, revision FROM documents"))

    def update(self, put: Iterable[Document], remove: Iterable[str], version: str) -> None:
        changes: defaultdict[str, PostingChanges] = defaultdict(PostingChanges)
        with writing(self._database):
            for key in remove:
                self._remove(key, changes)
            for document in put:
                self._remove(document.key, changes)
                number = (
                    self._database.execute(
                        "INSERT INTO texts VALUES ((SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence), ?, ?, ?)",
                        document[3:6],
                    ).lastrowid
                    or 0
                )
                length = changes[document.group].add(number, document)
                self._database.execute(
                    "INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?)",
                    (number, *document[:3], document.kind, length),
                )
            for group, postings in changes.items():
                postings.write(self._database, group)
            self._database.execute("UPDATE state SET version = ?, generation = generation + 1", (version,))

    def _remove(self, key: str, changes: defaultdict[str, PostingChanges]) -> None:
        for number, group, *texts in self._database.execute(
            "SELECT id, group_name, title, description, body FROM documents JOIN texts USING (id) WHERE key = ?",
            (key,),
        ).fetchall():
            changes[group].remove(number, texts)
            self._database.execute("DELETE FROM documents WHERE id = ?", (number,))
            self._database.execute("DELETE FROM texts WHERE id = ?", (number,))

    def search(
        self,
        query: str,
        groups: Iterable[str],
        *,
        kinds: Collection[str] = (),
        exclude: Collection[str] = (),
        limit: int = 10,
    ) -> list[Hit]:
        from morrow.search.ranking import rank

        with reading(self._database):
            return rank(self._database, query, list(groups), kinds, exclude, limit)

    def pending(self) -> int:
        return 0

    def embed_pending(self, progress: Callable[[int, int], None] | None = None) -> None:
        """`progress` is called with the number of documents done and the number in all."""

    def close(self) -> None:
        self._database.close()
