"""Carrying a change over to notes that may have changed since it was made."""

from morrow.formats.merge import merge_note
from morrow.formats.note import parse_note
from morrow.journal import operations
from morrow.model.change import Change, Edit
from morrow.model.layout import folder_of, is_note, name_of
from morrow.model.note import revision_of
from morrow.service.base.context import Context
from morrow.service.write.commit import committed_text


def rebased(context: Context, change: Change) -> Change | None:
    """The change against the current notes; None if one of them has changed in the same place."""
    edits = []
    for path, before, after in followed(context, change).edits:
        current = committed_text(context.storage, path)
        if after is None:
            if current and before and not says_the_same(current, before):
                return None
            # A rename or a merge would bring back the words of a note that was forgotten meanwhile.
            if current is None and change.action in ("update", "merge"):
                return None
            edits.append(Edit(path, current or before, None))
        elif current is None:
            if before is not None or _name_is_taken(context, path, change):
                return None
            edits.append(Edit(path, None, after))
        elif not is_another_note(before, current) and (merged := merge_note(before, current, after)):
            edits.append(Edit(path, current, merged))
        else:
            return None
    return change._replace(edits=tuple(edits))


def followed(context: Context, change: Change) -> Change:
    """The change with the paths that its notes have now, after any rename or move."""

    def path_now(edit: Edit) -> str:
        if edit.before is None or edit.before == committed_text(context.storage, edit.path):
            return edit.path
        path = operations.followed(context.storage.journal, edit.path, revision_of(edit.before))
        # Another machine may have had a note of its own under this name, and renamed that one.
        return edit.path if is_another_note(edit.before, committed_text(context.storage, path)) else path

    return change._replace(edits=tuple(edit._replace(path=path_now(edit)) for edit in change.edits))


def says_the_same(one: str, other: str) -> bool:
    return parse_note("", one).substance == parse_note("", other).substance


def is_another_note(base: str | None, text: str | None) -> bool:
    return bool(base and text and parse_note("", base).created != parse_note("", text).created)


def _name_is_taken(context: Context, path: str, change: Change) -> bool:
    leaving = {edit.path for edit in change.edits if edit.after is None}
    namesakes = context.storage.catalog.named(name_of(path), [folder_of(path)]) if is_note(path) else []
    return any(note.path not in leaving for note in namesakes)
