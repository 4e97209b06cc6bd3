"""What a session must be told along with a note: that it may be stale, is from another branch, or is in dispute."""

from functools import cached_property

from morrow.journal import proposals
from morrow.model.change import Change
from morrow.model.layout import name_of
from morrow.model.note import Listing, Note
from morrow.service.base.context import Context
from morrow.service.notes.citations import Warnings

_WAITING = "a change to it is waiting for review"
_BETWEEN_NOTES = ("conflict", "supersede")


class Caveats:
    """For use in a `with` block, at whose end what was learned of cited files is kept."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._warnings = Warnings(context)

    def __enter__(self) -> "Caveats":
        return self

    def __exit__(self, *error: object) -> None:
        self._warnings.__exit__(*error)

    def of(self, note: Listing | Note) -> tuple[str, ...]:
        """The marks for the note's entry."""
        return self._warnings.of(note), self._dispute(note.path)

    def is_from_another_branch(self, note: Listing) -> bool:
        return "unmerged branch" in self._warnings.of(note)

    @cached_property
    def leaders(self) -> dict[str, str]:
        """For each note that yields in an undecided contradiction, by its path, the path of the one that leads."""
        if not any(change.action in _BETWEEN_NOTES for change in self._undecided):
            return {}
        from morrow.service.notes.disputes import outranked

        return outranked(self._context)

    def _dispute(self, path: str) -> str:
        if path in self.leaders:
            return f"disputed: go by {name_of(self.leaders[path])} while the user's review is pending"
        return _WAITING if path in self._to_be_changed else ""

    @cached_property
    def _to_be_changed(self) -> set[str]:
        edits = (edit for change in self._undecided if change.action != "merge" for edit in change.edits)
        return {edit.path for edit in edits if edit.before is not None} - set(self.leaders.values())

    @cached_property
    def _undecided(self) -> list[Change]:
        return proposals.undecided_changes(self._context.storage.journal, self._context.project.key)
