"""Taking a dream's plan through the door. The caller holds the write lock."""

import hashlib
from collections.abc import Sequence

from morrow.database import transaction
from morrow.formats.note import join_sources, parse_note, revise
from morrow.journal import dreams, proposals
from morrow.model.change import Change, Edit, Proposal
from morrow.model.errors import MorrowError, Purged, RejectedBefore, SecretRefused
from morrow.model.json import Json
from morrow.model.layout import folder_of, note_path
from morrow.model.note import Source
from morrow.model.words import counted
from morrow.planning import learn
from morrow.planning.known import repeated
from morrow.planning.plan import DreamPlan, Dropped, Lesson, PlannedChange, Rank
from morrow.planning.wording import digest
from morrow.service.base.context import Context
from morrow.service.base.purged import was_purged
from morrow.service.base.screen import screened
from morrow.service.dreaming.known import known_here
from morrow.service.dreaming.state import Dream
from morrow.service.review.inbox import MAX_DREAM_PROPOSALS, release_held, set_status
from morrow.service.review.views import diff_lines
from morrow.service.write.commit import commit
from morrow.service.write.door import Batch, Refuse, Wait, decide, fingerprint_of
from morrow.service.write.drafts import Draft, free_name, new_text
from morrow.service.write.policy import FLAGGED
from morrow.service.write.queueing import queue
from morrow.service.write.receipts import names_of

# So many removals, if they are over a third of their scope, are pointed out and always wait.
MASS_LOSS = 5
_WEAKENS = f"{FLAGGED}weakens a safeguard"
_BOOKKEEPING = (Rank.SOURCES, Rank.CUES, Rank.TOPICS)
_REFUSALS: dict[type[MorrowError], str] = {
    SecretRefused: "holds a secret",
    RejectedBefore: learn.TURNED_DOWN,
    Purged: "holds purged text",
}


def file_plan(dream: Dream, plan: DreamPlan, marks: Json) -> None:
    """Commit, queue or drop all that is planned. `marks` are set last, so interrupted work is done again."""
    context = dream.context
    marks = dict(marks)
    _plan_lessons(dream, plan)
    changes = [fresh for planned in plan.changes if (fresh := _not_offered_yet(dream, planned, marks))]
    batch = Batch()
    for planned in sorted(_with_mass_loss(dream, changes), key=lambda planned: -planned.rank):
        _file_change(dream, planned, batch)
    for dropped in plan.dropped:
        dream.report.drop(dropped)
    if batch.files and not dream.report.dry_run:
        commit(context, "tidy", f"Dream: {counted(len(batch.files), 'note')}", batch, batch=dream.report.id)
    with transaction(context.storage.journal):
        if not dream.report.dry_run:
            for proposal_id, sources in plan.seconded:
                _second(context, proposal_id, sources)
            _put_best_first(dream)
        dream.set_marks(marks)
        dream.save()


def _file_change(dream: Dream, planned: PlannedChange, batch: Batch) -> None:
    context = dream.context
    report = dream.report
    action = planned.change.action
    reasons = _WEAKENS if planned.weakens else "", planned.wait
    decision = decide(context, planned.change, wait="; ".join(filter(None, reasons)))
    if isinstance(decision, Refuse):
        names = () if isinstance(decision.error, Purged) else tuple(names_of(planned.change.edits))
        report.drop(Dropped(_REFUSALS.get(type(decision.error), "cannot be a note"), action, names))
        return
    change = decision.change
    entry: Json = {"action": action, "names": names_of(change.edits)}
    if report.dry_run:
        entry |= {
            "reason": change.reason,
            "diff": [line for edit in change.edits for line in diff_lines(edit)],
        }
    if isinstance(decision, Wait):
        proposal_id = "" if report.dry_run else queue(context, decision, batch=report.id, status="held").id
        if not proposal_id or all(other["id"] != proposal_id for other in report.proposed):
            report.proposed.append({"id": proposal_id, **entry, "rank": int(planned.rank)})
    elif batch.add(decision):
        # Other reasons may quote a note or a session, which a report must not hold.
        report.applied.append(entry | {"reason": change.reason if planned.rank in _BOOKKEEPING else ""})
        report.notes_cued += len(change.edits) if planned.rank == Rank.CUES else 0
    else:
        report.drop(Dropped("clashes with another change", action, tuple(entry["names"])))


def _plan_lessons(dream: Dream, plan: DreamPlan) -> None:
    """Add to `plan` what each of its lessons comes to: a new note, more evidence for a known one, or nothing."""
    context = dream.context
    known = known_here(context) if plan.lessons else []
    taken: set[str] = set()
    for lesson in plan.lessons:
        if _was_purged(context, lesson):
            plan.dropped.append(Dropped("from a session whose note was purged", "create"))
        elif same := repeated(lesson, known):
            learn.add_repeat(plan, lesson, same)
        else:
            _withdraw(dream, lesson.replaces)
            change = _new_note(context, lesson, taken)
            plan.changes.append(PlannedChange(change, lesson.rank, lesson.wait, lesson.weakens))


