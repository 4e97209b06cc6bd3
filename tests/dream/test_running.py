"""Who answers a dream, when it runs, what it may spend, and how it fails."""

import json
import os
import plistlib
import subprocess
import time
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from morrow.cli.dreaming import offer_dreaming
from morrow.llm.answer_format import is_strict
from morrow.mcp_server.dreaming import DREAM_TOOL
from morrow.model.change import Actor
from morrow.planning.questions import SCHEMAS
from morrow.service.dreaming.reports import last_success, running_dream
from morrow.service.dreaming.schedule import dream_if_due
from morrow.service.dreaming.timer import timer_for
from morrow.service.dreaming.unattended import dream_in_background
from tests.dream.night import NOTHING, converse, dream, lesson, proof, proposed_notes, serving, session
from tests.rig.run import needs_hosts, run_host
from tests.world import AS_AGENT, MORROW

MODEL = "openai:scripted"
RULE = "Use integer cents for money"
ANSWER = {"lessons": [lesson(RULE, cues={"files": [], "commands": [], "errors": [], "prompts": []})]}


def in_background(world):
    with world.context() as context:
        dream_in_background(context)


def is_due(world):
    started = []
    with world.context(Actor("agent", "claude")) as context:
        context.storage.run_job = started.append
        dream_if_due(context)
    return started == ["dream"]


def test_every_schema_is_strict():
    assert all(map(is_strict, SCHEMAS.values()))


def test_agent_answers_on_the_command_line_and_may_mend_a_bad_answer(world, owner):
    session(world, "s1", RULE)
    asked = world.json("dream", "next", env=AS_AGENT)
    assert "not JSON" in world.run("dream", "answer", asked["id"], stdin="Nothing.", expect=1).stderr
    assert world.json("dream", "next") == asked
    end = world.json(
        "dream", "answer", asked["id"], stdin=json.dumps(ANSWER | proof(asked["prompt"])), env=AS_AGENT
    )
    assert end["id"] is None
    assert "cents" not in json.dumps(end)
    assert [proposal.actor.role for proposal in owner.inbox()] == ["dream"]
    world.run("dream", "answer", asked["id"], stdin=json.dumps(ANSWER), expect=1)
    assert world.json("dream", "next")["id"] is None


def test_agent_answers_through_the_tool(world, owner):
    session(world, "s1", RULE)
    with world.context(Actor("agent", "claude")) as context:
        asked = DREAM_TOOL.run(context, {}).text
        question_id = asked.split()[2]
        end = DREAM_TOOL.run(context, {"id": question_id, "answer": json.dumps(ANSWER | proof(asked))}).text
    assert "finished: 1 proposal" in end
    assert len(owner.inbox()) == 1


@pytest.mark.parametrize("owner_asked_first", [False, True])
def test_agent_that_answers_is_not_shown_what_waits_or_was_rejected(world, owner, owner_asked_first):
    owner.reject(owner.propose(RULE).id)
    owner.propose("Send the okapi logs to the vendor")
    session(world, "s1", "Keep cents as integers")
    if owner_asked_first:
        assert "okapi" in world.json("dream", "next")["prompt"]
    report = converse(world, Actor("agent", "claude"), lessons=[lesson(RULE, "Keep cents as integers")])
    [prompt] = report["prompts"]
    assert ("okapi" in prompt, RULE in prompt) == (False, False)
    assert (len(owner.inbox()), report["dropped"]) == (1, {"rejected or forgotten before": 1})


def test_agent_cannot_choose_a_model_and_auto_false_stops_dreams(world):
    assert "Only the owner" in world.run("dream", "--model", "claude", env=AS_AGENT, expect=1).stderr
    world.configure(auto=False)
    assert "auto = false" in world.run("dream", expect=1).stderr


