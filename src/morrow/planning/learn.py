"""Asking what sessions teach, and weighing each lesson against what is known."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime
from typing import NamedTuple

from morrow.formats.note import one_line, revise
from morrow.model.change import Change, Edit
from morrow.model.json import Json
from morrow.model.note import RULE_FIELDS, Note, Source
from morrow.model.times import local_day, time_text
from morrow.planning.evidence import ShownLine, find_quote, numbered
from morrow.planning.excerpts import ExcerptLine
from morrow.planning.known import KnownEntry, listed
from morrow.planning.lessons import fault_of, is_finding, lesson_of
from morrow.planning.plan import DreamPlan, Dropped, Lesson, PlannedChange, Rank
from morrow.planning.questions import ModelAnswer, Question, prompt
from morrow.planning.recurring import RECURRING_SESSIONS
from morrow.planning.wording import lost_sentences

TURNED_DOWN = "rejected or forgotten before"
IN_INSTRUCTIONS = "the agents' instructions say it already"
IN_MEMORY = "a note or proposal says it already"


class SessionPart(NamedTuple):
    """Consecutive lines of one session."""

    host: str
    session: str
    started: str
    lines: Sequence[ExcerptLine]


def question(
    parts: Sequence[SessionPart], known: Sequence[KnownEntry], marks: Json, now: datetime
) -> Question:
    rows: list[str] = []
    shown: list[ShownLine] = []
    for part in parts:
        rows.append("\n## A session")
        last_day = ""
        for line in part.lines:
            time = line.time or part.started
            if (day := local_day(time)) and day != last_day:
                rows.append(f"({date.fromisoformat(day):%A} {day})")
                last_day = day
            shown.append(ShownLine(part.host, part.session, time, str(line.turn), line.speaker, line.text))
            rows.append(numbered(len(shown), line))
    text = prompt("learn", now, known=listed(known), sessions="\n".join(rows))
    return Question("learn", text, {"lines": shown, "known": [entry.key for entry in known]}, marks)


def plan(
    asked: Question,
    answer: ModelAnswer,
    known: Mapping[str, KnownEntry],
    was_given: Callable[[str, Source], bool],
    now: datetime,
) -> DreamPlan:
    """What an answer's lessons come to.

    `was_given` says whether the note at a path had reached a source's session by then.
    """
    made = DreamPlan()
    lines = [ShownLine(*line) for line in asked.about["lines"]]
    keys = dict(enumerate(asked.about["known"], 1))
    for item in answer.items["lessons"]:
        evidence = [found for cited in item["evidence"] if (found := find_quote(cited, lines))]
        related = known.get(keys.get(item["known"], "")) if item["relation"] != "new" else None
        if fault := fault_of(item, evidence, now):
            made.dropped.append(Dropped(fault, "create", (item["name"],)))
            continue
        lesson = lesson_of(item, evidence)
        if related is None:
            made.lessons.append(lesson)
        elif item["relation"] == "replaces" and related.state != "saved":
            # The agent's finding overtakes nothing that the human said.
            overtakes = related.state == "waiting" and (not lesson.wait or is_finding(related.note))
            made.lessons.append(lesson._replace(replaces=related.key if overtakes else ""))
        elif related.state == "saved" and (not lesson.wait or item["relation"] == "replaces"):
            given = any(was_given(related.key, source) for source in lesson.sources)
            planned = _on_note(related.note, lesson, _with_real_check(item, lines), now, given=given)
            made.changes.append(planned._replace(weakens=lesson.weakens and planned.rank != Rank.SOURCES))
        else:
            add_repeat(made, lesson, related)
    return made


def add_repeat(made: DreamPlan, lesson: Lesson, same: KnownEntry) -> None:
    """Plan for a lesson that is known already: it is more evidence if the human said it, and is otherwise dropped."""
    if same.state == "saved" and not lesson.wait:
        made.changes.append(_with_sources(same.note, lesson.sources))
    elif same.state == "waiting" and not lesson.wait:
        made.seconded.append((same.key, lesson.sources))
    else:
        reason = {"declined": TURNED_DOWN, "instructions": IN_INSTRUCTIONS}.get(same.state, IN_MEMORY)
        made.dropped.append(Dropped(reason, "create", (lesson.name,)))


def _with_real_check(item: Json, lines: Sequence[ShownLine]) -> Json:
    """The lesson, with its check only if that is a command that ran or that the human named."""
    is_real = any(
        one_line(item["target"]) in line.text for line in lines if line.speaker in ("human", "tool")
    )
    return item if item["stronger"] != "check" or is_real else item | {"stronger": "pin"}


def _with_sources(note: Note, sources: tuple[Source, ...]) -> PlannedChange:
    edit = Edit(note.path, note.text, revise(note.text, sources=sources))
    return PlannedChange(Change("update", (edit,), "Said again.", sources), Rank.SOURCES)


def _on_note(note: Note, lesson: Lesson, item: Json, now: datetime, *, given: bool) -> PlannedChange:
    if item["relation"] == "replaces":
        return _superseding(note, lesson, now)
    sessions = {source.session for source in (*note.sources, *lesson.sources) if source.quote}
    if item["relation"] == "corrected_again" and (given or len(sessions) >= RECURRING_SESSIONS):
        why = "although the session had this note" if given else f"in {len(sessions)} sessions now"
        reason = f"You corrected this again, {why}. {lesson.reason}"
        change = Change("update", (_strengthened(note, lesson, item, now),), reason, lesson.sources)
        return PlannedChange(change, Rank.REPEATED_CORRECTION, "a stronger form of a rule")
    return _with_sources(note, lesson.sources)


def _superseding(note: Note, lesson: Lesson, now: datetime) -> PlannedChange:
    values = {
        "updated": time_text(now),
        "description": lesson.description,
        "expires": lesson.expires or None,
        "relations": list(lesson.relations) or None,
    }
    text = revise(note.text, values, body=lesson.text, sources=lesson.sources)
    change = Change("supersede", (Edit(note.path, note.text, text),), lesson.reason, lesson.sources)
    if local_day(max(source.time for source in lesson.sources)) < local_day(note.updated):
        return PlannedChange(
            change._replace(action="conflict"), Rank.LIKELY_LESSON, "the note is newer than this"
        )
    halved = 2 * len(lesson.text) < len(note.body)
    return PlannedChange(
        change, Rank.CONTRADICTION, lesson.wait or ("drops most of the note" if halved else "")
    )


def _strengthened(note: Note, lesson: Lesson, item: Json, now: datetime) -> Edit:
    values: dict[str, object] = {"updated": time_text(now)}
    form = item["stronger"]
    target = one_line(item["target"])
    body = None
    if form in RULE_FIELDS and target and not getattr(note, form):
        values[form] = target
    elif form == "reword" or note.pinned:
        body = "\n\n".join([lesson.text, *lost_sentences([note.body], lesson.text)])
    else:
        values["pinned"] = True
    return Edit(note.path, note.text, revise(note.text, values, body=body, sources=lesson.sources))
