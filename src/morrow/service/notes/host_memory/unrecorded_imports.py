"""What git tells of the imports of a store that the journal has no record of, as with Morrow 0.1.0.

A purge of that time kept nothing to know its note by. But the import that brought the note now holds fewer than
its message counts, and a file that is older than the import was there to be brought.
"""

import re
from functools import cached_property
from pathlib import Path

from morrow.formats.note import parse_note
from morrow.journal import operations, proposals, purges
from morrow.journal.imports import ImportedStore
from morrow.model.errors import Purged
from morrow.model.history import Operation
from morrow.model.layout import INDEX_NAME, note_path
from morrow.model.note import Note
from morrow.model.times import parse_time
from morrow.service.base.context import Context
from morrow.service.base.screen import storable
from morrow.service.notes.host_memory.incoming import folder_for, store_of
from morrow.stores.kinds import traits_of
from morrow.stores.store import ForeignNote, Store

_COUNTED = re.compile(r"Import ([\d,]+) notes?")
_MAY_BE_PURGED = "it may be the note that you purged before the upgrade"


class UnrecordedImports:
    """For the first reading of one store."""

    def __init__(self, context: Context, store: ImportedStore, found: Store) -> None:
        self._context = context
        self._journal = context.storage.journal
        self._store = store
        self._found = found
        self._folder = folder_for(context, store)
        self._purges = [purge for purge in purges.every(self._journal) if purge.is_of_note]
        self._recognised = 0

    def in_order(self) -> list[ForeignNote]:
        """The store's notes. Those that may be recognised as purged come first, to spare the rest any doubt."""
        notes = self._found.notes
        return sorted(notes, key=lambda note: not self.brought(note)) if self._lost else notes

    def brought(self, foreign: ForeignNote) -> bool:
        """Whether the last import read this very file."""
        # Facts among the lines of an index were not imported then.
        if foreign.file.name == INDEX_NAME and traits_of(self._found.kind).index_holds != "sections":
            return False
        last = parse_time(self._imports[0].time) if self._imports else None
        return last is not None and int(foreign.file.stat().st_mtime) <= last.timestamp()

    def doubt_about(self, foreign: ForeignNote, theirs: Note) -> str:
        """Why a note that the drive lacks must wait, or "". Raises if it was surely purged."""
        if (
            not self._purges
            or theirs.path in self._proposed
            or operations.versions(self._journal, theirs.path)
        ):
            return ""
        if self.brought(foreign):
            self._recognised += 1
            raise Purged
        return _MAY_BE_PURGED if self._lost > self._recognised else ""

    def whole_of(self, foreign: ForeignNote, theirs: Note) -> Note | None:
        """The note, as it was imported, that held this fact of an index together with others."""
        if not (foreign.lines and foreign.file.name == INDEX_NAME):
            return None
        lines = set(theirs.body.splitlines())
        return next((note for note in self._without_a_file if lines <= set(note.body.splitlines())), None)

    @cached_property
    def _without_a_file(self) -> list[Note]:
        """The notes that imports made of this store, apart from those that have a file in it."""
        given = {note_path(self._folder, note.name) for note in self._found.notes if not note.lines}
        brought = (file for made in self._imports for file in self._brought_by(made))
        return [parse_note(path, text) for path, text in brought if path not in given]

    @cached_property
    def _lost(self) -> int:
        """How many notes were purged from the imports that may have read the store."""
        if all(purge.needles for purge in self._purges):
            return 0
        lost = 0
        for made in operations.of_kind(self._journal, "import"):
            is_here = self._store.scope == "user" or made.project == self._context.project.key
            if (count := _COUNTED.fullmatch(made.summary)) and (is_here or self._brought_by(made)):
                lost += int(count[1].replace(",", "")) - len(operations.touches(self._journal, made.id))
        return lost

    @cached_property
    def _imports(self) -> list[Operation]:
        """This machine's imports of the store into the folder that its notes go to, newest first."""
        changes = operations.touching(self._journal, [self._folder])
        return [
            made for made in changes if made.kind == "import" and not made.synced and self._brought_by(made)
        ]

    @cached_property
    def _proposed(self) -> set[str]:
        return set(proposals.listed_paths(self._journal).values())

    def _brought_by(self, made: Operation) -> list[tuple[str, str]]:
        """The path and text of each note that an import took from this store."""
        store = storable(self._context, Path(self._store.path).as_posix())
        touches = operations.touches(self._journal, made.id)
        files = ((touch.path, self._context.storage.repository.text(touch.after)) for touch in touches)
        return [(path, text) for path, text in files if text and store_of(text) == store]
