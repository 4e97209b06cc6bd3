"""The facts in one note, found without a model."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from morrow.formats.citation import parse_citation
from morrow.formats.links import link_targets
from morrow.formats.note import parse_note, shorten
from morrow.formats.relation import MAX_RELATIONS, parse_relation
from morrow.graph.values import CITES, LINKS, MENTIONS, STATES, Fact, entity_id
from morrow.model.layout import name_of
from morrow.model.note import Note, Source

MAX_MENTIONS = 40
MAX_LINKS = 200
_RANKS = {STATES: 0, LINKS: 2, CITES: 3, MENTIONS: 4}
_TYPED_RANK = 1

_SOURCE_SUFFIXES = frozenset(
    "c cc cfg conf cpp cs css dart ex go gradle h hpp html ini java js json jsx kt lock lua md mjs nix php plist "  # noqa: SIM905
    "proto py rb rs scala scss sh sql sv svelte swift tf toml ts tsx txt v vue xml yaml yml zig".split()
)
_FILE_STEM = re.compile(r"(?:[\w.@-]+/)*[\w-][\w.-]*")
_BUILD_FILE = re.compile(r"(?:[\w.-]+/)*(?:Makefile|Dockerfile)")
_PERSON = re.compile(r"@[A-Za-z][\w-]+")
_FENCE = re.compile(r"\n[ \t]*```.*")
_CALL_OR_LINES = re.compile(r"(?:\(.*\)|:\d[\d,-]*)$")
_IDENTIFIER = re.compile(r"[A-Za-z]\w*(?:(?:[.-]|::)\w+)*")
_COMPOUND = re.compile(r"[a-z]{2}[A-Z][a-z]|[A-Za-z0-9]_[A-Za-z0-9]|[a-z]-[a-z]|::")
_COMMAND = re.compile(r"([a-z][a-z0-9-]+) (?:--?)?[a-z][\w./:=@ -]*")
_KEYWORDS = frozenset(
    "and async await case class const def else enum export fn for from func function if import in interface "  # noqa: SIM905
    "is let new no not of or pub return static struct the throw type use var void while with".split()
)
_BETWEEN = r"[^\w./@`\[\]-]*+"
# No capital D or M, which may start Dockerfile or Makefile.
_PLAIN_WORD = r"[a-zA-CE-LN-Z][a-z-]*+\.?+(?![\w./@-]|://)"
# Plain words and what lies between them are nine tenths of a note, so the pattern itself steps over them.
_PIECE = re.compile(
    rf"{_BETWEEN}(?:{_PLAIN_WORD}{_BETWEEN})*+"
    r"(?:\[\[[^\[\]\n]{1,300}\]\]|\]\((?!http)[^()\s]{1,300}\)"
    r"|`(?P<code>[^`\n]{1,200})`"
    r"|https?://(?P<host>[\w-]{1,63}(?:\.[\w-]{1,63}){1,8})[^\s`)]*"
    r"|(?P<word>[\w./@-]{4,})|[\w./@-]+|.|\Z)"
)


class Statements(NamedTuple):
    """All that the graph keeps of one version of a note. Each row is the ids of a fact's two ends, then the fact."""

    rows: list[tuple[str | int, ...]]
    revision: str
    created: str
    expires: str
    source: Source | None


def statements_in(file: tuple[str, str | None]) -> Statements | None:
    """For a note's path and text; None if it has no text."""
    path, text = file
    if text is None:
        return None
    note = parse_note(path, text)
    rows: list[tuple[str | int, ...]] = [
        (entity_id(fact.subject), "" if fact.relation == STATES else entity_id(fact.target), *fact)
        for fact in facts_of(note)
    ]
    source = note.sources[-1] if note.sources else None
    return Statements(rows, note.revision, note.created, note.expires, source)


def facts_of(note: Note) -> list[Fact]:
    """One fact for each pair of entities and relation; a mention adds nothing to a link or a citation."""
    relations = list(filter(None, map(parse_relation, note.relations[:MAX_RELATIONS])))
    facts = {
        (entity_id(subject.name), verb, entity_id(target.name)): Fact(_TYPED_RANK, *subject, verb, *target)
        for subject, verb, target in relations
    }
    targets = [
        *((LINKS, name_of(target), "note") for target in islice(link_targets(note.body), MAX_LINKS)),
        *((CITES, parse_citation(cited).path, "file") for cited in note.cite),
        *((MENTIONS, *end) for subject, _, target in relations for end in (subject, target)),
        *((MENTIONS, *mention) for mention in islice(_mentions(note), MAX_MENTIONS)),
    ]
    own = entity_id(note.name)
    seen = {
        "",
        own,
        *(end for subject, _, target in facts if own in (subject, target) for end in (subject, target)),
    }
    for relation, name, kind in targets:
        if (key := entity_id(name)) not in seen:
            seen.add(key)
            facts.setdefault(
                (own, relation, key), Fact(_RANKS[relation], note.name, "note", relation, name, kind)
            )
    return [
        Fact(_RANKS[STATES], note.name, "note", STATES, shorten(note.description, 240), ""),
        *facts.values(),
    ]


def _mentions(note: Note) -> Iterator[tuple[str, str]]:
    prose = "\n".join(_FENCE.split(f"\n{note.description}\n{note.body}")[::2])
    seen = set()
    for code, host, word in dict.fromkeys(_PIECE.findall(prose)):
        mention = (
            _in_code(code) if code else (host.removeprefix("www."), "service") if host else _in_prose(word)
        )
        if mention and mention not in seen:
            seen.add(mention)
            yield mention


def _in_code(text: str) -> tuple[str, str] | None:
    name = (_CALL_OR_LINES.sub("", text) if ":" in text or "(" in text else text).removeprefix("./")
    if _is_file(name):
        return name, "file"
    if _IDENTIFIER.fullmatch(name) and ("." in name or _COMPOUND.search(name)):
        return name, "concept"
    command = _COMMAND.fullmatch(text)
    return (command[1], "tool") if command and command[1] not in _KEYWORDS else None


def _in_prose(word: str) -> tuple[str, str] | None:
    name = word.rstrip(".-").removeprefix("./")
    if len(name) > 200:
        return None
    if name.startswith("@") and _PERSON.fullmatch(name):
        return name, "person"
    if _is_file(name):
        return name, "file"
    return (name, "concept") if name.isidentifier() and _COMPOUND.search(name) else None


def _is_file(name: str) -> bool:
    stem, _, suffix = name.rpartition(".")
    if suffix in _SOURCE_SUFFIXES:
        return bool(_FILE_STEM.fullmatch(stem))
    return name.endswith("file") and bool(_BUILD_FILE.fullmatch(name))
