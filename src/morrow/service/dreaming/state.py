"""One dream under way: its report so far, and its marks of what has been read."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from morrow.files import locked
from morrow.journal import dreams
from morrow.model.errors import Busy
from morrow.model.history import new_id
from morrow.model.json import Json
from morrow.planning.history import TellingCommit
from morrow.planning.plan import Dropped
from morrow.planning.questions import QuestionKind, wording_bytes
from morrow.service.base.context import Context
from morrow.service.sessions.masking import masker_for_models
from morrow.transcripts.session import SessionFile

SMALLEST_WINDOW = 2_000
SMALLEST_ROOM = 1_000
MOST_DROPPED_NAMED = 200


@dataclass
class Report:
    """What one dream read, spent and did. It names notes and proposals but holds none of their text."""

    model: str
    started: str
    id: str = field(default_factory=new_id)
    # running, waiting (for an answer), done, stopped (at a limit), failed or interrupted
    state: str = "running"
    doing: str = ""
    finished: str = ""
    dry_run: bool = False
    projects: list[str] = field(default_factory=list)
    sessions_found: int = 0
    sessions_read: int = 0
    sessions_learnt_from: int = 0
    sessions_with_nothing_to_keep: int = 0
    # The backlog: what no model has seen yet.
    sessions_left: int = 0
    notes_left: int = 0
    commits_left: int = 0
    notes_read: int = 0
    notes_cued: int = 0
    commits_read: int = 0
    bytes_read: int = 0
    bytes_sent: int = 0
    calls: int = 0
    tokens: int = 0
    cost_usd: float | None = None
    applied: list[Json] = field(default_factory=list)
    proposed: list[Json] = field(default_factory=list)
    skipped: dict[str, int] = field(default_factory=dict)
    dropped: dict[str, int] = field(default_factory=dict)
    dropped_proposals: list[Json] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    stopped: str = ""

    def skip(self, counts: Mapping[Any, int]) -> None:
        self.skipped = dict(Counter(self.skipped) + Counter(counts))

    def drop(self, dropped: Dropped) -> None:
        self.dropped[dropped.reason] = self.dropped.get(dropped.reason, 0) + 1
        if dropped.action and len(self.dropped_proposals) < MOST_DROPPED_NAMED:
            self.dropped_proposals.append(dropped._asdict() | {"names": list(dropped.names)})

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    @property
    def is_empty(self) -> bool:
        return not (self.calls or self.sessions_read or self.applied or self.proposed or self.failed)


@dataclass
class Dream:
    """`context` acts as the dream in one project; the dream's other projects share the rest."""

    context: Context
    report: Report
    sessions: list[SessionFile] = field(default_factory=list)
    progress: Callable[[str], None] | None = None
    # Marks of a dry run, which are never stored, and marks whose question has failed in this dream.
    unstored: Json = field(default_factory=dict)
    given_up: set[str] = field(default_factory=set)
    # The most that whoever answers can take in at once, if there is such a limit.
    most_bytes: int | None = None
    # False when an agent answers, since what waits or was turned down must not reach its session.
    shows_proposals: bool = True
    # The history, once it has been read.
    commits: list[TellingCommit] | None = None

    @cached_property
    def mask(self) -> Callable[[str], str]:
        return masker_for_models(self.context)

    @property
    def window(self) -> int:
        """The bytes of material that the settings allow a question.

        A token is three bytes or more, so a day's tokens always pay for a question.
        """
        settings = self.context.settings
        return max(SMALLEST_WINDOW, min(settings.dream_window, settings.dream_tokens))

    def most_room(self, kind: QuestionKind) -> int:
        """The bytes that a question can take beside its own wording, whatever the settings say."""
        if self.most_bytes is None:
            return sys.maxsize
        return max(SMALLEST_ROOM, self.most_bytes - wording_bytes(kind))

    def room(self, kind: QuestionKind) -> int:
        return min(self.window, self.most_room(kind))

    def marks_under(self, prefix: str) -> Json:
        unstored = {key: value for key, value in self.unstored.items() if key.startswith(prefix)}
        return dreams.marks_under(self.context.storage.journal, prefix) | unstored

    def is_first_time(self, event: str) -> bool:
        """True once in a dream for each event. It is a mark, since each answer may come to another process."""
        is_first = self.mark(f"counted {event}") != self.report.id
        if is_first:
            self.set_marks({f"counted {event}": self.report.id})
        return bool(is_first)

    def was_refused(self, key: str) -> bool:
        return bool(self.mark(refusal_key(key)))

    def mark(self, key: str) -> Any:
        return self.unstored[key] if key in self.unstored else dreams.mark(self.context.storage.journal, key)

    def set_marks(self, marks: Json) -> None:
        if self.report.dry_run:
            self.unstored.update(marks)
        else:
            dreams.put_marks(self.context.storage.journal, marks)

    def save(self) -> None:
        stored: Json = vars(self.report) | ({"applied": [], "proposed": []} if self.report.dry_run else {})
        dreams.put_report(self.context.storage.journal, stored)

    def tell(self, doing: str) -> None:
        self.report.doing = doing
        self.save()
        if self.progress:
            self.progress(doing)


def refusal_key(key: str) -> str:
    """The mark which says that a model refused the material of the mark `key`."""
    return f"refused {key}"


@contextmanager
def only_dream(context: Context, seconds: float = 1.0) -> Iterator[None]:
    """Hold the lock that lets one dream run at a time.

    It is not the write lock: notes can be saved and recalled while a model thinks.
    """
    context.storage.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(context.storage.home / "dream.lock", seconds))
        except Busy:
            raise Busy("Another dream is running.", hint="`morrow dream log` shows how far it is.") from None
        journal = context.storage.journal
        for report in dreams.reports(journal, states=["running"]):
            dreams.put_report(journal, report | {"state": "interrupted", "doing": ""})
        yield
