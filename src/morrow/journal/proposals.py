"""Changes that wait for the owner, and the decisions about them. Their text lives only here."""

import json
from collections.abc import Sequence
from sqlite3 import Connection
from typing import Any

from morrow.model.change import Actor, Change, Edit, Proposal, ProposalStatus, Side
from morrow.model.layout import folder_of
from morrow.model.note import Source

WAITING: tuple[ProposalStatus, ...] = ("pending", "stale")
# With the proposals that a dream holds back until the inbox has room.
UNDECIDED: tuple[ProposalStatus, ...] = (*WAITING, "held")

# A proposal shows in the project it was made in, and wherever its note would be seen.
_SEEN_FROM = (
    "status IN (SELECT value FROM json_each(:statuses)) AND (:project = '' OR project = :project"
    " AND folder NOT LIKE 'projects/%' OR folder IN ('user', 'projects/' || :project) OR folder LIKE 'skills/%')"
)


def put(db: Connection, proposal: Proposal, fingerprint: str) -> None:
    path = proposal.change.subject.path
    db.execute(
        "INSERT INTO proposals VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id)"
        " DO UPDATE SET status = excluded.status, repeats = excluded.repeats, change = excluded.change,"
        " decisions = excluded.decisions",
        (
            proposal.id,
            proposal.status,
            *proposal.actor,
            proposal.project,
            proposal.why_waiting,
            proposal.created,
            proposal.repeats,
            proposal.batch,
            folder_of(path),
            path,
            fingerprint,
            json.dumps(proposal.change, ensure_ascii=False),
            proposal.decisions,
        ),
    )


def reword(db: Connection, proposal: Proposal, path: str, fingerprint: str) -> None:
    """Replace a proposal's text, and the path that it is listed under. Its status stays."""
    db.execute(
        "UPDATE proposals SET change = ?, why_waiting = ?, path = ?, fingerprint = ? WHERE id = ?",
        (
            json.dumps(proposal.change, ensure_ascii=False),
            proposal.why_waiting,
            path,
            fingerprint,
            proposal.id,
        ),
    )


def listed_paths(db: Connection) -> dict[str, str]:
    """By id, the path of each proposal's note, after any rename."""
    return dict(db.execute("SELECT id, path FROM proposals"))


def set_status(db: Connection, proposal_id: str, status: ProposalStatus) -> None:
    query = "UPDATE proposals SET status = ?1, decisions = decisions + 1 WHERE id = ?2 AND status != ?1"
    db.execute(query, (status, proposal_id))


def follow(db: Connection, old_path: str, new_path: str) -> None:
    """List what waits for a note that has moved in the note's new scope. A new note of that name is another."""
    db.execute(
        "UPDATE proposals SET path = ?, folder = ? WHERE path = ? AND status IN ('pending', 'stale', 'held')"
        " AND json_extract(change, '$[0]') != 'create'",
        (new_path, folder_of(new_path), old_path),
    )


def withdraw_choices(db: Connection, gone: Sequence[str]) -> None:
    """Take out of the inbox each choice between two notes of which one is `gone`."""
    if gone:
        db.execute(
            "UPDATE proposals SET status = 'undone', decisions = decisions + 1"
            " WHERE status IN ('pending', 'stale', 'held') AND json_extract(change, '$[0]') = 'conflict'"
            " AND json_array_length(change, '$[1]') = 2 AND EXISTS (SELECT 1 FROM json_each(change, '$[1]')"
            " WHERE json_extract(value, '$[0]') IN (SELECT value FROM json_each(?)))",
            (json.dumps(gone),),
        )


def get(db: Connection, proposal_id: str) -> Proposal | None:
    row = db.execute("SELECT * FROM proposals WHERE id = ?", (proposal_id,)).fetchone()
    return _proposal(row) if row else None


def starting_with(db: Connection, prefix: str) -> list[Proposal]:
    rows = db.execute("SELECT * FROM proposals WHERE id BETWEEN ?1 AND ?1 || 'z'", (prefix,))
    return [_proposal(row) for row in rows]


def with_fingerprint(db: Connection, fingerprint: str) -> list[Proposal]:
    return [
        _proposal(row)
        for row in db.execute("SELECT * FROM proposals WHERE fingerprint = ? ORDER BY rowid", (fingerprint,))
    ]


def any_rejected(db: Connection) -> bool:
    return db.execute("SELECT 1 FROM proposals WHERE status = 'rejected'").fetchone() is not None


def having(db: Connection, statuses: Sequence[ProposalStatus], project: str = "") -> list[Proposal]:
    """Proposals seen from a project, or with "" from anywhere, oldest first."""
    values = {"statuses": json.dumps(statuses), "project": project}
    return [
        _proposal(r) for r in db.execute(f"SELECT * FROM proposals WHERE {_SEEN_FROM} ORDER BY rowid", values)
    ]


def undecided_changes(db: Connection, project: str) -> list[Change]:
    """What waits to be done to notes that exist. New notes, of which an import can leave hundreds, are not read."""
    rows = db.execute(
        f"SELECT * FROM proposals WHERE {_SEEN_FROM} AND json_extract(change, '$[0]') != 'create' ORDER BY rowid",
        {"statuses": json.dumps(UNDECIDED), "project": project},
    )
    return [_proposal(row).change for row in rows]


def count(db: Connection, statuses: Sequence[ProposalStatus], project: str = "") -> int:
    values = {"statuses": json.dumps(statuses), "project": project}
    return int(db.execute(f"SELECT count(*) FROM proposals WHERE {_SEEN_FROM}", values).fetchone()[0])


def every(db: Connection) -> list[Proposal]:
    return [_proposal(row) for row in db.execute("SELECT * FROM proposals ORDER BY rowid")]


def delete(db: Connection, proposal_id: str) -> None:
    db.execute("DELETE FROM proposals WHERE id = ?", (proposal_id,))


def summary(db: Connection) -> tuple[int, ...]:
    """Differs whenever a proposal is added, repeated or decided."""
    return tuple(db.execute("SELECT count(*), total(repeats), total(decisions) FROM proposals").fetchone())


def waiting_paths(db: Connection, folder: str) -> list[str]:
    query = "SELECT path FROM proposals WHERE status IN ('pending', 'stale', 'held') AND folder = ?"
    return [row[0] for row in db.execute(query, (folder,))]


def _proposal(row: Sequence[Any]) -> Proposal:
    stored = Change(*json.loads(row[-2]))
    change = stored._replace(
        edits=tuple(Edit(*edit) for edit in stored.edits),
        sources=tuple(Source(*source) for source in stored.sources),
        sides=tuple(Side(*side) for side in stored.sides),
    )
    return Proposal._make((*row[:2], change, Actor(*row[2:5]), *row[5:10], row[-1]))
