"""What a dream wants done. Nothing here has been screened or reviewed yet."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from morrow.model.change import Change
from morrow.model.note import Cues, NoteType, Source
from morrow.safety.flags import weakens_safeguards


class Rank(IntEnum):
    """What the owner sees first when the inbox cannot show everything: the highest."""

    SOURCES = 1
    CUES = 3
    TOPICS = 5
    UNUSED = 20
    TRIM = 30
    FROM_HISTORY = 33
    CHECK = 40
    FINDING = 42
    LIKELY_LESSON = 45
    RETIRE = 50
    CITATION = 55
    MERGE = 60
    LESSON = 70
    CONTRADICTION = 80
    REPEATED_CORRECTION = 90


class PlannedChange(NamedTuple):
    """A change to notes that exist. `wait` is a reason to ask the owner whatever the settings say."""

    change: Change
    rank: int
    wait: str = ""
    # Whether it adds the owner's own words against a safeguard, which they must confirm.
    weakens: bool = False


class Lesson(NamedTuple):
    """A new note. `replaces` is a waiting proposal that this one overtakes."""

    name: str
    text: str
    description: str
    type: NoteType
    scope: str
    sources: tuple[Source, ...]
    reason: str
    rank: int
    wait: str = ""
    expires: str = ""
    check: str = ""
    replaces: str = ""
    relations: tuple[str, ...] = ()
    cues: Cues = Cues()

    @property
    def weakens(self) -> bool:
        return weakens_safeguards(f"{self.description}\n{self.text}")


class Dropped(NamedTuple):
    """A suggestion that was discarded. It names its notes, and the reason quotes none of its text."""

    reason: str
    action: str = ""
    names: tuple[str, ...] = ()


@dataclass
class DreamPlan:
    changes: list[PlannedChange] = field(default_factory=list)
    lessons: list[Lesson] = field(default_factory=list)
    # More evidence for proposals that wait already, by their ids.
    seconded: list[tuple[str, tuple[Source, ...]]] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)
