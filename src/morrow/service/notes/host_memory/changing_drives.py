"""What follows a project from one named drive to another.

Its sessions and its hosts' own memory go with it, and they may hold what the owner forgot or purged. So the new
drive always learns what to keep out. The notes come only on request, since drives do not mix.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from morrow.config.drives import DEFAULT_DRIVE, home_of, read_rules
from morrow.config.project import read_registry
from morrow.journal import feedback, imports, kept_out, notices, operations, state
from morrow.model.change import Actor, Change
from morrow.model.words import counted, some_of
from morrow.safety.homes import contract_homes
from morrow.service.base.context import Context
from morrow.service.base.storage import Storage
from morrow.service.notes.host_memory.copies import fate_of
from morrow.service.notes.host_memory.drive_differences import Lacking, lacking
from morrow.service.notes.host_memory.known_stores import arrival_key, imported_here
from morrow.service.write.commit import commit
from morrow.service.write.door import Refuse, Trusted, Wait, decide
from morrow.service.write.queueing import queue
from morrow.service.write.use_case import open_drive, reading, writing


class LeftBehind(NamedTuple):
    """What a project has in `drive`, which it no longer uses."""

    drive: str
    lacking: Lacking


@dataclass
class Copied:
    """How many were copied, put in the inbox, and kept out for holding what was purged."""

    notes: int = 0
    waiting: int = 0
    purged: int = 0


@writing
def notice_arrival(context: Context) -> None:
    """For a project that came by itself, with a new remote or folder. One that has notes here came earlier."""
    journal, project = context.storage.journal, context.project
    if not context.storage.catalog.counts().get(project.folder):
        for _, old in _other_drives(context):
            if project.key in read_registry(old.storage.home):
                inherit_refusals(context, old.storage.home)
        if left := left_behind(context):
            notices.add(
                journal, f"left behind {project.key}", told_of(context, left, how=True), project=project.key
            )
    state.put(journal, arrival_key(context), context.now())


def told_of(context: Context, left: Sequence[LeftBehind], *, how: bool) -> str:
    """What it means that these were left behind, and with `how` the way to copy them."""
    project = contract_homes(str(context.project.root), context.environment.user_home)
    drive = next(name for name, home in _homes(context).items() if home == context.storage.home)
    notes = counted(sum(there.lacking.notes for there in left), "note")
    if waiting := sum(len(there.lacking.waiting) for there in left):
        notes += f" and {counted(waiting, 'proposal')}"
    fact = (
        f"{project} uses the drive {drive}, so its {notes} in {some_of([there.drive for there in left])}"
        " will reach no agent, and no rule there will act."
    )
    return f"{fact} To copy, in that project: morrow drive use {drive} --with-notes" if how else fact


@writing
def inherit_refusals(context: Context, old_home: Path) -> None:
    """Keep out of this project what the drive at `old_home` kept out. None of it is synced."""
    with closing(Storage(old_home)) as storage:
        old, key = _in_drive(context, storage), context.project.key
        kept_out.inherit(context.storage.journal, key, kept_out.of_project(storage.journal, key))
        _copy_links(old, context, copied=set())
    state.put(context.storage.journal, arrival_key(context), context.now())


@reading
def left_behind(context: Context) -> list[LeftBehind]:
    """What other drives have of this project, and this one never had."""
    found = [LeftBehind(name, lacking(old, context)) for name, old in _other_drives(context)]
    return [left for left in found if any(left.lacking)]


@writing
def copy_notes(context: Context) -> Copied:
    """Copy what was `left_behind` as it is, rules and mutes included. A note that clashes with one here waits."""
    context.require_owner("copy notes between drives")
    copied = Copied()
    for name, old in _other_drives(context):
        copies, clashes, purged, waiting = lacking(old, context)
        if copies:
            _copy(old, context, copies, f"Copy {counted(len(copies), 'note')} from the drive {name}")
        for change in clashes:
            state_here = "this drive has it in other words" if change.subject.before else "you forgot it here"
            _ask(context, change, f"from the drive {name}; {state_here}", context.actor)
        for proposal in waiting:
            _ask(context, proposal.change, proposal.why_waiting, proposal.actor)
        copied.notes += len(copies)
        copied.waiting += len(clashes) + len(waiting)
        copied.purged += len(purged)
    return copied


def _copy(old: Context, new: Context, copies: dict[str, str], summary: str) -> None:
    journal = new.storage.journal
    renamed = {older: path for path, older in copies.items() if older and older not in copies}
    files = dict.fromkeys(renamed) | {path: old.storage.catalog.text(path) for path in copies}
    commit(new, "create", summary, Trusted("move", files))
    for older, path in renamed.items():
        imports.follow(journal, older, path)
    _copy_links(old, new, copied=set(copies))
    for mute in feedback.of_kind(old.storage.journal, "muted"):
        if mute.path in copies:
            feedback.add(journal, mute)


def _ask(context: Context, change: Change, why: str, by: Actor) -> None:
    match decide(context, change, wait=why):
        case Refuse(error):
            raise error
        case Wait() as decision:
            queue(context, decision, by=by)


def _homes(context: Context) -> dict[str, Path]:
    base = context.environment.base
    return {name: home_of(base, name) for name in (DEFAULT_DRIVE, *read_rules(base))}


def _other_drives(context: Context) -> Iterator[tuple[str, Context]]:
    for name, home in _homes(context).items():
        with closing(Storage(home)) as storage:
            if home != context.storage.home and storage.worktree.head():
                yield name, _in_drive(context, storage)


def _in_drive(context: Context, storage: Storage) -> Context:
    """The context's project as the drive in `storage` has it, settled."""
    environment = context.environment._replace(home=storage.home)
    other = Context(storage, environment, context.actor, context.clock).in_project(context.project)
    open_drive(other)
    return other


def _copy_links(old: Context, new: Context, copied: set[str]) -> None:
    """Tell the new drive of the stores' notes that are gone or were `copied`, so that it does not take them in anew."""
    source, target = old.storage.journal, new.storage.journal
    known = {store.id: store for store in imports.stores(target)}
    for store in imported_here(old):
        links, digests = imports.links(source, store.id), imports.digests(target, store.id)
        linked = []
        for key, digest in imports.digests(source, store.id).items():
            link = links.get(key)
            is_gone = link is None or _was_turned_down(old, link.path)
            if key not in digests and (is_gone or (link and link.path in copied)):
                digests[key] = digest
                linked += [(link, imports.base(source, store.id, key))] if link else []
        imports.record(target, known.get(store.id, store._replace(stamp=0)), digests, linked)


def _was_turned_down(context: Context, path: str) -> bool:
    """A note that was forgotten may be waiting again, because its host has changed it since."""
    fate = fate_of(context, path)
    waits_again = fate == "waiting" and bool(operations.versions(context.storage.journal, path))
    return waits_again or fate in ("forgotten", "rejected")
