"""Whatever is wrong, a hook exits 0 with valid output, and the owner is told once."""

import json

import pytest

from tests.fakes import github_token


@pytest.mark.parametrize(
    "payload",
    [
        b"",
        b"[1]",
        b"\xff\xfe{",
        b"[" * 100_000,
        b'{"hook_event_name": ["Stop"]}',
        b'{"hook_event_name": "PreToolUse", "tool_name": 3, "tool_input": "x", "cwd": 7}',
        b'{"hook_event_name": "UserPromptSubmit", "prompt": "\\ud800 \\u0000", "cwd": "/no/such\\u0000"}',
        b'{"hook_event_name": "PreCompact", "session_id": "s", "transcript_path": "/no/such/file"}',
    ],
    ids=lambda payload: repr(payload[:34]),
)
def test_malformed_payload_gives_valid_output_that_stops_nothing(world, payload):
    output = json.loads(world.run("hook", "claude", stdin=payload).stdout)
    assert output.keys() <= {"systemMessage"}


@pytest.mark.parametrize("broken", ["config.toml", "journal.db"])
def test_broken_file_is_reported_once_and_again_after_it_was_mended(world, broken):
    for _ in range(2):
        (world.home / broken).write_text(f"= {github_token()} " * 400, encoding="utf-8")
        told = world.hook("SessionStart")
        assert "Memory is not available" in told["systemMessage"]
        assert github_token() not in str(told)
        assert world.hook("UserPromptSubmit", prompt="how do we deploy") == {}
        assert world.hook("SessionStart") == {}
        (world.home / broken).unlink()
        assert "memory_save" in world.given("SessionStart")


def test_home_that_cannot_be_made_is_reported_only_at_session_start(world):
    (world.root / "file").touch()
    env = {"MORROW_HOME": str(world.root / "file/home")}
    assert "Memory is not available" in world.hook("SessionStart", env=env)["systemMessage"]
    assert world.hook("UserPromptSubmit", prompt="how do we deploy", env=env) == {}


def test_turned_off_says_nothing(world):
    world.configure(enabled=False)
    assert world.hook("SessionStart") == world.hook("UserPromptSubmit", prompt="#note to self") == {}
