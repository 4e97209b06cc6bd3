import os
import random

import pytest

from morrow.formats import frontmatter, index
from morrow.formats.note import parse_note, revise
from morrow.model.errors import InvalidInput, NotFound
from morrow.model.names import name_key, safe_name
from morrow.model.note import MAX_NOTE_BYTES, Source
from morrow.stores.read import read_store

CLAUDE_NOTE = """---
name: Staging deploys
description: Deploys: from release, see #12
colour: blue
metadata:
  type: feedback
  originSessionId: abc
  modified: 2026-11-02T09:14:00.500Z
---

Deploy from `release`.\t
"""


def notes_of(path):
    return {note.name: parse_note(f"user/{note.name}.md", note.text) for note in read_store(path).notes}


def key(note, name):
    return frontmatter.split(note.text).text(name)


def reasons(path):
    return {file.name: reason for file, reason in read_store(path).skipped}


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_claude_note_comes_in_whole_with_its_date_source_and_topic(lay, start, newline):
    listing = "# Memory\n\n## Shipping\n- [Deploys](deploys.md) — never from main\n"
    files = {"deploys.md": CLAUDE_NOTE, "MEMORY.md": listing}
    folder = lay({name: start + text.replace("\n", newline) for name, text in files.items()})
    [note] = notes_of(folder).values()
    assert (note.name, note.type, note.origin, note.topic) == ("deploys", "feedback", "agent", "Shipping")
    assert note.description == "Deploys: from release, see #12"
    assert note.created == note.updated == "2026-11-02T09:14:00Z"
    assert note.sources == (Source("claude", "abc", note.created),)
    assert [key(note, k) for k in ("title", "colour", "index_text")] == [
        "Staging deploys",
        "blue",
        "never from main",
    ]
    assert note.text.endswith("---\n\nDeploy from `release`.\t\n".replace("\n", newline))
    assert (read_store(folder).kind, read_store(folder).skipped) == ("claude", [])


def test_what_a_note_does_not_say_comes_from_the_index_its_text_and_its_file(lay):
    listing = "- [A](a.md) first · [Second](b.md)\n- c.md: third [project]\n"
    folder = lay(
        {"MEMORY.md": listing, "a.md": "x", "b.md": "x", "c.md": "x", "feedback_d.md": "\n# Fourth\nx"}
    )
    os.utime(folder / "a.md", (0, 86400))
    notes = notes_of(folder)
    assert [note.description for note in notes.values()] == ["first", "Second", "third", "Fourth"]
    assert (notes["a"].created, notes["feedback_d"].type) == ("1970-01-02T00:00:00Z", "feedback")


def test_a_value_that_ours_displaces_is_kept(lay):
    text = "---\nname: N\ntitle: T\ntype: gotcha\norigin: a talk\ncreated: last spring\n---\nx"
    note = notes_of(lay({"a.md": text}))["a"]
    kept = [key(note, f"original_{name}") for name in ("name", "type", "origin", "created")]
    assert (kept, key(note, "title"), note.type) == (["N", "gotcha", "a talk", "last spring"], "T", "project")


def test_a_few_loose_index_lines_are_reported_and_can_be_imported_alone(lay):
    folder = lay(
        {"MEMORY.md": "- [A](a.md)\n- [B](b.md)\n## Ports\n- The API is on 81\n", "a.md": "x", "b.md": "y"}
    )
    assert list(notes_of(folder)) == ["a", "b"]
    assert reasons(folder)["MEMORY.md"].startswith("line 4:")
    assert [note.body for note in notes_of(folder / "MEMORY.md").values()] == ["## Ports\n- The API is on 81"]


def test_an_inline_memory_file_gives_a_note_for_each_section(lay):
    build = "## Build\n```sh\n# not a heading\n## nor this\nmake\n```\n### Flags\nUse -j2."
    notes = notes_of(
        lay({"MEMORY.md": f"# App\n\n{build}\n\n## Files\n- [A](a.md)\n\n## Style\nTabs.", "a.md": "x"})
    )
    assert list(notes) == ["a", "build", "style"]
    assert notes["build"].body == build


def test_an_agent_memory_repo_keeps_its_standing_facts_sources_and_links(lay):
    fact = "- Short subjects, see [[billing/refunds]] [source: https://a.test; added: 2026-11-02]\n  - Really"
    files = {
        "MEMORY.md": f"# Memory\n\n{fact}\n\n## Index\n- [[billing/refunds]] Refund rules\n",
        "billing/refunds.md": "- Soon [added: 2026-01-05] [source: s:2]\n- [[a.sql]] [added: 2026-02-06]",
        "a.sql": "select 1",
        ".git/notes.md": "x",
    }
    folder = lay(files)
    refunds, standing = notes_of(folder).values()
    assert (refunds.description, refunds.body) == ("Refund rules", files["billing/refunds.md"])
    assert (refunds.created[:10], refunds.updated[:10], refunds.sources[0].session) == (
        "2026-01-05",
        "2026-02-06",
        "s:2",
    )
    assert standing.body == fact.replace("billing/", "")
    assert standing.sources == (Source("amr", "https://a.test", "2026-11-02T00:00:00Z"),)
    assert (read_store(folder).kind, reasons(folder)) == ("amr", {"a.sql": "not Markdown"})


