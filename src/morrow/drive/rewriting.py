"""Rewriting history. No function here moves a reference."""

from collections import defaultdict
from collections.abc import Callable

import pygit2

from morrow.drive.replay import Replay, Rewritten, Step, steps
from morrow.drive.repository import Commit, Repository
from morrow.formats.commit_message import trailers_of
from morrow.formats.purge import REPLACEMENT
from morrow.model.layout import is_index


def rewrite(repository: Repository, tip: str, change: Callable[[Step], Rewritten]) -> str:
    """The commit that stands for `tip` once `change` has been applied to each commit of its history."""
    replay = Replay(repository)
    for step in steps(repository, tip):
        replay.add(step, change(step))
    return replay.replacement_of(tip)


def grafted(repository: Repository, ours: str, theirs: str) -> str:
    """`ours`, with each commit that `theirs` has in another form replaced by that one.

    Each machine carries a purge out on its own history, and the results may differ: two purges were made in
    another order, say. The remote's form wins, and the work that it lacks is replayed on top:

        ours    a--b'--c'--d          a--b"--c"--d"
        theirs  a--b"--c"--e     =>           \\--e
    """
    if not theirs or repository.contains(ours, theirs) or repository.contains(theirs, ours):
        return ours
    twins = {operation_of(commit): commit.id for commit in repository.commits(theirs, since=ours)}
    twins.pop("", None)
    own = list(repository.commits(ours, since=theirs))
    new = {commit.id: twins[operation_of(commit)] for commit in own if operation_of(commit) in twins}
    if not new:
        return ours
    replay = Replay(repository, new)
    for step in steps(repository, ours, since=theirs):
        if step.commit.id not in new:
            replay.add(step, step.as_it_is)
    return replay.replacement_of(ours)


def holds_all_changes(repository: Repository, theirs: str, ours: str) -> bool:
    """Whether `theirs` makes each change of `ours`, if in other commits. Both have had the same purges."""
    if repository.contains(theirs, ours):
        return True
    their_changes = _changes(repository, theirs, since=ours)
    for operation, made in _changes(repository, ours, since=theirs).items():
        made_there = their_changes.get(operation, set())
        # Strings that overlap leave other words when they are purged in another order.
        is_reworded = len(made) == len(made_there) and any(
            REPLACEMENT in path + (repository.text(blob) or "") for path, blob in made ^ made_there
        )
        if made != made_there and not is_reworded:
            return False
    return True


def made_by(repository: Repository, tip: str, operation: str) -> str:
    """The commit of an operation in the history of `tip`; "" if it has none."""
    return next((commit.id for commit in repository.newest(tip) if operation_of(commit) == operation), "")


def operation_of(commit: Commit) -> str:
    return trailers_of(commit.message).get("Operation", "")


def operation_at(repository: Repository, commit: str) -> str:
    return trailers_of(repository.git[commit].peel(pygit2.Commit).message).get("Operation", "")


def _changes(repository: Repository, tip: str, since: str) -> dict[str, set[tuple[str, str]]]:
    """The paths and blobs that each operation wrote, without indexes. Another tool's commit goes by its time."""
    changes: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for commit, _, touches in steps(repository, tip, since):
        written = {(path, blob) for path, _, blob in touches if not is_index(path)}
        changes[operation_of(commit) or commit.time] |= written
    return changes
