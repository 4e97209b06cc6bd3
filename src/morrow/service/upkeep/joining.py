"""Bringing in all that a survey found, and showing that it comes back."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from morrow.formats.note import one_line
from morrow.model.errors import MorrowError
from morrow.model.history import new_id
from morrow.model.names import name_words
from morrow.model.note import Listing
from morrow.model.progress import OnProgress
from morrow.service.base.context import Context
from morrow.service.base.open_drives import OpenDrives
from morrow.service.delivery.recall import preview
from morrow.service.upkeep.survey import Survey
from morrow.service.upkeep.transfer import ImportReport, import_stores
from morrow.transcripts.read import read_turns
from morrow.transcripts.session import SessionFile, Skipped

_TRIES = 8
_SESSIONS_READ = 2
_LARGEST_SESSION_BYTES = 5_000_000
_PROMPT_LENGTHS = range(20, 200)


class Example(NamedTuple):
    """A prompt, and the notes that an agent would be given with it."""

    root: Path
    prompt: str
    was_typed: bool
    notes: list[Listing]


def bring_in(context: Context, drives: OpenDrives, found: Survey, progress: OnProgress) -> ImportReport:
    """Import each store into its own project and drive, as one undo for each drive.

    A project that fails is reported as skipped, and costs the others nothing.
    """
    report, batch = ImportReport(), new_id()
    stores = [store for store in found.stores if not store.is_homeless]
    done = 0
    total = sum(store.notes for store in stores)
    for root in dict.fromkeys([*(store.root for store in stores), *found.sessions]):
        here = [store for store in stores if store.root == root]
        progress(done, total)
        try:
            there = drives.context(context.actor, root) if root else context
            if there.settings.enabled:
                _ = there.project  # Sessions are searched and dreamt only in a project that is registered.
            if here:
                wanted: list[tuple[Path, str | None]] = [(s.place.path, s.place.scope) for s in here]
                import_stores(there, wanted, batch=batch, report=report)
        except (MorrowError, OSError) as error:
            report.skipped.append((str(root or here[0].place.path), str(error)))
        done += sum(store.notes for store in here)
    return report


def example_recall(context: Context, drives: OpenDrives, found: Survey) -> Example | None:
    """A recall from the owner's own notes: here, or else in the fullest project that has sessions, or any."""
    counts = found.notes_by_root()
    fullest = sorted(counts, key=lambda root: (root in found.sessions, counts[root]))[-1:]
    here = context.project.root
    has_notes_here = context.storage.catalog.counts().get(context.project.folder)
    for root in dict.fromkeys([here, *fullest] if has_notes_here else [*fullest, here]):
        with suppress(MorrowError):
            there = drives.context(context.actor, root)
            for prompt, was_typed in _prompts(there, found.sessions.get(root, [])):
                if notes := preview(there, prompt):
                    return Example(root, prompt, was_typed, notes)
    return None


def _prompts(context: Context, sessions: list[SessionFile]) -> Iterator[tuple[str, bool]]:
    """What the owner typed lately, and then what the newest notes are about."""
    small = [session for session in sessions if session.size < _LARGEST_SESSION_BYTES]
    typed: list[str] = []
    for session in sorted(small, key=lambda session: session.modified)[-_SESSIONS_READ:]:
        with suppress(OSError, MorrowError):
            typed += [one_line(turn.text) for turn in read_turns(session, Skipped()) if turn.role == "human"]
    for prompt in [text for text in reversed(typed) if len(text) in _PROMPT_LENGTHS][:_TRIES]:
        yield context.scanner.mask(prompt), True
    notes = context.storage.catalog.listings(context.session_folders)
    newest = sorted(notes, key=lambda note: note.updated, reverse=True)[:_TRIES]
    # A description that only repeats the note's name would make no prompt.
    told = (note.description for note in newest if name_words(note.description) != name_words(note.name))
    yield from ((description, False) for description in told)
