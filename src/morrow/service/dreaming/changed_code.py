"""A dream's work on notes whose cited code has changed."""

import hashlib
import json
from collections.abc import Iterator

from morrow.formats.delivery import size
from morrow.formats.note import clean_body, shorten
from morrow.journal.dreams import note_mark
from morrow.model.change import Change, Edit
from morrow.model.errors import InvalidInput
from morrow.model.json import Json
from morrow.model.note import Note
from morrow.planning import tidy
from morrow.planning.plan import DreamPlan, Dropped, PlannedChange, Rank
from morrow.planning.questions import ModelAnswer, Question, prompt
from morrow.planning.wording import digest
from morrow.safety.flags import weakens_safeguards
from morrow.service.base.context import Context
from morrow.service.dreaming.known import open_notes
from morrow.service.dreaming.state import Dream
from morrow.service.notes.citations import cited_code, verdict_of
from morrow.service.write.anchoring import anchored


def next_question(dream: Dream) -> Question | None:
    """Stale notes with their code as it is today. One is shown again only when it or the code has changed."""
    shown: list[str] = []
    notes = []
    marks = {}
    room = dream.room("recite")
    for note, text in _stale(dream.context):
        key = note_mark("recited", note.path)
        seen = hashlib.sha256(text.encode("utf-8")).hexdigest()[:12]
        if key not in dream.given_up and dream.mark(key) != seen and size(text) <= room:
            room -= size(text)
            shown.append(f"[{len(shown) + 1}] {text}")
            notes.append([note.path, digest(note)])
            marks[key] = seen
    if not shown:
        return None
    text = prompt("recite", dream.context.clock(), notes="\n".join(shown))
    return Question("recite", text, {"notes": notes}, marks)


def plan_from(dream: Dream, asked: Question, answer: ModelAnswer) -> DreamPlan:
    context = dream.context
    plan = DreamPlan()
    notes = tidy.numbered(asked, {note.path: note for note in _citing(context)})
    for fix in answer.items["fixes"]:
        if (note := notes.pop(fix["note"], None)) is None:
            plan.dropped.append(Dropped(tidy.MISSING_NOTE))
        elif weakens_safeguards(fix["text"]) and not weakens_safeguards(note.body):
            plan.dropped.append(Dropped("weakens safeguards", "update", (note.name,)))
        else:
            try:
                plan.changes.append(_fixed(context, note, fix))
            except InvalidInput:
                plan.dropped.append(Dropped("cites a place that does not exist", "update", (note.name,)))
    return plan


def _citing(context: Context) -> list[Note]:
    """The notes that cite code; none if the project's folder is gone."""
    if not context.project.root.is_dir():
        return []
    folders = [context.project.workspace_folder, context.project.folder]
    return [note for folder in folders for note in open_notes(context, folder) if note.cite]


def _stale(context: Context) -> Iterator[tuple[Note, str]]:
    for note in _citing(context):
        verdict = verdict_of(context, note)
        if verdict.stale and not verdict.branch:
            places = [
                {"cited": finding.described, "state": finding.state, "today": cited_code(context, finding)}
                for finding in verdict.findings
            ]
            yield (
                note,
                json.dumps({"name": note.name, "text": note.body, "cites": places}, ensure_ascii=False),
            )


def _fixed(context: Context, note: Note, fix: Json) -> PlannedChange:
    reason = shorten(fix["reason"], tidy.REASON_LENGTH)
    if fix["action"] == "retire":
        return tidy.retired(note, reason, Rank.CITATION)
    body = clean_body(fix["text"]) or note.body
    text = tidy.rewritten(note, body, "", {}, context.clock())
    root = context.project.root
    text = anchored(
        context, note.path, note.text, text, [str(root / place) for place in fix["cite"] or note.cite]
    )
    return PlannedChange(
        Change("update", (Edit(note.path, note.text, text),), reason), Rank.CITATION, "cited code changed"
    )
