"""Telling a project of the notes that left it with another clone, since its rules may have gone with them."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from morrow.config.project import RegisteredProject, read_registry
from morrow.journal import notices, operations
from morrow.model.change import Actor
from morrow.model.history import Operation
from morrow.model.layout import folder_of
from morrow.model.note import Note
from morrow.model.words import counted, some_of
from morrow.service.base.context import Context
from morrow.service.base.lookup import load_note

BY_PARTING = Actor("owner", "morrow")


@contextmanager
def telling_of_departures(context: Context) -> Iterator[None]:
    """Around whatever may bring a parting's moves, made here or on another machine."""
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
        made for made in operations.of_kind(context.storage.journal, "rename") if made.actor == BY_PARTING
    ]
