"""Whether a change in a host's folder may be the work of a session with Morrow off or read-only.

A host names the session that made a note at best, and never one that changed or deleted it. So the file's time is
held against the times when such a session of that host was at work in the project.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from morrow.config.checkout import find_checkout
from morrow.formats.note import parse_note
from morrow.journal.imports import ImportedStore
from morrow.model.change import Proposal
from morrow.model.layout import INDEX_NAME
from morrow.model.note import Note
from morrow.service.base.context import Context
from morrow.service.base.private_sessions import Spell, at_work_until, private_sessions, spells_of
from morrow.stores.places import main_checkout

_WRITTEN = "it was written in a session with Morrow off or read-only"
_MEANWHILE = "it changed while a session with Morrow off or read-only was at work"


def with_private_words(unapproved: Sequence[Proposal]) -> set[str]:
    """The ids of the proposals that such a session may have written, and of other versions of the same notes."""
    paths = {
        proposal.change.subject.path
        for proposal in unapproved
        if _WRITTEN in proposal.why_waiting or _MEANWHILE in proposal.why_waiting
    }
    return {proposal.id for proposal in unapproved if proposal.change.subject.path in paths}


class PrivateWrites:
    """For one store. Each method gives the reason to ask the owner, or ""."""

    def __init__(self, context: Context, store: ImportedStore) -> None:
        self._context = context
        self._store = store
        self._folder = Path(store.path)
        self._spells: dict[str, list[Spell]] = {}

    def of_note(self, file: Path, base: str, theirs: Note) -> str:
        """`base` is the note as it was last read, or "" if it is new."""
        named = {source.session for source in theirs.sources}
        if base:
            named -= {source.session for source in parse_note(theirs.path, base).sources}
        if named & self._sessions.keys():
            return _WRITTEN
        if base:
            # Its line in the index is part of a note.
            return self._of_files(file, self._folder / INDEX_NAME)
        # Any other name may have been copied along with an older note.
        return "" if any(named) and named == {self._context.actor.session} else self._of_files(file)

    def of_deletions(self) -> str:
        folders = (Path(folder) for folder, _, _ in os.walk(self._folder))
        return self._of_files(self._folder, self._folder / INDEX_NAME, *folders)

    def _of_files(self, *files: Path) -> str:
        if not self._sessions:
            return ""
        for file in files:
            with suppress(OSError):
                changed = file.stat().st_mtime
                sessions = (session for session, until in self._sessions.items() if changed <= until)
                if any(s.start <= changed <= s.end for session in sessions for s in self._spells_of(session)):
                    return _MEANWHILE
        return ""

    @cached_property
    def _sessions(self) -> dict[str, float]:
        environment = self._context.environment
        return {session: at_work_until(environment, session) for session in private_sessions(environment)}

    def _spells_of(self, session: str) -> list[Spell]:
        """Those in which it could write to this store."""
        if session not in self._spells:
            spells = [s for s in spells_of(self._context.environment, session) if s.host == self._store.host]
            here = set(filter(self._shares_the_store, {spell.folder for spell in spells}))
            self._spells[session] = [spell for spell in spells if spell.folder in here]
        return self._spells[session]

    def _shares_the_store(self, folder: str) -> bool:
        checkout = find_checkout(Path(folder), self._context.environment.user_home)
        root = main_checkout(checkout.root if checkout else Path(folder))
        return self._store.scope == "user" or root == main_checkout(self._context.project.root)
