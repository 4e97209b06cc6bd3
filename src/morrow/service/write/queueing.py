"""Putting a change in the inbox."""

from morrow.database import transaction
from morrow.formats.note import join_sources
from morrow.journal import clones, events, proposals
from morrow.model.change import Actor, Change, Outcome, Proposal, ProposalStatus
from morrow.model.errors import NotAllowed
from morrow.model.history import new_id
from morrow.service.base.context import Context
from morrow.service.base.sync_link import sync_soon
from morrow.service.write.door import Wait, fingerprint_of
from morrow.service.write.receipts import label, names_of, subject_of

MAX_WAITING = 1_000


def queue(
    context: Context,
    wait: Wait,
    *,
    batch: str = "",
    status: ProposalStatus = "pending",
    by: Actor | None = None,
) -> Outcome:
    """Put a change in the inbox, or fold it into the same one that waits there.

    It is `by` the context's actor, unless that only passes on another's words.
    """
    journal, change = context.storage.journal, wait.change
    fingerprint = fingerprint_of(change)
    with transaction(journal, durable=True):
        same = (p for p in proposals.with_fingerprint(journal, fingerprint) if _is_repeated_by(p, change))
        if proposal := next(same, None):
            sources = join_sources(proposal.change.sources, change.sources)
            proposal = proposal._replace(change=proposal.change._replace(sources=sources))
            proposal = proposal._replace(repeats=proposal.repeats + 1)
            event = "proposed_again"
        else:
            _refuse_full_inbox(context, change)
            actor, project, now = by or context.actor, context.project.key, context.now()
            proposal = Proposal(new_id(), status, change, actor, project, wait.why, now, batch=batch)
            event = "proposed"
        proposals.put(journal, proposal, fingerprint)
        clones.record(journal, context.project, proposal.id)
        record_event(context, event, proposal)
    sync_soon(context)
    note = subject_of(proposal.change)
    receipt = f"Waiting for review as {proposal.id}: {proposal.change.action} {label(note)}"
    return Outcome("proposed", proposal.id, note.name, note.scope, receipt)


def record_event(context: Context, kind: str, proposal: Proposal) -> None:
    names = names_of(proposal.change.edits)
    events.add(
        context.storage.journal, context.now(), kind, context.actor, proposal.project, proposal.id, names
    )


def _is_repeated_by(proposal: Proposal, change: Change) -> bool:
    """Whether `change` may fold into the proposal.

    A conflict folds only into the same choice. The proposal that caused it may be decided already elsewhere.
    """
    earlier = proposal.change
    is_same_choice = (earlier.action, earlier.subject.before) == (change.action, change.subject.before)
    is_conflict = "conflict" in (earlier.action, change.action)
    return proposal.status in ("pending", "held") and (is_same_choice or not is_conflict)


def _refuse_full_inbox(context: Context, change: Change) -> None:
    # An outside edit is taken off the disk, so the inbox is the only place left for it.
    bounded = context.actor.role in ("agent", "client") and context.actor.via not in ("outside", "remote")
    if bounded and proposals.count(context.storage.journal, proposals.WAITING) >= MAX_WAITING:
        raise NotAllowed(
            f"The inbox is full ({MAX_WAITING:,} proposals), so this {change.action} was not kept.",
            hint="Ask the owner to run `morrow review`.",
        )
