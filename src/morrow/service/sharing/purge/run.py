"""A purge on this machine, from its record to the deletion of git's old objects."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress

from morrow.config.drives import DEFAULT_DRIVE, home_of, read_rules
from morrow.drive.git_program import Git, GitFailed
from morrow.files import locked
from morrow.formats.purge import PurgedText
from morrow.journal import purges
from morrow.model.errors import MorrowError
from morrow.model.words import some_of
from morrow.service.base.context import Context
from morrow.service.base.storage import Storage
from morrow.service.sharing.purge.erase import commit_purges, erase_here, record
from morrow.service.sharing.purge.plan import PurgePlan
from morrow.service.sharing.purge.survey import SET_ASIDE, PurgeSurvey, other_files
from morrow.service.sharing.upgraded_link import upgraded_link
from morrow.service.write.external_notes import refresh_external_notes
from morrow.service.write.team_files import VERSIONS_REFERENCE
from morrow.service.write.use_case import reading, writing

_PACK_WAIT_SECONDS = 600.0
# What a killed process leaves in git's folder, and what names or quotes an old commit.
_LEFTOVERS = ("morrow-write*", "fast_import_crash_*", "objects/pack/*.keep", "*_HEAD", "COMMIT_EDITMSG")


def purge_here(context: Context, plan: PurgePlan) -> list[str]:
    """Erase on this machine, whatever the remote is doing. Return what could not be reached."""
    context.require_owner("purge")
    # A sync that holds the lock must not come upon a purge that it has not carried out.
    with context.storage.lock():
        record(context, plan.purge)
    not_reached = finish_purges(context)
    if plan.repeated_in:
        not_reached.append(f"other notes that repeat it: {some_of(plan.repeated_in, 10)}")
    return not_reached + still_holding(context, PurgedText(plan.purge))


def finish_purges(context: Context, *, wait_seconds: float = _PACK_WAIT_SECONDS) -> list[str]:
    """Take each purge that is on record from where it stands to its end. Return what could not be reached."""
    # A pack that is being written would bring erased objects back.
    with locked(context.storage.home / "pack.lock", wait_seconds):
        return _finish(context.while_syncing())


@writing
def _finish(context: Context) -> list[str]:
    storage = context.storage
    upgraded_link(storage)
    not_reached = []
    for purge in purges.every(storage.journal, before=purges.ERASED):
        not_reached += erase_here(context, purge)
    if erased := purges.every(storage.journal, before=purges.FINISHED):
        commit_purges(context)
        try:
            not_reached += _drop_erased_objects(context)
        except GitFailed as error:
            return [*not_reached, f"old objects in {storage.worktree.root / '.git'} ({error.message})"]
        for purge in erased:
            purges.set_stage(storage.journal, purge.id, purges.FINISHED)
    return not_reached


def _drop_erased_objects(context: Context) -> list[str]:
    """Delete what git still stores and no longer needs. Return the references that may keep some of it."""
    repository = context.storage.repository
    not_reached = []
    repository.clear_stale_locks()
    for name in set(repository.git.references) - {repository.git.head.name, VERSIONS_REFERENCE}:
        if name.startswith(("refs/morrow/", "refs/remotes/")):
            (repository.git_folder / f"{name}.lock").unlink(missing_ok=True)
            repository.git.references.delete(name)
        else:
            not_reached.append(f"{name} in the drive, which Morrow did not make")
    for pattern in _LEFTOVERS:
        for leftover in repository.git_folder.glob(pattern):
            leftover.unlink()
    # Windows would not delete the packs that it has open.
    repository.git.free()
    context.storage.close_repository()
    Git(context.storage.worktree.root, context.environment.variables).drop_unreachable()
    if len(list(repository.git_folder.glob("objects/pack/*.pack"))) > 1:
        raise GitFailed("Another process has an old pack open. A later command will delete it.")
    return not_reached


@reading
def still_holding(context: Context, text: PurgedText) -> list[str]:
    """The places on this machine that hold the text, and that are not this purge's to change."""
    storage = context.storage
    refresh_external_notes(context)
    uncommitted = [storage.worktree.root / path for path in storage.catalog.problems()]
    files = PurgeSurvey(storage, text).files([*uncommitted, *other_files(storage.home)]).matches
    places = list(dict.fromkeys(match.where for match in files))
    outside = (note for note in storage.catalog.listings(list(storage.catalog.external_stamps())))
    if notes := [
        text.erase(note.name) for note in outside if text.find(storage.catalog.text(note.path) or "")
    ]:
        places.append(f"team or mounted notes: {some_of(notes, 10)}")
    places += [f"the folder name {folder}" for folder in storage.catalog.folders() if text.find(folder)]
    places += [os.fspath(folder) for pattern in SET_ASIDE for folder in storage.home.glob(pattern)]
    return places + [f"the drive {name}: run the purge there too" for name in _other_drives(context, text)]


def _other_drives(context: Context, text: PurgedText) -> Iterator[str]:
    base = context.environment.base
    for name in (DEFAULT_DRIVE, *read_rules(base)):
        with closing(Storage(home_of(base, name))) as other, suppress(MorrowError, sqlite3.Error):
            is_other = other.home != context.storage.home and other.worktree.head()
            if is_other and PurgeSurvey(other, text).everything().matches:
                yield name
