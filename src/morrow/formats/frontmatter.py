"""Frontmatter, read as its writer meant it and rewritten without touching other bytes.

It is not parsed as one YAML document: real notes hold unquoted colons, which YAML refuses,
and ` #`, where YAML silently cuts. Only quoted, block and list values go to a YAML reader.
"""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from morrow.model.words import well_formed

# Some tools put a title above the frontmatter.
_OPENING = re.compile(r"\ufeff?\s*(?P<title># [^\n]*\n\s*)?---[ \t]*\r?\n")
_CLOSING = re.compile(r"\n((?:---|\.\.\.)[ \t]*(?:\r?\n|\Z))")
_KEY = re.compile(r"""["']?([^\W\d][\w.-]*)["']?[ \t]*:(?!//)""")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_OUR_KEY = re.compile(r"(?:name|description|type)[ \t]*:")
_FLOW_LIST = re.compile(r"\s*\[(.*)\](?:\s+#.*)?", re.DOTALL)
_FLOW_ITEM = re.compile(r"""\s*("[^"]*"|'[^']*'|(?:\{[^{}]*\}|[^,])+)""")
_BLOCK_ITEM = re.compile(r"^[ \t]*- (.*)", re.MULTILINE)
_MAX_YAML_CHARS = 16_384


class Entry(NamedTuple):
    """A key with its lines as written. Comments and blank lines have the key ""."""

    key: str
    raw: str


class Frontmatter(NamedTuple):
    """A file cut into parts that join to the same bytes."""

    opening: str
    entries: tuple[Entry, ...]
    closing: str
    rest: str

    def text(self, key: str) -> str:
        """The value as text; "" when the key is missing."""
        value = self._value(key)
        if not value:
            return ""
        if value.startswith(("'", '"', "|", ">")):
            parsed = _structured(value)
            if isinstance(parsed, str):
                # An escape such as \ud800 is valid JSON but not valid text.
                return well_formed(parsed).strip()
        return " ".join(line.strip() for line in value.split("\n")).strip()

    def data(self, key: str) -> object:
        """A list or mapping value; None when it is missing or unreadable."""
        value = self._value(key)
        return _structured(value) if value else None

    def items(self, key: str) -> list[str]:
        """A list of strings; a single value counts as a list of one. `*.py` and `Error: x` need no quotes."""
        value = self._value(key)
        if not value.lstrip().startswith(("[", "- ")):
            return [self.text(key)] if value else []
        parsed = _structured(value)
        if isinstance(parsed, list) and all(isinstance(item, str) for item in parsed):
            return parsed
        if flow := _FLOW_LIST.fullmatch(value):
            written = _FLOW_ITEM.findall(flow[1])
        elif value.startswith("["):
            written = [value]
        else:
            written = _BLOCK_ITEM.findall(value)
        return [Frontmatter("", (Entry(key, f"{key}: {item}"),), "", "").text(key) for item in written]

    def nested(self, key: str) -> "Frontmatter":
        """The mapping under `key`, such as Claude Code's `metadata`."""
        value = self._value(key)
        if value.startswith("{") and isinstance(inline := _structured(value), dict):
            lines = [_line(k, v, "\n") for k, v in inline.items() if isinstance(v, str)]
        else:
            lines = _LINE.findall(value.lstrip("\r\n"))
            indent = lines[0].removesuffix(lines[0].lstrip()) if lines else ""
            lines = [line.removeprefix(indent) for line in lines]
        return Frontmatter("", _entries(lines), "", "")

    def _value(self, key: str) -> str:
        for entry in reversed(self.entries):
            if entry.key == key:
                return entry.raw.partition(":")[2].lstrip(" \t").rstrip()
        return ""


@lru_cache(maxsize=4)  # One note is read for several keys in a row.
def split(text: str) -> Frontmatter:
    """Cut a file at its frontmatter. A file that has none is all `rest`."""
    opening = _OPENING.match(text)
    closing = opening and _closing(opening)
    if opening and closing:
        entries = _entries(_LINE.findall(text, opening.end(), closing.start(1)))
        first = next((e for e in entries if e.raw.strip() and not e.raw.startswith("#")), None)
        # Two horizontal rules with prose between them are not frontmatter.
        keyed = first is not None and (_OUR_KEY.match(first.raw) if opening["title"] else first.key)
        if keyed or not entries:
            return Frontmatter(opening[0], entries, closing[1], text[closing.end() :])
    bom = "\ufeff" if text.startswith("\ufeff") else ""
    return Frontmatter(bom, (), "", text.removeprefix(bom))


def is_unclosed(text: str) -> bool:
    """Whether frontmatter starts and never ends, as in a file that was cut short."""
    opening = _OPENING.match(text)
    return bool(opening and _KEY.match(text, opening.end()) and not _closing(opening))


def rewrite(text: str, values: Mapping[str, object], body: str | None = None) -> str:
    """Set each key to its value, or remove it for None; replace the body if one is given."""
    opening, entries, closing, rest = split(text)
    newline = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
    if not closing:
        opening, closing = f"{opening}---{newline}", f"---{newline}"
    unwritten = dict(values)
    lines = []
    for entry in entries:
        if entry.key not in values:
            lines.append(entry.raw)
        elif entry.key in unwritten:
            lines.append(_line(entry.key, unwritten.pop(entry.key), newline))
    lines += [_line(key, value, newline) for key, value in unwritten.items()]
    if body is not None:
        closing = closing.rstrip("\r\n") + newline
        gap = rest.removesuffix(rest.lstrip("\r\n"))
        rest = gap + f"{body}\n".replace("\n", newline)
    return "".join([opening, *lines, closing, rest])


def _closing(opening: re.Match[str]) -> re.Match[str] | None:
    """The closing line is the match's first group. The line end before it may be the opening's own."""
    return _CLOSING.search(opening.string, opening.end() - 1)


def _line(key: str, value: object, newline: str) -> str:
    return "" if value is None else f"{key}: {json.dumps(value, ensure_ascii=False)}{newline}"


def _entries(lines: list[str]) -> tuple[Entry, ...]:
    groups: list[tuple[str, list[str]]] = []
    for line in lines:
        if key := _KEY.match(line):
            groups.append((key[1].lower(), [line]))
        elif groups and not line.startswith("#"):
            groups[-1][1].append(line)
        else:
            groups.append(("", [line]))
    return tuple(Entry(key, "".join(group)) for key, group in groups)


def _structured(value: str) -> object:
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        if len(value) > _MAX_YAML_CHARS:
            return None
    import yaml

    try:
        # The base loader leaves dates and booleans as the text they were written as.
        return yaml.load(f"value: {value}\n", yaml.BaseLoader)["value"]
    except (yaml.YAMLError, RecursionError):
        return None
