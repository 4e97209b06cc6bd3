"""A change of mind: telling the owner at the save that a note contradicts another.

The record is an ordinary `conflict` proposal. Approving it keeps only the new note, and rejecting it keeps both.
"""

from morrow.formats.note import shorten
from morrow.model.change import Outcome
from morrow.model.layout import folder_of, is_external
from morrow.model.note import Note
from morrow.service.base.context import Context
from morrow.service.base.lookup import load_note
from morrow.service.notes.disputes import outranked
from morrow.service.write.cataloging import opening_terms
from morrow.service.write.door import Wait, decide
from morrow.service.write.queueing import queue
from morrow.service.write.receipts import tell_owner

CANDIDATES = 6
_SHOWN_LENGTH = 120
_MOST_TERMS = 6


def with_contradiction_warning(context: Context, outcome: Outcome, path: str) -> Outcome:
    """`outcome`, whose receipt says so if the note just saved at `path` contradicts another. The lock is held."""
    note = load_note(context.storage.catalog, path) if outcome.status == "saved" else None
    if note is None or note.address or is_external(path) or not (old := _contradicted(context, note)):
        return outcome
    from morrow.planning.tidy import conflict

    said = shorten(old.body, _SHOWN_LENGTH)
    planned = conflict(note, note.text, [old], f"{note.name} seems to contradict {old.name}: “{said}”")
    decision = decide(context, planned.change, wait=planned.wait)
    if not isinstance(decision, Wait):
        return outcome
    waiting = queue(context, decision)
    warning = f"seems to contradict {old.name} (“{said}”)"
    tell_owner(context, waiting._replace(receipt=f"{note.name} {warning}"))
    choice = "`morrow review` lets you choose" if context.is_owner else "the owner is asked which holds"
    return outcome._replace(receipt=f"{outcome.receipt} · {warning}; {choice}")


def _contradicted(context: Context, note: Note) -> Note | None:
    """The note of the same scope that `note` contradicts. A narrower scope may differ from a wider one."""
    from morrow.planning.disagreement import contradicts

    others = filter(None, (load_note(context.storage.catalog, path) for path in _candidates(context, note)))
    found = [other for other in others if not other.address and contradicts(note.body, other.body)]
    # Several that differ in the same way are a series, such as one note for each port, and no change of mind.
    return found[0] if len(found) == 1 else None


def _candidates(context: Context, note: Note) -> list[str]:
    """The paths of the notes that open most like `note`. The search index would make a save wait."""
    settled = {note.path, *outranked(context)}
    terms = opening_terms(note.body)[:_MOST_TERMS]
    found = context.storage.catalog.opening_with(folder_of(note.path), terms, CANDIDATES + len(settled))
    return [path for path in found if path not in settled]
