import json
import os
from contextlib import asynccontextmanager

import mcp_types as types
import pytest
from mcp import Client, StdioServerParameters

from morrow.mcp_server.server import build_server
from morrow.model.change import Actor
from tests.fakes import github_token
from tests.world import MORROW, names

pytestmark = pytest.mark.anyio

SIX = {f"memory_{verb}" for verb in ("save", "propose", "search", "list", "read", "delete")}


@pytest.fixture
def anyio_backend():
    return "asyncio"


@asynccontextmanager
async def connected(world, **options):
    with world.context(Actor("agent", "claude")) as context:
        async with Client(build_server(lambda _: context.anew(), may_ask=True), **options) as client:
            yield client


async def call(client, tool, *, fails=False, **arguments):
    result = await client.call_tool(f"memory_{tool}", arguments)
    assert bool(result.is_error) == fails, result
    return result.content[0].text


@pytest.mark.parametrize(("words", "saved"), [([], []), (["--host", "codex"], ["fact"])])
async def test_only_a_connected_hosts_server_saves_at_once(world, owner, words, saved):
    async with Client(
        StdioServerParameters(command=MORROW, args=["mcp", *words], env=dict(os.environ))
    ) as client:
        await call(client, "save", text="fact")
    assert names(owner.list()) == saved


async def test_the_tool_list_is_short_and_annotated(world):
    async with connected(world) as client:
        tools = (await client.list_tools()).tools
    assert {tool.name for tool in tools} >= SIX
    wire = [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools]
    assert len(json.dumps({"tools": wire}).encode()) / 4 < 900
    reading = {tool.name for tool in tools if tool.annotations.read_only_hint}
    assert reading == {"memory_search", "memory_list", "memory_read"}


async def test_a_save_points_to_the_note_it_should_have_updated(world, owner):
    async with connected(world) as client:
        await call(client, "save", text="We deploy on Tuesdays", name="deploy-day")
        answer = await call(client, "save", text="Deploys moved to Thursdays", name="twin")
        revision = owner.show("deploy-day").revision
        assert "- deploy-day (" in answer and revision in answer
        await call(client, "save", text="We deploy on Thursdays", name="deploy-day", revision=revision)
        await call(client, "delete", name="twin")
        assert "We deploy on Thursdays" in await call(client, "read", name="deploy-day")
        assert "twin" not in await call(client, "list") + await call(client, "search", query="deploys")


async def test_bad_arguments_are_errors_that_echo_no_secret(world):
    token = github_token()
    attempts = [
        ("save", {"text": token}),
        ("save", {"text": [token]}),
        ("save", {token: 1}),
        ("read", {"name": token}),
    ]
    async with connected(world) as client:
        for tool, arguments in attempts:
            assert token not in await call(client, tool, fails=True, **arguments)
    assert not world.holds(token)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
@pytest.mark.parametrize(
    ("action", "content", "status"),
    [
        ("accept", {"decision": "approve"}, "approved"),
        ("accept", {"decision": "reject"}, "rejected"),
        ("accept", {"decision": "later"}, "waiting"),
        ("accept", {}, "waiting"),
        ("decline", {"decision": "approve"}, "waiting"),
        ("cancel", None, "waiting"),
    ],
)
async def test_only_an_explicit_answer_in_the_hosts_dialog_decides(
    world, owner, mode, action, content, status
):
    asked = []

    async def answer(_, params):
        asked.append(params.message)
        return types.ElicitResult(action=action, content=content)

    async with connected(world, elicitation_callback=answer, mode=mode) as client:
        await call(client, "save", text="Tabs, four wide", description="Indentation", scope="user")
    (message,) = asked
    assert "Tabs, four wide" in message and "Indentation" in message
    assert (len(owner.list()), len(owner.inbox())) == (status == "approved", status == "waiting")


@pytest.mark.parametrize(("words", "is_asked"), [(30, True), (90, False)])
async def test_claude_code_is_asked_only_what_its_four_lines_can_show(world, owner, words, is_asked):
    asked, text = [], " ".join(f"w{number}" for number in range(words))

    async def approve(_, params):
        asked.append(params.message)
        return types.ElicitResult(action="accept", content={"decision": "approve"})

    claude = types.Implementation(name="claude-code", version="2")
    async with connected(world, elicitation_callback=approve, client_info=claude) as client:
        await call(client, "save", text=text, description="Some words", scope="user")
    assert (len(asked), len(owner.list())) == (is_asked, is_asked)
    assert all(text in " ".join(message.split()) and "Some words" in message for message in asked)
