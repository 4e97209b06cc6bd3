"""Links between notes: `[[name]]`, `[[path/from/the/root]]` and `[text](name.md)`."""

import re
from collections.abc import Callable, Iterator

_LINK = re.compile(
    r"(?P<code>`[^`\n]*`)"
    r"|\[\[(?P<wiki>[^\[\]\n|]{1,300}?)(?=(?:[#|][^\[\]\n]{0,300})?\]\])"
    r"|\]\((?:\./)?(?P<file>[^()\s:#]{1,300}\.md)(?=[)#])"
)


def link_targets(text: str) -> Iterator[str]:
    """Each link's target, without `.md`."""
    for link in _LINK.finditer(text):
        if target := link["wiki"] or link["file"]:
            yield target.strip().removesuffix(".md")


def relink(text: str, new_target: Callable[[str], str | None]) -> str:
    """Point links elsewhere. `new_target` gets a target without `.md`, and returns None to leave it."""

    def replaced(link: re.Match[str]) -> str:
        old = link["wiki"] or link["file"]
        new = old and new_target(old.strip().removesuffix(".md"))
        if not new:
            return link[0]
        return link[0].removesuffix(old) + new + (".md" if old.endswith(".md") else "")

    return _LINK.sub(replaced, text)
