"""Edits made by an editor, a shell or another tool's commit. With no known author, they get an agent's rights."""

from collections.abc import Iterable

from morrow.cache.catalog import UNCHECKED
from morrow.database import transaction
from morrow.drive.worktree import FORMAT_FILE
from morrow.formats.frontmatter import is_unclosed
from morrow.journal import notices, state
from morrow.model.change import Action, Actor, Change, Edit
from morrow.model.errors import Damaged, InvalidInput, SecretRefused
from morrow.model.layout import folder_of, is_index, is_note, name_of
from morrow.model.names import name_key, safe_name
from morrow.model.words import some_of
from morrow.service.commit import commit, committed_text
from morrow.service.context import Context
from morrow.service.screen import screened
from morrow.service.storage import Storage
from morrow.service.submit import attributed, queue, was_rejected, why_waiting


def take_in_outside_edits(context: Context, foreign_commit: str) -> None:
    """Commit each edit, move it to the inbox, or leave it alone and say why."""
    trusted = context.settings.outside_edits == "owner"
    context = context.acting_as(Actor("owner" if trusted else "agent", "outside"))
    storage = context.storage
    committed = _committed_by_others(storage, foreign_commit)
    stamps = {
        path: storage.worktree.stamp(path) for path in sorted(storage.changed_files() | committed.keys())
    }
    changes, problems = _read_changes(context, stamps, committed)
    accepted: dict[str, str | None] = {}
    queued = []
    for change in changes:
        path = change.edits[0].path
        if why := _why_waiting(context, change):
            queued.append((change.edits[0], queue(context, change, f"edited outside Morrow; {why}")))
        else:
            accepted |= attributed(change, "owner" if trusted else "agent")
            stamps.pop(path)
    for (path, before, _), _ in queued:
        if storage.worktree.stamp(path) == stamps[path]:
            storage.worktree.write(path, None if before is None else before.encode("utf-8"))
            stamps[path] = storage.worktree.stamp(path)
    _record(context, stamps, problems, accepted)
    if accepted or storage.worktree.head() != state.get(storage.journal, state.HEAD):
        _commit(context, accepted)
    if queued:
        names = some_of([outcome.name for _, outcome in queued])
        text = f"Moved to the inbox, because it was edited outside Morrow: {names} · morrow review"
        notices.add(storage.journal, f"outside {queued[0][1].id} {context.now()}", text)


def _committed_by_others(storage: Storage, foreign_commit: str) -> dict[str, str]:
    base = state.get(storage.journal, state.HEAD)
    touches = storage.repository.differences(base, foreign_commit) if foreign_commit else []
    return {touch.path: touch.after for touch in touches if touch.path != FORMAT_FILE}


def _read_changes(
    context: Context, paths: Iterable[str], committed: dict[str, str]
) -> tuple[list[Change], dict[str, str]]:
    changes, problems = [], {}
    seen: set[str] = set()
    for path in paths:
        try:
            edit = _read_edit(context.storage, path, committed)
            if edit.before != edit.after:
                _refuse_taken_name(context.storage, edit, seen)
                action: Action = (
                    "create" if edit.before is None else "delete" if edit.after is None else "update"
                )
                changes.append(screened(context, Change(action, (edit,), sources=context.sources())))
        except SecretRefused as error:
            problems[path] = f"it holds a secret ({error.kind}; for a false alarm, run {error.allow})"
        except (Damaged, InvalidInput) as error:
            problems[path] = error.message[0].lower() + error.message[1:].rstrip(".")
    return changes, problems


def _read_edit(storage: Storage, path: str, committed: dict[str, str]) -> Edit:
    before = committed_text(storage, path)
    data = storage.worktree.read(path)
    # A push moves the branch and leaves the files as they were.
    if path in committed and data == (None if before is None else before.encode("utf-8")):
        data = storage.repository.blob(committed[path]) if committed[path] else None
    try:
        after = None if data is None else data.decode("utf-8")
    except UnicodeDecodeError:
        raise Damaged("it is not UTF-8 text") from None
    if after is not None and after != before and is_note(path):
        if safe_name(name_of(path)) != name_of(path):
            raise Damaged("its name cannot be a note's name")
        if is_unclosed(after):
            raise Damaged("its frontmatter has no closing ---")
        if "\n<<<<<<< " in f"\n{after}" and "\n>>>>>>> " in after:
            raise Damaged("it holds git's conflict markers")
    return Edit(path, before, after)


def _refuse_taken_name(storage: Storage, edit: Edit, seen: set[str]) -> None:
    if edit.before is None and is_note(edit.path):
        name, folder = name_of(edit.path), folder_of(edit.path)
        key = f"{folder}/{name_key(name)}"
        twins = [note for note in storage.catalog.named(name, [folder]) if storage.worktree.stamp(note.path)]
        if twins or key in seen:
            raise Damaged("another note of that scope has the same name")
        seen.add(key)


def _why_waiting(context: Context, change: Change) -> str:
    """Other files are never delivered, so the screen is all that they need."""
    if context.is_owner or not is_note(change.edits[0].path):
        return ""
    if was_rejected(context, change):
        return "you rejected this before"
    return why_waiting(context, change) or ("" if context.settings.auto else "auto = false")


def _record(
    context: Context, stamps: dict[str, int | None], problems: dict[str, str], accepted: Iterable[str]
) -> None:
    storage = context.storage
    with transaction(storage.catalog.db):
        # Until its commit stamps it, an accepted file must still look changed.
        storage.catalog.set_stamps(dict.fromkeys(accepted, UNCHECKED) | stamps)
        for path, reason in problems.items():
            storage.catalog.add_problem(path, reason)
    for path, reason in problems.items():
        shown = context.scanner.mask(str(storage.worktree.root / path))
        text = f"{shown} is left as it is, uncommitted and undelivered: {reason}."
        notices.add(storage.journal, f"problem {stamps[path]} {shown}", text)


def _commit(context: Context, files: dict[str, str | None]) -> None:
    names = some_of([path if is_index(path) else name_of(path) for path in files])
    operation = commit(context, "outside", f"Take in outside edits: {names or 'none'}", files)
    if files:
        text = f"Committed an edit made outside Morrow: {names} · morrow undo {operation.id}"
        notices.add(context.storage.journal, operation.id, text)
