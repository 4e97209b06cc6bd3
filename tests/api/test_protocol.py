import json
import random

import jsonschema
import pytest

from morrow.api.dispatch import INTERNAL_ERROR, MAX_BATCH, MAX_MESSAGE_BYTES, answer
from morrow.api.method import Caller
from morrow.api.schema import open_rpc
from tests.api.calls import request
from tests.fakes import github_token
from tests.world import AS_AGENT, names


def rpc(world, *messages, words=(), **options):
    lines = "".join((m if isinstance(m, str) else json.dumps(m)) + "\n" for m in messages)
    return [json.loads(line) for line in world.run("rpc", *words, stdin=lines, **options).stdout.splitlines()]


def test_stdio_proposes_approves_and_lists_as_the_command_line_does(world):
    first, second = rpc(world, *(request("memory/propose", text=text) for text in ("Use pnpm", "Use yarn")))
    assert first["result"]["status"] == "proposed"
    *_, listed = rpc(
        world,
        request("memory/approve", id=first["result"]["id"]),
        request("memory/reject", id=second["result"]["id"]),
        request("memory/list", "last"),
    )
    assert listed == {"jsonrpc": "2.0", "id": "last", "result": world.json("list")}
    assert names(listed["result"]) == ["use-pnpm"]


def test_stdio_in_a_hosts_shell_is_an_agent_held_to_its_project(world, client):
    proposal = client.remember("Use pnpm")
    refused = rpc(
        world,
        request("memory/approve", id=proposal.id),
        request("memory/inbox"),
        request("memory/list", project="other"),
        request("memory/list", workspace="other"),
        env=AS_AGENT,
    )
    assert [response["error"]["data"]["kind"] for response in refused] == ["not_allowed"] * 4
    world.run("rpc", "--events", env=AS_AGENT, expect=1)


def test_stdio_sends_events_and_goes_on_after_an_overlong_line(world):
    overlong = "x" * (2 * MAX_MESSAGE_BYTES + 5)
    messages = rpc(world, overlong, "", request("memory/save", text="Use pnpm"), words=["--events"])
    assert [m["error"]["code"] for m in messages if "error" in m] == [-32600]
    assert [(m["params"]["type"], m["params"]["names"]) for m in messages if "method" in m] == [
        ("memory.created", ["use-pnpm"])
    ]


@pytest.mark.parametrize(
    ("message", "code"),
    [
        (b"{", -32700),
        (b'"\xff"', -32700),
        (b'{"id": NaN}', -32700),
        pytest.param(b"[" * 100_000, -32700, id="deep"),
        (7, -32600),
        ([], -32600),
        ([request("memory/list")] * (MAX_BATCH + 1), -32600),
        ({"id": 1, "method": "memory/list"}, -32600),
        (request("memory/list", True), -32600),
        (request("memory/list") | {"params": "all"}, -32600),
        (request("memory/everything"), -32601),
        (request("memory/list") | {"params": ["user"]}, -32602),
        (request("memory/list", colour="red"), -32602),
        (request("memory/list", project="../up"), -32602),
        (request("memory/search", query="x", limit=True), -32602),
        (request("memory/approve"), -32602),
        (request("memory/propose"), -32602),
        (request("memory/approve", id="0123456789"), -32000),
    ],
)
def test_a_malformed_message_gets_the_right_error(world, message, code):
    with world.context() as context:
        data = message if isinstance(message, bytes) else json.dumps(message).encode()
        assert json.loads(answer(data, Caller(context, confined=False)))["error"]["code"] == code


def test_a_notification_runs_and_is_not_answered(api):
    notification = {"jsonrpc": "2.0", "method": "memory/save", "params": {"text": "Use pnpm"}}
    invalid, listed = api.send([notification, 5, request("memory/list")])
    assert (invalid["error"]["code"], names(listed["result"])) == (-32600, ["use-pnpm"])


def test_no_error_repeats_a_secret(world, api):
    secret = github_token()
    for params in ({"text": secret}, {secret: 1}, {"text": "x", "project": secret}):
        assert secret not in json.dumps(api.send(request("memory/save", **params))["error"])
    assert secret not in json.dumps(api.send(request("memory/list", type=secret))["error"])
    assert not world.holds(secret)


def test_odd_parameters_cause_no_fault_and_results_fit_the_schema(api):
    chance = random.Random(6)
    saved = api("memory/save", text="Use pnpm, see [[other]]", name="tools")
    values = [
        "",
        " ",
        "tools",
        "user",
        "../x",
        "%",
        "\0",
        "é" * 300,
        saved["id"],
        -1,
        2,
        2**70,
        True,
        None,
        ["a"],
    ]
    for method in open_rpc()["methods"]:
        for _ in range(0 if method["name"] == "dream/start" else 12):
            chosen = [p["name"] for p in method["params"] if p["required"] or chance.random() < 0.2]
            params = {name: chance.choice(values) for name in chosen}
            response = api.send(request(method["name"], **params))
            if "error" in response:
                assert response["error"]["code"] != INTERNAL_ERROR, (method["name"], params, response)
            else:
                jsonschema.validate(response["result"], method["result"]["schema"])