def test_our_own_export_gives_its_notes_and_none_of_their_trust(lay):
    text = revise("", {"description": "Tabs", "origin": "owner"}, body="Tabs.", sources=[Source("codex")])
    line = index.entry(parse_note("user/tabs.md", text))
    files = {
        "MEMORY.md": index.root_index(None, [line], ["user"]),
        "user/MEMORY.md": index.scope_index(None, [("", line.encode())]),
        "user/tabs.md": text,
    }
    folder = lay(files)
    [note] = notes_of(folder).values()
    assert (read_store(folder).kind, note.origin, note.sources) == ("morrow", "agent", (Source("codex"),))


def test_geminis_added_memories_are_notes_and_a_projects_instructions_are_not(lay):
    text = "# Rules\nUse uv.\n\n## Gemini Added Memories\n- Likes tea.\n- Works at night.\n"
    project = lay({"GEMINI.md": text}) / "GEMINI.md"
    assert list(notes_of(project)) == ["likes-tea", "works-at-night"]
    assert reasons(project) == {"GEMINI.md": "line 2: instructions, not added memories"}
    personal = lay({"GEMINI.md": text, "extensions/x/README.md": "x"}, ".gemini")
    assert list(notes_of(personal)) == ["likes-tea", "works-at-night", "rules"]


def test_codex_memory_gives_its_sections_and_leaves_its_working_files(lay):
    files = {
        "MEMORY.md": "# Task Group: Shop builds\n## Task 1\n- x (thread_id=0123-4567)\n",
        "memory_summary.md": "v1\n## User Profile\nA chemist.\n## What's in Memory\n- Shop builds\n",
        "extensions/ad_hoc/notes/tea.md": "Likes tea.",
        "raw_memories.md": "x",
        "rollout_summaries/one.md": "x",
    }
    folder = lay(files)
    notes = notes_of(folder)
    assert list(notes) == ["tea", "shop-builds", "user-profile"]
    assert notes["shop-builds"].sources == (Source("codex", "0123-4567"),)
    assert set(reasons(folder)) == {"raw_memories.md", "one.md"}


def test_links_follow_a_note_that_had_to_be_renamed(lay):
    files = {"a.md": "[x](sub/A.md#top) [[sub/A|x]] [[a]] [[gone]]", "sub/A.md": "[up](../a.md)"}
    notes = notes_of(lay(files | {"sub/aux-notes.md": "x"}))
    assert notes["a"].body == "[x](sub-A.md#top) [[sub-A|x]] [[a]] [[gone]]"
    assert (notes["sub-A"].body, "aux-notes" in notes) == ("[up](a.md)", True)


def test_any_files_get_valid_distinct_names_and_read_the_same_twice(lay):
    rng = random.Random(3)
    paths = {
        "/".join(rng.choices(["a", "b", "a-b", "-a", "a-2", "é", "[a]"], k=rng.randint(1, 3)))
        for _ in range(200)
    }
    folder = lay({f"{path}.md": f"Text of {path}" for path in paths})
    store = read_store(folder)
    assert len({name_key(note.name) for note in store.notes}) == len(paths)
    assert all(safe_name(note.name) == note.name for note in store.notes)
    assert read_store(folder) == store


def test_a_bad_file_is_named_and_costs_nothing_else(lay):
    folder = lay(
        {"good.md": "x", "latin.md": b"caf\xe9", "big.md": "x" * (MAX_NOTE_BYTES + 1), "blank.md": "\n"}
    )
    (folder / "MEMORY.md").write_bytes(b"# Memory\r- [Good](good.md)\r")
    outside = lay({"private.md": "x"}, "outside")
    (folder / "file.md").symlink_to(outside / "private.md")
    (folder / "folder").symlink_to(outside, target_is_directory=True)
    assert list(notes_of(folder)) == ["good"]
    assert reasons(folder) == {
        "latin.md": "not UTF-8 text",
        "big.md": "over 256 KB",
        "blank.md": "empty",
        "MEMORY.md": "its lines end in a bare CR",
        "file.md": "a link, which is not followed",
        "folder": "a link, which is not followed",
    }


def test_a_path_that_is_no_store_is_refused(lay):
    folder = lay({"notes.txt": "x"})
    with pytest.raises(NotFound):
        read_store(folder / "missing")
    with pytest.raises(InvalidInput):
        read_store(folder / "notes.txt")
