"""What is wrong with this installation, and mending what can be mended."""

import os
import sqlite3
import stat
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

from morrow.config.drives import DEFAULT_DRIVE
from morrow.config.settings import repository_settings
from morrow.database import is_sound
from morrow.drive.worktree import WorkTree
from morrow.formats import index
from morrow.formats.links import link_targets
from morrow.formats.note import parse_note
from morrow.journal import notices, state
from morrow.model.errors import MorrowError
from morrow.model.layout import INDEX_NAME, folder_of, index_path
from morrow.model.words import counted, some_of
from morrow.service.base.context import Context
from morrow.service.base.embedding import NO_MODEL, installed_model, model_name
from morrow.service.base.links import Links
from morrow.service.base.ruined_cache import discard_ruined_cache
from morrow.service.base.storage import Storage
from morrow.service.base.sync_link import read_link
from morrow.service.notes.search import notes_index
from morrow.service.sharing.drives import drive_homes
from morrow.service.upkeep import repair
from morrow.service.upkeep.backup import JOURNAL
from morrow.service.upkeep.status import status, sync_line
from morrow.service.write.commit import committed_text
from morrow.service.write.use_case import open_drive, reading


class Diagnosis(NamedTuple):
    check: str
    level: str
    """`ok`, `warning` or `problem`."""
    detail: str


def examine(context: Context, *, fix: bool = False) -> list[Diagnosis]:
    """Run every check. One's failure does not stop the others."""
    if fix:
        context.require_owner("repair Morrow")
    findings = []
    for name, check in _CHECKS.items():
        try:
            findings += [Diagnosis(name, *found) for found in check(context, fix)]
        except (MorrowError, OSError, sqlite3.Error) as error:
            findings.append(Diagnosis(name, "problem", str(error)))
    return findings


Findings = list[tuple[str, str]]


def _settings(context: Context, fix: bool) -> Findings:
    settings = context.settings
    asked = repository_settings(context.storage.home, context.project.root)
    looser = [k for k, v in asked.items() if v != getattr(settings, k)]
    found = [("warning", f"The repository may not loosen {key}, so that is ignored.") for key in looser]
    return found or [("ok", f"review {settings.review}, auto {'on' if settings.auto else 'off'}")]


def _other_drives(context: Context, fix: bool) -> Findings:
    """Only what shows from outside: each drive has a doctor of its own."""
    if not context.is_owner:
        return []
    found = []
    for name, (home, _) in drive_homes(context).items():
        has_history, has_journal = bool(WorkTree(home / "drive").head()), (home / JOURNAL).exists()
        if name != DEFAULT_DRIVE and not home.exists():
            if fix:
                home.mkdir(mode=0o700, parents=True)
            steps = "`morrow restore` a backup, or start it empty with `morrow doctor --fix`"
            gone = f"The drive {name} is gone from {home}"
            found.append(
                ("warning", f"{gone}, and starts empty.") if fix else ("problem", f"{gone}: {steps}.")
            )
        elif home != context.storage.home and has_history != has_journal:
            with closing(Storage(home)) as storage:
                if has_history or storage.had_history():
                    lost = "journal" if has_history else "history"
                    found.append(
                        ("problem", f"The drive {name} has lost its {lost}: `morrow --home {home} doctor`.")
                    )
    return found


def _home(context: Context, fix: bool) -> Findings:
    home = context.storage.home
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not os.access(home, os.W_OK):
        return [("problem", f"{home} cannot be written to.")]
    if os.name == "posix" and home.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        if not fix:
            return [("warning", f"Other users can open {home}. `morrow doctor --fix` closes it.")]
        home.chmod(0o700)
    return [("ok", str(home))]


def _journal(context: Context, fix: bool) -> Findings:
    storage = context.storage
    lacks = "without agents' proposals that were not synced"
    if not is_sound(lambda: storage.journal):
        if not fix:
            return [
                ("problem", f"{storage.journal_path} is damaged. `morrow doctor --fix` rebuilds it from git.")
            ]
        kept = repair.restart_journal(context)
        found = [("warning", f"Rebuilt from git, {lacks}. The damaged one is in {kept}.")]
    elif not state.get(storage.journal, state.JOURNAL_LOST):
        return [("ok", "sound")]
    elif not fix:
        steps = "`morrow restore` a backup, or accept that with `morrow doctor --fix`"
        return [("problem", f"{storage.journal_path} was missing, and is rebuilt from git {lacks}: {steps}.")]
    else:
        open_drive(context)
        found = [("warning", f"It was missing, and is rebuilt from git {lacks}.")]
    state.put(storage.journal, state.JOURNAL_LOST, "")
    notices.withdraw(storage.journal, state.JOURNAL_LOST)
    return found


