"""The state of this installation, what is wrong with it, and mending what can be mended."""

import os
import sqlite3
import stat
from contextlib import suppress
from typing import Any, NamedTuple

from morrow.config.settings import repository_settings
from morrow.database import is_sound
from morrow.journal import proposals
from morrow.model.errors import MorrowError
from morrow.model.layout import scope_of
from morrow.model.words import counted
from morrow.service.context import Context
from morrow.service.embedding import NO_MODEL, installed_model, model_name
from morrow.service.search import notes_index
from morrow.service.use_case import discard_ruined_cache, reading


class Finding(NamedTuple):
    check: str
    level: str
    """`ok`, `warning` or `problem`."""
    detail: str


@reading
def status(context: Context) -> dict[str, Any]:
    storage, settings = context.storage, context.settings
    counts = storage.catalog.counts()
    model = installed_model(context)
    problems = storage.catalog.problems() if context.is_owner else {}
    return {
        "enabled": True,
        "home": str(storage.home),
        "project": context.project.key,
        "notes": {scope_of(folder): counts.get(folder, 0) for folder in context.folders()},
        "waiting": proposals.count(storage.journal, proposals.WAITING, context.project.key),
        "review": settings.review,
        "auto": settings.auto,
        "scope": settings.scope,
        "search": "hybrid" if model else "keyword",
        "model": model.name if model else None,
        "not_embedded": notes_index(context).pending(),
        "problems": {context.scanner.mask(path): reason for path, reason in problems.items()},
    }


def examine(context: Context, *, fix: bool = False) -> list[Finding]:
    """One check's failure does not stop the others."""
    if fix:
        context.require_owner("repair Morrow")
    findings = []
    for name, check in _CHECKS.items():
        try:
            findings += [Finding(name, *found) for found in check(context, fix)]
        except (MorrowError, OSError, sqlite3.Error) as error:
            findings.append(Finding(name, "problem", str(error)))
    return findings


Found = list[tuple[str, str]]


def _settings(context: Context, fix: bool) -> Found:
    settings = context.settings
    asked = repository_settings(context.storage.home, context.project.root)
    looser = [k for k, v in asked.items() if v != getattr(settings, k)]
    found = [("warning", f"The repository may not loosen {key}, so that is ignored.") for key in looser]
    return found or [("ok", f"review {settings.review}, auto {'on' if settings.auto else 'off'}")]


def _home(context: Context, fix: bool) -> Found:
    home = context.storage.home
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not os.access(home, os.W_OK):
        return [("problem", f"{home} cannot be written to.")]
    if os.name == "posix" and home.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        if not fix:
            return [("warning", f"Other users can open {home}. `morrow doctor --fix` closes it.")]
        home.chmod(0o700)
    return [("ok", str(home))]


def _journal(context: Context, fix: bool) -> Found:
    storage = context.storage
    if is_sound(lambda: storage.journal):
        return [("ok", "sound")]
    if not fix:
        return [
            ("problem", f"{storage.journal_path} is damaged. `morrow doctor --fix` rebuilds it from git.")
        ]
    kept = storage.journal_path.with_name(f"journal-damaged-{context.now().replace(':', '')}.db")
    with storage.lock():
        storage.close()
        for suffix in ("", "-wal", "-shm"):
            with suppress(FileNotFoundError):
                os.rename(f"{storage.journal_path}{suffix}", f"{kept}{suffix}")
    return [("warning", f"Rebuilt from git, without the inbox and deliveries. The damaged file is {kept}.")]


def _drive(context: Context, fix: bool) -> Found:
    if not is_sound(lambda: context.storage.catalog.db):
        discard_ruined_cache(context)
    state = status(context)
    found = [("problem", f"{path} is not taken in: {reason}.") for path, reason in state["problems"].items()]
    return found or [
        ("ok", f"{counted(sum(context.storage.catalog.counts().values()), 'note')}, all committed")
    ]


def _search(context: Context, fix: bool) -> Found:
    if model := installed_model(context):
        waiting = notes_index(context).pending()
        return [("ok", f"keywords and {model.name}" + (f"; {waiting:,} still to embed" if waiting else ""))]
    if model_name(context) == NO_MODEL:
        return [("ok", "by keyword only, as set")]
    return [("warning", "By keyword only. `morrow reindex` fetches the embedding model.")]


_CHECKS = {"home": _home, "settings": _settings, "journal": _journal, "drive": _drive, "search": _search}
