"""What one drive has of a project that another lacks."""

from collections.abc import Iterable
from typing import NamedTuple

from morrow.formats.note import parse_note
from morrow.journal import operations, proposals
from morrow.model.change import Change, Edit, Proposal, change_of
from morrow.model.history import Touch
from morrow.model.layout import folder_of
from morrow.model.note import Note
from morrow.service.base.context import Context
from morrow.service.base.lookup import load_in_any_case, load_note
from morrow.service.base.places import Places
from morrow.service.base.purged import was_purged
from morrow.service.notes.host_memory.copies import fate_of
from morrow.service.write.door import fingerprint_of


class Lacking(NamedTuple):
    """Every note is in one of `copies`, `clashes` and `purged`."""

    copies: dict[str, str]
    """By a note's path, the path of its older version in the new drive, or ""."""
    clashes: list[Change]
    """For the notes that the new drive has in other words, or has forgotten."""
    purged: list[str]
    waiting: list[Proposal]

    @property
    def notes(self) -> int:
        return len(self.copies) + len(self.clashes) + len(self.purged)


def lacking(old: Context, new: Context) -> Lacking:
    """The notes that `new` never had as `old` has them, and the undecided proposals that it was never shown."""
    found, catalog, folders = Lacking({}, [], [], []), old.storage.catalog, _folders(old)
    for listing in catalog.listings(folders):
        same = new.storage.catalog.listing(listing.path)
        if not (same and same.revision == listing.revision) and (note := load_note(catalog, listing.path)):
            _compare(old, new, note, found)
    for proposal in proposals.having(old.storage.journal, proposals.UNDECIDED):
        change = proposal.change
        holds_purged = any(after and was_purged(new, path, after) for path, _, after in change.edits)
        if folder_of(change.subject.path) in folders and not holds_purged and _is_new(new, change):
            found.waiting.append(proposal)
    return found


def _folders(context: Context) -> list[str]:
    """The project's folder, and that of each of its workspaces."""
    project, places = context.project, Places(context)
    workspaces = (
        f for f in context.storage.catalog.folders("workspaces/") if places.of(f).project == project.key
    )
    return list(dict.fromkeys([project.folder, project.workspace_folder, *workspaces]))


def _compare(old: Context, new: Context, note: Note, found: Lacking) -> None:
    """Add the old drive's `note` to `found`, unless the new one has it, or had it and changed it."""
    journal, catalog = new.storage.journal, new.storage.catalog
    path = operations.followed(journal, note.path)
    earlier = [touch for _, touch in operations.lineage(old.storage.journal, note.path)]
    held = load_in_any_case(catalog, path)
    if held and held.content == note.content:
        if note.verified and not held.verified and held.path == note.path:
            found.copies[note.path] = held.path
        return
    changes = (
        change for at in {note.path, path} for change in operations.versions(journal, at, standing=True)
    )
    if note.content in _contents(new, (touch for made, touch in changes if made.kind != "undo")):
        return
    # The new drive may have it under a name that it has since lost.
    namesakes = [held] if held else filter(None, (load_in_any_case(catalog, touch.path) for touch in earlier))
    older = next((other for other in namesakes if other.content in _contents(old, earlier)), None)
    if was_purged(new, note.path, note.text):
        found.purged.append(note.path)
    elif path == note.path and (older or not (held or fate_of(new, path) == "forgotten")):
        found.copies[note.path] = older.path if older else ""
    else:
        edit = Edit(held.path, held.text, note.text) if held else Edit(note.path, None, note.text)
        change = Change("conflict", (edit,), "The other drive's note differs.") if held else change_of(edit)
        if _is_new(new, change):
            found.clashes.append(change)


def _contents(context: Context, touches: Iterable[Touch]) -> list[tuple[object, ...]]:
    texts = ((touch.path, context.storage.repository.text(touch.after)) for touch in touches)
    return [parse_note(path, text).content for path, text in texts if text]


def _is_new(context: Context, change: Change) -> bool:
    same = proposals.with_fingerprint(context.storage.journal, fingerprint_of(change))
    return all(proposal.status == "undone" for proposal in same)
