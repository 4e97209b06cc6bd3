"""The inbox, and the owner's decisions about it."""

from morrow.database import transaction
from morrow.formats import index
from morrow.formats.merge import overlaid
from morrow.formats.note import parse_note, redescribed, revise
from morrow.journal import notices, operations, proposals
from morrow.model.change import Change, Edit, Outcome, Proposal, ProposalStatus
from morrow.model.errors import InvalidInput, NotAllowed, NotFound, Stale
from morrow.model.layout import INDEX_NAME, USER_FOLDER, folder_of, index_path, is_external, name_of
from morrow.model.note import Note
from morrow.service.base.context import Context
from morrow.service.base.screen import storable
from morrow.service.base.sync_link import sync_soon
from morrow.service.notes.contradictions import with_contradiction_warning
from morrow.service.review.withdrawal import withdrawal
from morrow.service.write.commit import commit, committed_text
from morrow.service.write.door import Trusted, let_through
from morrow.service.write.hand_edits import refresh_copies
from morrow.service.write.policy import Writer
from morrow.service.write.queueing import record_event
from morrow.service.write.rebase import followed, rebased
from morrow.service.write.receipts import after_saving, label, saved, subject_of, summary_of
from morrow.service.write.use_case import reading, writing

SHORTEST_ID = 4
MAX_DREAM_PROPOSALS = 30

_PROPOSED = {
    "create": "new note",
    "update": "change to",
    "merge": "merge into",
    "supersede": "replacement by",
    "delete": "deletion of",
    "conflict": "other version of",
}


@reading
def inbox(context: Context, *, everywhere: bool = False) -> list[Proposal]:
    """What waits, oldest first, each as it would apply to the notes as they are now."""
    context.require_owner("read the inbox")
    project = "" if everywhere else context.project.key
    waiting = proposals.having(context.storage.journal, proposals.WAITING, project)
    return [_as_of_now(context, proposal) for proposal in waiting]


@reading
def waiting_proposal(context: Context, proposal_id: str) -> Proposal | None:
    proposal = find_proposal(context, proposal_id)
    return _as_of_now(context, proposal) if proposal.status in proposals.WAITING else None


@reading
def waiting_count(context: Context, *, everywhere: bool = False) -> int:
    project = "" if everywhere else context.project.key
    return proposals.count(context.storage.journal, proposals.WAITING, project)


@reading
def find_proposal(context: Context, proposal_id: str) -> Proposal:
    context.require_owner("decide on proposals")
    wanted = proposal_id.strip().lower()
    usable = len(wanted) >= SHORTEST_ID and wanted.isascii()
    found = proposals.starting_with(context.storage.journal, wanted) if usable else []
    if len(found) > 1:
        raise InvalidInput(f"Several proposals start with {wanted}.", hint="Give more of the id.")
    if not found:
        saved_at_once = usable and operations.named_by(context.storage.journal, wanted)
        hint = f"That change needed no review; `morrow undo {wanted}` takes it back."
        raise NotFound(
            f"There is no proposal {proposal_id[:40]!r}.",
            hint=hint if saved_at_once else "`morrow inbox` lists them.",
        )
    return found[0]


@writing
def approve(
    context: Context, proposal_id: str, *, text: str | None = None, writer: Writer = "approver"
) -> Outcome:
    """Apply a proposal. `text` is the owner's own version of its note's file, and replaces what is there."""
    proposal = find_proposal(context, proposal_id)
    if proposal.status in ("approved", "rejected"):
        again = f"`morrow undo {proposal.id}` takes that back."
        raise NotAllowed(f"Proposal {proposal.id} is already {proposal.status}.", hint=again)
    change = rebased(context, proposal.change if text is None else _edited(context, proposal, text))
    if change is None:
        if proposal.status != "stale":
            set_status(context, proposal, "stale")
        raise Stale(
            f"Proposal {proposal.id} is stale: {subject_of(proposal.change).name} has changed since it was made.",
            hint="Edit it in `morrow review`, or reject it.",
        )
    if change.subject.after is not None:
        change = change.with_subject(
            change.subject._replace(after=revise(change.subject.after, sources=change.sources))
        )
    decision = let_through(context, change, writer=writer)
    summary = summary_of(change, change.action)
    commit(context, "approve", summary, decision, proposal=proposal.id, batch=proposal.batch)
    outcome = saved(proposal.id, f"Approved {_what_was_proposed(change)}", subject_of(*decision))
    with after_saving():
        # With nothing left to change, the commit alone does not settle the status.
        proposals.set_status(context.storage.journal, proposal.id, "approved")
        notices.withdraw(context.storage.journal, proposal.id)
        _after_decision(context)
        if change.action in ("create", "update"):
            return with_contradiction_warning(context, outcome, change.subject.path)
    return outcome


