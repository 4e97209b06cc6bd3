"""MEMORY.md in the Agent Memory Repo form. Our lines are regenerated; everyone else's are kept."""

import re
from collections.abc import Callable, Iterable

from morrow.model.layout import index_path
from morrow.model.note import Note
from morrow.model.times import stored_day

INDEX_HEADING = "## Index"
_TITLE = "# Memory"
OUR_SOURCE = " [source: morrow:"
_SCOPE_LINK = re.compile(r"- \[\[(?:user|(?:projects|workspaces|skills)/[^/\]]+)/MEMORY\]\]")


def link_target(path: str) -> str:
    """Readers take a dot in the last part for an extension, so such a name keeps its `.md`."""
    bare = path.removesuffix(".md")
    return path if "." in bare.rpartition("/")[2] else bare


def entry(note: Note) -> str:
    first = note.sources[0] if note.sources else None
    metadata = _metadata_value("/".join(filter(None, [first.host, first.session])) if first else note.origin)
    if note.created:
        metadata += f"; added: {_metadata_value(stored_day(note.created))}"
    description = re.sub(r"\[\[+|\]\]+", "", note.description)
    return f"- {description} [[{link_target(note.path)}]]{OUR_SOURCE}{metadata}]"


def frame(text: str) -> str:
    """An index without our lines. It is regenerated to the same text as the whole one."""
    above, below = _foreign_lines(text)
    return _joined(above, [], below)


def scope_index(old: str | None, entries: Iterable[tuple[str, bytes]]) -> bytes | None:
    """A scope's index from each topic and its entries, in order; None when there is nothing to keep.

    The entries can be megabytes, and stay in UTF-8 from the catalog to git.
    """
    ours: list[bytes] = []
    for topic, lines in entries:
        ours += [f"\n### {topic}\n".encode() if topic else b"", lines, b"\n"]
    above, below = _foreign_lines(old or "")
    if not ours and not below and above in ([], [_TITLE]):
        return None
    return b"".join([_opening(above or [_TITLE]).encode(), *ours, _closing(below).encode()])


def root_index(old: str | None, standing: Iterable[str], folders: Iterable[str]) -> str:
    above, below = _foreign_lines(old or "")
    above = above or [_TITLE]
    if preferences := list(standing):
        above += preferences if above[-1].startswith("- ") else ["", *preferences]
    links = [f"- [[{link_target(index_path(folder))}]]" for folder in folders]
    return _joined(above, links, below)


def merge_foreign(base: str | None, ours: str | None, theirs: str | None) -> str:
    """Our foreign lines, with those that `theirs` added and without those that it removed."""
    parts = []
    for old, mine, other in zip(*(_foreign_lines(text or "") for text in (base, ours, theirs)), strict=True):
        removed = set(old) - set(other) - {"", _TITLE}
        known = {*old, *mine}
        added = [line for line in other if line not in known]
        parts.append(other if mine == old else [line for line in mine if line not in removed] + added)
    return _joined(parts[0], [], parts[1])


def facts(text: str | None) -> list[str]:
    """What others state in an index's bullets, as opposed to what they link to."""
    above, below = _foreign_lines(text or "")
    bullets = (bullet_text(line) for line in (*above, *(line for line in below if "[[" not in line)))
    return list(dict.fromkeys(fact for fact in bullets if re.sub(r"\[\[[^\[\]]*\]\]|\W", "", fact)))


def without_facts(text: str, unwanted: Callable[[str], object]) -> str:
    stated = set(facts(text))
    lines = ((line, bullet_text(line)) for line in text.split("\n"))
    return "\n".join(line for line, fact in lines if not (fact in stated and unwanted(fact)))


def bullet_text(line: str) -> str:
    """An Agent Memory Repo entry without its bullet and metadata; "" for any other line."""
    text = line.strip()
    if not text.startswith(("- ", "* ", "+ ")):
        return ""
    while text.endswith("]") and re.fullmatch(r"\[[\w -]+:[^\[\]]*\]", text[text.rfind("[") :]):
        text = text[: text.rfind("[")].rstrip()
    return text[2:].strip()


def _foreign_lines(text: str) -> tuple[list[str], list[str]]:
    """What others wrote above and below the index heading."""
    above: list[str] = []
    below: list[str] = []
    kept = above
    for line in text.removeprefix("\ufeff").replace("\r\n", "\n").split("\n"):
        if OUR_SOURCE in line or _SCOPE_LINK.fullmatch(line):
            if kept is below and kept and kept[-1].startswith("### "):
                kept.pop()
        elif line.rstrip() == INDEX_HEADING and kept is above:
            kept = below
        else:
            kept.append(line)
    return _trimmed(above), _trimmed(below)


def _trimmed(lines: list[str]) -> list[str]:
    text = "\n".join(lines).strip("\n")
    return text.split("\n") if text else []


def _joined(above: list[str], ours: list[str], below: list[str]) -> str:
    return _opening(above) + "".join(f"{line}\n" for line in ours) + _closing(below)


def _opening(above: list[str]) -> str:
    return "\n".join([*above, "", INDEX_HEADING, ""])


def _closing(below: list[str]) -> str:
    return "\n".join(["", *below, ""]) if below else ""


def _metadata_value(text: str) -> str:
    return re.sub(r"[;\[\]\s]", lambda found: f"%{min(ord(found[0]), 0xFF):02X}", text)
