"""What a writer says about a note, and the file that it makes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from morrow.formats.note import describe, revise
from morrow.journal import proposals
from morrow.model.layout import USER_FOLDER, name_of, note_path
from morrow.model.names import name_key, numbered
from morrow.model.note import FIELD_ROLES
from morrow.service.base.context import Context
from morrow.service.write.anchoring import anchored

MAX_FIELD_LENGTH = 1_000


class Draft(NamedTuple):
    """What a writer says about a note. None leaves a field as it is, or at its default."""

    text: str | None = None
    name: str | None = None
    description: str | None = None
    type: str | None = None
    scope: str | None = None
    pin: bool | None = None
    topic: str | None = None
    expires: str | None = None
    when: str | None = None
    guard: str | None = None
    check: str | None = None
    # The revision that the writer read, when it replaces a note.
    revision: str | None = None
    reason: str | None = None
    cite: Sequence[str] | None = None
    relations: Sequence[str] | None = None
    # Lists under `files`, `commands`, `errors` and `prompts`.
    cues: Mapping[str, Sequence[str]] | None = None


def new_text(context: Context, name: str, folder: str, draft: Draft) -> str:
    now = context.now()
    values: dict[str, object] = {
        "name": name,
        "description": describe(draft.text or ""),
        "type": "user" if folder == USER_FOLDER else "project",
        "created": now,
        "updated": now,
        "origin": "agent",
    }
    text = revise("", values | fields_set_by(draft), body=draft.text, sources=context.sources())
    return anchored(context, note_path(folder, name), None, text, draft.cite)


def fields_set_by(draft: Draft) -> dict[str, object]:
    """Frontmatter values that the draft sets. An empty one removes its key."""
    # Citations are set with their anchors.
    given = draft._asdict() | {"pinned": draft.pin, "cite": None}
    return {field: given[field] or None for field in FIELD_ROLES if given.get(field) is not None}


def free_name(context: Context, wanted: str, folder: str, taken: Iterable[str] = ()) -> str:
    """A made-up name that is not `taken`, and neither replaces nor hides a note, saved or waiting in the inbox."""
    catalog, folders = context.storage.catalog, [folder, *context.folders()]
    waiting = map(name_of, proposals.waiting_paths(context.storage.journal, folder))
    keys = {name_key(name) for name in (*taken, *waiting)}
    return next(n for n in numbered(wanted) if name_key(n) not in keys and not catalog.named(n, folders))
