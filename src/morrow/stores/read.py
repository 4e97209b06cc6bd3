"""A folder of another tool's memory, or one Markdown file, read into notes, the same way each time."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import chain, count, pairwise
from pathlib import Path, PurePosixPath

from morrow.model.errors import InvalidInput, NotFound
from morrow.model.layout import INDEX_NAME
from morrow.model.names import name_key, safe_name, slug
from morrow.model.note import MAX_NOTE_BYTES
from morrow.stores.convert import convert
from morrow.stores.facts import InlineFact, facts_in, inline_facts, loose_lines
from morrow.stores.files import (
    COLLECTIONS,
    GEMINI_FILE,
    TOO_LARGE,
    Left,
    Page,
    key_of,
    markdown_files,
    read_page,
)
from morrow.stores.links import Targets
from morrow.stores.listing import IndexLine, listings
from morrow.stores.outline import outline
from morrow.stores.recognising import kind_of, reason_to_leave
from morrow.stores.store import ForeignNote, Kind, Store

# A tool's own folder also holds prompts, plugins and their documentation.
_MEMORY_WITHIN = {".gemini": GEMINI_FILE, ".codex": "memories", ".chanto": "memory", ".dynamo": "memory"}
_STEM_LENGTH = 45
_COPYING_SECONDS = 1.0
# A note's prominence counts the notes that link to it. Its line in the index counts as this many.
_LISTED_PROMINENCE = 2


def memory_within(path: Path) -> Path:
    """The memory in a tool's own folder; any other path as it is."""
    within = path / _MEMORY_WITHIN.get(path.name, "")
    return within if within.exists() else path


def read_store(path: Path) -> Store:
    path = memory_within(path)
    if not path.exists():
        raise NotFound(f"There is no {path}.", hint="`morrow import` with no path looks for memory folders.")
    alone = not path.is_dir()
    if alone and path.suffix.lower() != ".md":
        raise InvalidInput(f"{path} is not a Markdown file.", hint="Name a memory folder or a .md file.")
    root = (path.parent if alone else path).resolve()
    left: Left = []
    files = [root / path.name] if alone else markdown_files(root, left)
    depth = len(root.parts)
    pages = [page for file in files if (page := read_page(file, "/".join(file.parts[depth:]), left))]
    kind = kind_of(root, pages)
    left += [(page.file, reason) for page in pages if (reason := reason_to_leave(kind, page.path))]
    pages = [page for page in pages if not reason_to_leave(kind, page.path)]
    notes = []
    for note in _notes(_copies_marked(pages), kind, left, alone=alone):
        if len(note.text.encode("utf-8")) > MAX_NOTE_BYTES:
            left.append((note.file, TOO_LARGE.format(MAX_NOTE_BYTES // 1024)))
        else:
            notes.append(note)
    read = {page.file for page in pages if page.file.name in COLLECTIONS} | {note.file for note in notes}
    paths = ("/".join(file.parts[depth:]) for file in files if file not in read)
    unread = {key_of(path) for path in paths if not reason_to_leave(kind, path)}
    return Store(kind, notes, sorted(left), unread)


def _notes(pages: list[Page], kind: Kind, left: Left, *, alone: bool) -> Iterator[ForeignNote]:
    singles = [page for page in pages if page.file.name not in COLLECTIONS]
    names = _Names()
    targets = Targets(names.for_files([page.path for page in singles]))
    listed: dict[str, IndexLine] = {}
    facts: list[InlineFact] = []
    for page in (page for page in pages if page.file.name in COLLECTIONS):
        lines = outline(page.text)
        # A scope's own index, read last, says more about a note than the root's does.
        listed |= reversed(list(listings(lines, page.path, targets)))
        if alone and page.path == INDEX_NAME:
            facts += inline_facts(page, lines, loose_lines(page, lines, targets))
        else:
            facts += facts_in(page, lines, kind, targets, left)
    linked = Counter(path for page in singles for path in targets.linked_from(page.text, page.path))
    for page in singles:
        name, listing = targets.names[page.path], listed.get(page.path, IndexLine())
        prominence = linked[page.path] + (_LISTED_PROMINENCE if listing.number else 0)
        yield ForeignNote(
            name=name,
            text=targets.mend(convert(page, name, kind, listing, prominence=prominence), page.path),
            file=page.file,
            key=key_of(page.path),
            digest=key_of(page.text, listing.words, listing.topic),
            lines=(),
            listed_at=listing.number,
            index_text=f"{listing.label} {listing.words}",
        )
    for page, description, note_type, numbers in {fact.page: fact for fact in facts}.values():
        name = names.take(slug(description))
        text = targets.mend(convert(page, name, kind, IndexLine(words=description), note_type), page.path)
        yield ForeignNote(
            name, text, page.file, f"{key_of(page.path)} {key_of(name)}", key_of(page.text), numbers, 0, ""
        )


def _copies_marked(pages: list[Page]) -> list[Page]:
    """The pages, marked as copies if they were written within moments of each other. A file alone is not."""
    times = sorted(page.modified for page in pages)
    gaps = [later - earlier for earlier, later in pairwise(times)]
    copied = {
        time
        for time, before, after in zip(times, [math.inf, *gaps], [*gaps, math.inf], strict=False)
        if min(before, after) < _COPYING_SECONDS or not gaps
    }
    return [page._replace(is_copy=page.modified in copied) for page in pages]


class _Names:
    """Valid names, distinct in any letter case."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._numbers: dict[str, Iterator[int]] = {}

    def for_files(self, paths: list[str]) -> dict[str, str]:
        """Every file that can keep its name does, before any other is given a new one."""
        stems = {path: PurePosixPath(path).name[:-3] for path in paths}
        kept = {path: stem for path, stem in stems.items() if safe_name(stem) == stem and self._claim(stem)}
        return {path: kept.get(path) or self.take(stem, path[:-3]) for path, stem in stems.items()}

    def take(self, *wanted: str) -> str:
        stem = safe_name(wanted[0])[:_STEM_LENGTH]
        numbered = (f"{stem}-{number}" for number in self._numbers.setdefault(name_key(stem), count(2)))
        return next(filter(self._claim, map(safe_name, chain(wanted, numbered))))

    def _claim(self, name: str) -> bool:
        free = name_key(name) not in self._taken
        self._taken.add(name_key(name))
        return free
