"""Lessons: a view of the rules and checks among the notes and the proposals.

A lesson that is set aside is a rejected proposal of its note, so review and undo need nothing of their own.
"""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from morrow.journal import events, lessons, operations, proposals
from morrow.journal.events import Decided
from morrow.model.change import Change, Edit, Proposal, change_of
from morrow.model.errors import InvalidInput, NotAllowed, NotFound
from morrow.model.history import new_id
from morrow.model.layout import folder_of
from morrow.model.note import Note
from morrow.service.base.context import Context
from morrow.service.base.lookup import load_notes
from morrow.service.review import inbox
from morrow.service.review.undo import undo
from morrow.service.rules.checks import digest, is_approved_here
from morrow.service.write.commit import commit
from morrow.service.write.door import fingerprint_of, let_through
from morrow.service.write.receipts import label, subject_of
from morrow.service.write.use_case import reading, writing

Verb = Literal["accept", "reject", "disable", "enable"]

# The reason that a set-aside lesson's proposal gives, for each status. The journal's second migration has both.
_SET_ASIDE = {"disabled": "a lesson that you disabled", "rejected": "a lesson that you turned down"}


class ListedLesson(NamedTuple):
    # `proposed`, `unapproved` (a rule that may not act here yet), `active`, `disabled` or `rejected`.
    status: str
    note: Note
    proposal: Proposal | None = None

    @property
    def is_set_aside(self) -> bool:
        return self.proposal is not None and self.proposal.why_waiting in _SET_ASIDE.values()

    @property
    def id(self) -> str:
        return self.proposal.id if self.proposal and not self.is_set_aside else self.note.name

    @property
    def kind(self) -> str:
        return next((key for key in ("check", "guard", "when") if getattr(self.note, key)), "rule")

    def starts_with(self, prefix: str) -> bool:
        return self.id.startswith(prefix) or self.note.name.removeprefix("lesson-").startswith(prefix)


@reading
def list_lessons(context: Context) -> list[ListedLesson]:
    context.require_owner("review lessons")
    found = [*_waiting(context), *_in_notes(context), *_turned_down(context)]
    return [lesson for lesson in found if _is_lesson(lesson.note)]


@writing
def decide_on(context: Context, verb: Verb, wanted: str) -> str:
    """Act on the lesson with that name or start of an id, and return the receipt."""
    done, statuses, act = _VERBS[verb]
    lesson = _find(context, wanted, verb, statuses)
    act(context, lesson)
    runs = f" · may run `{lesson.note.check}`" if lesson.note.check and act is _put_in_force else ""
    return f"{done} {label(lesson.note)}{runs}"


@writing
def undo_decision(context: Context, wanted: str = "") -> str:
    """Take back the last decision about a lesson here, or the last about the one that is `wanted`."""
    context.require_owner("review lessons")
    journal = context.storage.journal
    checks = {digest(context, lesson.note): lesson.note for lesson in _in_notes(context) if lesson.note.check}
    seen_here = {p.id: p for p in proposals.having(journal, ("approved", "rejected"), context.project.key)}
    for decided in events.decisions(journal):
        proposal = seen_here.get(decided.subject)
        note = subject_of(proposal.change) if proposal else checks.get(decided.subject)
        if not (note and _is_lesson(note) and (wanted == note.name or decided.subject.startswith(wanted))):
            continue
        made = operations.get(journal, decided.operation)
        # As for `undo`, another machine's decision is taken back only when it is named.
        if made and made.synced and not wanted:
            continue
        if proposal and (receipt := _taken_back(context, decided, proposal)):
            return receipt
        if lessons.revoke_check(journal, decided.subject):
            return f"The check {note.name} is no longer approved on this machine"
    raise NotFound(
        "There is no decision about a lesson to undo.", hint="`morrow undo` takes back any change."
    )


def set_aside(context: Context, note: Note, status: str) -> None:
    """Keep a lesson as disabled or rejected, and withdraw its note if it has one."""
    proposal = _propose(context, change_of(Edit(note.path, None, note.text)), _SET_ASIDE[status])
    if (current := context.storage.catalog.text(note.path)) is None:
        return
    removal = let_through(context, change_of(Edit(note.path, current, None)))
    commit(context, "reject", f"Disable {note.name}", removal, proposal=proposal.id)


def _propose(context: Context, change: Change, why: str) -> Proposal:
    """The record of a decision that the owner makes unasked. It starts as rejected, so that it never waits."""
    change = let_through(context, change).change
    proposal = Proposal(new_id(), "rejected", change, context.actor, context.project.key, why, context.now())
    proposals.put(context.storage.journal, proposal, fingerprint_of(change))
    return proposal


