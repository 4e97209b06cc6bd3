"""A note and where it came from.

Values are named tuples because hooks load them, and `dataclasses` costs a fifth of a hook's time.
"""

from typing import Literal, NamedTuple, get_args

NoteType = Literal["user", "feedback", "project", "reference"]
Origin = Literal["owner", "approved", "agent"]

NOTE_TYPES: tuple[NoteType, ...] = get_args(NoteType)
ORIGINS: tuple[Origin, ...] = get_args(Origin)
MAX_NOTE_BYTES = 256 * 1024
SHORT_BODY_BYTES = 600
REVISION_LENGTH = 12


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
    cite: tuple[str, ...] = ()
    relations: tuple[str, ...] = ()
    # Where a program that stored the note through an adapter expects to find it again.
    address: str = ""

    @property
    def revision(self) -> str:
        return revision_of(self.text)

    @property
    def verified(self) -> bool:
        """Whether the owner wrote or approved this text."""
        return self.origin != "agent"

    @property
    def controls(self) -> tuple[bool, str, str, str]:
        """What makes a note act on a session, beyond being there to be found."""
        return self.pinned, self.when, self.guard, self.check

    @property
    def substance(self) -> tuple[object, ...]:
        """What the note says and does, without its bookkeeping."""
        pointers = self.cite, self.relations, self.address
        return self.description, self.body, self.type, self.expires, pointers, self.controls


class Listing(NamedTuple):
    """A note without its text. `short_body` is the body of a note short enough to show whole."""

    path: str
    folder: str
    name: str
    scope: str
    description: str
    type: NoteType
    origin: Origin
    pinned: bool
    updated: str
    expires: str
    revision: str
    short_body: str

    @property
    def verified(self) -> bool:
        return self.origin != "agent"


def revision_of(text: str) -> str:
    """The start of git's id for the file, so that an old revision can be found in history."""
    import hashlib

    data = text.encode("utf-8")
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()[
        :REVISION_LENGTH
    ]
