"""Notes made from files that hold many facts: an inline MEMORY.md, GEMINI.md, Codex's summary."""

import re
from pathlib import Path
from typing import NamedTuple

from morrow.formats.index import OUR_SOURCE
from morrow.formats.note import describe
from morrow.model.note import NoteType
from morrow.stores.files import CODEX_SUMMARY, GEMINI_FILE, Left, Page
from morrow.stores.kinds import traits_of
from morrow.stores.links import LINK, Targets
from morrow.stores.listing import index_start, is_pointer
from morrow.stores.outline import Line, bullets, join, line_numbers, sections, without_annotations
from morrow.stores.store import Kind

GEMINI_HEADING = "Gemini Added Memories"

_CODEX_INDEX_HEADING = re.compile(r"What.s in Memory", re.IGNORECASE)
_NO_SUBJECT = re.compile(r"\b(?:memory|memories|index)$|^notes$", re.IGNORECASE)


class InlineFact(NamedTuple):
    page: Page
    description: str
    type: NoteType
    lines: tuple[int, ...]


def facts_in(page: Page, lines: list[Line], kind: Kind, targets: Targets, left: Left) -> list[InlineFact]:
    """The facts that stand only in this file. Lines that are left behind are named in `left`."""
    if page.file.name == GEMINI_FILE:
        return _gemini(page, lines, left)
    if page.file.name == CODEX_SUMMARY:
        return _codex_summary(page, lines)
    holds = traits_of(kind).index_holds
    if holds == "entries":
        return _entries(page, lines, targets, left)
    loose = loose_lines(page, lines, targets)
    if holds == "links" and _is_hosts_index(page.file):
        unlinked = set(loose)
        return [fact for part in sections(lines) for fact in _in_hosts_index(page, part, unlinked)]
    pointers = sum(line.has_words for line in lines) - len(loose)
    if holds == "sections" or len(loose) > pointers:
        return inline_facts(page, lines, loose)
    _leave(page, loose, left)
    return []


def _in_hosts_index(page: Page, section: list[Line], loose: set[Line]) -> list[InlineFact]:
    """A section on one subject is a note. In a mere list, each bullet is one, and its prose another.

    Only the section's start decides, so that links added at its end never cut it differently.
    """
    top, first = section[0], next(line for line in section if line.has_words)
    has_subject = bool(top.level) and not _NO_SUBJECT.search(top.heading)
    if has_subject and top.level > 1 and first in loose:
        return [_section(page, [line for line in section if not _only_lists(line)])]
    stated = [kept for bullet in bullets(section) if (kept := [line for line in bullet if line in loose])]
    listed = {line for bullet in stated for line in bullet}
    rest = section if has_subject or not top.level else section[1:]
    prose = [line for line in rest if line not in listed and (line in loose or not line.has_words)]
    found = [_bullet(page, bullet) for bullet in stated]
    return [*found, _section(page, prose)] if any(line.has_words for line in prose) else found


def _is_hosts_index(file: Path) -> bool:
    return file.match("projects/*/memory/MEMORY.md") or file.match(".gemini/tmp/*/memory/MEMORY.md")


def loose_lines(page: Page, lines: list[Line], targets: Targets) -> list[Line]:
    return [line for line in lines if line.has_words and not is_pointer(line, page.path, targets)]


def inline_facts(page: Page, lines: list[Line], loose: list[Line]) -> list[InlineFact]:
    """A note for each section that has a loose line. Its bare list of links, if it has one, is left out."""
    wanted = {line.number for line in loose}
    parts = (part for part in sections(lines) if any(line.number in wanted for line in part))
    return [_section(page, [line for line in part if not _only_lists(line)]) for part in parts]


def _only_lists(line: Line) -> bool:
    return not line.code and bool(LINK.match(line.text.lstrip("-*+ ")))


def _entries(page: Page, lines: list[Line], targets: Targets, left: Left) -> list[InlineFact]:
    """The facts of an Agent Memory Repo's index: each bullet, apart from those that only lead to a file."""
    loose = {line.number: line for line in loose_lines(page, lines, targets)}
    start = index_start(lines)
    found = []
    for bullet in bullets(lines):
        first = bullet[0]
        mentions_a_note = first.number < start and not _only_lists(first) and OUR_SOURCE not in first.text
        if first.number in loose or mentions_a_note:
            found.append(_bullet(page, bullet))
            for line in bullet:
                loose.pop(line.number, None)
    _leave(page, list(loose.values()), left)
    return found


def _gemini(page: Page, lines: list[Line], left: Left) -> list[InlineFact]:
    added = bullets(line for line in lines if line.heading == GEMINI_HEADING)
    taken = {line.number for bullet in added for line in bullet}
    rest = [line for line in lines if line.number not in taken]
    found = [_bullet(page, bullet, "user") for bullet in added]
    # The agent writes freely in the personal file; in a project's, the rest is the team's instructions.
    if not added or page.file.parent.name == ".gemini":
        return found + [_section(page, part, "user") for part in sections(rest)]
    if instructions := [line for line in rest if line.has_words]:
        left.append((page.file, f"{line_numbers(instructions)}: instructions, not added memories"))
    return found


def _codex_summary(page: Page, lines: list[Line]) -> list[InlineFact]:
    unversioned = [line for line in lines if not re.fullmatch(r"v\d+", line.text)]
    parts = (part for part in sections(unversioned) if not _CODEX_INDEX_HEADING.match(part[0].heading))
    return [
        _section(page, part, "user" if "profile" in part[0].heading.lower() else "feedback") for part in parts
    ]


def _section(page: Page, lines: list[Line], note_type: NoteType = "project") -> InlineFact:
    text = join(lines)
    return InlineFact(
        page._replace(text=text), describe(text).removeprefix("Task Group: "), note_type, _numbers(lines)
    )


def _bullet(page: Page, lines: list[Line], note_type: NoteType = "project") -> InlineFact:
    text = join(lines)
    return InlineFact(
        page._replace(text=text), describe(without_annotations(text)), note_type, _numbers(lines)
    )


def _numbers(lines: list[Line]) -> tuple[int, ...]:
    return tuple(line.number for line in lines)


def _leave(page: Page, lines: list[Line], left: Left) -> None:
    if lines:
        left.append(
            (
                page.file,
                f"{line_numbers(lines)}: not about any note; import this file alone to keep that text",
            )
        )