def _taken_back(context: Context, decided: Decided, proposal: Proposal) -> str:
    """The receipt; "" if that decision no longer stands."""
    journal = context.storage.journal
    if not decided.operation:
        is_last = events.decisions(journal, proposal.id)[0] == decided
        had_waited = proposal.status == "rejected" and proposal.why_waiting not in _SET_ASIDE.values()
        return inbox.reopen(context, proposal).receipt if is_last and had_waited else ""
    if not operations.touches(journal, decided.operation, standing=True):
        return ""
    receipt = undo(context, decided.operation).receipt
    now = proposals.get(journal, proposal.id) or proposal
    if now.status == "undone" and proposal.status == "approved":
        if proposal.why_waiting in _SET_ASIDE.values():
            inbox.set_status(context, now, "rejected")
        elif proposal.why_waiting:
            inbox.reopen(context, now)
    return receipt


def _is_lesson(note: Note) -> bool:
    return note.type == "feedback" or note.is_rule


def _waiting(context: Context) -> Iterator[ListedLesson]:
    for proposal in proposals.having(context.storage.journal, proposals.WAITING, context.project.key):
        if proposal.change.action != "delete":
            yield ListedLesson("proposed", subject_of(proposal.change), proposal)


def _in_notes(context: Context) -> Iterator[ListedLesson]:
    catalog = context.storage.catalog
    for note in load_notes(catalog, catalog.listings(context.session_folders)):
        inert = note.is_rule and not note.verified
        unapproved = inert or (note.check and not is_approved_here(context, note))
        yield ListedLesson("unapproved" if unapproved else "active", note)


def _turned_down(context: Context) -> list[ListedLesson]:
    """Rejected proposals, and for each note that is not there the last time that it was set aside."""
    storage = context.storage
    found: dict[str, ListedLesson] = {}
    for proposal in proposals.having(storage.journal, ["rejected"]):
        note = subject_of(proposal.change)
        if proposal.change.action == "delete" or folder_of(note.path) not in context.folders():
            continue
        status = "disabled" if proposal.why_waiting == _SET_ASIDE["disabled"] else "rejected"
        lesson = ListedLesson(status, note, proposal)
        if not (lesson.is_set_aside and storage.catalog.listing(note.path)):
            found[note.path if lesson.is_set_aside else proposal.id] = lesson
    return list(found.values())


def _find(context: Context, wanted: str, verb: Verb, statuses: tuple[str, ...]) -> ListedLesson:
    every = list_lessons(context)
    named = [lesson for lesson in every if wanted in (lesson.id, lesson.note.name)]
    named = named or [lesson for lesson in every if wanted and lesson.starts_with(wanted)]
    if not named:
        raise NotFound(f"There is no lesson {wanted[:60]!r}.", hint="`morrow learned` lists them.")
    fitting = [lesson for lesson in named if lesson.status in statuses]
    if not fitting:
        raise NotAllowed(
            f"{named[0].id} is {named[0].status}.",
            hint=f"`{verb}` takes one that is {' or '.join(statuses)}.",
        )
    if len({lesson.id for lesson in fitting}) > 1:
        raise InvalidInput(f"Several lessons match {wanted}.", hint="Give the whole id.")
    return fitting[0]


def _put_in_force(context: Context, lesson: ListedLesson) -> None:
    note, proposal, journal = lesson.note, lesson.proposal, context.storage.journal
    if proposal is None:
        if note.check:
            lessons.approve_check(journal, digest(context, note))
        if note.verified:
            subject, project = digest(context, note), context.project.key
            events.add(journal, context.now(), "check_approved", context.actor, project, subject, [note.name])
            return
        proposal = _propose(context, change_of(Edit(note.path, note.text, note.text)), why="")
    if proposal.status == "rejected":
        proposals.set_status(journal, proposal.id, "pending")
    is_own = lesson.is_set_aside and note.origin == "owner"
    inbox.approve(context, proposal.id, writer="owner" if is_own else "approver")


def _reject(context: Context, lesson: ListedLesson) -> None:
    if lesson.proposal:
        inbox.reject(context, lesson.proposal.id)
    else:
        set_aside(context, lesson.note, "rejected")


def _disable(context: Context, lesson: ListedLesson) -> None:
    set_aside(context, lesson.note, "disabled")


# For each verb: the receipt's word, the statuses that it takes, and what it does.
_VERBS: dict[Verb, tuple[str, tuple[str, ...], Callable[[Context, ListedLesson], None]]] = {
    "accept": ("Accepted", ("proposed", "unapproved"), _put_in_force),
    "reject": ("Rejected", ("proposed", "unapproved"), _reject),
    "disable": ("Disabled", ("active", "unapproved"), _disable),
    "enable": ("Enabled", ("disabled", "rejected"), _put_in_force),
}
