"""Bringing the drive level with another tool's store, for `import` and for following alike.

Each note is merged three ways: as the store last had it (the base), as the store has it, and as Morrow has it.

    In the store   In Morrow             Outcome
    new            absent                created
    new            another of its name   a conflict waits
    unchanged      anything              nothing; `import` brings back what was undone
    changed        present               merged, so pins, edits and cues stay; a clash waits
    changed        forgotten, rejected   waits
    changed        waiting               waits
    changed        purged                left out
    renamed        present               nothing; the note keeps its name here
    deleted        present               forgotten, if the store is followed; waits if reworded here

Whatever a session with Morrow off or read-only may have done there waits.
"""

from pathlib import Path

from morrow.formats.merge import merge_note, overlaid
from morrow.formats.note import parse_note, revise
from morrow.journal import imports, operations
from morrow.journal.imports import ImportedStore, Link
from morrow.model.change import Actor, Change, Edit, change_of
from morrow.model.errors import InvalidInput, Purged, RejectedBefore, SecretRefused
from morrow.model.layout import name_of
from morrow.model.names import name_key
from morrow.model.note import Note, revision_of
from morrow.safety.homes import contract_homes
from morrow.service.base.context import Context
from morrow.service.base.lookup import load_in_any_case, load_note
from morrow.service.notes.host_memory import incoming
from morrow.service.notes.host_memory.copies import Fate, fate_of
from morrow.service.notes.host_memory.report import PURGED, ImportReport
from morrow.service.notes.host_memory.store_reading import StoreReading
from morrow.service.write.door import Apply, Refuse, Wait, decide
from morrow.service.write.policy import FLAGGED, Writer
from morrow.service.write.queueing import queue
from morrow.service.write.receipts import subject_of
from morrow.stores.store import ForeignNote

_CLASH = "the note changed here too, in the same place"
_NAME_TAKEN = "a note of that name is here already"
_TURNED_DOWN = "you forgot or rejected it before"
_WAITS_BY_FATE: dict[Fate, str] = {
    "forgotten": _TURNED_DOWN,
    "rejected": _TURNED_DOWN,
    "waiting": "an earlier version of it waits",
}


