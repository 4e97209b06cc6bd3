"""Putting a backup in place, and keeping what was there."""

import json
import os
import shutil
import sqlite3
import tarfile
import tempfile
import zlib
from contextlib import closing, suppress
from pathlib import Path

from pygit2 import GitError

from morrow.config.drives import DRIVES_FILE, read_rules, write_rules
from morrow.config.settings import SETTINGS_FILE
from morrow.database import is_sound
from morrow.drive.purge_records import carried_purges
from morrow.drive.repository import Repository
from morrow.drive.worktree import WorkTree
from morrow.journal import dreams, imports, purges, state
from morrow.journal.schema import open_journal
from morrow.model.errors import Damaged, MorrowError
from morrow.model.times import local_day
from morrow.service.base.context import Context
from morrow.service.base.storage import Storage
from morrow.service.sharing.purge.resume import finish_interrupted_purge
from morrow.service.sharing.sync.lock import only_sync
from morrow.service.upkeep.backup import (
    HOME_FILES,
    JOURNAL,
    PRIVATE_MARKS,
    SERVER_DATABASES,
    copy_database,
    homes_under,
)


def restore(context: Context, source: Path) -> Path | None:
    """Put each drive of a backup in place. Return the folder where what was there before is kept."""
    context.require_owner("restore a backup")
    base = context.environment.base
    base.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=base) as scratch:
        unpacked = Path(scratch)
        _unpack(source, unpacked)
        # A backup without drive rules is of one drive and does not say which: it is for the one in use.
        if (unpacked / DRIVES_FILE).is_file():
            top = base
        else:
            read_rules(base)  # Raises if the drive in use is not known.
            top = context.storage.home
        kept = Path(tempfile.mkdtemp(dir=top, prefix=f"before-restore-{local_day(context.now())}-"))
        _add_drive_rules(unpacked, top)
        for folder in homes_under(unpacked):
            inside = folder.relative_to(unpacked)
            with closing(Storage(top / inside)) as storage:
                there = Context(storage, context.environment._replace(home=storage.home), context.actor)
                with only_sync(there), storage.lock():
                    _replace_home(storage, folder, kept / inside)
                finish_interrupted_purge(there)
        _add_missing(unpacked, top)
    context.storage.close()
    if any(path.is_file() for path in kept.rglob("*")):
        return kept
    shutil.rmtree(kept)
    return None


def _replace_home(storage: Storage, backup: Path, kept: Path) -> None:
    """Put a backup's files in a home. The journal is copied into its file, which a running server may have open."""
    kept.mkdir(parents=True, exist_ok=True)
    has_journal = storage.journal_path.exists() and is_sound(lambda: storage.journal)
    _carry_over(storage, backup, has_journal=has_journal)
    storage.close()
    if has_journal:
        copy_database(storage.journal_path, kept / JOURNAL)
    journal_files = () if has_journal else (f"{JOURNAL}-wal", f"{JOURNAL}-shm", JOURNAL)
    for name in ("drive", *journal_files, *HOME_FILES):
        for old, new in ((storage.home / name, kept / name), (backup / name, storage.home / name)):
            if os.path.lexists(old):
                old.rename(new)
    if has_journal:
        copy_database(backup / JOURNAL, storage.journal_path)


def _carry_over(replaced: Storage, backup: Path, *, has_journal: bool) -> None:
    """Tell the backup's journal what must outlast a restore: the purges since, and what is being rolled back."""
    rolled_back: dict[str, str] = {}
    with closing(open_journal(backup / JOURNAL)) as journal:
        # The backup may be restored beside its original, and two machines cannot share an id.
        state.drop_machine(journal)
        imports.clear_stamps(journal)
        since = purges.every(replaced.journal) if has_journal else []
        with suppress(MorrowError, GitError, KeyError, ValueError):
            if head := replaced.worktree.head():
                carried = carried_purges(replaced.repository, head)
                since += carried.purges
                dreams.put_marks(journal, carried.marks)
                rolled_back = _changed_since(backup / "drive", replaced.repository, head)
        for purge in since:
            purges.add(journal, purge)
        state.put(journal, state.RESTORED, json.dumps(rolled_back))


def _changed_since(backup: Path, repository: Repository, head: str) -> dict[str, str]:
    """The blob, or "", of each file that differs from the backup's. After a purge, the two share no commit."""
    now = {path: blob for path, _, blob in repository.differences("", head)}
    old = Repository(backup)
    then = {path: blob for path, _, blob in old.differences("", WorkTree(backup).head())}
    # Windows will not move a folder whose packs are open.
    old.git.free()
    return {path: now.get(path, "") for path in now | then if now.get(path) != then.get(path)}


def _add_drive_rules(unpacked: Path, top: Path) -> None:
    """Add the backup's rules to those here: without its rule, a newer drive's projects would fall to the default."""
    if rules := read_rules(unpacked):
        write_rules(top, rules)


def _add_missing(unpacked: Path, top: Path) -> None:
    """Where this machine lacks them: a named drive's inherited settings, server tokens and private sessions' marks."""
    for file in (unpacked / SETTINGS_FILE, *unpacked.glob(SERVER_DATABASES), *unpacked.glob(PRIVATE_MARKS)):
        target = top / file.relative_to(unpacked)
        if file.exists() and not target.exists():
            target.parent.mkdir(mode=0o700, exist_ok=True)
            file.rename(target)


def _has_whole_history(drive: Path) -> bool:
    with suppress(Damaged):
        repository = Repository(drive)
        is_whole = repository.is_whole(WorkTree(drive).head())
        # Windows will not move a folder whose packs are open.
        repository.git.free()
        return is_whole
    return False


def _unpack(source: Path, folder: Path) -> None:
    not_ours = Damaged(f"{source} is not a whole Morrow backup.", hint="Nothing was changed.")
    try:
        with tarfile.open(source) as tar:
            # Not `extractall`: Debian 12's Python has no filter to keep it inside the folder.
            for member in tar:
                target = (folder / member.name).resolve()
                if not target.is_relative_to(folder.resolve()):
                    raise not_ours
                (target if member.isdir() else target.parent).mkdir(parents=True, exist_ok=True)
                if (member.isfile() or member.islnk()) and (content := tar.extractfile(member)):
                    with target.open("wb") as file:
                        shutil.copyfileobj(content, file)
        homes = homes_under(folder)
        if not homes or not all(
            WorkTree(home / "drive").head() and (home / JOURNAL).exists() for home in homes
        ):
            raise not_ours
        for home in homes:
            WorkTree(home / "drive").refuse_newer_format()
            open_journal(home / JOURNAL).close()
            if not _has_whole_history(home / "drive"):
                raise not_ours
    except (tarfile.TarError, EOFError, KeyError, zlib.error, sqlite3.DatabaseError):
        raise not_ours from None
