"""What each imported store held when it was last read, and which note each of its notes became.

Digests are kept apart from links. A purge deletes the link, which holds text; the digest that is left
then keeps the store's copy from coming in again.
"""

from collections.abc import Iterable, Mapping
from sqlite3 import Connection
from typing import NamedTuple

from morrow.database import transaction


class ImportedStore(NamedTuple):
    id: str
    path: str
    owner: str
    """The clone or project that it was imported for; "" for a store of the user's."""
    scope: str
    host: str
    """The host that loads it; "" for none."""
    followed: bool
    stamp: int = 0


class Link(NamedTuple):
    """Ties a store's note to the note at `path`."""

    key: str
    path: str
    loaded: str
    """How much of it the host loads."""
    session: str
    """The host's session that wrote it, if that is known."""
    revision: str
    reworded: bool
    """Whether the note, at `revision`, says something else than the store's copy."""


def stores(db: Connection, owner: str | None = None) -> list[ImportedStore]:
    """The stores of `owner` and of the user; with no owner, all."""
    rows = db.execute("SELECT * FROM imported_stores WHERE ?1 IS NULL OR owner IN ('', ?1)", (owner,))
    return [ImportedStore(*row) for row in rows]


def digests(db: Connection, store: str) -> dict[str, str]:
    return dict(db.execute("SELECT key, digest FROM imported_digests WHERE store = ?", (store,)))


def links(db: Connection, store: str) -> dict[str, Link]:
    rows = db.execute(f"SELECT {', '.join(Link._fields)} FROM imported_notes WHERE store = ?", (store,))
    return {link.key: link for link in map(Link._make, rows)}


def base(db: Connection, store: str, key: str) -> str:
    """The store's note as it was last read: the base of a three-way merge."""
    row = db.execute("SELECT base FROM imported_notes WHERE store = ? AND key = ?", (store, key)).fetchone()
    return str(row[0]) if row else ""


def record(
    db: Connection,
    store: ImportedStore,
    now_held: Mapping[str, str],
    linked: Iterable[tuple[Link, str | None]],
) -> None:
    """Note a reading of `store`: all its digests by key, and the links that changed, with any new base."""
    with transaction(db):
        db.execute("INSERT OR REPLACE INTO imported_stores VALUES (?, ?, ?, ?, ?, ?, ?)", store)
        db.execute("DELETE FROM imported_digests WHERE store = ?", (store.id,))
        db.executemany(
            "INSERT INTO imported_digests VALUES (?, ?, ?)", [(store.id, *pair) for pair in now_held.items()]
        )
        for link, text in linked:
            row = (store.id, *link, base(db, store.id, link.key) if text is None else text)
            db.execute("INSERT OR REPLACE INTO imported_notes VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
        db.execute(
            "DELETE FROM imported_notes WHERE store = ?1"
            " AND key NOT IN (SELECT key FROM imported_digests WHERE store = ?1)",
            (store.id,),
        )


def clear_stamps(db: Connection) -> None:
    """Have each store read as if for the first time, so that what has left it meanwhile is not forgotten."""
    db.execute("UPDATE imported_stores SET stamp = 0")


def note_comparison(db: Connection, store: str, link: Link) -> None:
    query = "UPDATE imported_notes SET revision = ?, reworded = ? WHERE store = ? AND key = ?"
    db.execute(query, (link.revision, link.reworded, store, link.key))


def follow(db: Connection, old: str, new: str) -> None:
    """Keep a store's note tied to ours after a rename or a move."""
    db.execute("UPDATE imported_notes SET path = ? WHERE path = ?", (new, old))
