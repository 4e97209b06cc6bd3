"""Every fact that any version of a note held, in SQLite. Nothing here is the only copy."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from morrow.database import connect, format_version, migrate
from morrow.graph.extract import Statements
from morrow.graph.values import END_OF_DAY, LINKS, Fact, entity_id
from morrow.model.layout import folder_of
from morrow.model.times import parse_time, time_text

# In the file's name. Raise it when extraction changes, too.
VERSION = 2
_FILLING_KILOBYTES = 64_000
_INDEXES = {
    "facts_by_subject": "(subject_id, rank)",
    "facts_by_target": "(target_id, rank)",
    "aliases": "(relation) WHERE relation = 'alias_of'",
    "links": f"(path) WHERE relation = '{LINKS}' AND current",
}
_CREATE_INDEXES = [f"CREATE INDEX {name} ON facts {columns}" for name, columns in _INDEXES.items()]
# `meant` is the name of the note that a link means, where that is not the `target` as it was written.
# `facts_by_path` finds what a note says now without reading its past, if a query says `current = 1`.
_SCHEMA = f"""
    CREATE TABLE position (head TEXT, operation TEXT);
    INSERT INTO position VALUES ('', '');
    CREATE TABLE revisions (path TEXT PRIMARY KEY, revision TEXT) WITHOUT ROWID;
    CREATE TABLE facts (
        subject_id TEXT, target_id TEXT,
        rank INTEGER, subject TEXT, subject_kind TEXT, relation TEXT, target TEXT, target_kind TEXT,
        path TEXT, since TEXT, until TEXT, operation TEXT, host TEXT, session TEXT,
        folder TEXT, current INTEGER, withdrawn INTEGER, meant TEXT
    );
    CREATE INDEX facts_by_path ON facts (path, current, withdrawn);
    {";".join(_CREATE_INDEXES)}
"""


class NoteLink(NamedTuple):
    """A link that the note at `path` holds now."""

    row: int
    path: str
    written: str
    meant: str


class NoteAtStep(NamedTuple):
    """A note as one operation left it; `note` is None once it is gone."""

    path: str
    note: Statements | None
    time: str
    operation: str = ""
    host: str = ""
    session: str = ""
    # Whether the owner took something back, after which no agent may see the note's past.
    withdraws: bool = False


class GraphStore:
    def __init__(self, folder: Path) -> None:
        self.db = connect(folder / f"graph-{VERSION}.db")
        if format_version(self.db) < VERSION:
            migrate(self.db, VERSION, _SCHEMA)

    def close(self) -> None:
        self.db.close()

    def position(self) -> tuple[str, str]:
        """The drive's commit and the last operation that the graph is level with."""
        head, operation = self.db.execute("SELECT * FROM position").fetchone()
        return head, operation

    def set_position(self, head: str, operation: str) -> None:
        self.db.execute("UPDATE position SET head = ?, operation = ?", (head, operation))

    def revisions(self) -> dict[str, str]:
        return dict(self.db.execute("SELECT * FROM revisions"))

    def clear(self) -> None:
        for table in ("facts", "revisions"):
            self.db.execute(f"DELETE FROM {table}")

    def forget(self, path: str) -> None:
        for table in ("facts", "revisions"):
            self.db.execute(f"DELETE FROM {table} WHERE path = ?", (path,))

    def links(self) -> list[NoteLink]:
        query = f"SELECT rowid, path, target, coalesce(meant, target) FROM facts WHERE relation = '{LINKS}' AND current"
        return list(map(NoteLink._make, self.db.execute(query)))

    def aim(self, aimed: Iterable[tuple[NoteLink, str]]) -> None:
        """Point each link at the note of that name."""
        rows = [(entity_id(name), name, link.row) for link, name in aimed]
        self.db.executemany("UPDATE facts SET target_id = ?, meant = ? WHERE rowid = ?", rows)

    @contextmanager
    def filling(self) -> Iterator[None]:
        """Take in a whole history, and index it once at the end. The caller holds a transaction."""
        self.db.execute(f"PRAGMA cache_size = -{_FILLING_KILOBYTES}")
        for name in _INDEXES:
            self.db.execute(f"DROP INDEX {name}")
        yield
        for statement in _CREATE_INDEXES:
            self.db.execute(statement)

    def apply(self, versions: Iterable[NoteAtStep]) -> None:
        """Take in later versions, oldest first. The caller holds a transaction."""
        for version in versions:
            self._apply(version)

    def _apply(self, version: NoteAtStep) -> None:
        db = self.db
        path = version.path
        note = version.note
        is_first = not db.execute("SELECT 1 FROM revisions WHERE path = ?", (path,)).fetchone()
        held = {} if is_first else self._held(path)
        rows = note.rows if note else []
        if ended := held.keys() - {row[2:] for row in rows}:
            db.executemany(
                "UPDATE facts SET current = 0, until = CASE WHEN until != '' AND until < ?1 THEN until ELSE ?1 END"
                " WHERE rowid = ?2",
                [(version.time, held[fact]) for fact in ended],
            )
        if version.withdraws:
            db.execute("UPDATE facts SET withdrawn = 1 WHERE (path, current, withdrawn) = (?, 0, 0)", (path,))
        db.execute("INSERT OR REPLACE INTO revisions VALUES (?, ?)", (path, note.revision if note else ""))
        if note is None:
            return
        until = _end_of_day(note.expires)
        if len(held) > len(ended):
            db.execute("UPDATE facts SET until = ? WHERE path = ? AND current = 1", (until, path))
        # An imported note is older than the operation that brought it.
        since = min(_as_time(note.created) or version.time, version.time) if is_first else version.time
        said_in = note.source if note.source and not version.session else version
        trace = path, since, until, version.operation, said_in.host, said_in.session, folder_of(path)
        db.executemany(
            f"INSERT INTO facts VALUES ({'?, ' * 15}1, 0, NULL)",
            [row + trace for row in rows if row[2:] not in held],
        )

    def _held(self, path: str) -> dict[tuple[str | int, ...], int]:
        """The facts that a note holds now, each with its row's number."""
        query = f"SELECT rowid, {', '.join(Fact._fields)} FROM facts WHERE path = ? AND current = 1"
        return {row[1:]: row[0] for row in self.db.execute(query, (path,))}


def _as_time(text: str) -> str:
    moment = parse_time(text)
    return time_text(moment) if moment and 1 < moment.year < 9999 else ""


def _end_of_day(expires: str) -> str:
    last_day = parse_time(expires)
    return f"{last_day.date()}{END_OF_DAY}" if last_day else ""
