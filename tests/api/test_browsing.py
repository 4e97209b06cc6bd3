from html.parser import HTMLParser

from hypothesis import given
from hypothesis import strategies as st

from morrow.api.comparison import compare
from morrow.api.rendering import render
from morrow.formats.note import parse_note
from morrow.model.change import Edit
from morrow.safety.hidden import has_invisible
from tests.world import names


def test_browsing_counts_what_each_filter_would_leave(api):
    api("memory/save", text="Tabs everywhere", scope="user")
    api("memory/save", text="Blog deploys by rsync", project="blog")
    api("memory/save", text="Local port is 4000", scope="workspace")
    here = api("browse/projects")["current"]
    found = api("browse/notes", within=here)
    assert names(found["items"]) == ["local-port-is-4000"]
    assert found["counts"]["project"] == {"": 1, "blog": 1, here: 1}
    assert found["counts"]["scope"] == {"project": 0, "user": 0, "workspace": 1}
    (match,) = api("browse/notes", query="rsync")["items"]
    assert api("memory/read", **match["address"])["body"] == "Blog deploys by rsync"


def test_a_version_from_before_a_move_and_a_deletion_can_be_restored(api):
    first = api("memory/save", text="Port 4000", name="port")
    api("memory/edit", name="port", text="Port 5000")
    api("memory/move", name="port", new_name="dev-port", new_scope="user")
    api("memory/delete", name="dev-port")
    assert api("browse/note", name="dev-port")["deleted"]
    assert api("browse/versions", name="dev-port")[-1]["revision"] == first["revision"]
    api("memory/restore", name="dev-port", revision=first["revision"])
    assert api("memory/read", name="dev-port", scope="user")["body"] == "Port 4000"
    assert api.refusal("memory/restore", name="dev-port", revision="") == "not_found"


def test_a_reworded_approval_does_not_overwrite_a_later_edit(api):
    seen = api("memory/save", text="Port 4000", name="port")["revision"]
    proposal = api("memory/propose", text="Port 5000", name="port")["id"]
    api("memory/edit", name="port", text="Port 6000")
    assert api.refusal("memory/approve", id=proposal, text="Port 5001", revision=seen) == "stale"
    assert api("memory/read", name="port")["body"] == "Port 6000"


def test_a_replay_shows_a_note_as_the_session_was_given_it(api, agent_api):
    api("memory/save", text="Port 4000", name="port")
    agent_api("memory/brief")
    agent_api("memory/save", text="Use pnpm")
    agent_api("memory/save", text="Likes tabs", scope="user")
    api("memory/edit", name="port", text="Port 5000")
    run = api("browse/session", id="session-1")
    assert [(note["body"], note["changed"]) for note in run["deliveries"][0]["given"]] == [
        ("Port 4000", True)
    ]
    assert [entry["names"] for entry in run["changes"] + run["proposals"]] == [["use-pnpm"], ["likes-tabs"]]
    assert [(s["given"], s["saved"], s["proposed"]) for s in api("browse/sessions")] == [(1, 1, 1)]


def test_the_overview_counts_notes_and_use_by_day(world, api, agent_api):
    for name in ("a", "b"):
        api("memory/save", text=f"Fact {name}", name=name)
    world.advance(days=1)
    api("memory/delete", name="a")
    agent_api("memory/brief")
    assert [(day["notes"], day["given"]) for day in api("browse/overview", days=3)["days"]] == [
        (0, 0),
        (2, 0),
        (1, 1),
    ]


def test_a_diff_marks_only_the_words_that_differ():
    (stretch,) = compare(Edit("user/a.md", "Deploy on Tuesday at noon", "Deploy on Friday at noon"))["body"]
    assert stretch["after"] == [("Deploy on ", False), ("Friday", True), (" at noon", False)]


_TEXTS = st.lists(st.sampled_from(["a", "bb", " ", "\n", "\n\n", "记", "."]), max_size=30).map(
    lambda pieces: "x" + "".join(pieces)
)


@given(_TEXTS, _TEXTS)
def test_a_diff_holds_both_texts_whole(before, after):
    stretches = compare(Edit("user/a.md", before, after))["body"]
    for side, text in (("before", before), ("after", after)):
        shown = [
            s.get("same") or "".join(piece for piece, _ in s.get(side, ()))
            for s in stretches
            if s.get(side, 1)
        ]
        assert "\n".join(shown) == parse_note("user/a.md", text).body


_HOSTILE = [
    *(
        "<script>",
        "<img src=x onerror=a>",
        "![a](https://x.example/a.png)",
        "[a](javascript:a)",
        "[a](//x.example)",
    ),
    *(
        "[[a]]",
        '[[https://x"onclick="a]]',
        "<https://x.example>",
        "[a](data:text/html,a)",
        "[",
        "](",
        ")",
        '"',
    ),
    *("&#x202e;", "\u200b", "\n", "```", "|a|\n|-:|\n", "*", " "),
]


class _Checker(HTMLParser):
    def handle_starttag(self, tag, attrs):
        assert tag in (
            "p",
            "a",
            "em",
            "strong",
            "pre",
            "code",
            "hr",
            "ul",
            "li",
            "table",
            "thead",
            "tbody",
            "tr",
            "th",
            "td",
        )
        assert {name for name, _ in attrs} <= {"href", "title", "target", "rel", "class", "data-note"}
        assert dict(attrs).get("href", "https://").startswith("https://")


@given(st.lists(st.sampled_from(_HOSTILE), max_size=12).map("".join))
def test_rendered_markdown_runs_nothing_loads_nothing_and_hides_nothing(text):
    html = render(text, lambda target: "user/a.md" if target == "a" else None)
    _Checker().feed(html)
    assert not has_invisible(html)
