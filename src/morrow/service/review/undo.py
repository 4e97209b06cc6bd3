"""Taking changes back. An undo is a new commit, and repeating it steps further back."""

from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import NamedTuple

from morrow.formats.merge import merge_note
from morrow.journal import events, operations, proposals
from morrow.model.change import Outcome
from morrow.model.errors import InvalidInput, NotFound, Stale
from morrow.model.history import Operation, Touch
from morrow.model.layout import folder_of, is_external, name_of, scope_of
from morrow.model.names import name_key
from morrow.model.words import counted, some_of, well_formed
from morrow.service.base.context import Context
from morrow.service.base.places import owning
from morrow.service.base.sync_link import read_link
from morrow.service.review.history import history_folders
from morrow.service.review.inbox import SHORTEST_ID, reopen
from morrow.service.review.waiting_batch import withdraw_waiting
from morrow.service.write.commit import commit, committed_text
from morrow.service.write.door import Trusted
from morrow.service.write.external_notes import refresh_external_notes
from morrow.service.write.rebase import says_the_same
from morrow.service.write.use_case import writing


class Undoable(NamedTuple):
    """An operation, and those of its files that are to be taken back."""

    operation: Operation
    touches: list[Touch]


@writing
def undo(context: Context, target: str | None = None, *, scope: str | None = None) -> Outcome:
    """Undo this machine's last change here, or `target`: the id of a change, proposal or dream, or a note's name."""
    context.require_owner("undo")
    journal = context.storage.journal
    if target and len(target) >= SHORTEST_ID and target.isascii():
        outcome = _reopen(context, target) or _undo_named(context, target, scope)
        if outcome:
            return outcome
    folders = history_folders(context, scope)
    name = well_formed(target or "")

    def wanted(operation: Operation, path: str) -> bool:
        if name and operation.kind in ("delete", "import", "outside"):
            return name_key(name_of(path)) == name_key(name) and folder_of(path) in folders
        return not scope or operation.kind == "rename" or folder_of(path) in folders

    made = (o for o in operations.touching(journal, folders, name) if o.kind != "undo")
    # Another machine's change is undone only when it is named.
    if not name and read_link(context.storage.home):
        made = (operation for operation in made if not operation.synced and operation.actor.via != "remote")
    steps = (_undoable(context, operation, wanted) for operation in made)
    standing = (step for step in steps if step.touches)
    if not (last := next(standing, None)):
        what = f"for {name[:200]!r}" if name else f"in {scope} scope" if scope else "here"
        raise NotFound(f"There is nothing to undo {what}.", hint="`morrow log` lists the changes.")
    batch = "" if name else last.operation.batch
    return _revert(
        context, [last, *takewhile(lambda step: batch and step.operation.batch == batch, standing)]
    )


def _undo_named(context: Context, target: str, scope: str | None) -> Outcome | None:
    """Take back the change or dream with that id, and what a dream left waiting. None if there is none."""
    journal = context.storage.journal
    named = operations.named_by(journal, target)
    context = owning(context, [touch.path for o in named for touch in operations.touches(journal, o.id)])
    refresh_external_notes(context)
    steps = _named_steps(context, target, named, scope)
    outcome = _revert(context, steps) if steps else None
    if not scope and (withdrawn := withdraw_waiting(context, target)):
        what = f"{counted(withdrawn, 'proposal')} of dream {target}"
        if outcome is None:
            return Outcome("saved", target, "", "", f"Withdrew {what}")
        return outcome._replace(receipt=f"{outcome.receipt} · withdrew {what}")
    if named and not outcome:
        raise NotFound(f"Nothing of {target} is left to undo.", hint="`morrow log` lists the changes.")
    return outcome


def _reopen(context: Context, target: str) -> Outcome | None:
    """Put back in the inbox a proposal that was rejected before it ever applied."""
    journal = context.storage.journal
    found = proposals.starting_with(journal, target)
    if len(found) != 1 or found[0].status not in ("rejected", "undone"):
        return None
    proposal = found[0]
    last = events.decisions(journal, proposal.id)[:1]
    changed_no_note = proposal.status == "rejected" and last and not last[0].operation
    made = operations.named_by(journal, proposal.id)
    if not changed_no_note and any(operations.touches(journal, o.id, standing=True) for o in made):
        return None
    if proposal.status == "undone":
        raise NotFound(
            f"{proposal.id} is undone already.", hint=f"`morrow approve {proposal.id}` applies it again."
        )
    return reopen(context, proposal)


