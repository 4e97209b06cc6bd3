"""The notes of one commit, readable without git, and how each file on disk looked when last checked."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from morrow.database import connect, format_version, migrate
from morrow.model.layout import USER_FOLDER, folder_of, is_external, is_scanned
from morrow.model.names import name_key
from morrow.model.note import SHORT_BODY_BYTES, Listing, Note

# In the file's name, so that two versions of Morrow can share a cache folder.
VERSION = 4
_SCHEMA = """
    CREATE TABLE head (commit_id TEXT);
    INSERT INTO head VALUES ('');
    CREATE TABLE notes (
        id INTEGER PRIMARY KEY, path TEXT UNIQUE, folder TEXT, name TEXT, scope TEXT, description TEXT,
        type TEXT, origin TEXT, pinned INTEGER, updated TEXT, expires TEXT, revision TEXT, short_body TEXT,
        name_key TEXT, body_hash INTEGER, topic TEXT, entry TEXT, prominence INTEGER
    );
    CREATE INDEX notes_by_name ON notes (name_key, folder);
    CREATE INDEX notes_by_body ON notes (body_hash);
    CREATE INDEX notes_by_expiry ON notes (expires) WHERE expires != '';
    CREATE INDEX notes_in_order ON notes (folder, topic, name_key, entry);
    CREATE INDEX notes_for_ranking ON notes (folder, type, origin, pinned, updated, path, prominence);
    CREATE TABLE texts (path TEXT PRIMARY KEY, text TEXT);
    CREATE TABLE openings (term INTEGER, note INTEGER, size INTEGER, PRIMARY KEY (term, note)) WITHOUT ROWID;
    CREATE INDEX openings_by_note ON openings (note);
    CREATE TABLE aliases (alias TEXT, note INTEGER, PRIMARY KEY (alias, note)) WITHOUT ROWID;
    CREATE INDEX aliases_by_note ON aliases (note);
    CREATE TABLE index_frames (path TEXT PRIMARY KEY, text TEXT);
    CREATE TABLE rules (path TEXT PRIMARY KEY, folder TEXT, on_file TEXT, guard TEXT, check_command TEXT);
    CREATE TABLE externals (folder TEXT PRIMARY KEY, stamp INTEGER) WITHOUT ROWID;
    CREATE TABLE stamps (path TEXT PRIMARY KEY, stamp INTEGER) WITHOUT ROWID;
    CREATE TABLE problems (path TEXT PRIMARY KEY, reason TEXT) WITHOUT ROWID
