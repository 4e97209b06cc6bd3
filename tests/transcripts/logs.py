"""Small transcripts in each host's form."""

import json
import sqlite3
from contextlib import closing

from morrow.transcripts.read import open_session, read_turns
from morrow.transcripts.session import Skipped

TIME = "2027-03-01T10:00:00.250Z"
MILLISECONDS = 1803895200250
MEMORY = '<morrow-memory kind="brief">\n- Prefers tabs\n</morrow-memory>'


def write(path, records, tail=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records) + tail, encoding="utf-8")
    return path


def read(path):
    skipped = Skipped()
    return list(read_turns(open_session(path), skipped)), skipped


def said(turns, role="human"):
    return [turn.text for turn in turns if turn.role == role]


def claude(kind, content, **fields):
    message = {"role": kind, "content": content}
    return {"type": kind, "sessionId": "s1", "cwd": "/app", "timestamp": TIME, "message": message, **fields}


def claude_call(call_id, name, **arguments):
    return claude("assistant", [{"type": "tool_use", "id": call_id, "name": name, "input": arguments}])


def claude_result(call_id, text, failed=False, **fields):
    block = {"type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": failed}
    return claude("user", [block], **fields)


def codex_header(**fields):
    return {"type": "session_meta", "timestamp": TIME, "payload": {"id": "c1", "cwd": "/app", **fields}}


def codex_event(kind, **fields):
    return {"type": "event_msg", "timestamp": TIME, "payload": {"type": kind, **fields}}


def codex_item(kind, **fields):
    return codex_event("item_completed", item={"type": kind, **fields})


def codex_response(kind, **fields):
    return {"type": "response_item", "timestamp": TIME, "payload": {"type": kind, **fields}}


def codex_message(role, text):
    return codex_response("message", role=role, content=[{"type": "input_text", "text": text}])


def gemini_header(**fields):
    return {"sessionId": "g1", "projectHash": "ab12", "startTime": TIME, **fields}


def gemini(message_id, kind, content, **fields):
    return {"id": message_id, "type": kind, "content": content, "timestamp": TIME, **fields}


def opencode(role, *parts, finished=True, **info):
    time = {"created": MILLISECONDS} | ({"completed": MILLISECONDS} if finished else {})
    parts = [{"type": "text", "text": part} if isinstance(part, str) else part for part in parts]
    return {"info": {"role": role, "time": time, **info}, "parts": parts}


def opencode_database(path, messages):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(
            """CREATE TABLE session (id, parent_id, directory, time_created, time_updated);
            CREATE TABLE message (id, session_id, time_created, data);
            CREATE TABLE part (id, message_id, session_id, time_updated, data);"""
        )
        for session, parent in (("o1", None), ("o2", "o1")):
            database.execute(
                "INSERT INTO session VALUES (?, ?, '/app', ?, 1)", (session, parent, MILLISECONDS)
            )
        for number, message in enumerate(messages):
            row = (number, number, json.dumps(message["info"]))
            database.execute("INSERT INTO message VALUES (?, 'o1', ?, ?)", row)
            for place, part in enumerate(message["parts"]):
                row = (place, number, MILLISECONDS, json.dumps(part))
                database.execute("INSERT INTO part VALUES (?, ?, 'o1', ?, ?)", row)
    return path
