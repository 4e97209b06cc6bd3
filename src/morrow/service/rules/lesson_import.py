"""Importing the lessons of Chanto, another coding agent.

Only a change of status there changes anything here, so the owner's edits stand.
"""

from dataclasses import dataclass, field
from pathlib import Path

from morrow.formats.note import parse_note, revise
from morrow.journal import lessons, operations, proposals
from morrow.model.change import Actor, Change, Edit, change_of
from morrow.model.errors import InvalidInput, SecretRefused
from morrow.model.layout import folder_of, name_of, note_path
from morrow.model.names import safe_name
from morrow.model.note import Note
from morrow.model.words import counted
from morrow.safety.flags import weakens_safeguards
from morrow.service.base.context import Context
from morrow.service.base.screen import screened
from morrow.service.review.inbox import reject
from morrow.service.rules.lessons import set_aside
from morrow.service.write.commit import commit
from morrow.service.write.door import Apply, Batch, Refuse, Wait, decide, fingerprint_of, let_through
from morrow.service.write.drafts import Draft, new_text
from morrow.service.write.queueing import queue
from morrow.service.write.use_case import writing
from morrow.stores.lessons import ForeignLesson, read_lessons

_GONE = "gone"
_IN_USE = ("active", "proposed")


@dataclass
class LessonReport:
    """Names by what became of them. `id` undoes the import."""

    id: str = ""
    imported: list[str] = field(default_factory=list)
    proposed: list[str] = field(default_factory=list)
    inactive: list[str] = field(default_factory=list)
    withdrawn: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)


@writing
def import_lessons(context: Context, file: Path) -> LessonReport:
    context.require_owner("import")
    journal, store, report = context.storage.journal, file.resolve().as_posix(), LessonReport()
    earlier = {
        p: s for p, s in lessons.imported(journal, store).items() if folder_of(p) in context.session_folders
    }
    statuses = dict.fromkeys(earlier, _GONE)
    notes: dict[str, Note] = {}
    for lesson in read_lessons(file):
        path = _path(context, lesson)
        try:
            notes[path], statuses[path] = _as_note(context, lesson, path), lesson.status
        except (InvalidInput, SecretRefused) as error:
            statuses.pop(path, None)
            report.skipped.append((name_of(path), error.message))
    batch = Batch()
    changed = {path: status for path, status in statuses.items() if status != earlier.get(path)}
    for path, status in changed.items():
        if decision := _follow(context, path, notes.get(path), earlier.get(path), status, report):
            batch.add(decision)
    if batch.files:
        report.id = commit(context, "import", f"Import {counted(len(batch.files), 'lesson')}", batch).id
    for path, status in changed.items():
        lessons.put_imported(journal, store, path, status)
        is_held = context.storage.catalog.text(operations.followed(journal, path)) is not None
        if status in ("disabled", "rejected") and not is_held:
            set_aside(context, notes[path], status)
    report.unchanged += [name_of(path) for path in notes if path not in changed]
    return report


def _path(context: Context, lesson: ForeignLesson) -> str:
    name = safe_name(f"lesson-{context.scanner.mask(lesson.id)}")
    return note_path(context.folder("user" if lesson.scope == "global" else "project"), name)


def _as_note(context: Context, lesson: ForeignLesson, path: str) -> Note:
    if not lesson.text.strip():
        raise InvalidInput("The lesson is empty.")
    check = (lesson.check or lesson.text).strip() if lesson.kind == "check" else None
    text = new_text(context, name_of(path), folder_of(path), Draft(lesson.text, type="feedback", check=check))
    change = screened(
        context, Change("create", (Edit(path, None, revise(text, {"imported_from": "chanto"})),))
    )
    return parse_note(path, change.subject.after or "")


def _follow(
    context: Context, path: str, note: Note | None, was: str | None, status: str, report: LessonReport
) -> Apply | None:
    """Follow one lesson from the status that it had to the one that it has. Return what is to be committed."""
    journal, name = context.storage.journal, name_of(path)
    path_now = operations.followed(journal, path)
    held = context.storage.catalog.text(path_now)
    if was in _IN_USE and status not in _IN_USE:
        for proposal in proposals.having(journal, proposals.WAITING, context.project.key):
            if proposal.change.subject.path == path:
                reject(context, proposal.id)
    if held and was == "active":
        report.withdrawn.append(name)
        return let_through(context, change_of(Edit(path_now, held, None)))
    deleted_here = not was and bool(operations.versions(journal, path, standing=True))
    if held or deleted_here or note is None:
        report.unchanged.append(name)
    elif status not in _IN_USE:
        report.inactive.append(name)
    else:
        return _bring_in(context, note, status, was, report)
    return None


def _bring_in(
    context: Context, note: Note, status: str, was: str | None, report: LessonReport
) -> Apply | None:
    change = change_of(Edit(note.path, None, note.text), "A lesson from Chanto.")
    if was not in (None, *_IN_USE):
        _withdraw_rejection(context, change)
    wait = "not yet accepted in Chanto" if status == "proposed" else ""
    if weakens_safeguards(note.body):
        wait = "it would weaken a safeguard"
    match decide(context, change, writer="importer", wait=wait):
        case Refuse(error):
            report.skipped.append((note.name, error.message))
        case Wait() as decision:
            queue(context, decision, by=Actor("agent", "chanto"))
            report.proposed.append(note.name)
        case Apply() as decision:
            report.imported.append(note.name)
            return decision
    return None


def _withdraw_rejection(context: Context, change: Change) -> None:
    """What was rejected because Chanto had dropped it may come again once Chanto takes it up."""
    for proposal in proposals.with_fingerprint(context.storage.journal, fingerprint_of(change)):
        if proposal.status == "rejected":
            proposals.set_status(context.storage.journal, proposal.id, "undone")
