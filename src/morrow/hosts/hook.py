"""`morrow hook HOST`: a host's payload in, its JSON out. Whatever is wrong, it exits 0 with valid output."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path

from morrow.config.environment import Environment, read_environment
from morrow.hosts.events import HANDLERS, Answer, Payload
from morrow.model.change import Actor
from morrow.model.errors import InvalidInput, MorrowError
from morrow.service.context import Context
from morrow.service.storage import Storage

FAILURE_FILE = "hook-failure.txt"
MAX_PAYLOAD_BYTES = 32 * 1024 * 1024
_LOCK_SECONDS = 1.5
_MOST_LINES = 6


def run_hook(host: str, home: str | None) -> None:
    event, answer = "", Answer()
    try:
        payload = _read_payload()
        event = str(payload.get("hook_event_name"))
        cwd = payload.get("cwd")
        answer = _answer(host, event, payload, read_environment(home, cwd if isinstance(cwd, str) else None))
    except Exception as error:
        answer = _failure(error, event, read_environment(home, os.sep).home)
    with suppress(OSError):
        print(json.dumps(_output(event, answer), ensure_ascii=False), flush=True)


def _read_payload() -> Payload:
    data = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
    if len(data) > MAX_PAYLOAD_BYTES:
        raise InvalidInput(f"The host's payload is over {MAX_PAYLOAD_BYTES >> 20} MB.")
    with suppress(ValueError, RecursionError):
        if isinstance(payload := json.loads(data), dict):
            return payload
    raise InvalidInput("The host's payload is not a JSON object.")


def _answer(host: str, event: str, payload: Payload, environment: Environment) -> Answer:
    if event not in HANDLERS or environment.dreaming or _is_native_memory_agent(environment):
        return Answer()
    storage = Storage(environment.home, lock_seconds=_LOCK_SECONDS)
    context = Context(storage, environment, Actor("agent", host, str(payload.get("session_id") or "")))
    if not context.settings.enabled:
        return Answer()
    try:
        answer = HANDLERS[event](context, payload)
    finally:
        storage.close()
    if event == "SessionStart":
        (environment.home / FAILURE_FILE).unlink(missing_ok=True)
    return answer


def _is_native_memory_agent(environment: Environment) -> bool:
    """Codex's own memory agent fires our hooks, and would copy our notes past the owner's review."""
    codex_home = environment.variables.get("CODEX_HOME") or environment.user_home / ".codex"
    return environment.cwd.name == "memories" and environment.cwd.parent == Path(os.path.realpath(codex_home))


def _failure(error: Exception, event: str, home: Path) -> Answer:
    """Tell the owner, unless they have been told this already."""
    # Only our own messages are known to hold no secret.
    cause = str(error) if isinstance(error, MorrowError) else f"{type(error).__name__}. Run `morrow doctor`."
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


def _output(event: str, answer: Answer) -> dict[str, object]:
    """Codex drops the whole output over one unknown field, so nothing empty is sent."""
    output: dict[str, object] = {}
    if answer.for_model:
        output["hookSpecificOutput"] = {"hookEventName": event, "additionalContext": answer.for_model}
    if answer.denial:
        decision = {"permissionDecision": "deny", "permissionDecisionReason": answer.denial}
        output["hookSpecificOutput"] = {"hookEventName": event, **decision}
    if answer.for_owner:
        from morrow.safety.hidden import reveal

        lines = list(answer.for_owner)
        if len(lines) > _MOST_LINES:
            lines[_MOST_LINES - 2 : -1] = [f"…and {len(lines) - _MOST_LINES + 1} more · morrow log"]
        output["systemMessage"] = "\n".join(f"Morrow: {reveal(line)[:500]}" for line in lines)
    return output
