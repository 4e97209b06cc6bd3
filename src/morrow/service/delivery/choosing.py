"""From the notes that a moment speaks for, to the few that the session is given."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from morrow.database import transaction
from morrow.formats.delivery import size
from morrow.journal import attention, deliveries, feedback
from morrow.journal.attention import Attention
from morrow.model.moment import Moment, Recalled
from morrow.model.note import Listing, Note
from morrow.relevance.estimate import MOST_NOTES, Candidate, fitted_model
from morrow.relevance.paths import packages_of, paths_in
from morrow.relevance.triggers import packages_named
from morrow.service.base.context import Context
from morrow.service.base.lookup import load_note, withheld
from morrow.service.delivery.caveats import Caveats
from morrow.service.delivery.entries import Choice, held_text, recalled_text
from morrow.service.notes.host_memory.copies import given_by_host
from morrow.service.notes.reading import record_delivery
from morrow.service.write.use_case import reading

MOST_HELD_FOR = 5
# In log-odds: the cost of each wrong recall, and of being about another branch or package. A sure match
# survives either once.
WRONG_COST = 0.3
ELSEWHERE_COST = 0.3
# At the kind of moment where it was wrong, a note needs this much more evidence than it had then.
_STRONGER = 0.5
# `why` names the notes that came this close to the threshold.
_NEAR_MISS = 1.5
_MOST_REASONS = 12
_APPLIES = "your rule for a command that is hard to take back"
_NO_ROOM = f"only {MOST_NOTES} notes go at a time"


class Chosen(NamedTuple):
    """`left_out` holds a reason for each path. If it `holds`, the command waits for the `given` notes."""

    given: list[Choice]
    left_out: dict[str, str]
    holds: bool = False


@reading
def give(context: Context, moment: Moment, candidates: Sequence[Candidate]) -> Recalled:
    """Choose, word and record the notes for this moment."""
    journal, session = context.storage.journal, context.actor.session
    given, left_out, holds = choose(context, moment, candidates)
    with transaction(journal):
        state = attention.of_session(journal, session)
        # Tool calls run side by side, and another may just have taken one of these.
        if holds:
            given = [choice for choice in given if choice.note.path not in state.held_for]
            applying = [candidate.path for candidate in candidates if candidate.may_hold]
            attention.put(journal, session, context.now(), state._replace(held_for=state.held_for + applying))
        else:
            held = deliveries.in_context(journal, session)
            given = [choice for choice in given if (choice.note.path, choice.note.revision) not in held]
        text = (held_text if holds else recalled_text)(given, context.clock()) if given else ""
        if given or moment.kind == "prompt":
            record_delivery(
                context,
                "hold" if holds else "recall",
                [choice.note for choice in given],
                left_out,
                moment=moment.kind,
                call_id=moment.call_id,
                turn=state.turn,
                bytes=size(text),
                reasons={
                    choice.note.path: _APPLIES if holds else _reason(choice.candidate) for choice in given
                },
                strengths={
                    choice.note.path: round(choice.candidate.estimate.strength, 2) for choice in given
                },
            )
    return Recalled(text, tuple(choice.note.name for choice in given), holds and bool(given))


def choose(context: Context, moment: Moment, candidates: Sequence[Candidate]) -> Chosen:
    threshold = fitted_model().threshold
    ranked = sorted(candidates, key=lambda candidate: (-candidate.estimate.log_odds, candidate.path))
    near = [one for one in ranked if one.estimate.log_odds > threshold - _NEAR_MISS or one.may_hold]
    if not near:
        return Chosen([], {})
    with Caveats(context) as caveats:
        session = _Session(context, moment, caveats)
        holding = [choice for one in near if one.may_hold and (choice := session.holding_choice(one))]
        if holding:
            return Chosen(holding[:MOST_HELD_FOR], {}, holds=True)
        given: list[Choice] = []
        left_out: dict[str, str] = {}
        for candidate in near:
            outcome = session.outcome(candidate, threshold) if len(given) < MOST_NOTES else _NO_ROOM
            if isinstance(outcome, Choice):
                chosen = {choice.note.path for choice in given}
                given += [choice for choice in session.with_leader(outcome) if choice.note.path not in chosen]
            elif len(left_out) < _MOST_REASONS:
                left_out[candidate.path] = outcome
    return Chosen(given, left_out)


class _Session:
    """What bears on a note apart from the evidence: what the session holds, and what the owner has said."""

    def __init__(self, context: Context, moment: Moment, caveats: Caveats) -> None:
        journal, session = context.storage.journal, context.actor.session
        self._context = context
        self._moment = moment
        self._caveats = caveats
        self._state = attention.of_session(journal, session)
        self._held = deliveries.in_context(journal, session)
        self._described = deliveries.described_in_context(journal, session)
        self._from_host = given_by_host(context)
        self._wrong = feedback.of_kind(journal, "wrong")
        self._barred = (
            dict.fromkeys(self._from_host.whole, "the host's own memory gave it")
            | dict.fromkeys(feedback.muted(journal), "muted")
            | withheld(context, context.session_folders)
        )

    def outcome(self, candidate: Candidate, threshold: float) -> Choice | str:
        """The note as it is to be given, or why it is not."""
        path = candidate.path
        margin = candidate.estimate.log_odds - threshold
        listing = self._context.storage.catalog.listing(path)
        if listing is None or path in self._barred:
            return self._barred.get(path, "forgotten")
        if (path, listing.revision) in self._held:
            return "already given in this session"
        if margin <= 0:
            return f"too weak a match ({_percent(candidate)})"
        margin -= WRONG_COST * sum(mark.path == path for mark in self._wrong)
        if margin <= 0 or self._was_wrong_like_this(candidate):
            return "you marked a recall like this as wrong"
        note = self._whole(listing)
        if self._moment.kind != "prompt" and self._saved_here(note):
            return "this session saved it"
        package = self._other_package(note)
        if margin <= ELSEWHERE_COST and (package or self._caveats.is_from_another_branch(listing)):
            return "about another branch or package"
        described = (path, listing.revision) in self._described or path in self._from_host.listed
        marks = (*self._marks(listing), f"about {package}" if package else "")
        return Choice(listing, note.body, candidate, marks, described)

    def with_leader(self, choice: Choice) -> list[Choice]:
        """A note that yields to another comes after it, so that the session never has the outranked one alone."""
        path = self._caveats.leaders.get(choice.note.path)
        leader = self.outcome(choice.candidate._replace(path=path, passage=""), -math.inf) if path else None
        return [leader, choice] if isinstance(leader, Choice) else [choice]

    def holding_choice(self, candidate: Candidate) -> Choice | None:
        """The note, if it is the owner's and the model has not met it in this very turn."""
        path = candidate.path
        listing = self._context.storage.catalog.listing(path)
        if listing is None or not listing.verified or path in self._barred or not self._context.actor.session:
            return None
        if path in self._caveats.leaders:
            return None
        if self._was_wrong_like_this(candidate) or self._was_recalled_this_turn(path):
            return None
        note = self._whole(listing)
        if self._other_package(note) or self._caveats.is_from_another_branch(listing):
            return None
        return Choice(listing, note.body, candidate, self._marks(listing))

    def _marks(self, listing: Listing) -> tuple[str, ...]:
        return *self._caveats.of(listing), self._from_host.mark(listing.path)

    def _whole(self, listing: Listing) -> Note:
        note = load_note(self._context.storage.catalog, listing.path)
        return note or Note(
            listing.path, "", listing.name, listing.scope, "", "", listing.type, listing.origin
        )

    def _was_wrong_like_this(self, candidate: Candidate) -> bool:
        return any(
            (mark.path, mark.moment) == (candidate.path, self._moment.kind)
            and candidate.estimate.strength < mark.strength + _STRONGER
            for mark in self._wrong
        )

    def _was_recalled_this_turn(self, path: str) -> bool:
        earlier = deliveries.of_session(self._context.storage.journal, self._context.actor.session)
        return any(one.moment and one.turn == self._state.turn and path in one.given for one in earlier)

    def _saved_here(self, note: Note) -> bool:
        session = self._context.actor.session
        return bool(session and note.sources) and note.sources[-1].session == session

    def _other_package(self, note: Note) -> str:
        """The package of a monorepo that a note is about, if the session works only in others."""
        here = _packages_in_hand(self._context, self._moment, self._state)
        named = packages_named(note) if here else set()
        return min(named) if named and named.isdisjoint(here) else ""


def _packages_in_hand(context: Context, moment: Moment, state: Attention) -> set[str]:
    folder = str(context.environment.cwd).removeprefix(f"{context.project.root}/")
    return packages_of(
        [folder, *state.read, *state.edited, *paths_in((moment.prompt or moment.command)[:4000])]
    )


def _reason(candidate: Candidate) -> str:
    return f"{fitted_model().reason(candidate.signs)} ({_percent(candidate)})"


def _percent(candidate: Candidate) -> str:
    return f"{min(0.99, 1 / (1 + math.exp(-candidate.estimate.log_odds))):.0%}"
