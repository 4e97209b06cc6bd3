"""Another tool's note with our frontmatter keys set. A value that one of ours displaces is kept."""

import re

from morrow.formats import frontmatter
from morrow.formats.frontmatter import Frontmatter
from morrow.formats.note import describe, one_line, revise
from morrow.model.note import NOTE_TYPES, ORIGINS, NoteType, Source
from morrow.model.times import local_day
from morrow.stores.files import Page
from morrow.stores.kinds import traits_of
from morrow.stores.listing import IndexLine
from morrow.stores.outline import annotations, without_annotations
from morrow.stores.store import Kind
from morrow.stores.times import utc

_DAY = re.compile(r"20(?<!\d20)\d\d-[01]\d-[0-3]\d(?!\d)")


def convert(
    page: Page,
    name: str,
    kind: Kind,
    listing: IndexLine,
    default_type: NoteType = "project",
    prominence: int = 0,
) -> str:
    traits, front = traits_of(kind), frontmatter.split(page.text)
    metadata = front.nested("metadata")
    annotated = _annotated(f"{listing.line}\n{front.rest}") if traits.is_annotated else []
    created, updated = _dates(front, metadata, [source.time for source in annotated], page)
    written_type = front.text("type") or metadata.text("type")
    known_type = _known_type(written_type)
    description = one_line(front.text("description"))
    values: dict[str, object] = {"name": name}
    if not description:
        description = listing.words or _label(listing) or describe(without_annotations(front.rest)) or name
        values["description"] = description
    values["type"] = known_type or _known_type(metadata.text("type")) or _known_type(name) or default_type
    values |= {"created": created or None, "updated": updated or None, "origin": "agent"}
    optional = {
        "topic": "" if front.text("topic") else listing.topic,
        "index_text": "" if traits.is_export or listing.words in description else listing.words,
        "original_type": "" if known_type else written_type,
        # The latest that an undated note can have been written, for checking the files that it names.
        "copied": "" if updated or front.text("copied") else utc(page.modified),
        "prominence": 0 if traits.is_export else prominence,
    }
    values |= {key: value for key, value in optional.items() if value} | _displaced(front, name)
    sources = [source for source in annotated if source.session]
    if session := metadata.text("originsessionid") or front.text("originsessionid"):
        sources.append(Source("claude", session, created))
    if traits.session_pattern:
        sources += [Source(kind, named) for named in re.findall(traits.session_pattern, front.rest)]
    return revise(page.text, values, sources=sources)


def _known_type(text: str) -> NoteType | None:
    """The type that `text` starts with, as in `Feedback # why` or the file name `feedback_tabs`."""
    word = re.split(r"[\s_]", text.lower(), maxsplit=1)[0]
    return next((known for known in NOTE_TYPES if known == word), None)


def _label(listing: IndexLine) -> str:
    return "" if listing.label.endswith(".md") else listing.label


def _annotated(text: str) -> list[Source]:
    found = []
    for group in annotations(text):
        added = utc(dict(group).get("added"))
        links = [value for key, value in group if key == "source"]
        found += [Source("amr", link, added) for link in links or [""]]
    return found


def _dates(front: Frontmatter, metadata: Frontmatter, added: list[str], page: Page) -> tuple[str, str]:
    def first(*keys: str) -> str:
        return next(filter(None, (utc(part.text(key)) for key in keys for part in (front, metadata))), "")

    added = sorted(filter(None, added))
    created = first("created") or "".join(added[:1])
    updated = first("updated", "modified") or max([created, *added]) or _time_of(page)
    return created or updated, updated


def _time_of(page: Page) -> str:
    """The file's time. For a copy, the last day before then that the text names; "" if it names none."""
    if not page.is_copy:
        return utc(page.modified)
    copied = local_day(utc(page.modified))
    return max((utc(day) for day in _DAY.findall(page.text) if day < copied), default="")


def _displaced(front: Frontmatter, name: str) -> dict[str, str]:
    kept = {}
    if (written := front.text("name")) not in ("", name):
        kept["original_name" if front.text("title") else "title"] = written
    if (written := front.text("origin")) and written not in ORIGINS:
        kept["original_origin"] = written
    for key in ("created", "updated"):
        if (written := front.text(key)) and not utc(written):
            kept[f"original_{key}"] = written
    if (written := front.text("sources")) and not isinstance(front.data("sources"), list):
        kept["original_sources"] = written
    return kept
