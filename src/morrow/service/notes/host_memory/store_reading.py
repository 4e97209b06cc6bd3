"""One reading of a store: what it holds, what the journal knew of it, and what is to be recorded now."""

from functools import cached_property
from pathlib import Path

from morrow.formats.note import parse_note
from morrow.journal import imports
from morrow.journal.imports import ImportedStore, Link
from morrow.model.note import Note
from morrow.service.base.context import Context
from morrow.service.notes.host_memory.private_writes import PrivateWrites
from morrow.service.notes.host_memory.unrecorded_imports import UnrecordedImports
from morrow.stores.files import stamp_of
from morrow.stores.loading import Loading
from morrow.stores.read import read_store
from morrow.stores.store import ForeignNote

# A store that loses more notes than this, and most of what it had, was cleared away rather than corrected.
_MOST_DELETIONS = 5


class StoreReading:
    def __init__(self, context: Context, store: ImportedStore) -> None:
        journal, path = context.storage.journal, Path(store.path)
        # Whether the store was followed already, so that what is new in it was only just written.
        self.is_live = bool(store.stamp)
        # Stamped first, so that what is written during the reading is seen by the next.
        self.store = store._replace(stamp=stamp_of(path)[0] if store.followed else 0)
        self.found = read_store(path)
        self.loading = Loading(store.host, path)
        self.private = PrivateWrites(context, store)
        self.old_digests = imports.digests(journal, store.id)
        self.old_links = imports.links(journal, store.id)
        self.unrecorded = None if self.old_digests else UnrecordedImports(context, store, self.found)
        self.digests: dict[str, str] = {}
        self.links: list[tuple[Link, str | None]] = []
        # By path, the notes that an earlier Morrow made of what is now read as several.
        self.split: dict[str, Note] = {}
        # Links whose note has left the store, by that note's body.
        self.vanished: dict[str, list[Link]] = {}
        gone = self.old_digests.keys() - {foreign.key for foreign in self.found.notes}
        for key in sorted(gone & self.old_links.keys()):
            # A file that is there but cannot be read, perhaps in the middle of a write, is not deleted.
            if self.found.may_hide(key):
                self.digests[key] = self.old_digests[key]
            else:
                link = self.old_links[key]
                body = parse_note(link.path, imports.base(journal, store.id, key)).body
                self.vanished.setdefault(body, []).append(link)

    def was_purged(self, foreign: ForeignNote, theirs: Note, held: Note | None) -> bool:
        """For a note without a link. A purge also unlinks the notes that only mention what it erases."""
        if foreign.digest in self._unlinked_digests:
            return held is None or held.wording != theirs.wording
        return held is None and foreign.key in self.old_digests

    def was_cleared(self, lost: int) -> bool:
        """Whether the store was emptied or begun anew, as in a rebuilt container, rather than corrected."""
        if lost > max(_MOST_DELETIONS, len(self.old_links) // 2):
            return True
        if self.old_digests.keys() & self.digests.keys():
            return False
        # A host that deletes its only note leaves its index.
        _, files = stamp_of(Path(self.store.path))
        return lost > 1 or not files

    @cached_property
    def _unlinked_digests(self) -> set[str]:
        return {digest for key, digest in self.old_digests.items() if key not in self.old_links}
