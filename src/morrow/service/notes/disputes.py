"""Which note yields while a contradiction waits for the owner. Recall asks, so this loads nothing that writes."""

from morrow.journal import proposals
from morrow.service.base.context import Context

_BETWEEN_NOTES = ("conflict", "supersede")


def outranked(context: Context) -> dict[str, str]:
    """For each note on the losing side of an undecided contradiction, by path, the path of the note that leads.

    The newer note leads, unless it is an agent's word against the owner's.
    """
    catalog = context.storage.catalog
    leaders = {}
    for change in proposals.undecided_changes(context.storage.journal, context.project.key):
        if change.action not in _BETWEEN_NOTES or not (kept := catalog.listing(change.subject.path)):
            continue
        for edit in change.edits:
            if edit.after is None and (other := catalog.listing(edit.path)):
                loser, leader = (kept, other) if other.verified and not kept.verified else (other, kept)
                leaders[loser.path] = leader.path
    return leaders
