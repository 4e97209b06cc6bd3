"""`morrow hook HOST`: a host's payload in, its JSON out. Whatever is wrong, it exits 0 with valid output."""

import json
import os
import sqlite3
import sys
from contextlib import closing, suppress
from pathlib import Path

from morrow.config.drives import base_of
from morrow.config.environment import given_home
from morrow.hosts.answer import Answer, Payload
from morrow.hosts.dialects import dialect_of
from morrow.hosts.events import BEFORE_TOOL, HANDLERS, PROMPTS, STARTS, answer_event
from morrow.hosts.payloads import MAX_PAYLOAD_BYTES, checked, parsed, payload_lines
from morrow.hosts.session_folder import session_context
from morrow.hosts.standing_back import firing_host, stands_back
from morrow.model.change import Actor
from morrow.model.errors import MorrowError
from morrow.model.hosts import HOSTS, Host
from morrow.model.json import Json
from morrow.model.shell_marks import has_any
from morrow.service.base.open_drives import OpenDrives

FAILURE_FILE = "hook-failure.txt"
_LOCK_SECONDS = 1.5


def run_hook(wired_for: str, home: str | None) -> None:
    """Answer the one payload on standard input."""
    with closing(Hooks(wired_for, home)) as hooks:
        host, output = hooks.output(sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1))
    with suppress(OSError):
        if "systemMessage" in output and _takes_progress_lines(host):
            print(json.dumps({"type": "progress", "message": output.pop("systemMessage")}))
        print(json.dumps(output), flush=True)


def stream_hooks(wired_for: str, home: str | None) -> None:
    """Answer each line of standard input with one line, until it closes."""
    with closing(Hooks(wired_for, home, long_lived=True)) as hooks, suppress(BrokenPipeError):
        for line in payload_lines(sys.stdin.buffer):
            _, output = hooks.output(line)
            print(json.dumps(output), flush=True)


class Hooks:
    """Answers one host's events. Only open files are kept between them: drive, project and settings are not."""

    def __init__(self, wired_for: str, home: str | None, *, long_lived: bool = False) -> None:
        self._wired_for = HOSTS[wired_for]
        self._home = home
        self._drives = OpenDrives(home, long_lived=long_lived, lock_seconds=_LOCK_SECONDS)

    def output(self, data: bytes) -> tuple[Host, Json]:
        """The host that sent the payload, and the answer in its form."""
        host = self._wired_for
        event = ""
        payload: Payload = {}
        try:
            sent = parsed(data)
            host = firing_host(host, sent, os.environ)
            payload = checked(dialect_of(host).translated(sent))
            event = str(payload.get("hook_event_name"))
            answer = self._answer(host, event, payload)
        except Exception as error:
            from morrow.transcripts.chat_syntax import parse_request

            self.close()
            answer = _failure(error, event, base_of(given_home(self._home)))
            # Told every time, or the owner would believe that the note was saved.
            if parse_request(str(payload.get("prompt"))) and event in PROMPTS:
                answer = Answer(reply=f"That was not done: {_cause(error)}")
            if event in BEFORE_TOOL:
                from morrow.hosts.last_resort import last_refusal

                answer = answer._replace(denial=last_refusal(host, payload, self._home))
        return host, dialect_of(host).output(host, event, answer)

    def close(self) -> None:
        with suppress(OSError, sqlite3.Error):
            self._drives.close(quickly=True)

    def _answer(self, host: Host, event: str, payload: Payload) -> Answer:
        if event not in HANDLERS:
            return Answer()
        actor = Actor("agent", host.name, str(payload.get("session_id") or ""))
        context = session_context(host, payload, lambda cwd: self._drives.context(actor, cwd))
        if stands_back(self._wired_for, host, context.environment):
            return Answer()
        context.storage.reopen_if_replaced()
        answer = answer_event(context, event, payload)
        if event in STARTS:
            with suppress(OSError):
                (context.environment.base / FAILURE_FILE).unlink()
        return answer


def _takes_progress_lines(host: Host) -> bool:
    """Whether the host itself reads the output. To any other reader, a progress line would spoil the JSON."""
    return host.shows_messages == "as progress" and has_any(os.environ, host.shell_marks)


def _failure(error: Exception, event: str, home: Path) -> Answer:
    """Tell the owner, unless they have been told this already."""
    cause = _cause(error)
    print(f"morrow: {cause}", file=sys.stderr)
    told = home / FAILURE_FILE
    try:
        if told.is_file() and told.read_text(encoding="utf-8", errors="replace") == cause:
            return Answer()
        if event not in HANDLERS:
            return Answer()
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        told.write_text(cause, encoding="utf-8", errors="replace")
    except OSError:
        if event != "SessionStart":
            return Answer()
    return Answer(for_owner=(f"Memory is not available: {cause}",))


def _cause(error: Exception) -> str:
    """The error in words. Only our own messages, and the system's on a disk, are known to hold no secret."""
    if isinstance(error, MorrowError):
        return str(error)
    if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY")):
        return f"{error}. Check the free space and permissions of Morrow's home."
    return f"{type(error).__name__}. Run `morrow doctor`."
