"""The part of a sync that holds the write lock: taking in what was fetched, and preparing what to push."""

from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import NamedTuple

from morrow.drive.erasure import eraser_for
from morrow.drive.purge_records import carried_purges
from morrow.drive.remote import Tips
from morrow.drive.rewriting import grafted, operation_at
from morrow.drive.worktree import FORMAT_FILE
from morrow.formats.purge import Purge
from morrow.journal import notices, proposals, purges, state
from morrow.model.errors import InvalidInput
from morrow.model.layout import INDEX_NAME, is_index
from morrow.service.base.context import Context
from morrow.service.base.sync_link import RemoteLink, sending_mark
from morrow.service.sharing.after_restore import keep_restored_notes
from morrow.service.sharing.answered import withdraw_answered
from morrow.service.sharing.purge.erase import (
    commit_purges,
    erase_here,
    erased_history,
    record,
    replace_history,
)
from morrow.service.sharing.sync import shared_state
from morrow.service.sharing.sync.forced_push import has_only_grown, refuse_forced_push
from morrow.service.sharing.sync.merging import (
    head_of,
    is_first_format,
    merge_remote,
    raise_format,
    refuse_newer_remote,
)
from morrow.service.sharing.sync.shared_state import SharedState
from morrow.service.write.departures import telling_of_departures
from morrow.service.write.hand_edits import refresh_copies
from morrow.service.write.use_case import writing


@dataclass
class SyncReport:
    remote: str
    received: int = 0
    pushed: bool = False
    # Those that erased something, here or on the remote. A new machine only learns what to keep out.
    purges: int = 0
    learnt_purge: bool = False
    waiting: int = 0
    not_reached: list[str] = field(default_factory=list)


class Offer(NamedTuple):
    """What the remote should hold now, and the link to keep once it does."""

    tips: Tips
    link: RemoteLink
    carries_changes: bool
    carries_purge: bool = False


@writing
def take_in(context: Context, link: RemoteLink, theirs: Tips, report: SyncReport) -> Offer | None:
    """Take in what was fetched, and say what to push.

    None if a purge has deleted what was fetched, so that it must be fetched again.
    """
    storage = context.storage
    if not all(storage.repository.has(commit) for commit in theirs if commit):
        return None
    if not link.last_success:
        _refuse_other_repository(context, theirs.notes)
        storage.repository.git.config["remote.origin.url"] = link.remote
        storage.repository.git.config["remote.origin.fetch"] = "+refs/heads/*:refs/remotes/origin/*"
    if _has_nothing_new(context, link, theirs):
        return _offer(context, link, theirs.notes, theirs.state)
    refuse_newer_remote(storage.repository, theirs.notes)
    shared = SharedState(context, theirs.state)
    notes, given = _exchange_purges(context, link, shared, theirs.notes, report)
    # Before the merge, which would make one note of two projects' namesakes.
    shared.part_from_others()
    before = head_of(context)
    with telling_of_departures(context) if link.last_success else nullcontext():
        received = merge_remote(shared.context, notes)
    if received:
        report.received += received
        notices.look_again(storage.journal, "relink ")
        withdraw_answered(context)
    keep_restored_notes(context, before)
    if purges.count(storage.journal, before=purges.FINISHED):
        commit_purges(context)
    raise_format(context)
    offer = _offer(context, link, notes, shared.take_in(link.state))
    refresh_copies(context)
    return offer._replace(carries_purge=given)


def _offer(context: Context, link: RemoteLink, their_notes: str, state_commit: str) -> Offer:
    repository, head = context.storage.repository, head_of(context)
    changed = (touch.path for touch in repository.differences(their_notes, head))
    return Offer(
        Tips(head, state_commit),
        link._replace(
            state=state_commit,
            digest=shared_state.digest(context),
            sent=sending_mark(context),
            tip=head,
            tip_operation=operation_at(repository, head),
            purges=[purge.id for purge in purges.every(context.storage.journal)],
        ),
        carries_changes=any(path != FORMAT_FILE and not is_index(path) for path in changed),
    )


def _has_nothing_new(context: Context, link: RemoteLink, theirs: Tips) -> bool:
    """Whether the remote is as this machine left it, and at most commits are to be sent."""
    journal = context.storage.journal
    return (
        (theirs.notes, theirs.state, shared_state.digest(context)) == (link.tip, link.state, link.digest)
        and context.storage.repository.contains(head_of(context), theirs.notes)
        and not state.get(journal, state.RESTORED)
    )


def _exchange_purges(
    context: Context, link: RemoteLink, shared: SharedState, theirs: str, report: SyncReport
) -> tuple[str, bool]:
    """Give each side the purges that it has not had. Return the remote's history then, and whether it was given any."""
    storage, repository = context.storage, context.storage.repository
    is_whole = has_only_grown(repository, link, theirs)
    since = link.tip if is_whole else ""
    carried = carried_purges(repository, theirs, since).purges
    had = {purge.id for purge in carried}.union(link.purges if since else ())
    if is_first_format(repository, theirs):
        had |= {purge.id for purge in shared.purges}
    _erase_what_arrived(context, [*shared.purges, *carried], report)
    known = purges.every(storage.journal)
    given = [purge for purge in known if purge.id not in had or purge not in shared.purges]
    for purge in given:
        # The fetch has brought its text back into git's store.
        purges.set_stage(storage.journal, purge.id, purges.ERASED)
        # Where the two are pushed apart, the history may have had a purge that the state has not.
        if purge.id in had:
            erased, eraser = theirs, eraser_for(repository, purge)
        else:
            erased, eraser = erased_history(context, purge, theirs)
        if shared.erase(eraser) or erased != theirs:
            report.purges += 1
        theirs = erased
    if not is_whole:
        refuse_forced_push(repository, link, head_of(context), theirs, {purge.id for purge in known})
    if known and (head := grafted(repository, head_of(context), theirs)) != head_of(context):
        purges.reopen(storage.journal)
        replace_history(context, head)
    return theirs, bool(given)


def _erase_what_arrived(context: Context, arrived: list[Purge], report: SyncReport) -> None:
    for purge in arrived:
        record(context, purge)
    for purge in purges.every(context.storage.journal, before=purges.ERASED):
        before = head_of(context), proposals.every(context.storage.journal)
        report.not_reached += erase_here(context, purge)
        if before != (head_of(context), proposals.every(context.storage.journal)):
            report.purges += 1
        report.learnt_purge = True


def _refuse_other_repository(context: Context, theirs: str) -> None:
    """Raise for someone's project: a repository with no MEMORY.md, and more than a README and a licence."""
    files = [touch.path for touch in context.storage.repository.differences("", theirs)]
    if INDEX_NAME not in files and any(
        not path.upper().startswith(("README", "LICENSE", ".GIT")) for path in files
    ):
        raise InvalidInput(
            f"That repository has files but no {INDEX_NAME}, so it is not a memory repository.",
            hint="Name an empty, private one.",
        )
