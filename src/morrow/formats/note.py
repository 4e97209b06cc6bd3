"""A note's file to its value and back."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

from morrow.formats import frontmatter
from morrow.formats.frontmatter import Frontmatter
from morrow.model.errors import Damaged
from morrow.model.layout import folder_of, is_note, is_safe, name_of, scope_of
from morrow.model.names import safe_name
from morrow.model.note import FIELD_ROLES, MAX_NOTE_BYTES, NOTE_TYPES, ORIGINS, Cues, Note, NoteType, Source
from morrow.model.times import parse_time
from morrow.model.words import well_formed

DESCRIPTION_LENGTH = 160
MAX_SOURCES = 50
# Not search's stop words: an edit that drops "not" or "before" has changed what the note says.
_FILLERS = frozenset("always and are for from how that the this use user when with".split())  # noqa: SIM905
_OPTIONAL_FIELDS = {field: empty for field, empty in Note._field_defaults.items() if field in FIELD_ROLES}


@lru_cache(maxsize=512)  # A note is screened, decided, committed and indexed in a row.
def parse_note(path: str, text: str) -> Note:
    """Read any text as a note; what the file does not say takes the least trusted default."""
    front = frontmatter.split(text)
    body = clean_body(front.rest)
    origin = _word(front, "origin")
    written = _OPTIONAL_FIELDS.keys() & {entry.key for entry in front.entries}
    optional = _OPTIONAL_FIELDS | {key: _READERS[type(_OPTIONAL_FIELDS[key])](front, key) for key in written}
    optional["topic"] = one_line(optional["topic"])
    optional["expires"] = _without_comment(optional["expires"])
    optional["when"] = _globs(front) if optional["when"] else ""
    return Note(
        path=path,
        text=text,
        name=name_of(path),
        scope=scope_of(folder_of(path)),
        description=one_line(front.text("description")) or describe(body),
        type=_type_in(front) or _type_in(front.nested("metadata")) or "project",
        origin=next((known for known in ORIGINS if known == origin), "agent"),
        body=body,
        created=front.text("created"),
        updated=front.text("updated") or front.text("created"),
        sources=_sources(front.data("sources")),
        **optional,
    )


def note_text(path: str, data: bytes) -> str:
    """A file's text. Raises Damaged, with the reason, for what cannot be kept as a note."""
    try:
        text = data.decode("utf-8")
    except UnicodeDecodeError:
        raise Damaged("it is not UTF-8 text") from None
    if not is_safe(path) or (is_note(path) and safe_name(name_of(path)) != name_of(path)):
        raise Damaged("its name is not allowed")
    if is_note(path) and len(data) > MAX_NOTE_BYTES:
        raise Damaged(f"it is over {MAX_NOTE_BYTES // 1024} KB")
    if text.startswith("---\r") and not text.startswith("---\r\n"):
        raise Damaged("its lines end in a bare CR, so its frontmatter cannot be read")
    return text


def unreadable_field(text: str) -> str:
    """What is wrong with a field that was typed by hand and would silently do nothing; "" if none is."""
    front, note = frontmatter.split(text), parse_note("", text)
    if note.expires and not parse_time(note.expires):
        return "its `expires` is not a date written as YYYY-MM-DD"
    for key in ("guard", "check"):
        if re.match(r"- |\[[^\s\[]", front.text(key)):
            return f"its `{key}` is a list, and must be one command"
    if front.text("cues") and not _cue_kinds(front) <= set(Cues._fields):
        return f"its `cues` are not lists under {', '.join(Cues._fields)}"
    return ""


def shown_fields(note: Note) -> dict[str, list[str]]:
    """Every field that a writer sets but the body, as lines for a person to read. An empty one has none."""
    return {field: _lines(getattr(note, field)) for field in FIELD_ROLES if field != "body"}


def revise(
    text: str,
    values: Mapping[str, object] | None = None,
    *,
    body: str | None = None,
    sources: Iterable[Source] = (),
) -> str:
    """A note's file with `values` set (None removes a key) and `sources` added. Start a new one from ""."""
    values = dict(values or {})
    if added := tuple(sources):
        known = _sources(frontmatter.split(text).data("sources"))
        if (joined := join_sources(known, added)) != known:
            values["sources"] = [{k: v for k, v in source._asdict().items() if v} for source in joined]
    if not values and body is None:
        return text
    return frontmatter.rewrite(text, values, None if body is None else clean_body(body))


def join_sources(known: Iterable[Source], added: Iterable[Source]) -> tuple[Source, ...]:
    """One source for each session and quote. Past the limit, the first and the newest stay."""
    distinct: dict[tuple[str, str, str], Source] = {}
    for source in (*known, *added):
        distinct.setdefault((source.host, source.session, source.quote), source)
    joined = tuple(distinct.values())
    return joined[:1] + joined[1:][1 - MAX_SOURCES :]


