"""Mending the journal and git's history. What is replaced is kept aside, and only once its successor is whole."""

import os
import shutil
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import pygit2

from morrow.database import is_sound
from morrow.drive.repository import BRANCH, CannotOpen, Repository
from morrow.drive.worktree import FORMAT_FILE, FORMAT_VERSION
from morrow.formats.note import note_text
from morrow.journal import operations, purges, state
from morrow.model.errors import Damaged
from morrow.model.layout import is_external, is_index, is_note
from morrow.service.base.context import Context
from morrow.service.base.storage import Storage
from morrow.service.write.commit import commit
from morrow.service.write.door import Trusted
from morrow.service.write.settle import settle


def history_is_whole(storage: Storage) -> bool:
    """Whether git's history is undamaged. Raises CannotOpen if git is only kept from reading it."""
    head = storage.worktree.head()
    if not head:
        return not storage.had_history()
    with suppress(pygit2.GitError, Damaged):
        if storage.repository.is_whole(head):
            return True
    _refuse_unreadable(storage.worktree.root / ".git")
    return False


def restart_journal(context: Context) -> Path:
    """Set a damaged journal aside, and fill a new one from git."""
    storage = context.storage
    with storage.lock():
        storage.close()
        kept = _folder_for_damaged(storage)
        for file in sorted(storage.home.glob(f"{storage.journal_path.name}*")):
            file.rename(kept / file.name)
        with suppress(Damaged, CannotOpen, pygit2.GitError):
            settle(context)
    return kept


def mend_pointers(storage: Storage) -> bool:
    """Write HEAD, the branch and the repository's settings anew, if every commit is there. Whether that did it."""
    git = storage.worktree.root / ".git"
    head = state.get(storage.journal, state.HEAD)
    if not head or not (git / "objects").is_dir():
        return False
    with storage.lock(), tempfile.TemporaryDirectory(dir=storage.home) as scratch:
        trial = Repository(Path(scratch, "drive"))
        (trial.git_folder / "objects/info/alternates").write_bytes(os.fsencode((git / "objects").resolve()))
        trial = Repository(Path(scratch, "drive"))
        branch = storage.worktree.head()
        if not trial.is_whole(head):
            return False
        # Commits that the journal has not seen yet stay, if they can be read.
        trial.git.references.create(
            f"refs/heads/{BRANCH}", branch if branch and trial.is_whole(branch) else head
        )
        storage.close_repository()
        kept = _folder_for_damaged(storage)
        for name in ("HEAD", "config", f"refs/heads/{BRANCH}"):
            with suppress(FileNotFoundError):
                shutil.copyfile(git / name, kept / Path(name).name)
            (git / name).parent.mkdir(parents=True, exist_ok=True)
            os.replace(trial.git_folder / name, git / name)
    return history_is_whole(storage)


def restart_history(context: Context) -> Path | None:
    """Start a history with the last known notes. Return where the old one is kept, if there was one."""
    storage = context.storage
    git = storage.worktree.root / ".git"
    with storage.lock(), tempfile.TemporaryDirectory(dir=storage.home) as scratch:
        files = {FORMAT_FILE: f"{FORMAT_VERSION}\n", **_last_known_files(context)}
        new = _first_commit(context, Path(scratch, "drive"), files)
        storage.close_repository()
        kept = _folder_for_damaged(storage) if git.exists() else None
        if kept:
            os.rename(git, kept / "drive.git")
        git.parent.mkdir(mode=0o700, exist_ok=True)
        os.rename(new, git)
        operations.clear(storage.journal)
        # The next command then has the new history carry their record.
        purges.reopen(storage.journal)
        if not is_sound(lambda: storage.catalog.db):
            storage.discard_cache()
        settle(context)
    return kept


def _first_commit(context: Context, root: Path, files: dict[str, str]) -> Path:
    """A new repository's git folder, made by the usual commit in a home of its own."""
    with closing(Storage(root.parent)) as aside, aside.lock():
        aside.run_job = lambda _: None
        there = Context(aside, context.environment, context.actor, context.clock).in_project(context.project)
        commit(there, "start", "Start the drive anew", Trusted("repair", files))
    return root / ".git"


def _last_known_files(context: Context) -> dict[str, str]:
    """The catalog's notes, so that edits made since still pass review. Without one, the files that pass the screen."""
    storage = context.storage
    known = is_sound(lambda: storage.catalog.db) and storage.catalog.head()
    files = {}
    for path in storage.worktree.scan()[0]:
        if is_index(path) or (is_note(path) and not known):
            with suppress(Damaged):
                if not context.scanner.find(text := note_text(path, storage.worktree.read(path) or b"")):
                    files[path] = text
    if known:
        files |= {path: text for path, text in storage.catalog.texts_holding("") if not is_external(path)}
    return files


def _refuse_unreadable(git: Path) -> None:
    for path in (git, *git.rglob("*")):
        if path.exists() and not os.access(path, os.R_OK):
            raise CannotOpen(
                f"{path} cannot be read by this user, so the drive's history cannot be checked.",
                hint="Give it back with `chown -R` or `chmod`.",
            )


def _folder_for_damaged(storage: Storage) -> Path:
    return Path(tempfile.mkdtemp(dir=storage.home, prefix="damaged-"))
