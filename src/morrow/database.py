"""SQLite, opened one way for many processes at once."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from morrow.files import can_write_in

BUSY_SECONDS = 10
# Whoever opens the database next reads this much of its log.
_SHORT_LOG_BYTES = 256 * 1024


class OpenFile(sqlite3.Connection):
    """A database on disk."""

    path: Path
    # Its `stamp` when it was opened or last found sound.
    sound_at: tuple[int, int]

    def stamp(self) -> tuple[int, int]:
        found = self.path.stat()
        return found.st_size, found.st_mtime_ns


class PassingCopy(sqlite3.Connection):
    """A database in a folder that cannot be written, copied into memory. What is written to it is not kept."""


def connect(path: Path) -> sqlite3.Connection:
    """Open the file, making it and its folder if need be. Callers use it from one thread at a time.

    Where the folder cannot be written, as in a sandbox, readers get a copy in which they can still do their
    bookkeeping.
    """
    if not can_write_in(path.parent):
        return _copy_in_memory(path)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    db = sqlite3.connect(path, BUSY_SECONDS, isolation_level=None, check_same_thread=False, factory=OpenFile)
    db.path = path
    try:
        _enter_wal(db)
        db.execute("PRAGMA synchronous = NORMAL")
        # On macOS a plain sync stops at the disk's own cache. Other systems ignore this.
        db.execute("PRAGMA fullfsync = ON")
        db.sound_at = db.stamp()
    except (OSError, sqlite3.Error):
        db.close()
        raise
    return db


def close_quickly(db: sqlite3.Connection) -> None:
    """Close it and leave a short log in place. Moving the log into the file and starting another takes four flushes."""
    with suppress(OSError, sqlite3.Error), closing(db):
        if isinstance(db, OpenFile) and 0 < os.path.getsize(f"{db.path}-wal") < _SHORT_LOG_BYTES:
            # Only the last connection to close moves the log, and one that is read-only cannot.
            with closing(_open_to_read(db.path, "mode=ro")) as last:
                format_version(last)
                db.close()


@contextmanager
def transaction(db: sqlite3.Connection, *, durable: bool = False) -> Iterator[None]:
    """All or nothing; joins a transaction that is already open.

    A durable one survives a power cut, and is refused by a ruined file.
    """
    if durable and isinstance(db, PassingCopy):
        raise sqlite3.OperationalError("the folder is read-only")
    if db.in_transaction:
        yield
        return
    if durable:
        _refuse_if_ruined(db)
        db.execute("PRAGMA synchronous = FULL")
    try:
        db.execute("BEGIN IMMEDIATE")
        with db:
            yield
    finally:
        if durable:
            db.execute("PRAGMA synchronous = NORMAL")


def format_version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def migrate(db: sqlite3.Connection, version: int, script: str) -> None:
    """Bring the database to `version`, unless another process just did."""
    with transaction(db):
        if format_version(db) < version:
            for statement in script.split(";"):
                db.execute(statement)
            db.execute(f"PRAGMA user_version = {version}")


def is_corruption(error: sqlite3.Error) -> bool:
    """Whether the file is ruined, rather than busy, full or read-only."""
    code = getattr(error, "sqlite_errorcode", 0)
    # A short read is of a file that was cut while another process had it open.
    is_ruined = code == sqlite3.SQLITE_IOERR_SHORT_READ or code & 0xFF in (
        sqlite3.SQLITE_CORRUPT,
        sqlite3.SQLITE_NOTADB,
    )
    return is_ruined or str(error).startswith("no such table")


def corruption(message: str) -> sqlite3.DatabaseError:
    """The error that SQLite raises for a ruined file, for damage that it has not noticed itself."""
    error = sqlite3.DatabaseError(message)
    error.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
    error.sqlite_errorname = "SQLITE_CORRUPT"
    return error


def is_sound(opened: Callable[[], sqlite3.Connection]) -> bool:
    try:
        db = opened()
        # Pages that are still in memory would hide what has become of the file.
        db.execute("PRAGMA shrink_memory")
        return bool(db.execute("PRAGMA quick_check").fetchone()[0] == "ok")
    except sqlite3.DatabaseError as error:
        if not is_corruption(error):
            raise
        return False


def _refuse_if_ruined(db: sqlite3.Connection) -> None:
    """SQLite writes to the log beside a ruined file without complaint, and the repair would drop what it wrote."""
    # The check reads the whole file. Writes go to the log, so the file itself seldom changes.
    if isinstance(db, OpenFile) and (stamp := db.stamp()) != db.sound_at:
        if not (db.path.stat().st_size and is_sound(lambda: db)):
            raise corruption(f"{db.path} is damaged")
        db.sound_at = stamp


def _copy_in_memory(path: Path) -> PassingCopy:
    copy = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False, factory=PassingCopy)
    if path.exists():
        # With no log beside it the file is whole, and SQLite must be told not to make one.
        option = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
        with closing(_open_to_read(path, option)) as stored:
            stored.backup(copy)
    return copy


def _open_to_read(path: Path, option: str) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.absolute().as_uri()}?{option}", BUSY_SECONDS, uri=True)


def _enter_wal(db: sqlite3.Connection) -> None:
    # SQLite does not wait when two processes switch a new file to WAL at the same moment.
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.005)
