"""The LangGraph store, held to the behaviour of LangGraph's own."""

import asyncio
import random

import pytest
from langgraph.store.memory import InMemoryStore

from morrow import MorrowError
from morrow.adapters.langgraph import MorrowStore, WriteWaits
from tests.fakes import github_token

NAMESPACES = [("a",), ("a", "b"), ("ab",), ("a/b", "É"), ("A", "b", "c d")]
KEYS = ["k", "K", "k/1", "", "%2F\n", "笔记"]


def contents(items):
    return sorted(((item.namespace, item.key, item.value) for item in items), key=lambda row: row[:2])


def test_store_agrees_with_langgraphs_own(agent):
    ours, theirs, chance = MorrowStore(agent), InMemoryStore(), random.Random(8)
    for step in range(60):
        place = chance.choice(NAMESPACES), chance.choice(KEYS)
        value = {"n": step % 7, "deep": {"odd": bool(step % 2), "list": [None, 1.5, ' "é"\r\n']}}
        for store in (ours, theirs):
            store.delete(*place) if step % 5 == 4 else store.put(*place, value)
        assert contents(filter(None, [ours.get(*place)])) == contents(filter(None, [theirs.get(*place)]))
    for prefix in [(), *NAMESPACES]:
        for wanted in (None, {"n": {"$gte": 3, "$ne": 5}}, {"deep": {"odd": True}}):
            found = [contents(store.search(prefix, filter=wanted, limit=99)) for store in (ours, theirs)]
            assert found[0] == found[1]
    for options in (
        {},
        {"max_depth": 1},
        {"prefix": ("*", "b")},
        {"suffix": ("b",)},
        {"offset": 1, "limit": 2},
    ):
        assert ours.list_namespaces(**options) == theirs.list_namespaces(**options)


def test_query_ranks_only_the_namespace(owner, agent):
    store = MorrowStore(agent)
    owner.remember("Pizza is served on Fridays")
    for user, food in (("one", "pizza"), ("one", "sushi"), ("two", "pizza")):
        asyncio.run(store.aput((user,), food, {"text": f"Likes {food}"}))
    assert contents(store.search(("one",), query="pizza")) == [(("one",), "pizza", {"text": "Likes pizza"})]


def test_write_that_waits_warns_and_shows_once_approved(owner, client):
    store = MorrowStore(client)
    with pytest.warns(WriteWaits, match="Waiting for review"):
        store.put(("a",), "k", {})
    assert store.get(("a",), "k") is None
    owner.approve(owner.inbox()[0].id)
    assert store.get(("a",), "k").value == {}


def test_secrets_and_objects_are_refused(world, agent):
    token = github_token()
    for key, value in (("k", {"text": f"line\n{token}"}), (f"a {token}", {}), ("k", {"set": {1}})):
        with pytest.raises(MorrowError):
            MorrowStore(agent).put(("a",), key, value)
    assert not world.holds(token)
