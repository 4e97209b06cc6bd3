"""Edits made in the drive by an editor, a shell or another tool. With no known author, they get an agent's rights."""

from functools import partial

from morrow.catalog import UNCHECKED
from morrow.database import transaction
from morrow.drive.worktree import FORMAT_FILE
from morrow.formats.note import note_text
from morrow.journal import notices, state
from morrow.model.change import Actor
from morrow.model.layout import is_index, is_safe, name_of
from morrow.model.words import some_of
from morrow.service.base.context import Context
from morrow.service.base.storage import Storage
from morrow.service.write.commit import as_bytes, commit, committed_text
from morrow.service.write.door import Batch, Trusted
from morrow.service.write.intake import Intake, take_in


def take_in_outside_edits(context: Context, foreign_commit: str) -> None:
    """Commit each edit, move it to the inbox, or leave it alone and say why."""
    context = as_unknown_author(context, "outside")
    storage, worktree = context.storage, context.storage.worktree
    base = state.get(storage.journal, state.HEAD)
    touches = storage.repository.differences(base, foreign_commit) if foreign_commit else []
    committed = {touch.path: touch.after for touch in touches if touch.path != FORMAT_FILE}
    stamps = {path: worktree.stamp(path) for path in committed} | storage.changed_files()
    present = (path for path in sorted(stamps) if stamps[path] is not None or is_safe(path))
    readers = {path: partial(_read, storage, base, path, committed) for path in present}
    intake = take_in(context, readers, "edited outside Morrow")
    # A renamed file goes before its old self returns: on some systems the two are one, in another letter case.
    for path in sorted(intake.held_back & stamps.keys(), key=lambda path: stamps[path] is None):
        if worktree.stamp(path) == stamps[path]:
            worktree.write(path, as_bytes(committed_text(storage, path)))
            stamps[path] = worktree.stamp(path)
    with transaction(storage.catalog.db):
        # Until its commit stamps it, an accepted file must still look changed.
        storage.catalog.set_stamps(stamps | dict.fromkeys(intake.accepted.files, UNCHECKED))
        for path, reason in intake.problems.items():
            storage.catalog.add_problem(path, reason)
    for path, reason in intake.problems.items():
        shown = context.scanner.mask(str(worktree.root / path))
        text = f"{shown} is left as it is, uncommitted and undelivered: {reason}."
        notices.add(storage.journal, f"problem {stamps[path]} {shown}", text)
    commit_intake(context, intake, "outside Morrow", even_if_empty=worktree.head() != base)


def as_unknown_author(context: Context, via: str) -> Context:
    return context.acting_as(Actor("owner" if context.settings.outside_edits == "owner" else "agent", via))


def commit_intake(
    context: Context, intake: Intake, where: str, *trusted: Trusted, even_if_empty: bool, merged: str = ""
) -> None:
    """Commit what was accepted, and tell the owner of that and of what waits."""
    journal = context.storage.journal
    permits: list[Batch | Trusted] = [intake.accepted, *trusted]
    files = [path for permit in permits for path in permit.files]
    names = some_of([path if is_index(path) else name_of(path) for path in files])
    if files or even_if_empty:
        summary = f"Take in outside edits: {names or 'none'}"
        operation = commit(context, "outside", summary, *permits, merged=merged)
        if files:
            notices.add(
                journal, operation.id, f"Committed an edit made {where}: {names} · morrow undo {operation.id}"
            )
    if waiting := list(intake.queued.values()):
        text = f"Moved to the inbox, because it was edited {where}: {some_of([w.name for w in waiting])}"
        notices.add(journal, f"outside {waiting[0].id} {context.now()}", f"{text} · morrow review")


def _read(storage: Storage, base: str, path: str, committed: dict[str, str]) -> tuple[str | None, str | None]:
    repository = storage.repository
    old, new = repository.blob_id(base, path), storage.worktree.read(path)
    before = repository.blob(old) if old else None
    # A push moves the branch and leaves the files as they were.
    if new == before and path in committed:
        new = repository.blob(committed[path]) if committed[path] else None
    if new == before:
        return None, None
    return repository.text(old), None if new is None else note_text(path, new)
