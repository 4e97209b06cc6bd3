"""Dreams' reports, their open questions, and marks of how far they have read."""

import json
from collections.abc import Sequence
from sqlite3 import Connection
from typing import Any, Literal, NamedTuple, get_args

from morrow.database import transaction
from morrow.model.json import Json
from morrow.model.layout import folder_of

KEPT_REPORTS = 500
NoteWork = Literal["cued", "tidied", "recited"]


class OpenQuestion(NamedTuple):
    id: str
    dream: str
    project: str
    question: Json


def put_report(db: Connection, report: Json) -> None:
    db.execute(
        "INSERT INTO dreams VALUES (NULL, ?, ?) ON CONFLICT (id) DO UPDATE SET report = excluded.report",
        (report["id"], json.dumps(report, ensure_ascii=False)),
    )
    db.execute("DELETE FROM dreams WHERE number <= (SELECT max(number) FROM dreams) - ?", (KEPT_REPORTS,))


def remove_report(db: Connection, dream_id: str) -> None:
    db.execute("DELETE FROM dreams WHERE id = ?", (dream_id,))


def reports(db: Connection, *, prefix: str = "", states: Sequence[str] = (), limit: int = -1) -> list[Json]:
    """Newest first."""
    rows = db.execute(
        "SELECT report FROM dreams WHERE substr(id, 1, length(?1)) = ?1 AND (?2 = '[]'"
        " OR json_extract(report, '$.state') IN (SELECT value FROM json_each(?2))) ORDER BY number DESC LIMIT ?3",
        (prefix, json.dumps(states), limit),
    )
    return [json.loads(row[0]) for row in rows]


def tokens_since(db: Connection, time: str) -> int:
    query = "SELECT total(json_extract(report, '$.tokens')) FROM dreams WHERE json_extract(report, '$.started') > ?"
    return int(db.execute(query, (time,)).fetchone()[0])


def put_question(db: Connection, asked: OpenQuestion) -> None:
    row = (*asked[:3], json.dumps(asked.question, ensure_ascii=False))
    db.execute("INSERT OR REPLACE INTO dream_questions VALUES (?, ?, ?, ?)", row)


def open_question(db: Connection, project: str) -> OpenQuestion | None:
    row = db.execute("SELECT * FROM dream_questions WHERE project = ?", (project,)).fetchone()
    return OpenQuestion(row[0], row[1], row[2], json.loads(row[3])) if row else None


def close_questions(db: Connection, dream_id: str) -> None:
    db.execute("DELETE FROM dream_questions WHERE dream = ?", (dream_id,))


def mark(db: Connection, key: str) -> Any:
    row = db.execute("SELECT value FROM dream_marks WHERE key = ?", (key,)).fetchone()
    return json.loads(row[0]) if row else None


def marks_under(db: Connection, prefix: str) -> Json:
    query = "SELECT json_group_object(key, json(value)) FROM dream_marks WHERE key >= ?1 AND key < ?1 || char(1114111)"
    marks: Json = json.loads(db.execute(query, (prefix,)).fetchone()[0])
    return marks


def put_marks(db: Connection, marks: Json) -> None:
    rows = [(key, json.dumps(value, ensure_ascii=False)) for key, value in marks.items()]
    with transaction(db):
        db.executemany("INSERT OR REPLACE INTO dream_marks VALUES (?, ?)", rows)


def move_last(db: Connection, proposal_id: str, status: str) -> None:
    """Set a proposal's status and put it last in the order in which proposals are listed and released."""
    db.execute(
        "UPDATE proposals SET status = ?, rowid = (SELECT max(rowid) + 1 FROM proposals) WHERE id = ?",
        (status, proposal_id),
    )


def note_mark(work: NoteWork, path: str) -> str:
    """The key of the state in which a note last had this work done. With no path, the prefix of all such."""
    return f"{work} {path}"


def follow(db: Connection, old_path: str, new_path: str) -> None:
    """Keep a note's marks after a rename. In another scope it has yet to be tidied among its new neighbours."""
    for work in get_args(NoteWork):
        if work != "tidied" or folder_of(old_path) == folder_of(new_path):
            keys = note_mark(work, new_path), note_mark(work, old_path)
            db.execute("UPDATE OR REPLACE dream_marks SET key = ? WHERE key = ?", keys)


def overtaken_mark(proposal_id: str) -> str:
    """Set for a proposal that a later lesson replaced, so that it does not pass for one that the owner declined."""
    return f"overtaken {proposal_id}"


def purge_mark(session: str) -> str:
    """The key of the time up to which the session may hold a purged note's text."""
    return f"purged from {session}"


def file_mark(session: str) -> str:
    """The key of the path of a session that was read from a folder named for one dream."""
    return f"file of {session}"


def standing_changes(db: Connection, dream_id: str) -> tuple[int, int]:
    """How many of the changes to files that a dream led to still stand, and how many there were."""
    standing, made = db.execute(
        "SELECT total(undone_by = ''), count(*) FROM touches"
        " WHERE operation IN (SELECT id FROM operations WHERE batch = ?)",
        (dream_id,),
    ).fetchone()
    return int(standing), made


def forgotten(db: Connection, folders: Sequence[str]) -> list[tuple[str, str]]:
    """The path and last blob of each note that was removed and not merged or renamed, newest first."""
    return db.execute(
        "SELECT touches.path, before FROM touches JOIN operations ON operations.id = operation"
        " LEFT JOIN proposals ON proposals.id = proposal"
        " WHERE after = '' AND undone_by = '' AND touches.folder IN (SELECT value FROM json_each(?))"
        " AND (kind IN ('delete', 'undo', 'outside') OR json_extract(change, '$[0]') = 'delete')"
        " ORDER BY number DESC",
        (json.dumps(folders),),
    ).fetchall()


def active_days(db: Connection, project: str) -> list[str]:
    """The owner's days on which a session was given memory in the project, or with "" anywhere, in order."""
    query = "SELECT DISTINCT date(time, 'localtime') FROM deliveries WHERE ?1 IN ('', project) ORDER BY 1"
    return [row[0] for row in db.execute(query, (project,))]


def last_activity_before(db: Connection, time: str) -> str:
    query = "SELECT time FROM deliveries WHERE time < ? ORDER BY number DESC LIMIT 1"
    row = db.execute(query, (time,)).fetchone()
    return str(row[0]) if row else ""


def project_of_session(db: Connection, session: str) -> str:
    query = "SELECT project FROM deliveries WHERE session = ? ORDER BY number LIMIT 1"
    row = db.execute(query, (session,)).fetchone()
    return str(row[0]) if row else ""