@writing
def reject(context: Context, proposal_id: str) -> Outcome:
    """Turn a proposal down. What was approved is taken out of its notes, or the rejection is refused."""
    proposal = find_proposal(context, proposal_id)
    note = subject_of(followed(context, proposal.change))
    verb = "Already rejected" if proposal.status == "rejected" else "Rejected"
    if proposal.status == "approved" and (files := withdrawal(context, proposal)):
        commit(context, "reject", f"Reject {note.name}", Trusted("undo", files), proposal=proposal.id)
        verb = "Rejected and withdrew"
    elif proposal.status != "rejected":
        set_status(context, proposal, "rejected")
        if proposal.change.action == "create" and not is_external(note.path):
            _drop_bullet(context, note)
        _after_decision(context)
    receipt = f"{verb} {_what_was_proposed(proposal.change)} {label(note)}"
    return Outcome("saved", proposal.id, note.name, note.scope, receipt)


@writing
def reopen(context: Context, proposal: Proposal) -> Outcome:
    """Put a proposal that is not in force back in the inbox."""
    set_status(context, proposal, "pending")
    note = subject_of(followed(context, proposal.change))
    return Outcome(
        "proposed", proposal.id, note.name, note.scope, f"Proposal {proposal.id} is back in the inbox"
    )


def set_status(context: Context, proposal: Proposal, status: ProposalStatus) -> None:
    with transaction(context.storage.journal, durable=True):
        proposals.set_status(context.storage.journal, proposal.id, status)
        # An untold receipt would say that it still waits.
        notices.withdraw(context.storage.journal, proposal.id)
        record_event(context, "reopened" if status == "pending" else status, proposal)
    sync_soon(context)


def release_held(context: Context) -> None:
    """Let dreams' held proposals into the inbox, as far as it has room."""
    journal = context.storage.journal
    if held := proposals.having(journal, ["held"]):
        shown = sum(
            proposal.actor.role == "dream" for proposal in proposals.having(journal, proposals.WAITING)
        )
        for proposal in held[: max(0, MAX_DREAM_PROPOSALS - shown)]:
            set_status(context, proposal, "pending")


def _after_decision(context: Context) -> None:
    release_held(context)
    refresh_copies(context)


def _drop_bullet(context: Context, note: Note) -> None:
    """Take out of the index the bullet, another tool's, for which a rejected note was offered."""
    folder = folder_of(note.path)
    edits = []
    for path in [INDEX_NAME, index_path(folder)] if folder == USER_FOLDER else [index_path(folder)]:
        text = committed_text(context.storage, path) or ""
        kept = index.without_facts(text, lambda fact: storable(context, fact) == note.body)
        if kept != text:
            edits.append(Edit(path, text, kept))
    if edits:
        decision = let_through(context, Change("update", tuple(edits)))
        commit(context, "tidy", f"Drop the rejected {note.name} from its index", decision)


def _as_of_now(context: Context, proposal: Proposal) -> Proposal:
    """The proposal against today's notes. A stale one still alters only what it named."""
    if change := rebased(context, proposal.change):
        return proposal._replace(status="pending", change=change)
    change = followed(context, proposal.change)
    edits = []
    for path, before, after in change.edits:
        current = committed_text(context.storage, path)
        edits.append(Edit(path, current, overlaid(before, current, after) if current and after else after))
    shown = change._replace(edits=tuple(edits))
    # The deletion of a note that is gone would have no text to show.
    has_text = shown.subject.before or shown.subject.after
    return proposal._replace(status="stale", change=shown if has_text else change)


def _edited(context: Context, proposal: Proposal, text: str) -> Change:
    shown = _as_of_now(context, proposal).change
    path = shown.subject.path
    if not parse_note(path, text).body:
        raise InvalidInput("The note is empty.", hint="Reject the proposal instead.")
    if shown.action == "delete":
        raise InvalidInput(
            f"{proposal.id} proposes to delete {name_of(path)}, so it has no wording to edit.",
            hint=f"Reject it, then run `morrow edit {name_of(path)}`.",
        )
    edit = Edit(path, committed_text(context.storage, path), redescribed(subject_of(shown), text))
    # The owner's own wording can be saved although a note that it replaces has gone already.
    _, *others = followed(context, proposal.change).edits
    standing = (other for other in others if other.after or committed_text(context.storage, other.path))
    return proposal.change._replace(edits=(edit, *standing))


def _what_was_proposed(change: Change) -> str:
    """The words that go before the note's name. A choice between two notes forgets the other."""
    gone = [name_of(edit.path) for edit in change.edits if edit.after is None and edit != change.subject]
    is_choice = change.action == "conflict" and bool(gone)
    return f"forgetting {', '.join(gone)} in favour of" if is_choice else _PROPOSED[change.action]
