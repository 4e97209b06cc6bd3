"""Noticing when team or mounted notes have changed. They live outside the drive, where git or others change them."""

import os
from pathlib import Path

from morrow.database import transaction
from morrow.drive.worktree import WorkTree
from morrow.journal import notices, team_changes
from morrow.service.base.context import Context
from morrow.service.base.team_folder import is_trusted, team_root


def refresh_external_notes(context: Context, *, force: bool = False) -> None:
    refresh_team_notes(context, force=force)
    for folder, root in context.mounts.items():
        _refresh(context, folder, root)


def refresh_team_notes(context: Context, *, force: bool = False) -> None:
    latest_change = team_changes.latest(context.storage.journal)
    _refresh(context, context.project.team_folder, team_root(context), latest_change, force=force)


def reconsider_team_notes(context: Context) -> None:
    """A sync may show that they are the owner's. What was to be said of them is then for the next reading to say."""
    folder, catalog = context.project.team_folder, context.storage.catalog
    if notices.withdraw_untold(context.storage.journal, f"{folder} "):
        with transaction(catalog.db):
            catalog.reset_external(folder, 0)


def _refresh(
    context: Context, folder: str, root: Path | None, latest_change: str = "", *, force: bool = False
) -> None:
    stamps = WorkTree(root).scan()[0] if root and os.path.isdir(root) else {}
    stamp = 0
    if stamps or latest_change:
        import zlib

        described = [is_trusted(context), context.project.key, latest_change, *sorted(stamps.items())]
        stamp = 1 + zlib.crc32(ascii(described).encode())
    if force or stamp != context.storage.catalog.external_stamps().get(folder, 0):
        from morrow.service.write.external_intake import load_external_notes

        load_external_notes(context, folder, root, list(stamps), stamp)
