import pytest
from hypothesis import given
from hypothesis import strategies as st

from morrow.formats import frontmatter, index
from morrow.formats.merge import merge_note
from morrow.formats.note import clean_body, one_line, parse_note, revise
from morrow.model.names import checked_name, safe_name, slug
from morrow.model.note import Source

PIECES = [
    "---",
    "\n",
    "\r\n",
    "name",
    "description",
    "sources",
    "metadata",
    ": ",
    " ",
    "  ",
    '"',
    "'",
    "#",
    "[",
    "{",
    "|",
    ">",
    "- ",
    "\ufeff",
    "é",
    "\\ud800",
    "&a",
    "*a",
]
mangled = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
files = st.one_of(st.text(), mangled, mangled.map("---\nname: x\n{}\n---\nbody".format))


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("description: Fix: use the cache", "Fix: use the cache"),
        ("description: See PR #12 for why", "See PR #12 for why"),
        ('description: "Quoted \\"well\\""', 'Quoted "well"'),
        ("description: 'It''s single'", "It's single"),
        ('description: "Half" quoted', '"Half" quoted'),
        ("description: [WIP] not a list", "[WIP] not a list"),
        ("description: >-\n  Folded over\n  two lines", "Folded over two lines"),
        ("description: Wrapped by\n  hand", "Wrapped by hand"),
        ("description: 2026-01-02", "2026-01-02"),
        ("Description:no space", "no space"),
    ],
)
@pytest.mark.parametrize(("bom", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_frontmatter_is_read_as_its_writer_meant_it(written, meant, bom, newline):
    text = bom + f"---\n{written}\nmetadata:\n  type: feedback\n---\n\nOne\nTwo\n".replace("\n", newline)
    note = parse_note("user/n.md", text)
    assert (note.description, note.type, note.body) == (meant, "feedback", "One\nTwo")


def test_a_title_may_stand_above_frontmatter_and_rules_are_not_frontmatter():
    assert parse_note("n.md", "# Title\n\n---\ntype: user\n---\nBody").type == "user"
    ruled = "---\nJust some words\n---\nMore"
    assert parse_note("n.md", ruled).body == ruled


@given(files)
def test_any_file_is_read_and_splits_into_its_own_bytes(text):
    opening, entries, closing, rest = frontmatter.split(text)
    assert opening + "".join(entry.raw for entry in entries) + closing + rest == text
    repr(parse_note("user/n.md", text)[4:]).encode()
    index.entry(parse_note("user/n.md", text)).encode()


@given(files, st.text(min_size=1).filter(str.strip), st.text(), st.text())
def test_what_is_written_is_read_back(text, description, body, quote):
    source = Source("claude", "s", "t", quote)
    note = parse_note(
        "n.md", revise(text, {"description": description, "origin": "agent"}, body=body, sources=[source])
    )
    assert (note.description, note.origin, note.sources[-1]) == (one_line(description), "agent", source)
    assert note.body == clean_body(clean_body(body))


@given(st.text())
def test_any_text_gives_a_valid_name(text):
    for name in (slug(text), safe_name(text).removesuffix(".md")):
        assert checked_name(name) == name


@given(st.lists(st.sampled_from(["- theirs", "## Index", "", "## Other", "- [[link]]", "prose"]), max_size=8))
def test_regenerating_an_index_is_stable_and_keeps_foreign_lines(lines):
    entries = [
        (topic, index.entry(parse_note(f"user/{topic}n.md", "text")).encode()) for topic in ("", "Topic")
    ]
    once = index.scope_index("\n".join(lines), entries).decode()
    assert index.scope_index(once, entries) == index.scope_index(index.frame(once), entries) == once.encode()
    assert all(once.split("\n").count(line) == lines.count(line) for line in lines if line[:1] in ("-", "p"))


def test_different_fields_merge_and_the_same_field_conflicts():
    base = revise("", {"description": "old", "type": "user", "updated": "1", "origin": "owner"}, body="body")
    ours = revise(base, {"description": "ours", "updated": "2"}, sources=[Source("claude")])
    theirs = revise(base, {"type": "feedback", "updated": "3", "origin": "agent"}, sources=[Source("codex")])
    merged = parse_note("n.md", merge_note(base, ours, theirs))
    assert (merged.description, merged.type, merged.updated, merged.origin) == (
        "ours",
        "feedback",
        "3",
        "agent",
    )
    assert [source.host for source in merged.sources] == ["claude", "codex"]
    assert merge_note(base, ours, revise(base, {"description": "theirs"})) is None
