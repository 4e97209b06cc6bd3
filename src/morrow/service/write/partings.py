"""Having a clone's own notes follow it when it leaves a project, as a template's clone does."""

import os

from morrow.config.project import PARTINGS_FILE, Parting, read_partings
from morrow.files import can_write_in
from morrow.journal import notices
from morrow.model.words import counted
from morrow.service.base.context import Context


def follow_partings(context: Context) -> None:
    """Move the notes of each clone that has left. Nearly always none has, so the rest is loaded only then."""
    storage = context.storage
    # Identifying the project is what finds that a clone has left it.
    _ = context.project
    if not (os.path.exists(storage.home / PARTINGS_FILE) and can_write_in(storage.home)):
        return
    from morrow.config.linking import forget_partings
    from morrow.service.write.settle import settle

    with storage.lock():
        settle(context)
        partings = read_partings(storage.home)
        for parting in partings:
            _follow(context, parting)
        forget_partings(storage.home, partings)


def _follow(context: Context, parting: Parting) -> None:
    from morrow.service.write.departures import BY_PARTING, telling_of_departures
    from morrow.service.write.doubtful_notes import follow_doubts

    context = context.acting_as(BY_PARTING)
    with telling_of_departures(context):
        follow_doubts(context, parting, _move_own(context, parting) if parting.left != parting.joined else [])


def _move_own(context: Context, parting: Parting) -> list[str]:
    """Move what was saved in the clone. Return the notes that may have been."""
    from morrow.service.write.provenance import belongings
    from morrow.service.write.relocation import relocate

    journal = context.storage.journal
    clone, left, joined, *_ = parting
    paths, waiting, doubtful = belongings(context, parting)
    relocate(context.in_project(context.project._replace(key=joined, clone=clone)), left, paths, waiting)
    if staying := len(context.storage.catalog.listings([f"projects/{left}"])):
        text = (
            f"This clone's remote is no longer that of {left}, so it has left with the"
            f" {counted(len(paths), 'note')} saved in it. If the repository was only renamed, give `origin`"
            f" the new address in every clone. Or, to share the {staying:,} that stayed,"
            f" and have their rules act here: morrow project {left} --with-notes"
        )
        notices.add(journal, f"parted {clone} {left} {joined}", text, project=joined)
    return doubtful
