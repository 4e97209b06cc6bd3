"""Noticing when team or mounted notes have changed. They live outside the drive, where git or others change them."""

import os
from pathlib import Path

from morrow.drive.worktree import WorkTree
from morrow.journal import state
from morrow.model.layout import folder_of
from morrow.model.note import REVISION_LENGTH
from morrow.service.context import Context

TEAM_FOLDER = ".morrow/memory"


def refresh_external_notes(context: Context, *, force: bool = False) -> None:
    known = context.storage.catalog.external_stamps()
    for folder, root in {context.project.team_folder: team_root(context), **context.mounts}.items():
        stamps = WorkTree(root).scan()[0] if root and os.path.isdir(root) else {}
        stamp = 0
        if stamps:
            import zlib

            stamp = 1 + zlib.crc32(ascii([is_trusted(context), *sorted(stamps.items())]).encode())
        if stamp != known.get(folder, 0) or (force and folder == context.project.team_folder):
            from morrow.service.external_notes import load_external_notes

            load_external_notes(context, folder, root, list(stamps), stamp)


def team_root(context: Context) -> Path | None:
    """The project's folder of team notes; None if a link would lead out of the repository."""
    root = context.project.root / TEAM_FOLDER
    return None if os.path.islink(root) or os.path.islink(root.parent) else root


def is_trusted(context: Context) -> bool:
    return bool(state.get(context.storage.journal, trust_key(context)))


def written_key(path: str, revision: str) -> str:
    """Marks a team note that was written on this machine. Unlike the log, the mark outlasts a purge."""
    return f"wrote {folder_of(path)} {revision[:REVISION_LENGTH]}"


def trust_key(context: Context) -> str:
    # By clone, whose id is random: a project's key follows from its remote, which any repository can claim.
    return f"trusted {context.project.clone or context.project.key}"
