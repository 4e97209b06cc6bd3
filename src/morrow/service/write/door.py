"""The one door: `decide` says of every change whether it applies, waits for the owner or is refused.

`commit` takes only what `decide` let through, or what is `Trusted` for a named reason.
"""

import hashlib
from collections.abc import Mapping
from typing import Literal, NamedTuple

from morrow.formats.merge import merge_note
from morrow.formats.note import one_line, parse_note, revise
from morrow.journal import proposals
from morrow.model.change import Change, Edit
from morrow.model.errors import InvalidInput, MorrowError, NotAllowed, Purged, RejectedBefore, SecretRefused
from morrow.model.layout import USER_FOLDER, folder_of, is_note, name_of
from morrow.model.note import Note, Origin
from morrow.service.base.context import Context
from morrow.service.base.purged import was_purged
from morrow.service.base.screen import screened
from morrow.service.write.policy import OWNERS_WORD, NoteEdit, Writer, is_housekeeping, why_waits
from morrow.service.write.team_files import as_shared

# By path. Bytes are another tool's file that is not text; None deletes a file.
Files = Mapping[str, str | bytes | None]


class Apply(NamedTuple):
    """A screened change that needs no review, and the files that it comes to. Only `decide` makes one."""

    change: Change
    files: dict[str, str | None]


class Wait(NamedTuple):
    """A screened change for the inbox."""

    change: Change
    why: str


class Refuse(NamedTuple):
    error: MorrowError


class Trusted(NamedTuple):
    """Files that passed the door before: the drive's own earlier state, or another machine's."""

    reason: Literal["undo", "sync", "repair", "move"]
    files: Files


Decision = Apply | Wait | Refuse


class Batch:
    """Changes that were let through one by one, and land in one commit."""

    def __init__(self) -> None:
        self.files: dict[str, str | None] = {}

    def add(self, decision: Apply) -> bool:
        """False, with nothing added, if it cannot be merged with a change to the same note."""
        files = dict(decision.files)
        for path, before, _ in decision.change.edits:
            if path in self.files:
                earlier, later = self.files[path], files[path]
                files[path] = merge_note(before, earlier, later) if before and earlier and later else None
                if files[path] is None:
                    return False
        self.files |= files
        return True

    def add_on_top(self, decision: Apply) -> None:
        """Add a change that was made with the earlier ones in sight, and so needs no merging."""
        self.files |= decision.files


def decide(
    context: Context, change: Change, *, writer: Writer | None = None, wait: str = "", by_hand: bool = False
) -> Decision:
    """Screen a change that was made against the current notes, and look it up in the review table.

    `writer` is the actor's role unless given. `wait` is a reason to ask the owner in any case. A change made
    `by_hand` has no caller to keep its text, so it waits where an agent would be turned away.
    """
    writer = writer or context.actor.role
    try:
        change = screened(context, change)
    except (InvalidInput, SecretRefused) as error:
        return Refuse(error)
    edits = [_note_edit(context, edit) for edit in change.edits if is_note(edit.path)]
    files = _attributed(change, edits, writer)
    if writer not in OWNERS_WORD and any(
        text and was_purged(context, path, text) for path, text in files.items()
    ):
        return Refuse(Purged())
    # Other files are never delivered, so the screen is all that they need.
    why = why_waits(writer, context.settings, edits) if edits else ""
    if edits and writer not in OWNERS_WORD:
        harmless = not (why or wait) and all(edit.after for edit in edits) and is_housekeeping(edits)
        if writer != "importer" and not context.settings.auto:
            return Wait(change, why or "auto = false") if by_hand else Refuse(_auto_is_off())
        if not harmless and _was_rejected(context, change):
            return Wait(change, "you rejected this before") if by_hand else Refuse(RejectedBefore())
    if why or wait:
        return Wait(change, "; ".join(filter(None, [why, wait])))
    return Apply(change, files if writer == "importer" else as_shared(context, files))