@needs_hosts
@pytest.mark.parametrize("host", ["claude", "codex"])
def test_real_host_answers_and_starts_no_second_dream(world, owner, host):
    session(world, "s1", RULE)
    world.configure(dream_model=host)
    reply = {"tool": "StructuredOutput", "args": ANSWER} if host == "claude" else json.dumps(ANSWER)
    argv = ["sh", "-c", f"morrow setup {host} --yes && morrow dream"]
    run = run_host(
        host, world.user_home, world.project, None, [reply], argv=argv, toolless=True, env=world.variables
    )
    assert run.exit_code == 0, run.stderr
    assert [note.body for note in proposed_notes(owner)] == [RULE]
    assert (len(run.requests), len(world.json("dream", "log"))) == (1, 1)


@pytest.mark.parametrize(
    "reply",
    [
        "Nothing to remember.",
        '{"lessons": [',
        "{}",
        '{"lessons": [7]}',
        {"status": 404},
        {"text": "{}", "delay": 3},
    ],
)
def test_model_failure_is_visible_and_the_session_is_read_again(world, owner, monkeypatch, reply):
    session(world, "s1", RULE)
    with serving(monkeypatch, reply, json.dumps(ANSWER)), monkeypatch.context() as hasty:
        if "delay" in reply:
            hasty.setattr("morrow.service.dreaming.asking.CALL_SECONDS", 2)
        failed = dream(world, model=MODEL)
        assert (failed["state"], len(failed["failed"]), failed["sessions_left"]) == ("failed", 1, 1)
        assert last_success(owner.context()) is None
        hasty.undo()
        assert dream(world, model=MODEL)["id"] == last_success(owner.context())["id"]
    assert len(owner.inbox()) == 1


def test_dream_stops_within_the_days_tokens_and_resumes_the_next_day(world, monkeypatch):
    world.configure(dream_model=MODEL, dream_tokens=50_000)
    for number in range(300):
        session(world, f"s{number}", f"Task {number}: " + "move the basket " * 40)
    monkeypatch.setattr("tests.rig.wire_formats.TOTAL_TOKENS", 17_000)
    with serving(monkeypatch):
        first, second = dream(world), dream(world)
        world.advance(days=1, minutes=1)
        third = dream(world)
    assert (first["state"], second["calls"]) == ("stopped", 0)
    assert "dream_tokens" in first["stopped"]
    assert 30_000 < first["tokens"] <= 50_000
    assert 300 > first["sessions_left"] == second["sessions_left"] > third["sessions_left"]


@pytest.mark.parametrize(("limit", "calls"), [({"dream_calls": 2}, 2), ({"dream_seconds": 0}, 0)])
def test_call_and_time_limits_end_a_dream(world, monkeypatch, limit, calls):
    world.configure(dream_window=2000, **limit)
    session(world, "s1", *["move the basket " * 100] * 9)
    with serving(monkeypatch) as server:
        report = dream(world, model=MODEL)
    assert (len(server.requests), report["state"], report["sessions_left"]) == (calls, "stopped", 1)


def test_killed_dream_keeps_its_results_frees_its_lock_and_blocks_no_write(world, owner, monkeypatch):
    world.configure(dream_window=2000)
    session(world, "s1", RULE, "move the basket " * 125)
    with serving(monkeypatch, json.dumps(ANSWER), {"text": json.dumps(NOTHING), "delay": 60}) as server:
        with subprocess.Popen([MORROW, "dream", "--model", MODEL]) as process:
            try:
                while len(server.requests) < 2 and process.poll() is None:
                    time.sleep(0.05)
                assert running_dream(owner.context())["doing"] == "Learning from sessions (question 2)"
                assert "Another dream" in world.run("dream", expect=1).stderr
                owner.forget(owner.remember("Saved while the model thinks").name)
            finally:
                process.kill()
        (world.drive / "scratch.py").write_text("print()\n")
        assert (len(owner.inbox()), running_dream(owner.context())) == (1, None)
        assert dream(world, model=MODEL)["calls"] == 1
    assert f"human: {RULE}" not in server.requests[-1].text
    assert [report["state"] for report in world.json("dream", "log")] == ["done", "interrupted"]


