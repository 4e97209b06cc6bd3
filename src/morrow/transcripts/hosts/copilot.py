"""GitHub Copilot CLI: a folder for each session, with a log of its events."""

from collections.abc import Iterator
from pathlib import Path

from morrow.model.json import Json
from morrow.transcripts.records import JSON_OBJECT, mapping, read_lines, session_file, string
from morrow.transcripts.session import SessionFile, Skipped, Turn
from morrow.transcripts.turns import Recent, agent_turn, human_turn, refusal_turns, tool_call, tool_turn

# Tools that the other hosts know by another name.
_KNOWN_AS = {"create": "write"}
_REFUSAL = "The user rejected this tool call. User feedback:"


def find(folder: Path) -> Iterator[Path]:
    return folder.glob("session-state/*/events.jsonl")


def recognises(record: Json) -> bool:
    return record.get("type") == "session.start" and "data" in record


def describe(path: Path) -> SessionFile:
    header = mapping(next(read_lines(path, JSON_OBJECT, Skipped()), {}).get("data"))
    cwd = mapping(header.get("context")).get("cwd")
    return session_file(
        "copilot", path, header.get("sessionId") or path.parent.name, cwd, header.get("startTime")
    )


def read(session: SessionFile, skipped: Skipped) -> Iterator[Turn]:
    calls: Recent[Turn] = Recent()
    for record in read_lines(session.path, JSON_OBJECT, skipped):
        kind = record.get("type")
        data = mapping(record.get("data"))
        time = record.get("timestamp")
        call_id = string(data.get("toolCallId"))
        if record.get("agentId"):
            skipped["subagent"] += 1
        elif kind == "user.message":
            # A message that a skill, a schedule or a hook sent names its source.
            is_typed = data.get("source") in (None, "user")
            yield from human_turn(data.get("content") if is_typed else "", time, skipped)
        elif kind == "assistant.message":
            yield from agent_turn(string(data.get("content")), time)
        elif kind == "tool.execution_start":
            calls[call_id] = _call(data)
        elif kind == "tool.execution_complete" and call_id in calls:
            yield from _finished(calls.pop(call_id), data, time, skipped)
        else:
            skipped["bookkeeping"] += 1


def _call(data: Json) -> Turn:
    name = string(data.get("toolName"))
    call = tool_call(_KNOWN_AS.get(name, name), data.get("arguments"), data.get("toolCallId"))
    return call._replace(tool=name, memory=call.memory or name.startswith("morrow-"))


def _finished(call: Turn, data: Json, time: object, skipped: Skipped) -> Iterator[Turn]:
    result, error = mapping(data.get("result")), mapping(data.get("error"))
    message = string(error.get("message"))
    if error.get("code") == "denied" and message.startswith(_REFUSAL):
        yield from refusal_turns(call, _REFUSAL, message.removeprefix(_REFUSAL), time, skipped)
        return
    # If hooks added words to `content`, a command's own output is in `detailedContent`.
    text = (call.command and result.get("detailedContent")) or result.get("content")
    failed = data.get("success") is False or bool(mapping(data.get("shellExecution")).get("exitCode"))
    yield tool_turn(call, string(text) or message, time, failed=failed)
