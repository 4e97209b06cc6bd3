"""OpenCode: every session in one SQLite database, or one session as `opencode export` prints it."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from pathlib import Path

import msgspec

from morrow.model.errors import Damaged
from morrow.model.json import Json
from morrow.stores.times import utc
from morrow.transcripts.records import (
    JSON_OBJECT,
    decode,
    mapping,
    mappings,
    read_document,
    session_file,
    string,
)
from morrow.transcripts.session import SessionFile, Skipped, Turn
from morrow.transcripts.turns import agent_turn, human_turn, refusal_turns, tool_call, tool_turn

_REFUSAL = "The user rejected permission to use this specific tool call with the following feedback:"
# `opencode run` puts quotes round an argument that has a space in it.
_QUOTED_ARGUMENT = re.compile(r'"((?:\\"|[^"])*)"')
# An MCP server's tool is named `server_tool`, and words its own errors.
_OWN_TOOL = re.compile(r"[^_]*|apply_patch")
# Unlike length(), octet_length() does not read the text.
_LENGTH = "octet_length" if sqlite3.sqlite_version_info >= (3, 43) else "length"
_SESSIONS = f"""
    SELECT id, directory, time_created, max(time_updated, coalesce(changed, 0)) AS modified, coalesce(size, 0)
    FROM session LEFT JOIN (
        SELECT session_id, max(time_updated) AS changed, sum({_LENGTH}(data)) AS size
        FROM part GROUP BY session_id
    ) ON session_id = id
    WHERE parent_id IS NULL ORDER BY modified DESC
"""
_PARTS = """
    SELECT message.id, CAST(message.data AS BLOB), CAST(part.data AS BLOB)
    FROM message JOIN part ON part.message_id = message.id
    WHERE message.session_id = ? ORDER BY message.time_created, message.id, part.id
"""


class _Export(msgspec.Struct):
    info: Json
    messages: list[msgspec.Raw]


_EXPORT = msgspec.json.Decoder(_Export)


def recognises(record: Json) -> bool:
    return "info" in record and "messages" in record


def is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def describe(path: Path) -> SessionFile:
    info = read_document(path, _EXPORT).info
    started = mapping(info.get("time")).get("created")
    return session_file("opencode", path, info.get("id"), info.get("directory"), started)


def sessions_in(database: Path) -> list[SessionFile]:
    """The sessions that are not a subagent's, latest first."""
    with _connect(database) as connection:
        return [
            SessionFile("opencode", session_id, database, string(cwd), utc(created), modified / 1000, size)
            for session_id, cwd, created, modified, size in connection.execute(_SESSIONS)
        ]


def read(session: SessionFile, skipped: Skipped) -> Iterator[Turn]:
    if is_database(session.path):
        return _turns(_stored_messages(session, skipped), skipped)
    export = read_document(session.path, _EXPORT)
    if export.info.get("parentID"):
        skipped["subagent"] += len(export.messages)
        return iter(())
    return _turns(filter(None, (decode(raw, JSON_OBJECT, skipped) for raw in export.messages)), skipped)


@contextmanager
def _connect(database: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{database.absolute().as_uri()}?mode=ro", uri=True)) as connection:
            yield connection
    except sqlite3.Error as error:
        raise Damaged(
            f"{database} cannot be read as OpenCode's database: {error}.",
            hint="Save one session with `opencode export ID` and read that file.",
        ) from error


def _stored_messages(session: SessionFile, skipped: Skipped) -> Iterator[Json]:
    with _connect(session.path) as connection:
        for (_, info), rows in groupby(connection.execute(_PARTS, [session.id]), key=lambda row: row[:2]):
            parts = [decode(row[2], JSON_OBJECT, skipped) for row in rows]
            yield {"info": decode(info, JSON_OBJECT, skipped), "parts": parts}


def _turns(messages: Iterable[Json], skipped: Skipped) -> Iterator[Turn]:
    """The turns of these messages.

    Rows change in place, so what follows unfinished work is held until a later reply shows it is over.
    """
    held: list[Turn] = []
    waiting = False
    for message in messages:
        info, parts = mapping(message.get("info")), mappings(message.get("parts"))
        time = mapping(info.get("time"))
        if info.get("role") == "user":
            held += _user(parts, time.get("created"), skipped)
        elif info.get("role") != "assistant":
            skipped["unknown record"] += 1
        elif info.get("summary") is True:
            skipped["summary"] += 1
        else:
            unfinished = not (time.get("completed") or info.get("error"))
            for part in parts:
                if unfinished and _is_in_flight(part):
                    break
                held += _assistant(part, time.get("created"), skipped)
            yield from held
            held.clear()
            waiting = unfinished
        if not waiting:
            yield from held
            held.clear()


def _is_in_flight(part: Json) -> bool:
    time = mapping(part.get("time"))
    running = mapping(part.get("state")).get("status") in ("pending", "running")
    return running or ("start" in time and "end" not in time)


def _user(parts: list[Json], time: object, skipped: Skipped) -> Iterator[Turn]:
    if any(part.get("type") == "compaction" for part in parts):
        skipped["summary"] += 1
        return
    typed = [p for p in parts if p.get("type") == "text" and not (p.get("synthetic") or p.get("ignored"))]
    yield from human_turn([_unquoted(string(part.get("text"))) for part in typed], time, skipped)


def _unquoted(prompt: str) -> str:
    quoted = _QUOTED_ARGUMENT.fullmatch(prompt)
    return quoted[1].replace('\\"', '"') if quoted and " " in prompt else prompt


def _assistant(part: Json, time: object, skipped: Skipped) -> Iterator[Turn]:
    state = mapping(part.get("state"))
    if part.get("type") == "text":
        yield from agent_turn(string(part.get("text")), time)
    elif part.get("type") == "tool" and state.get("status") in ("completed", "error"):
        call = tool_call(string(part.get("tool")), state.get("input"), part.get("callID"))
        error = string(state.get("error")).removeprefix("Error: ")
        failed = state["status"] == "error" or bool(mapping(state.get("metadata")).get("exit"))
        if error.startswith(_REFUSAL) and _OWN_TOOL.fullmatch(call.tool):
            yield from refusal_turns(call, _REFUSAL, error.removeprefix(_REFUSAL), time, skipped)
        else:
            yield tool_turn(call, error or string(state.get("output")), time, failed=failed)
    else:
        skipped["bookkeeping"] += 1
