"""The graph, from the notes that make it to the answers it gives."""

import random
from contextlib import closing, suppress

import pytest

from morrow import Memory, MorrowError
from morrow.adapters.functions import Functions
from morrow.database import transaction
from morrow.graph.export import as_json, as_mermaid, as_rows
from morrow.graph.extract import statements_in
from morrow.graph.overview import most_connected
from morrow.graph.store import GraphStore, NoteAtStep
from tests.fakes import github_token

USES_MYSQL = "service:checkout -> uses -> tool:mysql"


def edges(graph):
    return [row[:3] for row in as_rows(graph)]


def typed(graph):
    return [edge for edge in edges(graph) if edge[1] != "mentions"]


def today(world):
    return str(world.clock().date())


def test_links_files_and_identifiers_give_edges_without_a_model(world, agent):
    (world.project / "pay.py").write_text("x = 1\n", encoding="utf-8")
    text = "See [[oncall]]. @sam runs `kubectl get pods`; PaymentService in src/a.ts calls https://api.example.org/v1."
    saved = agent.remember(text, name="pay", cite=["pay.py:1"])
    graph = as_json(agent.graph("pay"))
    assert {node["name"]: node["kind"] for node in graph["nodes"]} == {
        "pay": "note", "oncall": "note", "pay.py": "file", "src/a.ts": "file", "@sam": "person",
        "kubectl": "tool", "PaymentService": "concept", "api.example.org": "service",
    }  # fmt: skip
    assert [edge["relation"] for edge in graph["edges"][:3]] == ["links_to", "cites", "mentions"]
    assert {(e["note"], e["operation"], e["host"], e["session"]) for e in graph["edges"]} == {
        ("pay", saved.id, "claude", "session-1")
    }
    assert edges(agent.graph("payment service")) == [("pay", "mentions", "PaymentService")]
    assert edges(agent.graph("a.ts")) == [("pay", "mentions", "src/a.ts")]


def test_relation_waits_for_review_and_goes_when_rejected(world, owner, agent):
    owner.remember("How `checkout_api` works", name="shop")
    waiting = agent.edit("shop", relations=[USES_MYSQL])
    assert waiting.status == "proposed"
    assert typed(owner.graph()) == []
    owner.approve(waiting.id)
    assert typed(agent.graph("mysql")) == [("checkout", "uses", "mysql")]
    then = today(world)
    world.advance(days=2)
    owner.reject(waiting.id)
    assert typed(owner.graph()) == typed(agent.graph(as_of=then)) == []
    assert typed(owner.graph(as_of=then)) == [("checkout", "uses", "mysql")]


def test_as_of_shows_what_held_then(world, owner):
    days = []
    for change in (
        lambda: owner.remember("Storage", name="db", relations=[USES_MYSQL]),
        lambda: owner.edit("db", relations=["checkout -> uses -> postgres"]),
        lambda: owner.edit("db", expires=today(world)),
        lambda: None,
    ):
        change()
        days.append(today(world))
        world.advance(days=1)
    held = [[edge[2] for edge in typed(owner.graph(as_of=day))] for day in ["2001-01-01", *days, ""]]
    assert held == [[], ["mysql"], ["postgres"], ["postgres"], [], []]
    assert as_rows(owner.graph("mysql", as_of=days[0]))[0][4] == f"{days[0]} to {days[1]}"


def test_aliases_merge_and_part_again(owner):
    owner.remember("One", relations=["api -> uses -> pg"])
    owner.remember("Two", relations=["tool:Postgres -> runs_on -> db1"])
    assert edges(owner.path("api", "db1")) == []
    owner.remember("Three", name="names", relations=["pg -> alias_of -> postgres", "psql -> alias of -> pg"])
    assert edges(owner.path("api", "db1")) == [("api", "uses", "postgres"), ("postgres", "runs_on", "db1")]
    assert owner.graph("psql").nodes[0][1:] == ("postgres", "tool", "", ("pg", "psql"))
    owner.forget("names")
    assert edges(owner.path("api", "db1")) == []


def test_other_projects_are_out_of_sight(world, owner):
    owner.remember("Here", relations=[USES_MYSQL])
    owner.remember("Everywhere", scope="user", relations=["me -> prefers -> vim"])
    with Memory(world.repository("other")) as other:
        for as_of in ("", today(world)):
            assert typed(other.agent().graph(as_of=as_of)) == [("me", "prefers", "vim")]
        with pytest.raises(MorrowError, match=r"nothing named 'mysq'\. Search"):
            other.agent().graph("mysq")


