"""Links between notes: `[[name]]`, `[[path/from/the/root]]` and `[text](name.md)`, and the names they may use."""

import re
from collections.abc import Callable, Iterator
from urllib.parse import quote, unquote

from morrow.formats import frontmatter
from morrow.model.names import name_key
from morrow.model.note import NOTE_TYPES

# The frontmatter key that lists the notes which were merged into this one, or replaced by it.
REPLACES = "replaces"
# An import keeps a note's own `name` under one of the last two.
_NAME_KEYS = ("name", "title", "original_name")
_SEPARATORS = re.compile(r"[\W_]+")
# Each choice starts with one fixed character, which lets a search skip the text between. So a fence is found by
# the line end before it, and one is put before the text.
_LINK = re.compile(
    r"\n[ \t]*(?P<fence>```|~~~)[^`\n]*\n(?s:.*?)(?:^[ \t]*(?P=fence)|\Z)|`[^`\n]*`"
    r"|\[\[(?P<wiki>[^\[\]\n|]{1,300}?)(?=(?:[#|][^\[\]\n]{0,300})?\]\])"
    r"|\]\((?:\./)?(?P<file>[^()\s:#]{1,300}\.md)(?=[)#])",
    re.MULTILINE,
)


def link_targets(text: str, *, wiki_only: bool = False) -> Iterator[str]:
    """Each link's target, without `.md`. What stands in code is no link."""
    if "]]" not in text and "](" not in text:
        return
    for link in _LINK.finditer(f"\n{text}"):
        if link["wiki"] or (link["file"] and not wiki_only):
            yield _target(link)


def relink(text: str, new_target: Callable[[str], str | None]) -> str:
    """Point links elsewhere. `new_target` gets a target without `.md`, and returns None to leave it."""

    def replaced(link: re.Match[str]) -> str:
        old = link["wiki"] or link["file"]
        new = old and new_target(_target(link))
        if not new:
            return link[0]
        if link["file"]:
            new = re.sub(r"[ ()#%]", lambda odd: quote(odd[0]), new)
        return link[0].removesuffix(old) + new + (".md" if old.endswith(".md") else "")

    return _LINK.sub(replaced, f"\n{text}")[1:]


def other_names(text: str) -> list[str]:
    """What a note's file calls it, and the names of the notes that it replaced."""
    front = frontmatter.split(text)
    replaced = front.data(REPLACES)
    names = [*map(front.text, _NAME_KEYS), *(replaced if isinstance(replaced, list) else ())]
    return [name for name in names if name and isinstance(name, str)]


def aliases_of(name: str, text: str) -> set[str]:
    """The inexact ways in which a link can mean the note with this name and file."""
    respelt, _, without_type = aliases_meant(name)
    others = (aliases_meant(other)[1:] for other in other_names(text) if other != name)
    return {respelt, without_type}.union(*others)


def aliases_meant(target: str) -> tuple[str, str, str]:
    """The aliases that a link's target fits, the surest first."""
    respelt, without_type = spellings(target)
    return f"name {respelt}", f"other {respelt}", f"untyped {without_type}"


def spellings(name: str) -> tuple[str, str]:
    """A name whatever its case and separators, and that without a leading type.

    Agents link to feedback_no_mocks as feedback-no-mocks, and as no-mocks.
    """
    words = _SEPARATORS.sub("-", name_key(name)).strip("-") or name
    first, _, rest = words.partition("-")
    return words, rest if rest and first in NOTE_TYPES else words


def _target(link: re.Match[str]) -> str:
    return (link["wiki"] or unquote(link["file"])).strip().removesuffix(".md")
