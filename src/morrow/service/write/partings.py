"""Noticing that a clone has left its project, as a template's clone does."""

import os

from morrow.config.project import PARTINGS_FILE, read_partings
from morrow.files import can_write_in
from morrow.service.base.context import Context


def follow_partings(context: Context) -> None:
    """Move the notes of each clone that has left. Nearly always none has, so the rest is loaded only then."""
    storage = context.storage
    # Identifying the project is what finds that a clone has left it.
    _ = context.project
    if not (os.path.exists(storage.home / PARTINGS_FILE) and can_write_in(storage.home)):
        return
    from morrow.config.linking import forget_partings
    from morrow.service.write.departures import follow_parting
    from morrow.service.write.settle import settle

    with storage.lock():
        settle(context)
        partings = read_partings(storage.home)
        for parting in partings:
            follow_parting(context, parting)
        forget_partings(storage.home, partings)
