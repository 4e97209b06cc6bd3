"""Gemini CLI: a change log in which a message is written again as it grows; before that, one JSON value."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from pathlib import Path

import msgspec

from morrow.model.json import Json
from morrow.stores.gemini_projects import GeminiProjects
from morrow.stores.times import utc
from morrow.transcripts.records import (
    JSON_OBJECT,
    decode,
    mapping,
    mappings,
    read_document,
    read_lines,
    session_file,
    string,
    text_of,
)
from morrow.transcripts.session import SessionFile, Skipped, Turn
from morrow.transcripts.turns import Recent, agent_turn, command_turn, human_turn, tool_call, tool_turn
from morrow.transcripts.typed import typed_text

_EDGE_BYTES = 2048
_HEADER_FIELD = re.compile(r'"(sessionId|projectHash|startTime|kind)"\s*:\s*"([^"]*)"')
_SUBAGENT_AT_END = re.compile(rb'"kind"\s*:\s*"subagent"[^\[\]{}]*\}\s*\Z')
_MESSAGES = re.compile(r'"messages"\s*:')
_EXIT_CODE = re.compile(r"^Exit Code: -?[1-9]", re.MULTILINE)
_WRAPPER = re.compile(r"</?(?:untrusted|hook)_context>|^Process Group PGID: .*", re.MULTILINE)
_REPLAY_TIME = timedelta(seconds=1)


class _Document(msgspec.Struct):
    messages: list[msgspec.Raw]


_DOCUMENT = msgspec.json.Decoder(_Document)


def recognises(record: Json) -> bool:
    return (
        "sessionId" in record and "type" not in record and bool(record.keys() & {"projectHash", "startTime"})
    )


def describe(path: Path) -> SessionFile:
    projects = GeminiProjects(path.absolute().parent.parent.parent.parent)
    return _describe(path, _header(path), projects)


def describe_main(path: Path, projects: GeminiProjects) -> SessionFile | None:
    header = _header(path)
    return None if header.get("kind") == "subagent" else _describe(path, header, projects)


def find(folder: Path) -> Iterator[Path]:
    return (path for path in folder.glob("tmp/*/chats/*") if path.suffix in (".json", ".jsonl"))


def read(session: SessionFile, skipped: Skipped) -> Iterator[Turn]:
    header = _header(session.path)
    records: Iterable[Json | None]
    if "messages" in header:
        records = (
            decode(raw, JSON_OBJECT, skipped) for raw in read_document(session.path, _DOCUMENT).messages
        )
    else:
        records = read_lines(session.path, JSON_OBJECT, skipped)
    reader = _Reader(skipped)
    for record in filter(None, records):
        if header.get("kind") == "subagent":
            skipped["subagent"] += 1
        else:
            yield from reader.turns(record)


def _header(path: Path) -> dict[str, str]:
    """The fields round the messages, found without parsing a file that may be one large value."""
    with path.open("rb") as file:
        head = file.read(_EDGE_BYTES).decode("utf-8-sig", "replace").lstrip()
        first_line = head.partition("\n")[0]
        fields, *messages = _MESSAGES.split(first_line if "sessionId" in first_line else head, maxsplit=1)
        header = dict(_HEADER_FIELD.findall(fields))
        if messages:
            header["messages"] = ""
            file.seek(max(0, path.stat().st_size - _EDGE_BYTES))
            if _SUBAGENT_AT_END.search(file.read()):
                header["kind"] = "subagent"
    return header


def _describe(path: Path, header: dict[str, str], projects: GeminiProjects) -> SessionFile:
    cwd = projects.root_of(path.absolute().parent.parent, header.get("projectHash", ""))
    return session_file("gemini", path, header.get("sessionId"), cwd, header.get("startTime"))


class _Reader:
    def __init__(self, skipped: Skipped) -> None:
        self.skipped = skipped
        self.seen: Recent[bool] = Recent()
        self.compacted_at = ""

    def turns(self, record: Json) -> Iterator[Turn]:
        kind = record.get("type")
        if kind not in ("user", "gemini"):
            if "$patch" in record:
                self.compacted_at = ""
            known = kind in (None, "info", "warning", "error")
            self.skipped["bookkeeping" if known else "unknown record"] += 1
        elif self._is_replay(utc(record.get("timestamp"))):
            self.skipped["repeat"] += 1
        elif kind == "user":
            yield from self._user(record)
        else:
            yield from self._agent(record)

    def _is_replay(self, time: str) -> bool:
        """Whether a message repeats an earlier one: compaction writes the latest again, at once and under new ids."""
        if not (time and self.compacted_at):
            return False
        return datetime.fromisoformat(time) - datetime.fromisoformat(self.compacted_at) <= _REPLAY_TIME

    def _is_new(self, *ids: object) -> bool:
        key = repr(ids)
        is_new = not ids[0] or key not in self.seen
        self.seen[key] = True
        return is_new

    def _user(self, record: Json) -> Iterator[Turn]:
        time, text = record.get("timestamp"), text_of(record.get("content"))
        shown = text_of(record.get("displayContent"))
        is_result = any("functionResponse" in part for part in mappings(record.get("content")))
        if is_result or not self._is_new(record.get("id")):
            self.skipped["repeat"] += 1
        elif (
            not shown and "<state_snapshot>" in text and not typed_text(text.partition("<state_snapshot>")[0])
        ):
            self.compacted_at = utc(time)
            self.skipped["summary"] += 1
        elif shown.startswith("/") and shown not in text:
            yield from command_turn(shown.partition(" ")[2], time, self.skipped)
        else:
            yield from human_turn(shown or text, time, self.skipped)

    def _agent(self, record: Json) -> Iterator[Turn]:
        text = text_of(record.get("content"))
        if text and self._is_new(record.get("id")):
            yield from agent_turn(text, record.get("timestamp"))
        for number, call in enumerate(mappings(record.get("toolCalls"))):
            finished = call.get("status") in ("success", "error", "cancelled")
            if finished and self._is_new(record.get("id"), call.get("id") or number):
                yield _tool_turn(call, call.get("timestamp") or record.get("timestamp"))


def _tool_turn(call: Json, time: object) -> Turn:
    responses = [
        mapping(mapping(part.get("functionResponse")).get("response"))
        for part in mappings(call.get("result"))
    ]
    text = text_of([response.get("output") or response.get("error") for response in responses])
    turn = tool_call(string(call.get("name")), call.get("args"), call.get("id"))
    failed = call["status"] != "success" or bool(turn.command and _EXIT_CODE.search(text))
    return tool_turn(turn, _WRAPPER.sub("", text or string(call.get("resultDisplay"))), time, failed=failed)
