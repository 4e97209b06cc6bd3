"""A dream whose questions are answered from outside: by the owner's agent, a script or the owner."""

import json
import time

from morrow.formats.delivery import size
from morrow.journal import dreams
from morrow.journal.dreams import OpenQuestion
from morrow.model.errors import NotFound
from morrow.model.history import new_id
from morrow.model.json import Json
from morrow.planning.check_words import asking_for_words, with_check_words
from morrow.planning.questions import SCHEMAS, Question, QuestionKind
from morrow.service.base.context import Context
from morrow.service.dreaming import agenda, commits
from morrow.service.dreaming.reports import report_view, tell_owner
from morrow.service.dreaming.state import SMALLEST_ROOM, Dream, Report, only_dream
from morrow.service.sessions.locate import locate, sessions_here

# Hosts cut a tool's result or a command's output that is longer.
MOST_BYTES = 30_000
# For the check words, the id, and what a host's tool wraps around a result.
_RESERVE = 1_000


def next_question(context: Context, history: bool = False) -> Json:
    """The question that waits in this project; if none does, the first of a new dream.

    With `history`, the dream reads the repository's commits too.
    """
    dreamer = agenda.as_dream(context, context.actor.via)
    if history:
        commits.require_commits(context)
    with only_dream(context):
        if history:
            commits.wish_for_history(dreamer)
        if waiting := _waiting(dreamer):
            asked, report = waiting
            if context.is_owner or not asked.question["about"].get("shows_proposals"):
                return _question_view(asked)
            # The owner's question is put again, in the form that an agent may read.
            report.calls -= 1
            return _go_on(context, Dream(dreamer, report, sessions_here(dreamer)))
        located = locate(dreamer)
        dream = Dream(dreamer, Report(context.actor.via, context.now()))
        dream.sessions = located.by_project.get(dreamer.project.key, [])
        dream.report.skip(located.left_out)
        agenda.begin(dream, time.monotonic() + context.settings.dream_seconds)
        return _go_on(context, dream)


def answer_question(context: Context, question_id: str, answer: str) -> Json:
    """Take an answer and return the next question. After a bad answer, the same one still waits."""
    dreamer = agenda.as_dream(context, context.actor.via)
    with only_dream(context):
        waiting = _waiting(dreamer)
        if waiting is None or waiting[0].id != question_id:
            raise NotFound(
                f"No question {question_id[:40]!r} waits for an answer here.",
                hint="`morrow dream next` gives the one that does.",
            )
        asked, report = waiting
        dream = Dream(dreamer, report, sessions_here(dreamer))
        report.state = "running"
        agenda.take_answer(dreamer, dream, Question(**asked.question), answer)
        dreams.close_questions(context.storage.journal, report.id)
        return _go_on(context, dream)


def in_words(step: Json) -> str:
    """A question, or the end of the dream, for a reader that takes text."""
    if step["id"] is None:
        return f"The dream is finished: {step['report']['summary']}. The owner reviews with `morrow review`."
    schema = json.dumps(step["schema"], separators=(",", ":"))
    return f"Question id: {step['id']}\nThe answer's schema: {schema}\n\n{step['prompt']}"


def _waiting(context: Context) -> tuple[OpenQuestion, Report] | None:
    journal = context.storage.journal
    asked = dreams.open_question(journal, context.project.key)
    found = dreams.reports(journal, prefix=asked.dream, states=["waiting"]) if asked else []
    return (asked, Report(**found[0])) if asked and found else None


def _go_on(context: Context, dream: Dream) -> Json:
    report = dream.report
    most = context.settings.dream_calls
    dream.shows_proposals = context.is_owner
    question = _fitting_question(dream)
    if question and report.calls < most:
        asked = OpenQuestion(new_id(), report.id, dream.context.project.key, question._asdict())
        dreams.put_question(context.storage.journal, asked)
        report.state = "waiting"
        agenda.count_call(dream, question)
        return _question_view(asked)
    report.stopped = f"dream_calls allows {most} questions" if question else ""
    agenda.finish(context, report, [dream], keep_if_empty=False)
    if not context.is_owner:
        tell_owner(context, report)
    return {"id": None, "report": report_view(context, vars(report))}


def _fitting_question(dream: Dream) -> Question | None:
    """The next question with its check words, made shorter until it fits as text and as JSON alike."""
    dream.most_bytes = MOST_BYTES - _RESERVE
    while question := agenda.next_question(dream):
        text, words = with_check_words(question.prompt)
        as_json = json.dumps(_view("", text, question.kind), ensure_ascii=False)
        excess = size(as_json) - (MOST_BYTES - _RESERVE // 4)
        if excess <= 0 or dream.most_room(question.kind) == SMALLEST_ROOM:
            about = question.about | {"check_words": words, "shows_proposals": dream.shows_proposals}
            return question._replace(prompt=text, about=about)
        dream.most_bytes -= min(excess, dream.most_room(question.kind) // 2) + _RESERVE // 4
    return None


def _question_view(asked: OpenQuestion) -> Json:
    return _view(asked.id, asked.question["prompt"], asked.question["kind"])


def _view(question_id: str, prompt: str, kind: QuestionKind) -> Json:
    return {"id": question_id, "prompt": prompt, "schema": asking_for_words(SCHEMAS[kind])}