def clean_body(text: str) -> str:
    text = text.replace("\r\n", "\n").rstrip()
    first_word = len(text) - len(text.lstrip())
    return text[text.rfind("\n", 0, first_word) + 1 :]


def one_line(text: str) -> str:
    return " ".join(text.split())


def shorten(text: str, length: int) -> str:
    """`text` on one line of at most `length` characters, cut between words where it has any."""
    text = one_line(text)
    if len(text) <= length:
        return text
    cut = text[: length - 1]
    words = cut.rpartition(" ")[0]
    return (words if len(words) > length // 2 else cut) + "…"


def describe(body: str) -> str:
    """A description for a note that has none: its first line of words."""
    line = next((line for line in body.split("\n") if re.search(r"\w", line)), body)
    return shorten(re.sub(r"^(?:#+|[-*+>])\s+", "", line.strip()), DESCRIPTION_LENGTH)


def redescribed(old: Note, text: str) -> str:
    """`text`, an edit of `old`, without a description that was left saying what the body no longer does."""
    new = parse_note(old.path, text)
    if new.description != old.description or new.body == old.body:
        return text
    withdrawn = telling_words(old.body) - telling_words(new.body)
    if old.description == describe(old.body) or withdrawn & telling_words(old.description):
        return revise(text, {"description": describe(new.body)})
    return text


def texts(front: Frontmatter, key: str) -> tuple[str, ...]:
    """A list of lines. A single value counts as a list of one."""
    written = front.text(key)
    items = front.data(key) if written.startswith(("[", "- ")) else [written]
    return tuple(filter(None, (one_line(_text(item)) for item in items))) if isinstance(items, list) else ()


def telling_words(text: str) -> set[str]:
    """The words that carry meaning, by their first letters, so that `deploys` is `deploy`."""
    words = re.findall(r"\w*\d\w*|\w{3,}", text.casefold())
    return {word[:5].removesuffix("s") if word.isalpha() else word for word in words if word not in _FILLERS}


def _word(front: Frontmatter, key: str) -> str:
    return front.text(key).partition(" ")[0].lower()


def _type_in(front: Frontmatter) -> NoteType | None:
    written = _word(front, "type")
    return next((known for known in NOTE_TYPES if known == written), None)


def _sources(data: object) -> tuple[Source, ...]:
    if not isinstance(data, list):
        return ()
    items = [item if isinstance(item, dict) else {"host": "other", "session": item} for item in data]
    return tuple(Source(*(_text(item.get(field)) for field in Source._fields)) for item in items)


def _text(value: object) -> str:
    return well_formed(value) if isinstance(value, str) else ""


def _cues(front: Frontmatter, key: str) -> Cues:
    """What is not a list of strings under a known kind is ignored. A single string counts as a list of one."""
    data = front.data(key)
    if front.text(key).startswith("{"):
        kinds = [data.get(kind) for kind in Cues._fields] if isinstance(data, dict) else []
    else:
        kinds = list(map(front.nested(key).items, Cues._fields))
    lists = (given if isinstance(given, list) else [given] for given in kinds)
    return Cues(
        *(tuple(dict.fromkeys(filter(None, (one_line(_text(cue)) for cue in cues)))) for cues in lists)
    )


def _cue_kinds(front: Frontmatter) -> set[str]:
    """The keys under `cues`; "" stands for whatever is there instead of keys."""
    if isinstance(data := front.data("cues"), dict) and front.text("cues").startswith("{"):
        return set(data)
    return {entry.key for entry in front.nested("cues").entries if entry.key} or {""}


def _globs(front: Frontmatter) -> str:
    """A list is read as its globs with commas between. One glob can start with a bracket too: `[Mm]akefile`."""
    written = front.text("when")
    is_list = written.startswith("- ") or re.fullmatch(r"\[(?:[^][]|\[[^][]*\])*\](?:\s+#.*)?", written)
    return ", ".join(map(_without_comment, front.items("when"))) if is_list else _without_comment(written)


def _without_comment(value: str) -> str:
    return value.partition(" # ")[0].rstrip()


def _lines(value: object) -> list[str]:
    if isinstance(value, Cues):
        return [f"{kind}={cue}" for kind, cues in value.as_json().items() for cue in cues]
    if isinstance(value, tuple):
        return list(value)
    return ["yes" if value is True else str(value)] if value else []


# How an optional field is read, by the type of its empty value.
_READERS: dict[type, Callable[[Frontmatter, str], Any]] = {
    str: Frontmatter.text,
    bool: lambda front, key: _word(front, key) in ("true", "yes", "on"),
    tuple: texts,
    Cues: _cues,
}
