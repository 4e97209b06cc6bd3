"""The one line that says what became of a change, and getting it to the owner."""

import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import suppress

from morrow.formats.note import parse_note, shorten
from morrow.journal import notices
from morrow.model.change import Change, Edit, Outcome
from morrow.model.layout import folder_of, name_of, scope_of
from morrow.model.note import Note
from morrow.model.words import some_of
from morrow.service.base.context import Context

RECEIPT_DESCRIPTION = 100
TEAM_WARNING = "git will see this change in .morrow/memory; Morrow never commits there"

# For each kind of change: the verb of its commit, and that of its receipt.
_COMMIT_VERBS = {
    "create": "Remember",
    "update": "Update",
    "merge": "Merge",
    "supersede": "Supersede",
    "delete": "Forget",
    "conflict": "Resolve",
}
RECEIPT_VERBS = {
    "create": "Saved",
    "update": "Updated",
    "merge": "Merged into",
    "supersede": "Superseded by",
    "delete": "Forgot",
    "conflict": "Resolved",
    "rename": "Now kept as",
}


def saved(operation_id: str, verb: str, note: Note) -> Outcome:
    parts = [
        f"{verb} {label(note)}",
        note.when and f"given at {note.when}",
        note.guard and f"denies `{note.guard}`",
        note.check and f"runs `{note.check}` in verified mode",
        TEAM_WARNING if note.scope == "team" else "",
    ]
    return Outcome(
        "saved", operation_id, note.name, note.scope, " · ".join(filter(None, parts)), note.revision
    )


def label(note: Note) -> str:
    return f"{note.name} ({note.scope}): {shorten(note.description, RECEIPT_DESCRIPTION)}"


def subject_of(change: Change, files: Mapping[str, str | None] | None = None) -> Note:
    """The note that a change is about, as it will be or, if it goes, as it was."""
    path, before, after = change.subject
    return parse_note(path, (files[path] if files else after) or before or "")


def summary_of(change: Change, kind: str) -> str:
    if kind == "rename":
        return _summary_of_rename(change)
    return f"{_COMMIT_VERBS[kind]} {some_of(names_of(change.edits))}"


def _summary_of_rename(change: Change) -> str:
    """It names no note whose links were only mended."""
    old = next(edit.path for edit in change.edits if edit.after is None)
    new = next(edit.path for edit in change.edits if edit.before is None)
    if name_of(old) == name_of(new):
        return f"Move {name_of(old)} to {scope_of(folder_of(new))} scope"
    return f"Rename {name_of(old)} to {name_of(new)}"


def names_of(edits: Sequence[Edit]) -> list[str]:
    return list(dict.fromkeys(name_of(edit.path) for edit in edits))


def after_saving() -> suppress:
    """For the bookkeeping after a change: on a full disk it is skipped, lest what was saved be reported as failed."""
    return suppress(OSError, sqlite3.OperationalError)


def tell_owner(context: Context, outcome: Outcome) -> None:
    """Keep an agent's receipt for its session's hooks to show. The owner has seen their own already."""
    if not context.is_owner:
        step = f"morrow undo {outcome.id}" if outcome.status == "saved" else "morrow review"
        text = f"{outcome.receipt} · {step}"
        with after_saving():
            keep_receipt(context, outcome.id, text)


def keep_receipt(context: Context, key: str, text: str) -> None:
    """Keep a line until a hook of this session, or the terminal, can show it to the owner."""
    journal = context.storage.journal
    notices.add(journal, key, text, receipt=True, project=context.project.key, session=context.actor.session)