def _was_purged(context: Context, lesson: Lesson) -> bool:
    said = "\n".join([lesson.description, lesson.text, *(source.quote for source in lesson.sources)])
    marks = (dreams.mark(context.storage.journal, dreams.purge_mark(s.session)) for s in lesson.sources)
    return was_purged(context, "", said) or any(
        until and source.time <= until for source, until in zip(lesson.sources, marks, strict=True)
    )


def _new_note(context: Context, lesson: Lesson, taken: set[str]) -> Change:
    folder = context.folder(lesson.scope)
    name = free_name(context, lesson.name, folder, taken)
    taken.add(name)
    draft = Draft(
        lesson.text,
        name,
        lesson.description,
        lesson.type,
        expires=lesson.expires,
        check=lesson.check,
        relations=lesson.relations or None,
        cues=lesson.cues.as_json(),
    )
    # A lesson's sources are its sessions, and not the dream that noticed it.
    text = revise(revise(new_text(context, name, folder, draft), {"sources": None}), sources=lesson.sources)
    return Change("create", (Edit(note_path(folder, name), None, text),), lesson.reason, lesson.sources)


def _undecided(context: Context, proposal_id: str) -> Proposal | None:
    found = proposals.starting_with(context.storage.journal, proposal_id) if proposal_id else []
    return next((proposal for proposal in found if proposal.status in proposals.UNDECIDED), None)


def _withdraw(dream: Dream, proposal_id: str) -> None:
    proposal = _undecided(dream.context, proposal_id)
    if proposal and proposal.actor.role == "dream" and not dream.report.dry_run:
        set_status(dream.context, proposal, "undone")
        dreams.put_marks(dream.context.storage.journal, {dreams.overtaken_mark(proposal.id): True})
        dream.report.proposed = [entry for entry in dream.report.proposed if entry["id"] != proposal.id]


def _second(context: Context, proposal_id: str, sources: tuple[Source, ...]) -> None:
    if proposal := _undecided(context, proposal_id):
        added = screened(context, Change("update", (), sources=sources)).sources
        change = proposal.change._replace(sources=join_sources(proposal.change.sources, added))
        if change != proposal.change:
            seconded = proposal._replace(change=change, repeats=proposal.repeats + 1)
            proposals.put(context.storage.journal, seconded, fingerprint_of(change))


def _not_offered_yet(dream: Dream, planned: PlannedChange, marks: Json) -> PlannedChange | None:
    """`planned`, without what was offered before for the same notes: nothing returns in new words after a no."""
    change = planned.change
    if change.action == "create" or planned.rank in (Rank.SOURCES, Rank.CUES):
        return planned

    def is_new(kind: str, edits: Sequence[Edit]) -> bool:
        said = sorted((path, digest(parse_note(path, before or ""))) for path, before, _ in edits)
        key = "offered " + hashlib.sha256(repr((kind, said)).encode("utf-8")).hexdigest()[:20]
        offered = key in marks or dream.mark(key)
        marks[key] = True
        return not offered

    if change.action == "update":
        edits = tuple(edit for edit in change.edits if is_new(Rank(planned.rank).name, [edit]))
    elif change.action != "delete" and len(change.edits) == 1:
        edits = change.edits if is_new(repr(change.sources), change.edits) else ()
    else:
        edits = change.edits if is_new("removal", change.edits) else ()
    return planned._replace(change=change._replace(edits=edits)) if edits else None


def _with_mass_loss(dream: Dream, changes: list[PlannedChange]) -> list[PlannedChange]:
    """Make removals wait if there are many. A note that one other supersedes or absorbs is not lost."""

    def lost(planned: PlannedChange) -> list[str]:
        gone = [edit.path for edit in planned.change.edits if edit.after is None]
        return gone if planned.change.action == "delete" or len(gone) >= MASS_LOSS else []

    removals = [path for planned in changes for path in lost(planned)]
    if len(removals) < MASS_LOSS:
        return changes
    total = dream.context.storage.catalog.counts()[folder_of(removals[0])]
    if 3 * len(removals) <= total:
        return changes
    warning = f"mass deletion: this dream would remove {len(removals)} of {total} notes"
    dream.report.warn(warning)
    return [planned._replace(wait=warning) if lost(planned) else planned for planned in changes]


def _put_best_first(dream: Dream) -> None:
    """Of this dream's proposals, the best take the room that the inbox has, and the rest are held."""
    journal = dream.context.storage.journal
    ranks = {entry["id"]: entry["rank"] for entry in dream.report.proposed}
    undecided = [
        proposal
        for proposal in proposals.having(journal, proposals.UNDECIDED)
        if proposal.actor.role == "dream"
    ]
    own = [p for p in undecided if p.id in ranks and p.status != "stale"]
    room = MAX_DREAM_PROPOSALS - sum(p.status != "held" for p in undecided if p not in own)
    for place, proposal in enumerate(sorted(own, key=lambda proposal: -ranks[proposal.id])):
        dreams.move_last(journal, proposal.id, "pending" if place < room else "held")
    release_held(dream.context)