"""
_LISTING = f"SELECT {', '.join(Listing._fields)} FROM notes"
_IN_LIST = "IN (SELECT value FROM json_each(?))"
_BY_PATH = ("notes", "texts", "rules", "index_frames")
_BY_NOTE = ("openings", "aliases")
MAX_STANDING = 20
# No file has this stamp, so one that carries it is compared with its committed text.
UNCHECKED = -1


class Contender(NamedTuple):
    """All that the brief needs to choose. `prominence` is how much the store it came from made of the note."""

    path: str
    type: str
    origin: str
    pinned: int
    updated: str
    prominence: int


class Catalog:
    def __init__(self, folder: Path) -> None:
        self.path = folder / f"catalog-{VERSION}.db"
        self.db = connect(self.path)
        if format_version(self.db) < VERSION:
            migrate(self.db, VERSION, _SCHEMA)
        # The version that `changes` last gave, with SQLite's count of other connections' commits at that time.
        self._last_asked: tuple[str, int] | None = None
        self._changed_here: set[str] = set()

    def head(self) -> str:
        return str(self.db.execute("SELECT commit_id FROM head").fetchone()[0])

    def version(self) -> str:
        """Differs whenever any note does, team and mounted notes included."""
        return " ".join([self.head(), *map(str, self.external_stamps().values())])

    def changes(self, since: str) -> tuple[str, set[str] | None]:
        """The version now, and the paths at which it may differ from version `since`; None if that could be any.

        Paths are known only where `since` is what the last call gave, and no other process has written since.
        """
        version = self.version()
        (others_commits,) = self.db.execute("PRAGMA data_version").fetchone()
        paths = self._changed_here if self._last_asked == (since, others_commits) else None
        self._last_asked = (version, others_commits)
        self._changed_here = set()
        return version, paths

    def external_stamps(self) -> dict[str, int]:
        return dict(self.db.execute("SELECT * FROM externals"))

    def reset_external(self, folder: str, stamp: int) -> None:
        """Empty a team or mounted folder, to be filled as it was at `stamp`; 0 if it has no files."""
        for note in self.listings([folder]):
            self.remove(note.path)
        self.db.execute("DELETE FROM externals WHERE folder = ?", (folder,))
        self.db.execute("INSERT INTO externals SELECT ?1, ?2 WHERE ?2", (folder, stamp))

    def set_head(self, commit: str) -> None:
        self.db.execute("UPDATE head SET commit_id = ?", (commit,))

    def clear(self) -> None:
        self._last_asked = None
        for table in (*_BY_PATH, *_BY_NOTE, "externals", "stamps", "problems"):
            self.db.execute(f"DELETE FROM {table}")

    def put(self, note: Note, entry: str, opening_terms: Iterable[str] = ()) -> None:
        """Add or replace a note. `entry` is its line in an index, and `opening_terms` are for `opening_with`."""
        from morrow.formats.links import aliases_of

        self.remove(note.path)
        short_body = note.body if len(note.body.encode("utf-8")) <= SHORT_BODY_BYTES else ""
        listing = Listing(
            note.path, folder_of(note.path), note.name, note.scope, note.description, note.type, note.origin,
            note.pinned, note.updated, note.expires, note.revision, short_body,
        )  # fmt: skip
        row = (*listing, name_key(note.name), _hash(note.body), note.topic, entry, _prominence(note))
        number = self.db.execute(f"INSERT INTO notes VALUES (NULL{', ?' * len(row)})", row).lastrowid
        self.db.execute("INSERT INTO texts VALUES (?, ?)", (note.path, note.text))
        self.db.execute(
            "INSERT OR IGNORE INTO openings SELECT value, ?, ? FROM json_each(?)",
            (number, len(note.description), _term_keys(listing.folder, opening_terms)),
        )
        aliases = [(alias, number) for alias in aliases_of(note.name, note.text)]
        self.db.executemany("INSERT INTO aliases VALUES (?, ?)", aliases)
        if note.verified and note.is_rule:
            rule = (note.path, listing.folder, note.when, note.guard, note.check)
            self.db.execute("INSERT INTO rules VALUES (?, ?, ?, ?, ?)", rule)

    def remove(self, path: str) -> None:
        self._changed_here.add(path)
        for table in _BY_NOTE:
            self.db.execute(
                f"DELETE FROM {table} WHERE note = (SELECT id FROM notes WHERE path = ?)", (path,)
            )
        for table in _BY_PATH:
            self.db.execute(f"DELETE FROM {table} WHERE path = ?", (path,))

    def put_index_frame(self, path: str, text: str) -> None:
        """Keep what an index holds besides its notes' entries, so that a save need not read a large one."""
        self.db.execute("INSERT OR REPLACE INTO index_frames VALUES (?, ?)", (path, text))

    def index_frame(self, path: str) -> str | None:
        row = self.db.execute("SELECT text FROM index_frames WHERE path = ?", (path,)).fetchone()
        return row[0] if row else None

    def text(self, path: str) -> str | None:
        row = self.db.execute("SELECT text FROM texts WHERE path = ?", (path,)).fetchone()
        return row[0] if row else None

    def texts_holding(self, text: str) -> list[tuple[str, str]]:
        """Paths and texts that hold `text`, in any ASCII letter case."""
        return self.db.execute("SELECT * FROM texts WHERE instr(lower(text), lower(?))", (text,)).fetchall()

    def listing(self, path: str) -> Listing | None:
        return next(iter(self._listings("path = ?", path)), None)

    def listings(self, folders: Sequence[str]) -> list[Listing]:
        return self._listings(f"folder {_IN_LIST} ORDER BY name_key", json.dumps(folders))

    def named(self, name: str, folders: Sequence[str]) -> list[Listing]:
        """Notes of this name in any letter case, in the order of `folders`."""
        found = [note for note in self._listings("name_key = ?", name_key(name)) if note.folder in folders]
        return sorted(found, key=lambda note: folders.index(note.folder))

    def known_as(self, alias: str) -> list[str]:
        """The paths of the notes, in any folder, that have this among their `links.aliases_of`."""
        query = "SELECT path FROM aliases JOIN notes ON id = note WHERE alias = ?"
        return [path for (path,) in self.db.execute(query, (alias,))]

    def maybe_with_body(self, body: str, folder: str) -> list[Listing]:
        return self._listings("body_hash = ? AND +folder = ?", _hash(body), folder)

    def opening_with(self, folder: str, terms: Iterable[str], limit: int) -> list[str]:
        """The paths of the folder's notes whose opening holds the most of `terms`, shortest description first."""
        best = f"SELECT note FROM openings WHERE term {_IN_LIST} GROUP BY note ORDER BY count(*) DESC, size LIMIT ?"
        query = f"SELECT path FROM notes WHERE id IN ({best}) AND +folder = ?"
        return [path for (path,) in self.db.execute(query, (_term_keys(folder, terms), limit, folder))]

    def expiring(self) -> list[Listing]:
        return self._listings("expires != ''")

    def contenders(
        self, folders: Sequence[str], newest: int, also: Iterable[str]
    ) -> tuple[set[Contender], int]:
        """The `newest` and most prominent notes of each kind and those at the paths `also`; and how many there are."""
        select = f"SELECT {', '.join(Contender._fields)} FROM notes WHERE"
        kind = "folder, type, origin, pinned"
        listed = json.dumps(folders)
        rows = set(
            self.db.execute(
                f"{select} +folder {_IN_LIST} AND path {_IN_LIST}", (listed, json.dumps(list(also)))
            )
        )
        kinds = self.db.execute(
            f"SELECT count(*), {kind} FROM notes WHERE folder {_IN_LIST} GROUP BY {kind}", (listed,)
        ).fetchall()
        for _, *values in kinds:
            for leading in ("ORDER BY updated DESC", "AND prominence > 0 ORDER BY prominence DESC"):
                query = f"{select} ({kind}) = (?, ?, ?, ?) {leading} LIMIT ?"
                rows.update(self.db.execute(query, (*values, newest)))
        return set(map(Contender._make, rows)), sum(count for count, *_ in kinds)

    def rules(self, folders: Sequence[str]) -> list[tuple[str, str, str, str]]:
        """Path, when, guard and check of each verified note that has any of the three."""
        query = f"SELECT path, on_file, guard, check_command FROM rules WHERE folder {_IN_LIST} ORDER BY path"
        return self.db.execute(query, (json.dumps(folders),)).fetchall()

    def shadowed(self, folders: Sequence[str]) -> set[str]:
        """Paths of notes whose name is also in an earlier one of `folders`."""
        sizes = {folder: self._size_up_to(folder, 200) for folder in folders}
        folders = [folder for folder in folders if sizes[folder]]
        hidden: set[str] = set()
        for position, narrow in enumerate(folders):
            for wide in folders[position + 1 :]:
                # CROSS JOIN fixes the order: walk the smaller folder and look each name up in the other.
                small, large = sorted((narrow, wide), key=sizes.__getitem__)
                rows = self.db.execute(
                    "SELECT a.path, b.path FROM notes a CROSS JOIN notes b INDEXED BY notes_by_name"
                    " ON b.name_key = a.name_key AND b.folder = ? WHERE a.folder = ?",
                    (large, small),
                )
                hidden.update(in_large if large == wide else in_small for in_small, in_large in rows)
        return hidden

    def revisions(self, paths: Iterable[str] | None = None) -> dict[str, str]:
        query = "SELECT path, revision FROM notes"
        if paths is None:
            return dict(self.db.execute(query))
        return dict(self.db.execute(f"{query} WHERE path {_IN_LIST}", (json.dumps(list(paths)),)))

    def counts(self) -> dict[str, int]:
        return dict(self.db.execute("SELECT folder, count(*) FROM notes GROUP BY folder"))

    def folders(self, prefix: str = "") -> list[str]:
        """The drive's folders that hold notes, found by stepping through the index rather than reading it."""
        found: list[str] = []
        query = "SELECT min(folder) FROM notes WHERE folder > ?"
        while folder := self.db.execute(query, (found[-1] if found else prefix,)).fetchone()[0]:
            if not folder.startswith(prefix):
                break
            found.append(folder)
        return [folder for folder in found if not is_external(folder)]

    def entries(self, folder: str) -> list[tuple[str, bytes]]:
        """Each topic in order, with the index lines of its notes in the order of their names."""
        query = (
            "SELECT topic, CAST(group_concat(entry, char(10)) AS BLOB) FROM notes INDEXED BY notes_in_order"
            " WHERE folder = ? GROUP BY topic ORDER BY topic"
        )
        return self.db.execute(query, (folder,)).fetchall()

    def standing_entries(self) -> list[str]:
        """The owner's preferences that hold in every project."""
        rows = self.db.execute(
            "SELECT entry FROM notes WHERE folder = ? AND (pinned OR origin != 'agent'"
            " AND type IN ('user', 'feedback')) ORDER BY pinned DESC, name_key LIMIT ?",
            (USER_FOLDER, MAX_STANDING),
        )
        return [row[0] for row in rows]

    def stamps(self, paths: Iterable[str] | None = None) -> dict[str, int]:
        if paths is None:
            return dict(self.db.execute("SELECT * FROM stamps"))
        return dict(
            self.db.execute(f"SELECT * FROM stamps WHERE path {_IN_LIST}", (json.dumps(list(paths)),))
        )

    def set_stamps(self, stamps: Mapping[str, int | None]) -> None:
        """Record these files as checked and sound. None stands for no file."""
        paths = [(path,) for path in stamps]
        self.db.executemany("DELETE FROM problems WHERE path = ?", paths)
        self.db.executemany("DELETE FROM stamps WHERE path = ?", paths)
        scanned = [(path, stamp) for path, stamp in stamps.items() if stamp is not None and is_scanned(path)]
        self.db.executemany("INSERT INTO stamps VALUES (?, ?)", scanned)

    def problems(self) -> dict[str, str]:
        """Files that were edited outside Morrow and cannot be taken in, each with the reason."""
        return dict(self.db.execute("SELECT * FROM problems"))

    def add_problem(self, path: str, reason: str) -> None:
        self.db.execute("INSERT OR REPLACE INTO problems VALUES (?, ?)", (path, reason))

    def _size_up_to(self, folder: str, most: int) -> int:
        query = "SELECT count(*) FROM (SELECT 1 FROM notes WHERE folder = ? LIMIT ?)"
        return int(self.db.execute(query, (folder, most)).fetchone()[0])

    def _listings(self, condition: str, *values: object) -> list[Listing]:
        return list(map(Listing._make, self.db.execute(f"{_LISTING} WHERE {condition}", values)))


def _prominence(note: Note) -> int:
    from morrow.formats import frontmatter

    written = frontmatter.split(note.text).text("prominence") if "prominence" in note.text else ""
    return int(written[:6]) if written.isdecimal() else 0


def _term_keys(folder: str, terms: Iterable[str]) -> str:
    return json.dumps([_hash(f"{folder} {term}") for term in terms])


def _hash(text: str) -> int:
    import zlib

    return zlib.crc32(text.encode("utf-8"))
