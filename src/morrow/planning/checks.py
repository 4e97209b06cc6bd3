"""Which test and lint commands are a project's habits, and have earned a place as checks. No model is needed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from morrow.model.names import slug
from morrow.model.note import Cues, Source
from morrow.planning.plan import Lesson, Rank
from morrow.transcripts.outcomes import has_failed
from morrow.transcripts.session import Turn

CHECK_SESSIONS = 3
MAX_CHECKS = 3

_TASK = r"(?:tests?|lint|check|typecheck|type-check|clippy|vet|verify)(?:[:-](?:all|unit|ci|types|check))?"
_TOOL = (
    r"pytest|mypy|pyright|tox|nox|flake8|eslint|tsc|jest|vitest run|rspec|rubocop|phpunit|ruff check"
    r"|golangci-lint run"
)
_RUNNER = r"make|just|task|cargo|go|dotnet|mix|swift|mvn|gradle|\./gradlew|npm|pnpm|yarn|bun|deno|mise"
_HABIT = rf"(?P<tool>{_TOOL})|(?P<runner>{_RUNNER})(?: run)? (?P<task>{_TASK})"
_NAMED = re.compile(rf"(?<![\w-])(?:{_HABIT})(?![\w:-])")
# The whole suite only: a command that names a file or a test belongs to one task. Only a change of folder may come
# before it, since a check would not have whatever else the line had set up.
_RUN = re.compile(
    r"(?:cd (?P<folder>[^;&|\n]+?) && )?"
    r"(?P<command>(?:(?:uv|poetry|pipenv) run |npx |(?:bundle|pnpm) exec )?(?:python3? -m |\.?venv/bin/)?"
    rf"(?:{_HABIT})"
    r"(?: (?:-(?!-(?:fix|write|watch|update|help|version|co|lf|last)|[huwk]\b)[\w-]+(?:=\w+)?"
    r"|\./\.\.\.|\.|src/?|tests?/?))*)"
    r"(?: 2>&1)?(?: \| (?:tail|head)[ \w-]*)?"
)
_NOT_INSTALLED = re.compile(
    r"command not found|No module named|No rule to make|[Mm]issing script|not recognized"
)


class CheckEvent(NamedTuple):
    """A habit's command passed, failed on the agent's change, or was asked for by the human."""

    outcome: Literal["passed", "caught", "asked"]
    source: Source


def habit_of(command: str) -> str:
    """What all spellings of one check share: `pytest` for `uv run pytest -q`. Any other command is itself."""
    named = _NAMED.search(command)
    if named is None:
        return command
    return named["tool"] or f"{named['runner']} {named['task']}"


def events_in(turn: Turn, folder: str, *, has_edited: bool) -> Iterator[tuple[str, str]]:
    """The outcome and command of each check that a turn ran in `folder`, or that the human told the agent to run."""
    if turn.role == "human":
        for sentence in re.split(r"[.!?]\s|\n", turn.text) if _NAMED.search(turn.text) else ():
            if re.search(r"(?i)\b(?:run|must pass|make sure)\b", sentence) and not _is_denial(sentence):
                yield from (("asked", named[0]) for named in _NAMED.finditer(sentence))
        return
    run = _RUN.fullmatch(turn.command.strip())
    if run is None or turn.memory or (run["folder"] and run["folder"].strip("\"'").rstrip("/") != folder):
        return
    if not has_failed(turn):
        yield "passed", run["command"]
    elif has_edited and not _NOT_INSTALLED.search(turn.text):
        yield "caught", run["command"]


def earned_checks(events: Iterable[CheckEvent]) -> Iterator[Lesson]:
    """One check for each habit of several sessions that caught a fault or was asked for, in its usual spelling."""
    habits: defaultdict[str, list[CheckEvent]] = defaultdict(list)
    for event in events:
        habits[habit_of(event.source.quote)].append(event)
    lessons = (_check(habit, seen) for habit, seen in sorted(habits.items(), key=lambda pair: -len(pair[1])))
    return filter(None, lessons)


def _check(habit: str, events: list[CheckEvent]) -> Lesson | None:
    passes = [event.source for event in reversed(events) if event.outcome == "passed"]
    grounds = next((event for event in reversed(events) if event.outcome != "passed"), None)
    sessions = len({source.session for source in passes})
    if sessions < CHECK_SESSIONS or grounds is None:
        return None
    [(command, _)] = Counter(source.quote for source in passes).most_common(1)
    why = "you asked for it" if grounds.outcome == "asked" else "it caught a fault in an agent's change"
    text = f"`{command}` must pass before a change is finished."
    return Lesson(
        name=slug(f"{habit} must pass"),
        text=text,
        description=text,
        type="feedback",
        scope="project",
        sources=(grounds.source, *[source for source in passes if source.quote == command][:CHECK_SESSIONS]),
        reason=f"It was run in {sessions} sessions, and {why}.",
        rank=Rank.CHECK,
        check=command,
        cues=Cues(commands=("git commit",)),
    )


def _is_denial(sentence: str) -> bool:
    return re.search(r"(?i)\b(?:not|never|no need|stop|skip)\b|n['’]t\b", sentence) is not None
