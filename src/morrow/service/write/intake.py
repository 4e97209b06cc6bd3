"""Taking in files that were changed by hand: in the drive, in a session's checkout, or on the remote."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from morrow.formats import index
from morrow.formats.frontmatter import is_unclosed
from morrow.formats.note import unreadable_field
from morrow.formats.renames import renamed
from morrow.model.change import Change, Edit, Outcome, change_of
from morrow.model.errors import Damaged, InvalidInput, SecretRefused
from morrow.model.layout import folder_of, is_external, is_index, is_note, name_of, note_path
from morrow.model.names import name_key, slug
from morrow.safety.flags import flags
from morrow.service.base.conflict_copies import refuse_conflict_copy
from morrow.service.base.context import Context
from morrow.service.base.lookup import load_notes
from morrow.service.base.screen import screened, storable
from morrow.service.write.commit import committed_text
from morrow.service.write.door import Apply, Batch, Refuse, Wait, decide
from morrow.service.write.drafts import Draft, free_name, new_text
from morrow.service.write.hand_edits import keep_copy
from morrow.service.write.queueing import queue
from morrow.service.write.rebase import rebased
from morrow.service.write.relinking import Relinker

# Gives a file's text as its editor found it and as they left it, or raises Damaged.
Reader = Callable[[], tuple[str | None, str | None]]


@dataclass
class Intake:
    """What became of each file. The caller commits `accepted`."""

    accepted: Batch = field(default_factory=Batch)
    queued: dict[str, Outcome] = field(default_factory=dict)
    # Every file of the changes in `queued`.
    held_back: set[str] = field(default_factory=set)
    problems: dict[str, str] = field(default_factory=dict)
    # The paths in `accepted`, by `_scoped_name`.
    by_name: dict[tuple[str, str], set[str]] = field(default_factory=dict)


def take_in(
    context: Context, files: Mapping[str, Reader], where: str, *, keep_index_lines: bool = True
) -> Intake:
    """Put each file through the door. One that fails costs the others nothing."""
    intake, edits = Intake(), []
    for path, read in files.items():
        try:
            edits.append(Edit(path, *read()))
        except Damaged as error:
            intake.problems[path] = error.message
    edits = _without_renames(context, [edit for edit in edits if edit.before != edit.after], intake, where)
    # Deletions go first, since they free names. Indexes go last, since a bullet's note can take any name.
    for edit in sorted(edits, key=lambda edit: (is_index(edit.path), edit.after is not None)):
        try:
            decisions = [_decided(context, e) for e in _edits(context, edit, intake, keep_index_lines)]
            for decision in filter(None, decisions):
                _place(context, decision, intake, where)
        except SecretRefused as error:
            intake.problems[edit.path] = (
                f"it holds a secret ({error.kind}; for a false alarm, run {error.allow})"
            )
        except (Damaged, InvalidInput) as error:
            intake.problems[edit.path] = error.message[0].lower() + error.message[1:].rstrip(".")
    return intake


def _without_renames(context: Context, edits: list[Edit], intake: Intake, where: str) -> list[Edit]:
    """Put each rename through the door as one change with the links to it. Return the other edits."""
    rest = {edit.path: edit for edit in edits}
    fresh = [e for e in edits if is_note(e.path) and e.before == committed_text(context.storage, e.path)]
    left = {path: before for path, before, after in fresh if before and after is None}
    arrived = {path: after for path, before, after in fresh if after and before is None}
    if not (moves := renamed(left, arrived)):
        return edits
    relinker, untouched = Relinker(context), _untouched_with_links(context, {*rest, *intake.problems})
    written = [(path, after) for path, _, after in edits if after and is_note(path)]
    linking = relinker.sources([*untouched.items(), *written])
    for old, new in moves.items():
        # A file that cannot be taken in stays among the rest, where its fault is reported.
        with suppress(Damaged, InvalidInput):
            refuse_conflict_copy(rest[new], partial(committed_text, context.storage))
            _refuse_unfinished(left[old], arrived[new])
            _refuse_taken_name(context, rest[new], intake, leaving=old)
            accepted = intake.accepted.files
            settled = ((path, accepted.get(path) or untouched.get(path, "")) for path in linking[old])
            links = relinker.edits(old, new, settled)
            change = Change("update", (rest[new], rest[old], *links), sources=context.sources())
            if isinstance(decision := decide(context, change, by_hand=True), Refuse):
                continue
            _place(context, decision, intake, where)
            del rest[old], rest[new]
            if isinstance(decision, Apply):
                # A note that was edited too passes the door on its own, with its links mended.
                edited = ((path, rest[path].after or "") for path in linking[old] if path in rest)
                for path, _, mended in relinker.edits(old, new, edited):
                    rest[path] = rest[path]._replace(after=mended)
    return list(rest.values())


def _untouched_with_links(context: Context, touched: set[str]) -> dict[str, str]:
    catalog = context.storage.catalog
    left_alone = touched | catalog.problems().keys()
    return {p: text for p, text in catalog.texts_holding("]") if p not in left_alone and not is_external(p)}


def _edits(context: Context, edit: Edit, intake: Intake, keep_index_lines: bool) -> Iterator[Edit]:
    """The edits that one changed file stands for."""
    path, before, after = edit
    refuse_conflict_copy(edit, partial(committed_text, context.storage))
    if is_note(path) and after is not None:
        _refuse_unfinished(before or "", after)
        _refuse_taken_name(context, edit, intake)
    if not is_index(path):
        yield edit
        return
    # Whole, before any line is dropped: the file stays as it is if a secret is anywhere in it.
    screened(context, change_of(edit))
    if keep_index_lines:
        # Other tools give an index to their agents unread, so a new flagged bullet is kept in the inbox alone.
        if after and not context.is_owner:
            known = set(index.facts(before))
            after = index.without_facts(after, lambda fact: fact not in known and flags(fact))
        current = committed_text(context.storage, path)
        yield Edit(path, current, after if before == current else index.merge_foreign(before, current, after))
    yield from _fact_edits(context, edit, intake)


def _decided(context: Context, edit: Edit) -> Apply | Wait | None:
    """The door's decision on an edit, carried over to today's note; None if that leaves nothing to do."""
    storage = context.storage
    change = change_of(edit, sources=context.sources())
    current = committed_text(storage, edit.path)
    carried = change if edit.before == current else rebased(context, change)
    if carried is None:
        conflict = change._replace(action="conflict", edits=(edit._replace(before=current),))
        decision = decide(
            context, conflict, wait="the note changed meanwhile, in the same place", by_hand=True
        )
    elif not is_index(edit.path) and carried.subject.after == committed_text(storage, carried.subject.path):
        return None
    else:
        decision = decide(context, carried, by_hand=True)
    if isinstance(decision, Refuse):
        raise decision.error
    return decision


def _place(context: Context, decision: Apply | Wait, intake: Intake, where: str) -> None:
    if isinstance(decision, Wait):
        waiting = decision._replace(why=f"{where}; {decision.why}")
        outcome = intake.queued[decision.change.subject.path] = queue(context, waiting)
        intake.held_back |= {edit.path for edit in decision.change.edits} - intake.accepted.files.keys()
        # A remote's commit keeps its own text.
        if context.actor.via != "remote":
            keep_copy(context, outcome.id, decision.change.subject)
    else:
        intake.accepted.add_on_top(decision)
        for path in decision.files:
            intake.by_name.setdefault(_scoped_name(path), set()).add(path)


def _fact_edits(context: Context, edit: Edit, intake: Intake) -> Iterator[Edit]:
    """A note for each bullet that was added to an index, and the deletion of that of each bullet removed."""
    catalog, folder = context.storage.catalog, folder_of(edit.path)
    old, new = (
        {storable(context, fact): None for fact in index.facts(text)} for text in (edit.before, edit.after)
    )
    names = {name_of(path) for path in intake.accepted.files}
    for fact in (fact for fact in old | new if (fact in old) != (fact in new)):
        notes = load_notes(catalog, catalog.maybe_with_body(fact, folder))
        held = next((note for note in notes if note.body == fact), None)
        if held and fact in old:
            yield Edit(held.path, held.text, None)
        elif not held and fact in new:
            name = free_name(context, slug(fact), folder, names)
            names.add(name)
            yield Edit(note_path(folder, name), None, new_text(context, name, folder, Draft(fact)))


def _refuse_unfinished(before: str, after: str) -> None:
    if is_unclosed(after):
        raise Damaged("its frontmatter has no closing ---")
    if all(f"\n{after}".count(mark) > f"\n{before}".count(mark) for mark in ("\n<<<<<<< ", "\n>>>>>>> ")):
        raise Damaged("it holds git's conflict markers")
    if (fault := unreadable_field(after)) and fault != unreadable_field(before):
        raise Damaged(fault)


def _refuse_taken_name(context: Context, edit: Edit, intake: Intake, leaving: str = "") -> None:
    if edit.before is None:
        folder, key = name = _scoped_name(edit.path)
        held = {note.path for note in context.storage.catalog.named(key, [folder])}
        others = (held | intake.by_name.get(name, set())) - {edit.path, leaving}
        if any(intake.accepted.files.get(path, "") is not None for path in others):
            raise Damaged("another note of that scope has the same name")


def _scoped_name(path: str) -> tuple[str, str]:
    """What no two notes may share."""
    return folder_of(path), name_key(name_of(path))