def _history(context: Context, fix: bool) -> Findings:
    if repair.history_is_whole(context.storage):
        return []
    if not fix:
        return [("problem", "The drive's git history is missing or damaged. `morrow doctor --fix` mends it.")]
    if repair.mend_pointers(context.storage):
        return [("warning", "Mended git's HEAD, branch and settings. The history is whole.")]
    kept = repair.restart_history(context)
    aside = f" The damaged one is in {kept}." if kept else ""
    return [("warning", f"Started a new history with {_all_notes(context)}.{aside}")]


def _all_notes(context: Context) -> str:
    return counted(sum(context.storage.catalog.counts().values()), "note")


def _drive(context: Context, fix: bool) -> Findings:
    if not is_sound(lambda: context.storage.catalog.db):
        discard_ruined_cache(context)
    problems = status(context)["problems"]
    found = [("problem", f"{path} is not taken in: {reason}.") for path, reason in problems.items()]
    return found or [("ok", f"{_all_notes(context)}, all committed")]


def _search(context: Context, fix: bool) -> Findings:
    if model := installed_model(context):
        if fault := notes_index(context).model_fault():
            return [("problem", f"By keyword only. {fault}")]
        waiting = notes_index(context).pending()
        return [("ok", f"keywords and {model.name}" + (f"; {waiting:,} still to embed" if waiting else ""))]
    if model_name(context) == NO_MODEL:
        return [("ok", "by keyword only, as set")]
    return [("warning", "By keyword only. `morrow reindex` fetches the embedding model.")]


@reading
def _standard(context: Context, fix: bool) -> Findings:
    """The drive as another Agent Memory Repo reader would meet it."""
    storage = context.storage
    root = committed_text(storage, INDEX_NAME) or ""
    faults = []
    if f"\n{index.INDEX_HEADING}\n" not in root:
        faults.append(f"{INDEX_NAME} has no {index.INDEX_HEADING} heading")
    indexes = {INDEX_NAME: root}
    for folder in storage.catalog.folders():
        text = indexes[index_path(folder)] = committed_text(storage, index_path(folder)) or ""
        entries = {
            line for _, lines in storage.catalog.entries(folder) for line in lines.decode().split("\n")
        }
        reachable = f"[[{index.link_target(index_path(folder))}]]" in root
        if not (reachable and entries.issubset(text.split("\n"))):
            faults.append(f"{index_path(folder)} does not reach all its notes")
    for path, text in indexes.items():
        targets = (target for target in link_targets(text) if "/" in target)
        if dead := [t for t in targets if not any(map(storage.worktree.stamp, (t, f"{t}.md")))]:
            faults.append(f"{path} links to {some_of(dead)}, which is gone")
    if (lock := storage.repository.git_folder / "index.lock").exists():
        faults.append(
            f"other agents cannot commit while {lock} is there; delete it if no git command is running"
        )
    if dirty := list(storage.repository.git.status()):
        faults.append(f"git sees uncommitted files, so other agents will not write: {some_of(dirty)}")
    found = [("warning", context.scanner.mask(f"Agent Memory Repo: {fault}.")) for fault in faults]
    return found or [("ok", "the drive is an Agent Memory Repo")]


@reading
def _links(context: Context, fix: bool) -> Findings:
    """Count the dead links. They are no fault: writers also use `[[this]]` for a note that they mean to write."""
    links = Links(context, everywhere=True)
    catalog = context.storage.catalog
    here = context.folders()
    texts = ((path, text) for path, text in catalog.texts_holding("[[") if folder_of(path) in here)
    dead = sorted(
        {target for path, text in texts for target in links.dead(path, parse_note(path, text).body)}
    )
    return [("ok", f"{counted(len(dead), 'link')} to no note: {some_of(dead)}")] if dead else []


def _sync(context: Context, fix: bool) -> Findings:
    link = read_link(context.storage.home)
    return [("problem" if link.failure else "ok", sync_line(context) or "")] if link else []


_CHECKS: dict[str, Callable[[Context, bool], Findings]] = {
    "drives": _other_drives,
    "home": _home,
    "settings": _settings,
    "journal": _journal,
    "history": _history,
    "drive": _drive,
    "standard": _standard,
    "links": _links,
    "sync": _sync,
    "search": _search,
}