class Reconciler:
    """Call `read` for each store under the lock, commit `applied`, and then `record`."""

    def __init__(self, context: Context, writer: Writer, report: ImportReport | None = None) -> None:
        self.report = report or ImportReport()
        self.applied: dict[str, Apply] = {}
        self._context = context
        self._journal = context.storage.journal
        self._writer: Writer = writer
        self._readings: list[StoreReading] = []

    def read(self, store: ImportedStore) -> None:
        reading = StoreReading(self._context, store)
        self._readings.append(reading)
        for file, reason in reading.found.skipped:
            self._skip(file, reason)
        for foreign in reading.unrecorded.in_order() if reading.unrecorded else reading.found.notes:
            try:
                self._read_note(reading, foreign)
            except Purged:
                self._skip(foreign.file, PURGED)
            except (InvalidInput, SecretRefused) as error:
                self._skip(foreign.file, error.message)
                if foreign.key in reading.old_digests:
                    reading.digests[foreign.key] = reading.old_digests[foreign.key]
                continue
            reading.digests[foreign.key] = foreign.digest
        if store.followed and reading.is_live:
            self._forget_vanished(reading)
        self._forget_split(reading)

    def record(self) -> None:
        for reading in self._readings:
            imports.record(self._journal, reading.store, reading.digests, reading.links)

    def _read_note(self, reading: StoreReading, foreign: ForeignNote) -> None:
        context, store = self._context, reading.store
        link, loaded = reading.old_links.get(foreign.key), reading.loading.of(foreign)
        if link and reading.old_digests.get(foreign.key) == foreign.digest and self._is_settled(link):
            # The index may have moved it into or out of the part that the host loads.
            if loaded != link.loaded:
                reading.links.append((link._replace(loaded=loaded), None))
            return
        theirs, was_masked = incoming.cleaned(context, store, reading.found.kind, foreign)
        if link is None and (renamed := reading.vanished.get(theirs.body)):
            link = renamed.pop()
        base, path = self._last_read(store, link, theirs)
        if held := self._held(path):
            path = held.path
        if link is None and reading.was_purged(foreign, theirs, held):
            raise Purged
        wait = reading.private.of_note(foreign.file, base, theirs)
        if reading.unrecorded and not held:
            if not base:
                whole = reading.unrecorded.whole_of(foreign, theirs)
                doubt = reading.unrecorded.doubt_about(foreign, theirs)
                wait = _reasons(doubt or (whole and self._split(reading, whole)), wait)
            elif reading.unrecorded.brought(foreign):
                base = theirs.text  # An earlier Morrow may have read the same file a little differently.
        if was_masked:
            self.report.masked.append(theirs.name)
        if base:
            theirs = parse_note(path, incoming.continued(context, base, theirs))
        elif reading.is_live and not theirs.updated:
            theirs = parse_note(
                theirs.path, revise(theirs.text, dict.fromkeys(("created", "updated"), context.now()))
            )
        if held:
            self._change(store, held, base, theirs, wait)
        else:
            self._create(store, base, theirs, wait)
        session = next((source.session for source in theirs.sources if source.host == store.host), "")
        reading.links.append((Link(foreign.key, path, loaded, session, theirs.revision, False), theirs.text))

    def _split(self, reading: StoreReading, whole: Note) -> str:
        """Let its facts take the place of `whole`, or say why they must wait."""
        held = load_note(self._context.storage.catalog, whole.path)
        if held is None or held.content != whole.content:
            return f"it was part of {whole.name}, which was since changed or forgotten"
        reading.split[held.path] = held
        return ""

    def _last_read(self, store: ImportedStore, link: Link | None, theirs: Note) -> tuple[str, str]:
        """The note as the store last had it, or "", and the path that it has in Morrow after any rename."""
        if link:
            return imports.base(self._journal, store.id, link.key), link.path
        if base := incoming.last_imported(self._context, theirs):
            return base, operations.followed(self._journal, theirs.path, revision_of(base))
        return "", theirs.path

    def _is_settled(self, link: Link) -> bool:
        """Whether a note that is unchanged in the store needs nothing. If so, `import` says where it stands."""
        if self._writer != "importer":
            return True
        fate = fate_of(self._context, link.path)
        outcomes = {
            "held": self.report.unchanged,
            "rejected": self.report.unchanged,
            "waiting": self.report.waiting,
            "forgotten": self.report.forgotten,
        }
        if fate in outcomes:
            outcomes[fate].append(name_of(link.path))
        return fate in outcomes

    def _held(self, path: str) -> Note | None:
        """The note of that name, in any letter case, that the drive has or this import brings."""
        if placed := self.applied.get(name_key(path)):
            return subject_of(*placed)
        return load_in_any_case(self._context.storage.catalog, path)

    def _create(self, store: ImportedStore, base: str, theirs: Note, wait: str) -> None:
        fate = fate_of(self._context, theirs.path) if base else None
        if fate == "forgotten" and not _is_news(base, theirs):
            self.report.forgotten.append(theirs.name)
        elif _is_news(base, theirs) or self._writer == "importer":
            wait = _reasons(fate and _WAITS_BY_FATE.get(fate), wait)
            self._submit(store, change_of(Edit(theirs.path, None, theirs.text)), wait)

    def _change(self, store: ImportedStore, held: Note, base: str, theirs: Note, wait: str) -> None:
        merged = merge_note(base, held.text, theirs.text) if base else None
        if merged:
            adds_nothing = parse_note(held.path, merged).content == held.content
        else:
            adds_nothing = (held.wording, held.type) == (theirs.wording, theirs.type)
        if adds_nothing or not _is_news(base, theirs):
            self.report.unchanged.append(theirs.name)
        elif merged:
            # The door lets an import reword any note, since most have no earlier self.
            if held.verified and self._writer == "importer":
                wait = wait or "changes a note that you wrote or approved"
            self._submit(store, change_of(Edit(held.path, held.text, merged)), wait)
        else:
            edit = Edit(held.path, held.text, overlaid(base or None, held.text, theirs.text))
            conflict = Change("conflict", (edit,), "The imported note differs.")
            self._submit(store, conflict, _reasons(_CLASH if base else _NAME_TAKEN, wait), theirs.name)

    def _forget_vanished(self, reading: StoreReading) -> None:
        catalog = self._context.storage.catalog
        still_linked = {link.path for link, _ in reading.links}
        still_linked.update(link.path for key, link in reading.old_links.items() if key in reading.digests)
        gone = {
            link.path: (body, note)
            for body, links in reading.vanished.items()
            for link in links
            if link.path not in still_linked and (note := load_note(catalog, link.path))
        }
        if reading.was_cleared(len(gone)):
            self.report.kept += map(name_of, gone)
            return
        private = reading.private.of_deletions() if gone else ""
        for body, note in gone.values():
            is_the_owners = self._writer == "importer" and (note.verified or note.pinned)
            wait = "it was changed here since" if body != note.body else private
            if is_the_owners:
                wait = wait or "you wrote, approved or pinned it"
            deletion = change_of(Edit(note.path, note.text, None), "Deleted where it came from.")
            self._submit(reading.store, deletion, wait)

    def _forget_split(self, reading: StoreReading) -> None:
        for path in reading.split.keys() - {link.path for link, _ in reading.links}:
            whole = Edit(path, reading.split[path].text, None)
            self._submit(reading.store, change_of(whole, "Each of its facts is now a note."), "")

    def _submit(self, store: ImportedStore, change: Change, wait: str, name: str = "") -> None:
        report, name = self.report, name or name_of(change.subject.path)
        match decide(self._context, change, writer=self._writer, wait=wait):
            case Refuse(RejectedBefore()):
                report.unchanged.append(name)
            case Refuse(error):
                raise error
            case Wait(why=why) as decision:
                self._queue(store, decision)
                (report.conflicts if change.action == "conflict" else report.waiting).append(name)
                if FLAGGED in why:
                    report.flagged.append(name)
            case Apply() as decision:
                self.applied[name_key(change.subject.path)] = decision
                (report.removed if change.action == "delete" else report.imported).append(name)

    def _queue(self, store: ImportedStore, decision: Wait) -> None:
        context, origin, by = self._context, "from the host's own memory", None
        if self._writer == "importer":
            place = context.scanner.mask(contract_homes(store.path, context.environment.user_home))
            origin, by = f"imported from {place}", Actor("agent", store.host or "import")
        queue(context, decision._replace(why=f"{origin}; {decision.why}"), by=by)

    def _skip(self, file: Path, reason: str) -> None:
        self.report.skipped.append((self._context.scanner.mask(str(file)), reason))


def _reasons(*reasons: str | None) -> str:
    """None may hide another: a dream knows a private session's work by its reason."""
    return "; ".join(filter(None, reasons))


def _is_news(base: str, theirs: Note) -> bool:
    return not base or parse_note(theirs.path, base).content != theirs.content
