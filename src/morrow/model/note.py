"""A note and where it came from.

Values are named tuples because hooks load them, and `dataclasses` costs a fifth of a hook's time.
"""

from typing import Literal, NamedTuple, get_args

NoteType = Literal["user", "feedback", "project", "reference"]
Origin = Literal["owner", "approved", "agent"]

NOTE_TYPES: tuple[NoteType, ...] = get_args(NoteType)
ORIGINS: tuple[Origin, ...] = get_args(Origin)
MAX_NOTE_BYTES = 256 * 1024


class Source(NamedTuple):
    """Evidence for a note. The quote is kept because hosts delete their transcripts."""

    host: str
    session: str = ""
    time: str = ""
    quote: str = ""


class Note(NamedTuple):
    """One Markdown file of the drive. `text` is the whole file; the fields after it are read from it."""

    path: str
    text: str
    name: str
    scope: str
    description: str
    type: NoteType
    origin: Origin
    body: str
    created: str = ""
    updated: str = ""
    sources: tuple[Source, ...] = ()
    pinned: bool = False
    topic: str = ""
    expires: str = ""
    when: str = ""
    guard: str = ""
    check: str = ""
    cite: str = ""

    @property
    def revision(self) -> str:
        return revision_of(self.text)

    @property
    def verified(self) -> bool:
        """Whether the owner wrote or approved this text."""
        return self.origin != "agent"


def revision_of(text: str) -> str:
    """The start of git's id for the file, so that an old revision can be found in history."""
    import hashlib

    data = text.encode("utf-8")
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()[:12]
