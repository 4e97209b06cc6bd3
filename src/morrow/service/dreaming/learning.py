"""A dream's questions about sessions: packing their excerpts, and taking the lessons that come back."""

from collections import Counter
from collections.abc import Sequence

from morrow.formats.delivery import size
from morrow.journal import deliveries
from morrow.model.json import Json
from morrow.model.names import slug
from morrow.model.note import Source
from morrow.planning import learn, recurring
from morrow.planning.condensing import ends_of, explains, without_pastes
from morrow.planning.evidence import ShownLine, cost_of
from morrow.planning.excerpts import ExcerptLine, excerpt
from morrow.planning.known import closest
from morrow.planning.learn import SessionPart
from morrow.planning.plan import DreamPlan
from morrow.planning.questions import ModelAnswer, Question
from morrow.service.dreaming import cursors
from morrow.service.dreaming.known import known_here, known_to_show, share_room
from morrow.service.dreaming.state import Dream
from morrow.service.dreaming.surveying import sessions_with_phrase
from morrow.service.sessions.locate import stamp_of
from morrow.service.sessions.masking import turns_without_answered_secrets
from morrow.transcripts.session import SessionFile, Skipped

# A greeting is not worth a question.
FEWEST_HUMAN_BYTES = 8
_HEADING_BYTES = len("\n## A session\n(Wednesday 2000-01-01)\n")


def backlog(dream: Dream) -> int:
    return sum(not cursors.is_read(dream, "learnt", session) for session in dream.sessions)


def next_question(dream: Dream) -> Question | None:
    """As many sessions as fit, oldest first. The last may be cut, and then goes on in the next question."""
    if not (unread := cursors.unread(dream, "learnt")):
        return None
    known = known_to_show(dream)
    room, room_for_known = share_room(dream, "learn", known)
    parts, marks = _packed(dream, unread, room)
    if not parts:
        return None
    said = " ".join(line.text for part in parts for line in part.lines)
    shown = closest(known, said, {part.session for part in parts}, room_for_known)
    return learn.question(parts, shown, marks, dream.context.clock())


def plan_from(dream: Dream, asked: Question, answer: ModelAnswer) -> DreamPlan:
    plan = lessons_from(dream, asked, answer)
    shown = {ShownLine(*line).session for line in asked.about["lines"]}
    sources = [source for lesson in plan.lessons for source in lesson.sources]
    sources += [source for planned in plan.changes for source in planned.change.sources]
    sources += [source for _, seconding in plan.seconded for source in seconding]
    quoted = {source.session for source in sources}
    for session in dream.sessions:
        key = cursors.key_of("learnt", session)
        if session.id in shown and key in asked.marks:
            _count_judged(
                dream, session, is_quoted=session.id in quoted, is_finished=bool(asked.marks[key]["stamp"])
            )
    return plan


def lessons_from(dream: Dream, asked: Question, answer: ModelAnswer) -> DreamPlan:
    """The plan for an answer's lessons, whether they come from sessions or from commits."""
    context = dream.context

    def was_given(path: str, source: Source) -> bool:
        given = deliveries.of_session(context.storage.journal, source.session)
        return any(
            path in delivery.given and (not source.time or delivery.time <= source.time) for delivery in given
        )

    for item in answer.items["lessons"]:
        # Masked first: as a name, a secret would no longer look like one.
        item["name"] = slug(dream.mask(item["name"].strip() or item["description"].strip() or item["text"]))
    known = {entry.key: entry for entry in known_here(context)}
    return learn.plan(asked, answer, known, was_given, context.clock())


def _count_judged(dream: Dream, session: SessionFile, *, is_quoted: bool, is_finished: bool) -> None:
    key = cursors.key_of("learnt", session)
    cursors.count_as_read(dream, session)
    if dream.is_first_time(f"judged {key}"):
        dream.report.sessions_learnt_from += 1
    # An earlier part of the session may have been quoted.
    if (is_quoted or is_finished) and dream.is_first_time(f"weighed {key}") and not is_quoted:
        dream.report.sessions_with_nothing_to_keep += 1


def _packed(dream: Dream, unread: Sequence[SessionFile], full_room: int) -> tuple[list[SessionPart], Json]:
    """The parts that fit in a question, and the cursors that an answer to it sets."""
    parts: list[SessionPart] = []
    marks: Json = {}
    room = full_room
    sessions_with = sessions_with_phrase(dream)
    for session in unread:
        key = cursors.key_of("learnt", session)
        # What a model refused is asked alone, so that a second refusal costs no other session.
        alone = dream.was_refused(key)
        if alone and parts:
            break
        with cursors.noting_failure(dream, session):
            lines, is_whole = _lines(dream, session, room - _HEADING_BYTES, sessions_with, is_first=not parts)
            if not is_whole and parts and (not lines or 3 * room < full_room):
                break
            turn = lines[-1].turn if lines else cursors.turns_read(dream, "learnt", session)
            cursor = {"stamp": stamp_of(session) if is_whole else "", "turn": turn}
            if is_whole and not _is_telling(lines, is_sequel=_was_cut(dream, session)):
                cursors.count_as_read(dream, session)
                dream.report.sessions_with_nothing_to_keep += 1
                dream.set_marks({key: cursor})
                continue
            parts.append(SessionPart(session.host, session.id, session.started, lines))
            marks[key] = cursor
            room -= _HEADING_BYTES + sum(map(cost_of, lines))
            if alone or not is_whole:
                break
    return parts, marks


def _lines(
    dream: Dream, session: SessionFile, room: int, sessions_with: Counter[int], *, is_first: bool
) -> tuple[list[ExcerptLine], bool]:
    """The unread lines that fit in `room`, and whether they are all that is left."""
    after = cursors.turns_read(dream, "learnt", session)
    longest = dream.most_room("learn") * 3 // 4
    lines: list[ExcerptLine] = []
    for found in excerpt(
        turns_without_answered_secrets(dream.context, session, Skipped()), after, dream.mask
    ):
        line = found._replace(text=ends_of(found.text, longest))
        if line.speaker == "human":
            line = line._replace(remark=recurring.remark_on(without_pastes(line.text), sessions_with))
        room -= cost_of(line)
        has_news = bool(lines) and lines[-1].turn > after
        if room < 0 and (has_news or not is_first):
            return _whole_exchanges(lines, line, after, is_first=is_first), False
        lines.append(line)
    return lines, True


def _whole_exchanges(
    lines: list[ExcerptLine], misfit: ExcerptLine, after: int, *, is_first: bool
) -> list[ExcerptLine]:
    """`lines` up to their last prompt, so that a failure is not parted from its fix unless it must be."""
    prompts = [place for place, line in enumerate([*lines, misfit]) if line.speaker == "human"]
    whole = lines[: prompts[-1]] if prompts else []
    if whole and whole[-1].turn > after:
        return whole
    return lines if is_first else []


def _was_cut(dream: Dream, session: SessionFile) -> bool:
    return cursors.cursor_of(dream, "learnt", session).get("stamp") == ""


def _is_telling(lines: Sequence[ExcerptLine], *, is_sequel: bool) -> bool:
    spoken = sum(size(line.text) for line in lines if line.speaker == "human")
    worked = any(line.speaker in ("tool", "choice") or explains(line.text) for line in lines)
    return spoken >= FEWEST_HUMAN_BYTES or worked or (is_sequel and bool(lines))
