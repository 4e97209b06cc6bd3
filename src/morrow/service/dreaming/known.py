"""What a dream must not propose again: notes, proposals that wait, and what the owner turned down."""

from collections.abc import Sequence

from morrow.formats.note import parse_note
from morrow.journal import dreams, proposals
from morrow.model.change import Proposal
from morrow.model.layout import USER_FOLDER, folder_of, is_note
from morrow.model.note import Note
from morrow.planning.known import KnownEntry, room_needed
from morrow.planning.questions import QuestionKind
from morrow.service.base.context import Context
from morrow.service.base.lookup import load_note
from morrow.service.dreaming.instructions import instruction_entries
from morrow.service.dreaming.state import Dream
from morrow.service.notes.host_memory.private_writes import with_private_words
from morrow.service.write.receipts import subject_of
from morrow.service.write.use_case import reading


@reading
def notes_in(context: Context, folders: Sequence[str]) -> list[Note]:
    catalog = context.storage.catalog
    parsed = context.request.parsed
    keys = [(listing.path, listing.revision) for listing in catalog.listings(folders)]
    for path, revision in keys:
        if (path, revision) not in parsed and (note := load_note(catalog, path)):
            parsed[path, revision] = note
    return [parsed[key] for key in keys if key in parsed]


@reading
def known_here(context: Context) -> list[KnownEntry]:
    """Notes, proposals newest first, forgotten notes and instructions: of this project and the user only."""
    storage = context.storage
    folders = context.session_folders
    notes = notes_in(context, folders)
    own = own_folders(context)
    known = [
        KnownEntry(
            "saved" if folder_of(note.path) in own and not note.address else "read-only", note.path, note
        )
        for note in notes
    ]
    for proposal in reversed(_unapproved(context)):
        change = proposal.change
        is_lesson = change.action == "create" or (change.action == "supersede" and len(change.edits) == 1)
        overtaken = proposal.status == "undone" and dreams.mark(
            storage.journal, dreams.overtaken_mark(proposal.id)
        )
        if is_lesson and not overtaken and folder_of(change.subject.path) in folders:
            note = subject_of(change)._replace(sources=change.sources)
            known.append(
                KnownEntry(
                    "waiting" if proposal.status in proposals.UNDECIDED else "declined", proposal.id, note
                )
            )
    standing = {note.path for note in notes}
    for path, blob in dreams.forgotten(storage.journal, folders):
        if is_note(path) and path not in standing and (text := storage.repository.text(blob)):
            known.append(KnownEntry("declined", blob, parse_note(path, text)))
    return known + instruction_entries(context)


def known_to_show(dream: Dream) -> list[KnownEntry]:
    """What a question may list. A lesson is still compared with all that is known."""
    known = known_here(dream.context)
    if not dream.shows_proposals:
        return [entry for entry in known if entry.state not in ("waiting", "declined")]
    private = with_private_words(_unapproved(dream.context))
    return [entry for entry in known if entry.key not in private]


@reading
def _unapproved(context: Context) -> list[Proposal]:
    journal = context.storage.journal
    return proposals.having(journal, [*proposals.UNDECIDED, "rejected", "undone"], context.project.key)


def share_room(dream: Dream, kind: QuestionKind, known: Sequence[KnownEntry]) -> tuple[int, int]:
    """The bytes of a question for its material, and those for what is known."""
    most = dream.most_room(kind)
    for_known = room_needed(known, min(dream.window // 2, most // 4))
    return min(dream.window, most - for_known), for_known


def paths_in_review(context: Context) -> set[str]:
    """Notes that a proposal would merge, supersede or remove."""
    return {
        edit.path
        for proposal in proposals.having(context.storage.journal, proposals.UNDECIDED, context.project.key)
        if proposal.change.action not in ("create", "update")
        for edit in proposal.change.edits
        if edit == proposal.change.subject or edit.after is None
    }


def own_folders(context: Context) -> list[str]:
    """What a dream may change here. Team and mounted notes are only read."""
    return [context.project.workspace_folder, context.project.folder, USER_FOLDER]


def own_open_notes(context: Context) -> list[Note]:
    return [note for folder in own_folders(context) for note in open_notes(context, folder)]


def open_notes(context: Context, folder: str) -> list[Note]:
    """A folder's notes, oldest first, without those that are in review or that a program reads back."""
    in_review = paths_in_review(context)
    notes = [note for note in notes_in(context, [folder]) if note.path not in in_review and not note.address]
    return sorted(notes, key=lambda note: (note.created or note.updated, note.name))
