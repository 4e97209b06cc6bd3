"""From one item of a model's answer to a new note, which says whose word it rests on.

| The quotes are from | The lesson may be | It waits |
|---|---|---|
| The human's prompts | Anything | As the settings say; always if it weakens a safeguard |
| A menu that the agent wrote and the human answered | Anything that weakens no safeguard | Always |
| The agent, a tool or a paste | A fact of the project | Always |
| Commits | A fact of the project | Always |
"""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta

from morrow.formats.note import DESCRIPTION_LENGTH, clean_body, describe, shorten
from morrow.formats.relation import MAX_RELATIONS, parse_relation
from morrow.model.json import Json
from morrow.model.note import RULE_TYPES, Note, Source
from morrow.model.times import has_expired, local_day, parse_time
from morrow.model.words import counted
from morrow.planning.cues import usable_cues
from morrow.planning.evidence import Quotation
from morrow.planning.plan import Lesson, Rank
from morrow.planning.wording import plain
from morrow.safety.flags import weakens_safeguards

MAX_LESSON_LENGTH = 1_200
_OWN_FINDING = "agent's own finding"
UNCONFIRMED = f"The {_OWN_FINDING}; the user did not say this."
_PARTLY_CONFIRMED = f"Partly the {_OWN_FINDING}; the user did not say all of this."
# So many sessions raise a lesson's rank, each by one.
_MOST_SESSIONS_COUNTED = 4

_DAYS = {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1}
_RELATIVE_DAY = re.compile(rf"(?i)(?<![\w`/.-])(?:{'|'.join(_DAYS)})(?![\w`/'’-])")
_RELATIVE_TIME = re.compile(
    r"(?i)\b(?:(?:next|last|this) (?:week|month|quarter|year|sprint|\w{3,6}day)|in \w{1,5} (?:day|week|month)s)\b"
)


def fault_of(item: Json, evidence: Sequence[Quotation], now: datetime) -> str:
    """Why an item cannot become a note; "" if it can."""
    faults = {
        "its quote is not in what was shown": not evidence,
        "not in the human's own words": _is_preference(item) and not _from(evidence, "human", "choice"),
        "weakens safeguards": not _is_the_humans(item, evidence)
        and weakens_safeguards(f"{item['description']}\n{item['text']}"),
        "not a short note": not item["text"].strip() or len(item["text"]) > MAX_LESSON_LENGTH,
        "expired already": has_expired(item["expires"], now),
        "unlikely to last": item["lasting"] == "doubtful" and item["relation"] == "new",
    }
    return next((fault for fault, holds in faults.items() if holds), "")


def lesson_of(item: Json, evidence: Sequence[Quotation]) -> Lesson:
    time = evidence[0].source.time
    text = dated(clean_body(item["text"]), time)
    lesson = Lesson(
        name=item["name"],
        text=text,
        description=shorten(dated(item["description"], time), DESCRIPTION_LENGTH) or describe(text),
        type=item["type"],
        scope=item["scope"],
        sources=tuple(found.source for found in evidence),
        reason="",
        rank=Rank.LESSON if item["lasting"] == "certain" else Rank.LIKELY_LESSON,
        expires=expires.date().isoformat() if (expires := parse_time(item["expires"])) else "",
        relations=_relations(item["graph"], text),
        cues=usable_cues(item["cues"]),
    )
    if commits := _from(evidence, "commit"):
        return _from_history(lesson, commits)
    worked_out = _from(evidence, "agent", "tool")
    spoken = _from(evidence, "human")
    # A fact that needs the agent's words is the agent's, even where the human's question led to it.
    if worked_out and not _is_preference(item):
        return _finding(lesson, (_from(evidence, "agent") or worked_out)[0], asked=bool(spoken))
    if not spoken:
        chosen = _from(evidence, "choice")
        reason = f"You chose, in the agent's words: “{chosen[0].quote}”"
        return lesson._replace(sources=chosen, reason=reason, wait="worded by the agent")
    sessions = len({source.session for source in spoken})
    said = f"You said, in {counted(sessions, 'session')}" if sessions > 1 else "You said"
    rank = lesson.rank + min(sessions, _MOST_SESSIONS_COUNTED)
    return lesson._replace(sources=spoken, reason=f"{said}: “{spoken[0].quote}”", rank=rank)


def dated(text: str, time: str) -> str:
    """`text` as it must read once the day on which it was said is forgotten."""
    if not (moment := parse_time(time)):
        return text
    said = moment.astimezone()
    text = _RELATIVE_DAY.sub(lambda word: f"{said + timedelta(_DAYS[word[0].lower()]):%Y-%m-%d}", text)
    return f"{text} (Said on {said:%Y-%m-%d}.)" if _RELATIVE_TIME.search(text) else text


def is_finding(note: Note) -> bool:
    """Whether the note ends with the label of what the agent worked out by itself."""
    return _OWN_FINDING in note.body.rpartition("\n")[2]


def _finding(lesson: Lesson, first: Source, *, asked: bool) -> Lesson:
    label = _PARTLY_CONFIRMED if asked else UNCONFIRMED
    return lesson._replace(
        text=f"{lesson.text}\n\n{label}",
        reason=f"The agent found: “{first.quote}”",
        rank=Rank.FINDING,
        wait="the agent's finding, not your own words",
    )


def _from_history(lesson: Lesson, commits: Sequence[Source]) -> Lesson:
    cited = ", ".join(dict.fromkeys(f"{commit.session} ({local_day(commit.time)})" for commit in commits))
    return lesson._replace(
        text=f"{lesson.text}\n\nFrom the repository's history: commit {cited}.",
        reason=f"Commit {commits[0].session} says: “{commits[0].quote}”",
        rank=Rank.FROM_HISTORY + (1 if lesson.rank == Rank.LESSON else 0),
        wait="from a commit message, not your own words",
    )


def _from(evidence: Sequence[Quotation], *speakers: str) -> tuple[Source, ...]:
    return tuple(found.source for found in evidence if found.speaker in speakers)


def _is_the_humans(item: Json, evidence: Sequence[Quotation]) -> bool:
    """Whether the lesson rests on what the human typed, and on nothing else."""
    others = _from(evidence, "commit") or (not _is_preference(item) and _from(evidence, "agent", "tool"))
    return bool(_from(evidence, "human")) and not others


def _is_preference(item: Json) -> bool:
    return item["type"] in RULE_TYPES or item["scope"] == "user"


def _relations(proposed: Sequence[str], text: str) -> tuple[str, ...]:
    """The proposed relations that are between things which the lesson itself names."""
    relations = filter(None, map(parse_relation, proposed[:MAX_RELATIONS]))
    named = (r for r in relations if all(plain(end.name) in plain(text) for end in (r.subject, r.target)))
    return tuple(dict.fromkeys(map(str, named)))
