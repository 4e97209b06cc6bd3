"""What became of the notes of a store that was read."""

from dataclasses import dataclass, field

PURGED = "you purged it, or a string in it"


@dataclass
class ImportReport:
    """Names by what became of them. `id` undoes the whole import."""

    id: str = ""
    imported: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    forgotten: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    masked: list[str] = field(default_factory=list)
    # In the inbox for another reason than a conflict. `flagged` names those with flagged text again.
    waiting: list[str] = field(default_factory=list)
    flagged: list[str] = field(default_factory=list)
    # Deleted in a followed store: forgotten here too, or kept because the store was cleared away.
    removed: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)

    @property
    def has_read_any(self) -> bool:
        outcomes = (self.imported, self.unchanged, self.waiting, self.conflicts, self.forgotten, self.removed)
        return any(outcomes) or any(reason == PURGED for _, reason in self.skipped)
