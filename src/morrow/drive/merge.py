"""Three-way merge of a note: field by field, then line by line. A conflict never yields markers."""

import tempfile

import pygit2
from pygit2.enums import FileMode

from morrow.formats import frontmatter
from morrow.formats.note import parse_note, revise

# Both sides change these with every edit, so they never conflict.
_BOOKKEEPING = ("updated", "sources", "origin")


def merge_note(base: str, ours: str, theirs: str) -> str | None:
    """`ours` with the changes from `base` to `theirs`; None if the two sides changed the same thing."""
    if base in (ours, theirs) or ours == theirs:
        return theirs if ours == base else ours
    old, mine, other = (frontmatter.split(text) for text in (base, ours, theirs))
    fields = _merge_fields(*({e.key: e.raw for e in side.entries if e.key} for side in (old, mine, other)))
    rest = _merge_lines(old.rest, mine.rest, other.rest)
    if fields is None or rest is None:
        return None
    fence = mine if mine.closing else other
    lines = [fields.pop(entry.key, "") if entry.key else entry.raw for entry in mine.entries]
    merged = "".join([fence.opening, *lines, *fields.values(), fence.closing, rest])
    our_note, their_note = parse_note("", ours), parse_note("", theirs)
    values = {"updated": their_note.updated} if their_note.updated > our_note.updated else {}
    if (
        our_note.verified
        and not their_note.verified
        and their_note.substance != parse_note("", base).substance
    ):
        values["origin"] = "agent"
    return revise(merged, values, sources=their_note.sources)


def _merge_fields(
    base: dict[str, str], ours: dict[str, str], theirs: dict[str, str]
) -> dict[str, str] | None:
    merged = {}
    for key in ours | theirs:
        old, mine, other = (side.get(key, "") for side in (base, ours, theirs))
        if old not in (mine, other) and mine != other and key not in _BOOKKEEPING:
            return None
        merged[key] = other if mine == old else mine
    return merged


def _merge_lines(base: str, ours: str, theirs: str) -> str | None:
    if base in (ours, theirs) or ours == theirs:
        return theirs if ours == base else ours
    # Git merges only stored objects, and text that waits for review must stay out of the drive.
    with tempfile.TemporaryDirectory(prefix="morrow-merge-", ignore_cleanup_errors=True) as folder:
        git = pygit2.init_repository(folder, bare=True)
        old, mine, other = (
            pygit2.IndexEntry("note", git.create_blob(text.encode("utf-8")), FileMode.BLOB)
            for text in (base, ours, theirs)
        )
        result = git.merge_file_from_index(old, mine, other)
        return result.contents if result.automergeable else None
