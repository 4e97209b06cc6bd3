"""Noticing when team or mounted notes have changed. They live outside the drive, where git or others change them."""

import os
from pathlib import Path

from morrow.drive.worktree import WorkTree
from morrow.journal import team_changes
from morrow.service.base.context import Context
from morrow.service.base.team_folder import is_trusted, team_root


def refresh_external_notes(context: Context, *, force: bool = False) -> None:
    refresh_team_notes(context, force=force)
    for folder, root in context.mounts.items():
        _refresh(context, folder, root)


def refresh_team_notes(context: Context, *, force: bool = False) -> None:
    latest_change = team_changes.latest(context.storage.journal)
    _refresh(context, context.project.team_folder, team_root(context), latest_change, force=force)


def _refresh(
    context: Context, folder: str, root: Path | None, latest_change: str = "", *, force: bool = False
) -> None:
    stamps = WorkTree(root).scan()[0] if root and os.path.isdir(root) else {}
    stamp = 0
    if stamps or latest_change:
        import zlib

        described = [is_trusted(context), latest_change, *sorted(stamps.items())]
        stamp = 1 + zlib.crc32(ascii(described).encode())
    if force or stamp != context.storage.catalog.external_stamps().get(folder, 0):
        from morrow.service.write.external_intake import load_external_notes

        load_external_notes(context, folder, root, list(stamps), stamp)
