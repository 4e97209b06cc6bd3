"""Having a clone's own notes follow it out of a project, and telling both projects."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from morrow.config.project import Parting, RegisteredProject, read_registry
from morrow.journal import notices, operations
from morrow.model.change import Actor
from morrow.model.history import Operation
from morrow.model.layout import folder_of
from morrow.model.note import Note
from morrow.model.words import counted, some_of
from morrow.service.base.context import Context
from morrow.service.base.lookup import load_note
from morrow.service.write.doubtful_notes import follow_doubts
from morrow.service.write.provenance import belongings
from morrow.service.write.relocation import relocate

_BY_PARTING = Actor("owner", "morrow")


def follow_parting(context: Context, parting: Parting) -> None:
    """Move the notes of a clone that has left its project. The caller holds the lock, on a settled drive."""
    context = context.acting_as(_BY_PARTING)
    with telling_of_departures(context):
        follow_doubts(context, parting, _move_own(context, parting) if parting.left != parting.joined else [])


def _move_own(context: Context, parting: Parting) -> list[str]:
    """Move what was saved in the clone. Return the notes that may have been."""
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


@contextmanager
def telling_of_departures(context: Context) -> Iterator[None]:
    """Tell each project of the notes that leave it within the block, since its rules may go with them."""
    journal, catalog = context.storage.journal, context.storage.catalog
    known = {move.id for move in _moves(context)}
    yield
    gone: defaultdict[tuple[str, str], list[Note]] = defaultdict(list)
    for move in (move for move in _moves(context) if move.id not in known):
        for old, new in operations.moves(journal, move).items():
            if not catalog.listing(old) and (note := load_note(catalog, new)):
                gone[folder_of(old).removeprefix("projects/"), move.project].append(note)
    registry = read_registry(context.storage.home)
    for (left, joined), notes in gone.items():
        # Clones that have come together again need not hear of their parting.
        notices.withdraw_untold(journal, f"departed {joined} {left} ")
        if not registry.get(left, RegisteredProject("")).clones:
            continue
        rules = [note.name for note in notes if note.is_rule]
        text = (
            f"{counted(len(notes), 'note')} left for {joined}, with a clone whose remote now differs from this one's."
            + (f" These rules no longer act here: {some_of(rules)}." if rules else "")
            + " If the repository was only renamed, give `origin` the new address in every clone."
        )
        notices.add(journal, f"departed {left} {joined} {context.now()}", text, project=left)


def _moves(context: Context) -> list[Operation]:
    return [
        made for made in operations.of_kind(context.storage.journal, "rename") if made.actor == _BY_PARTING
    ]
