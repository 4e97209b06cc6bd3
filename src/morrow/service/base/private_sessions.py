"""The sessions that ran with Morrow off or read-only. Their transcripts are never dreamt, searched or handed off.

Each is a file in the top home, so that the record holds for every drive and outlasts a journal's repair. It has a
line for each of the session's hooks, which tells when the session was at work.
"""

import json
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import zip_longest
from typing import Any, NamedTuple

from morrow.config.environment import Environment
from morrow.model.change import Actor
from morrow.model.errors import InvalidInput

FOLDER = "private-sessions"
# A session that was killed never says that its turn is over.
_SILENT_SECONDS = 15 * 60


class Spell(NamedTuple):
    """A time when a private session was at work, in seconds since 1970 as for a file."""

    start: float
    end: float
    host: str
    folder: str


def keep_private(environment: Environment, actor: Actor, *, is_at_work: bool) -> None:
    """Record the session if its mode asks for that. A misspelt mode does too."""
    with suppress(InvalidInput):
        if environment.mode == "on":
            return
    if re.fullmatch(r"\w[\w.-]{0,199}", actor.session):
        environment.base.mkdir(mode=0o700, parents=True, exist_ok=True)
        (environment.base / FOLDER).mkdir(exist_ok=True)
        with (environment.base / FOLDER / actor.session).open("a", encoding="utf-8") as record:
            record.write(json.dumps([time.time(), is_at_work, actor.via, str(environment.cwd)]) + "\n")


def private_sessions(environment: Environment) -> set[str]:
    with suppress(FileNotFoundError):
        return {path.name for path in (environment.base / FOLDER).iterdir()}
    return set()


def at_work_until(environment: Environment, session: str) -> float:
    """The latest that one of the session's spells can end. Its record is not read."""
    return (environment.base / FOLDER / session).stat().st_mtime + _SILENT_SECONDS


def spells_of(environment: Environment, session: str) -> Iterator[Spell]:
    """From each hook of the session to its next, unless the first ended a turn."""
    hooks: list[list[Any]] = []
    for line in (environment.base / FOLDER / session).read_bytes().splitlines():
        # A full disk may have cut it short.
        with suppress(ValueError):
            hooks.append(json.loads(line))
    for (start, is_at_work, host, folder), following in zip_longest(hooks, hooks[1:]):
        if is_at_work:
            yield Spell(start, following[0] if following else start + _SILENT_SECONDS, host, folder)