def _named_steps(context: Context, target: str, named: list[Operation], scope: str | None) -> list[Undoable]:
    if len({i for o in named for i in (o.id, o.proposal, o.batch) if i.startswith(target)}) > 1:
        raise InvalidInput(f"Several changes start with {target}.", hint="Give more of the id.")
    folder = context.folder(scope) if scope else None
    steps = [
        _undoable(context, operation, lambda _, path: folder in (None, folder_of(path)))
        for operation in named
    ]
    standing = [step for step in steps if step.touches]
    is_batch = any(operation.batch.startswith(target) for operation in named)
    return standing if is_batch else standing[:1]


def _undoable(context: Context, operation: Operation, wanted: Callable[[Operation, str], bool]) -> Undoable:
    touches = operations.touches(context.storage.journal, operation.id, standing=True)
    # A note shared in another checkout, which may be gone, comes back here and keeps its file there.
    touches = [
        touch
        for touch in touches
        if touch.before or not is_external(touch.path) or folder_of(touch.path) == context.project.team_folder
    ]
    return Undoable(operation, [touch for touch in touches if wanted(operation, touch.path)])


def _revert(context: Context, steps: Sequence[Undoable]) -> Outcome:
    """Undo `steps`, given newest first, in one commit."""
    storage = context.storage
    files: dict[str, str | None] = {}
    for made, touches in steps:
        for touch in touches:
            path = touch.path if touch.path in files else _path_now(context, made, touch)
            before, after = storage.repository.text(touch.before), storage.repository.text(touch.after)
            current = files[path] if path in files else committed_text(storage, path)
            is_only_moved = path != touch.path and current and after and says_the_same(current, after)
            files[path] = (
                None if is_only_moved and before is None else _reverted(path, current, before, after)
            )
    for path, text in files.items():
        others = storage.catalog.named(name_of(path), [folder_of(path)]) if text is not None else []
        if any(other.path != path and files.get(other.path, "") is not None for other in others):
            raise _changed_since(path)
    first = steps[0].operation
    names = [name_of(path) for path in files]
    whole = len(steps) == 1 and len(files) == len(operations.touches(storage.journal, first.id))
    summary = first.summary if whole else f"{counted(len(names), 'note')}: {some_of(names)}"
    undoes = tuple(step.operation.id for step in steps)
    operation = commit(context, "undo", f"Undo: {summary}", Trusted("undo", files), undoes=undoes)
    scopes = ", ".join(sorted({scope_of(folder_of(path)) for path in files}))
    is_redo = whole and first.kind == "undo"
    done = f"Redid: {summary.removeprefix('Undo: ')}" if is_redo else f"Undid: {summary}"
    # The summary of forgetting everything ends with its scopes already.
    receipt = done if done.endswith(")") else f"{done} ({scopes})"
    return Outcome("saved", operation.id, names[0], scopes, receipt)


def _path_now(context: Context, operation: Operation, touch: Touch) -> str:
    """Where the note is after any later rename. A rename itself is undone only from where it led."""
    journal = context.storage.journal
    path = operations.followed(journal, touch.path, touch.after) if touch.after else touch.path
    if path != touch.path and touch.path in operations.moves(journal, operation).values():
        raise _changed_since(path)
    return path


def _reverted(path: str, current: str | None, before: str | None, after: str | None) -> str | None:
    if current in (before, after):
        return before
    merged = (
        None if current is None or before is None or after is None else merge_note(after, current, before)
    )
    if not merged:
        raise _changed_since(path)
    return merged


def _changed_since(path: str) -> Stale:
    name = name_of(path)
    return Stale(f"{name} has changed since.", hint=f"Undo its later changes first: `morrow undo {name}`.")
