"""Every version that a note has had, and bringing one back."""

from itertools import chain, islice
from typing import NamedTuple

from morrow.formats.note import parse_note, revise
from morrow.journal import operations, proposals
from morrow.model.change import Edit, Outcome, change_of
from morrow.model.errors import InvalidInput, NotFound
from morrow.model.history import Operation
from morrow.model.layout import folder_of, is_external, name_of
from morrow.model.names import name_key
from morrow.model.note import REVISION_LENGTH
from morrow.service.base.context import Context
from morrow.service.review.history import history_folders
from morrow.service.write.anchoring import anchored
from morrow.service.write.submit import submit
from morrow.service.write.use_case import reading, writing


class Version(NamedTuple):
    """What one operation made of a note. `revision` is "" where it deleted it."""

    operation: Operation
    edit: Edit
    revision: str


@reading
def path_in_history(context: Context, name: str, scope: str | None) -> str:
    """The path of the note that has or last had that name, also after it was renamed, moved or deleted."""
    context.require_owner("read earlier versions")
    storage = context.storage
    folders = history_folders(context, scope)
    if present := storage.catalog.named(name, folders):
        return present[0].path
    for operation in islice(operations.touching(storage.journal, folders, name), 1):
        for path, _, _ in operations.touches(storage.journal, operation.id):
            if folder_of(path) in folders and name_key(name_of(path)) == name_key(name):
                return operations.followed(storage.journal, path)
    raise NotFound(f"History has no note named {name[:200]!r}.")


@reading
def versions(context: Context, path: str, limit: int) -> list[Version]:
    """A note's versions, newest first, back through renames and moves."""
    context.require_owner("read earlier versions")
    text = context.storage.repository.text
    changes = list(islice(operations.lineage(context.storage.journal, path), limit + 1))
    found = []
    for position, (operation, (_, before, after)) in enumerate(changes[:limit]):
        # A renamed note's earlier text is under its old path.
        earlier = before or (changes[position + 1][1].after if position + 1 < len(changes) else "")
        edit = Edit(path, text(earlier), text(after))
        found.append(Version(operation, edit, after[:REVISION_LENGTH]))
    return found


@reading
def text_at(context: Context, path: str, revision: str) -> str | None:
    journal = context.storage.journal
    changes = chain(operations.versions(journal, path), operations.lineage(journal, path))
    blobs = (touch.after for _, touch in changes)
    blob = next((blob for blob in blobs if blob[:REVISION_LENGTH] == revision), "")
    return context.storage.repository.text(blob)


@reading
def text_as_of(context: Context, path: str, moment: str) -> str | None:
    """The file as it stood at `moment`, or as it first did if that is earlier than its history."""
    context.require_owner("read earlier versions")
    written = [
        (o.time, touch.after)
        for o, touch in operations.versions(context.storage.journal, path)
        if touch.after
    ]
    if not written:
        return context.storage.catalog.text(path)
    _, first = written[-1]
    return context.storage.repository.text(next((blob for time, blob in written if time <= moment), first))


@reading
def identity(context: Context, path: str) -> str:
    """A key for the note at `path` that stays the same through edits, renames and deletion."""
    history = [] if is_external(path) else list(operations.lineage(context.storage.journal, path))
    if not history:
        return path
    made, touch = history[-1]
    return f"{made.id} {touch.path}"


@reading
def last_approval(context: Context, path: str) -> str:
    """The id of the newest proposal for this note that stands approved, or ""."""
    for operation, _ in operations.lineage(context.storage.journal, path):
        if operation.kind == "approve" and operation.proposal:
            proposal = proposals.get(context.storage.journal, operation.proposal)
            if proposal and proposal.status == "approved":
                return operation.proposal
    return ""


@writing
def restore(context: Context, name: str, revision: str, *, scope: str | None = None) -> Outcome:
    """Bring back an earlier version's wording as a new change, or a deleted note whole."""
    path = path_in_history(context, name, scope)
    catalog = context.storage.catalog
    current, text = catalog.text(path), text_at(context, path, revision)
    if text is None:
        raise NotFound(f"{name_of(path)} never had that revision.", hint="Its history lists them.")
    earlier = parse_note(path, text)
    if current is None:
        text = revise(text, {"name": name_of(path)})
    elif earlier.wording == parse_note(path, current).wording:
        raise InvalidInput(f"That is the current wording of {name_of(path)}.")
    else:
        text = revise(current, {"description": earlier.description}, body=earlier.body)
        text = anchored(context, path, current, text)
    change = change_of(Edit(path, current, revise(text, {"updated": context.now()})))
    return submit(context, change, writer="owner" if earlier.origin == "owner" else "approver")
