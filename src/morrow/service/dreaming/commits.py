"""A dream's work on the repository's history. A commit's mark says that a model has judged it."""

from collections.abc import Sequence
from datetime import UTC, datetime
from posixpath import basename

from morrow.drive.git_program import Git, GitFailed
from morrow.journal import dreams
from morrow.model.errors import InvalidInput
from morrow.model.times import time_text
from morrow.planning import history
from morrow.planning.evidence import cost_of
from morrow.planning.excerpts import ExcerptLine
from morrow.planning.history import LoggedCommit, TellingCommit
from morrow.planning.known import closest
from morrow.planning.plan import DreamPlan
from morrow.planning.questions import ModelAnswer, Question
from morrow.service.base.context import Context
from morrow.service.dreaming.known import known_to_show, share_room
from morrow.service.dreaming.learning import lessons_from
from morrow.service.dreaming.state import Dream

MOST_COMMITS = 5_000
ID_LENGTH = 12

# No message can hold a NUL, so none can forge a field. The names of the files follow the last one.
_FORMAT = "--format=%x00%H%x00%at%x00%an%x00%s%x00%b%x00"


def count_commits(context: Context) -> int:
    """How many commits a dream would look over here; 0 outside a repository."""
    try:
        return int(_git(context, "rev-list", "--count", f"--max-count={MOST_COMMITS}", "HEAD", "--"))
    except (GitFailed, OSError):
        return 0


def require_commits(context: Context) -> None:
    if not count_commits(context):
        raise InvalidInput("There is no git history here.", hint="Run this in a repository that has commits.")


def wish_for_history(context: Context) -> None:
    """Have this project's next dream that has a model read the history too."""
    dreams.put_marks(context.storage.journal, {wish_key(context): True})


def was_ever_wished_for(context: Context) -> bool:
    return dreams.mark(context.storage.journal, wish_key(context)) is not None


def wish_key(context: Context) -> str:
    return f"history wanted {context.project.key}"


def backlog(dream: Dream) -> list[TellingCommit]:
    """The commits that a model has yet to judge, newest first; none unless the history was asked for."""
    if not dream.mark(wish_key(dream.context)):
        return []
    if dream.commits is None:
        dream.commits = _telling_commits(dream)
    judged = dream.marks_under(_key(dream, ""))
    return [telling for telling in dream.commits if _key(dream, telling.commit.id) not in judged]


def next_question(dream: Dream) -> Question | None:
    if not (waiting := [t for t in backlog(dream) if _key(dream, t.commit.id) not in dream.given_up]):
        return None
    known = known_to_show(dream)
    room, room_for_known = share_room(dream, "history", known)
    lines: dict[str, ExcerptLine] = {}
    for telling in waiting:
        line = history.line_of(telling, dream.mask)
        if (room := room - cost_of(line)) < 0 and lines:
            break
        lines[telling.commit.id] = line
    shown = closest(known, " ".join(line.text for line in lines.values()), set(lines), room_for_known)
    marks = {_key(dream, commit): True for commit in lines}
    return history.question(lines, shown, marks, dream.context.clock())


def plan_from(dream: Dream, asked: Question, answer: ModelAnswer) -> DreamPlan:
    dream.report.commits_read += len(asked.marks)
    return lessons_from(dream, asked, history.as_plain_facts(answer))


def _telling_commits(dream: Dream) -> list[TellingCommit]:
    try:
        commits = _read_commits(dream.context)
        tracked = _git(dream.context, "ls-tree", "-r", "-z", "--name-only", "HEAD").split("\0")
    except (GitFailed, OSError) as error:
        dream.report.warn(dream.mask(f"The history could not be read: {error}"))
        return []
    # By name alone, so that a file which has only moved is not taken for gone.
    names = set(map(basename, tracked))
    return list(history.telling_commits(commits, lambda path: basename(path) in names))


def _read_commits(context: Context) -> list[LoggedCommit]:
    # The repository's own settings must start no program and change no field.
    plain = (
        "--no-show-signature",
        "--no-ext-diff",
        "--no-renames",
        "--no-color",
        "--no-notes",
        "--encoding=UTF-8",
    )
    log = _git(
        context,
        "-c",
        "core.quotePath=false",
        "log",
        f"--max-count={MOST_COMMITS}",
        _FORMAT,
        "--name-only",
        *plain,
        "HEAD",
        "--",
    )
    fields = log.split("\0")[1:]
    per_record = _FORMAT.count("%x00")
    return [_commit(fields[start : start + per_record]) for start in range(0, len(fields), per_record)]


def _commit(fields: Sequence[str]) -> LoggedCommit:
    full_id, seconds, author, subject, body, files = fields
    is_date = seconds.isdecimal() and len(seconds) <= 11
    time = time_text(datetime.fromtimestamp(int(seconds), UTC)) if is_date else ""
    return LoggedCommit(
        full_id[:ID_LENGTH], time, author, subject, body, tuple(filter(None, files.split("\n")))
    )


def _git(context: Context, *words: str) -> str:
    return Git(context.project.root, context.environment.variables).run(*words)


def _key(dream: Dream, commit: str) -> str:
    return f"commit {dream.context.project.key} {commit}"