def let_through(context: Context, change: Change, *, writer: Writer | None = None) -> Apply:
    """`decide`, for a change that carries the owner's word and so never waits. Raises if it is refused."""
    match decide(context, change, writer=writer):
        case Refuse(error):
            raise error
        case Wait(why=why):
            raise NotAllowed(f"Only the owner can make this change: {why}.")
        case decision:
            return decision


def refuse_unless_auto(context: Context) -> None:
    """Raise if agents and dreams may not write here, for what they do before they have a change to show."""
    if not context.is_owner and not context.settings.auto:
        raise _auto_is_off()


def fingerprint_of(change: Change) -> str:
    """The same for two changes that would leave the same wording. A new note's name does not count."""
    # Journals hold these, so what goes into one is part of their format.
    parts: list[object] = []
    for path, before, after in change.edits:
        note = _note(path, after)
        wording = note and (
            one_line(note.body).casefold().rstrip(".!"),
            note.controls,
            note.relations,
            note.address,
        )
        details = before is not None and note and (note.description, note.type, note.expires, note.cite)
        parts += [folder_of(path) if before is None else path, wording, details]
    return hashlib.sha256(repr(parts).encode("utf-8")).hexdigest()[:24]


def _auto_is_off() -> NotAllowed:
    return NotAllowed(
        "Agents and dreams may not write to memory here (auto = false).",
        hint="Tell the owner what you would have saved.",
    )


def _was_rejected(context: Context, change: Change) -> bool:
    journal = context.storage.journal
    if not proposals.any_rejected(journal):
        return False
    same = proposals.with_fingerprint(journal, fingerprint_of(change))
    return bool(same) and same[-1].status == "rejected"


def _attributed(change: Change, edits: list[NoteEdit], writer: Writer) -> dict[str, str | None]:
    """The change's files, each saying who vouches for it. The text itself cannot claim an origin."""
    files = {edit.path: edit.after for edit in change.edits}
    for before, note, _ in edits:
        if note is None:
            continue
        # A renamed note has its earlier self under another path.
        twins = (e.before for e in edits if e.before and e.before.substance == note.substance)
        origin = _origin(
            before or next(twins, None), note, writer, is_subject=note.path == change.subject.path
        )
        if note.origin != origin:
            files[note.path] = revise(note.text, {"origin": origin})
    return files


def _origin(old: Note | None, note: Note, writer: Writer, *, is_subject: bool) -> Origin:
    """Who vouches for the note: whoever gave it its words. A change to anything else leaves its origin."""
    if old and not is_subject:
        return old.origin
    if writer not in OWNERS_WORD:
        return old.origin if old and old.substance == note.substance else "agent"
    if old is None or old.wording != note.wording:
        return "owner" if writer == "owner" else "approved"
    # A rule works only in a verified note, so the owner who sets one approves the words that go with it.
    sets_a_rule = note.is_rule and (old.when, old.guard, old.check) != (note.when, note.guard, note.check)
    return "approved" if not old.verified and (writer == "approver" or sets_a_rule) else old.origin


def _note_edit(context: Context, edit: Edit) -> NoteEdit:
    shadows = not context.is_owner and _shadows_verified(context, edit.path)
    return NoteEdit(_note(edit.path, edit.before), _note(edit.path, edit.after), shadows)


def _note(path: str, text: str | None) -> Note | None:
    return None if text is None or not is_note(path) else parse_note(path, text)


def _shadows_verified(context: Context, path: str) -> bool:
    folder = folder_of(path)
    catalog = context.storage.catalog
    wider = (
        [USER_FOLDER, *catalog.folders("skills/")] if folder.startswith(("projects/", "workspaces/")) else []
    )
    if folder.startswith("workspaces/"):
        wider.append(context.project.folder)
    return any(note.verified for note in catalog.named(name_of(path), wider))
