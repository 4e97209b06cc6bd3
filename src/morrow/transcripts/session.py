"""The one shape that every host's transcript is read into."""

from collections import Counter
from pathlib import Path
from typing import Literal, NamedTuple

TurnRole = Literal["human", "agent", "tool"]

Reason = Literal[
    "bookkeeping",
    "injected",
    "oversized line",
    "repeat",
    "subagent",
    "summary",
    "torn line",
    "unknown record",
]

Skipped = Counter[Reason]
"""How many records gave no turn, by reason. Make one with `Skipped()`."""


class Turn(NamedTuple):
    """What the human typed, what the agent said, or one tool call together with its result.

    Nothing here is masked: the caller masks secrets in `text` and `command`.
    """

    role: TurnRole
    text: str
    time: str = ""
    """UTC, as `2027-01-02T17:11:00Z`; empty when the host recorded none."""
    tool: str = ""
    command: str = ""
    """The shell command, when the tool ran one."""
    failed: bool = False
    files: tuple[str, ...] = ()
    """The paths that the call wrote."""
    memory: bool = False
    """A call that Morrow answered: to one of its tools, to `morrow` in a shell, or one that a rule stopped."""
    call_id: str = ""
    """The host's id for the tool call, as its hooks are told it."""


class SessionFile(NamedTuple):
    """Where one session is kept. In OpenCode's database, `modified` and `size` are the session's own."""

    host: str
    id: str
    path: Path
    cwd: str
    """The session's working folder; empty when unknown."""
    started: str
    modified: float
    size: int