@pytest.mark.parametrize("seed", range(3))
def test_rebuilt_graph_equals_the_incrementally_kept_one(world, owner, seed, monkeypatch):
    chance, days = random.Random(seed), [""]

    def pick():
        return chance.choice(["n1", "n2", "n3", "n4"])

    def details():
        verb = chance.choice(["uses", "alias_of"])
        return {
            "relations": [f"x{pick()} -> {verb} -> x{pick()}"],
            "expires": chance.choice(["", today(world)]),
        }

    changes = [
        *[lambda: owner.remember(f"[[{pick()}]] `use_{pick()}`", name=pick(), **details())] * 3,
        lambda: owner.edit(pick(), f"src/{pick()}.py", **details()),
        lambda: owner.approve(owner.agent().edit(pick(), **details()).id),
        lambda: owner.forget(pick()),
        lambda: owner.rename(pick(), pick()),
        lambda: owner.move(pick(), "user"),
        owner.undo,
    ]
    for _ in range(40):
        with suppress(MorrowError):
            chance.choice(changes)()
        if chance.random() < 0.6:
            owner.graph()
        days.append(today(world))
        world.advance(hours=13)
    kept = [owner.graph(as_of=day) for day in days]
    assert len({len(graph.edges) for graph in kept}) > 3
    owner.close()
    for path in [*world.home.glob("cache/*.db*"), *world.home.glob("journal.db*")]:
        path.unlink()
    monkeypatch.setattr("morrow.service.notes.graph._VERSIONS_FOR_TWO_CORES", 1 if seed else 1_000)
    assert [owner.graph(as_of=day) for day in days] == kept


def test_a_version_costs_the_same_however_long_the_notes_history(tmp_path):
    steps, costs = [], []
    with closing(GraphStore(tmp_path)) as store, transaction(store.db):
        store.db.set_progress_handler(lambda: steps.append(1), 1)
        for number in range(100):
            note = statements_in(("user/pool.md", f"The pool holds {number} connections."))
            store.apply([NoteAtStep("user/pool.md", note, "2026-01-01T00:00:00Z", withdraws=True)])
            costs.append(len(steps))
            steps.clear()
    assert costs[-1] == costs[5]


def test_damaged_graph_is_rebuilt(world, owner):
    owner.remember("Storage", relations=[USES_MYSQL])
    kept = owner.graph()
    next(world.home.glob("cache/graph-*.db")).write_bytes(b"ruined" * 999)
    assert owner.graph() == kept


def test_command_and_tool_give_neighbours_paths_and_exports(world, agent):
    world.run("remember", "Storage", "--relation", USES_MYSQL, "--relation", 'mysql -> runs on -> a"]<b>')
    assert world.json("graph", "checkout")["edges"][0]["to"] == "mysql"
    assert "runs_on" in world.run("graph", "checkout", 'a"]<b>', "--as-of", today(world)).stdout
    assert '(["a#34;#93;#60;b#62;"])' in world.run("graph", "--mermaid").stdout
    assert "not a date" in world.run("graph", "mysql", "--as-of", "soon", expect=1).stderr
    answer = Functions(agent)["memory_search"](query=f"checkout -> mysql as of {today(world)}", scope="graph")
    assert "- checkout -> uses -> mysql (note storage, since" in answer


def test_bad_relations_are_refused(owner):
    for relation in ("a uses b", "a -> -> b", "- -> uses -> b", f"a -> uses -> {github_token()}"):
        with pytest.raises(MorrowError):
            owner.remember("A fact", relations=[relation])
    assert owner.list() == []


def test_limits_keep_the_most_deliberate_edges(owner):
    owner.remember(
        " ".join(f"`name_{number}`" for number in range(30)), name="hub", relations=["hub -> owns -> x"]
    )
    near, drawn = owner.graph("hub", limit=5), most_connected(owner.graph(), 6)
    assert (len(near.edges), near.more, edges(near)[0]) == (5, True, ("hub", "owns", "x"))
    assert (len(drawn.nodes), as_mermaid(drawn).count('|"owns"|')) == (6, 1)


def test_a_link_joins_the_note_that_it_means_whenever_that_is_saved(owner):
    def linked():
        graph = owner.graph("pointer")
        return {node.name: node.description for node in graph.nodes[1:]}

    owner.remember("See [[no-mocks]]", name="pointer")
    assert linked() == {"no-mocks": ""}
    owner.remember("Use real databases", name="feedback_no_mocks")
    assert linked() == {"feedback_no_mocks": "Use real databases"}
    owner.remember("Nor fakes", name="no-mocks")
    assert linked() == {"no-mocks": "Nor fakes"}
    owner.forget("no-mocks")
    assert linked() == {"feedback_no_mocks": "Use real databases"}
