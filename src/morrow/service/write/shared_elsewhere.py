"""Keeping a note in force in the owner's other clones, from when it is shared until its file arrives there."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from morrow.config.checkout import find_checkout
from morrow.config.git_reader import ask_history
from morrow.formats.note import parse_note
from morrow.journal import operations, team_changes
from morrow.model.layout import TEAM_PARENT, folder_of, name_of, note_path
from morrow.model.names import name_key
from morrow.model.note import Note, revision_of
from morrow.service.base.context import Context
from morrow.service.base.team_folder import TEAM_FOLDER
from morrow.service.write.team_files import without_private_keys


@dataclass
class _Shared:
    """A note as it left the drive, and each revision that it has had since."""

    note: Note
    revisions: set[str]
    is_gone: bool = False

    def follow(self, versions: list[tuple[str, str]]) -> None:
        arrived = [after for before, after in versions if not before]
        for before, after in versions:
            if before in self.revisions:
                # A rename is one file's end and another's start.
                now = after or next(iter(arrived), "")
                self.revisions |= {now} - {""}
                self.is_gone = not now
            elif after in self.revisions:
                self.is_gone = False


def revisions_of(file: Note) -> set[str]:
    """The file's revision, and the one that it had if git has changed its line ends."""
    return {file.revision, revision_of(file.text.replace("\r\n", "\n"))}


def owners_revisions(context: Context) -> set[str]:
    """The revisions of this project's team notes that were written on any of the owner's machines."""
    changes = team_changes.in_project(context.storage.journal, context.project.key)
    return {after for _, versions in changes for _, after in versions}


def stand_ins(context: Context, files: Collection[Note]) -> Iterator[Note]:
    """The notes that were shared from another clone, and of which this branch has had no file yet."""
    shared: list[_Shared] = []
    for operation_id, versions in team_changes.in_project(context.storage.journal, context.project.key):
        for earlier in shared:
            earlier.follow(versions)
        arrived = {after for before, after in versions if not before}
        if arrived and (note := _taken_from_drive(context, operation_id)):
            shared.append(_Shared(note, {note.revision, *arrived}))
    names = {name_key(file.name) for file in files}
    revisions = {revision for file in files for revision in revisions_of(file)}
    for one in shared:
        is_here = name_key(one.note.name) in names or not revisions.isdisjoint(one.revisions)
        if not (one.is_gone or is_here or _branch_has_had(context, one.note.name)):
            yield one.note


def _taken_from_drive(context: Context, operation_id: str) -> Note | None:
    """The project's note that the operation moved to another clone's team folder, as it would be in this one's."""
    storage, project = context.storage, context.project
    operation = operations.get(storage.journal, operation_id)
    touches = operations.touches(storage.journal, operation_id, standing=True)
    was_here = any(
        touch.path.startswith(f"{TEAM_PARENT}/{project.clone or project.key}") for touch in touches
    )
    if operation is None or operation.kind not in ("rename", "approve") or was_here:
        return None
    for path, before, after in touches:
        if not after and folder_of(path) == project.folder:
            text = without_private_keys(storage.repository.text(before) or "")
            return parse_note(note_path(project.team_folder, name_of(path)), text)
    return None


def _branch_has_had(context: Context, name: str) -> bool:
    """Whether the file has come and gone. Then the team has removed it."""
    checkout = find_checkout(context.project.root, context.environment.user_home)
    file = f":(literal){note_path(TEAM_FOLDER, name)}"
    return bool(
        checkout and ask_history(checkout.git_folder, "rev-list", "-1", "--full-history", "HEAD", "--", file)
    )