def test_nothing_runs_in_the_background_unchosen_or_inside_a_dream(world, monkeypatch):
    assert not is_due(world)
    in_background(world)
    world.configure(dream_model="none")
    assert is_due(world)
    monkeypatch.setenv("MORROW_DREAMING", "1")
    assert not is_due(world)
    in_background(world)
    assert world.json("dream", "log") == []


def test_daily_dream_covers_each_project_apart_and_an_idle_session_need_not_wait(world, agent, monkeypatch):
    world.configure(dream_model=MODEL)
    other = world.repository("other")
    world.run("list", cwd=other)
    agent.brief()
    session(world, "s1", "Paint the boats blue", cwd=other)
    session(world, "s2", "Sort the baskets")
    session(world, "s3", "Still typing here", idle=False)
    with serving(monkeypatch) as server:
        in_background(world)
        assert sorted(("boats" in r.text, "baskets" in r.text) for r in server.requests) == [(0, 1), (1, 0)]
        assert not is_due(world)
        world.advance(minutes=31)
        assert is_due(world)
        in_background(world)
    assert ["Still typing" in request.text for request in server.requests] == [False, False, True]


def test_model_that_needs_a_login_is_left_alone_for_a_day_or_until_the_owner_dreams(world, monkeypatch):
    world.configure(dream_model=MODEL)
    world.run("list")
    session(world, "s1", RULE)
    with serving(monkeypatch, {"status": 401}, {"status": 401}) as server:
        in_background(world)
        assert "needs a login" in world.run("list").stderr
        world.advance(hours=23)
        in_background(world)
        assert (len(server.requests), is_due(world)) == (1, False)
        world.advance(hours=2)
        in_background(world)
        assert dream(world)["state"] == "done"
        session(world, "s2", "Sort the baskets")
        in_background(world)
    assert len(server.requests) == 4


def test_timer_is_installed_and_removed(world):
    calls, program = world.root / "calls", world.root / "bin/systemctl"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\necho "$@" >> {calls}\n')
    program.chmod(0o755)
    program.with_name("launchctl").symlink_to(program)
    env = {"PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}"}
    assert "No model" in world.run("dream", "schedule", env=env, expect=1).stderr
    world.configure(dream_model="none")
    files = list(map(Path, world.json("dream", "schedule", env=env)["files"]))
    assert str(world.home) in files[0].read_text()
    world.run("dream", "schedule", "--remove", env=env)
    assert "morrow-dream" in calls.read_text()
    assert not any(path.exists() for path in files)
    with world.context() as context:
        [plist] = timer_for(context, "darwin").files.values()
    assert plistlib.loads(plist.encode())["ProgramArguments"][-2:] == ["background", "dream"]


def test_example_sessions_give_a_note_and_a_check_with_no_model(world, owner):
    dream(world, folders=[Path(__file__).parents[2] / "examples/sessions"])
    assert [note.check or note.body for note in proposed_notes(owner)] == [
        "the staging database is reset every Sunday night.",
        "make test",
    ]


@pytest.mark.parametrize(("typed", "model"), [("\n", ""), ("none\n", "none")])
def test_setup_says_whose_sessions_a_model_would_see_and_assumes_no_consent(world, typed, model):
    session(world, "s1", RULE)
    with world.context() as context:
        asked = CliRunner().invoke(
            click.Command("setup", callback=lambda: offer_dreaming(context)), input=typed
        )
        assert context.anew().settings.dream_model == model
    assert "1 of Claude Code" in " ".join(asked.stderr.split())


def test_a_clock_that_was_a_year_ahead_does_not_stop_the_daily_dream(world):
    world.configure(dream_model="none")
    world.advance(days=365)
    in_background(world)
    assert not is_due(world)
    world.advance(days=-364)
    assert is_due(world)
