"""Material counts as judged only if the model saw it, and a report says what became of a dream."""

import json
import random
import re
from functools import partial

import pytest

from morrow.formats.delivery import size
from morrow.model.errors import MorrowError, NotFound
from morrow.service.base.private_sessions import keep_private
from morrow.service.dreaming.conversation import answer_question, in_words, next_question
from morrow.service.dreaming.reports import list_reports, read_report
from morrow.service.dreaming.unattended import dream_in_background
from morrow.service.sessions.reading import show_session
from tests.dream.night import NOTHING, converse, dream, lesson, proof, ran, said, serving, session
from tests.rig import wire_formats

MODEL = "openai:scripted"
RULE = "Use integer cents for money"


def test_every_question_fits_a_host_and_every_prompt_is_in_one(world, owner):
    chance = random.Random(3)
    words = ['"quoted"', "C:\\dir\\file", "笔记很长", "plain words here"]

    def text():
        return " ".join(chance.choices(words, k=chance.choice([5, 300, 1500])))

    for number in range(6):
        owner.remember(text(), name=f"n{number}")
        turns = [[f"Step {number}.{n}: {text()}", ran("make", text(), True), said(text())] for n in range(4)]
        session(world, f"s{number}", *(record for turn in turns for record in turn))
    seen = ""
    with world.context() as context:
        step = next_question(context)
        while step["id"]:
            assert max(size(in_words(step)), size(json.dumps(step, ensure_ascii=False))) <= 30_000
            seen += re.sub(r"“[^”]*” recurs", "", step["prompt"])
            step = answer_question(context, step["id"], json.dumps(NOTHING | proof(step["prompt"])))
    assert [seen.count(f"Step {number}.{n}:") for number in range(6) for n in range(4)] == [1] * 24


def test_answer_to_a_question_that_was_cut_anywhere_is_refused(world):
    session(world, "s1", *[f"Step {number}: " + "move the basket " * 20 for number in range(60)])
    with world.context() as context:
        step = next_question(context)
        text = step["prompt"]
        for seen in (text[:-100], text[500:], text[:9000] + text[15000:]):
            with pytest.raises(MorrowError, match="not read whole"):
                answer_question(context, step["id"], json.dumps(NOTHING | proof(seen)))
        assert next_question(context) == step


def test_server_that_cuts_questions_gets_shorter_ones(world, monkeypatch):
    session(world, "s1", *[f"Step {number}: " + "move the basket " * 20 for number in range(80)])

    def with_small_context(render, *arguments):
        monkeypatch.setattr(wire_formats, "INPUT_TOKENS", min(4096, len(server.requests[-1].text) // 4))
        return render(*arguments)

    with serving(monkeypatch) as server:
        for ending, render in list(wire_formats.BY_PATH_ENDING.items()):
            monkeypatch.setitem(wire_formats.BY_PATH_ENDING, ending, partial(with_small_context, render))
        report = dream(world, model=MODEL)
    whole = "".join(request.text for request in server.requests if len(request.text) // 4 < 4096)
    assert all(f"Step {number}:" in whole for number in range(80))
    assert (report["state"], report["sessions_left"]) == ("done", 0)
    assert "read only 4,096 tokens" in report["warnings"][0]


def test_refused_session_is_sent_once_more_alone_and_then_passed_over(world, monkeypatch):
    session(world, "s1", "Write the forbidden thing")
    session(world, "s2", RULE)
    refusal = {"when": "forbidden thing", "text": "{}", "stop": "content_filter", "repeat": True}
    with serving(monkeypatch, refusal) as server:
        first, second, third = (dream(world, model=MODEL) for _ in range(3))
    assert "refused to answer" in first["failed"][0]
    assert [("forbidden thing" in r.text, RULE in r.text) for r in server.requests] == [
        (1, 1),
        (1, 0),
        (0, 1),
    ]
    assert (second["skipped"], third["calls"]) == ({"refused twice by the model": 1}, 0)


def test_timer_without_the_key_does_not_stop_a_dream_that_has_it(world, owner, monkeypatch):
    world.configure(dream_model=MODEL)
    owner.list()
    session(world, "s1", RULE)
    with serving(monkeypatch, {"status": 401}) as server:
        for key in ("", "", "a-key"):
            if key:
                monkeypatch.setenv("OPENAI_API_KEY", key)
            with world.context() as context:
                dream_in_background(context)
    assert [request.headers["authorization"] for request in server.requests] == [
        "Bearer none",
        "Bearer a-key",
    ]


def test_session_with_morrow_off_is_never_dreamt(world, monkeypatch):
    session(world, "s1", RULE)
    with monkeypatch.context() as off:
        off.setenv("MORROW_MODE", "off")
        with world.context() as context:
            keep_private(context.environment, context.actor._replace(session="s1"), is_at_work=True)
    report = converse(world)
    assert (report["calls"], report["skipped"]) == (0, {"session with Morrow off or read-only": 1})


def test_dream_whose_proposals_only_wait_can_be_taken_back(world, owner):
    session(world, "s1", RULE)
    report = converse(world, lessons=[lesson(RULE)])
    assert report["can_undo"]
    owner.undo(report["id"])
    after = read_report(owner.context(), report["id"])
    assert (owner.inbox(), after["state"], after["can_undo"]) == ([], "undone", False)


def test_reports_are_listed_newest_first_and_an_unknown_id_is_an_error(world, owner):
    ids = [dream(world, model="none")["id"] for _ in range(3)]
    assert [report["id"] for report in list_reports(owner.context(), limit=2)] == [ids[2], ids[1]]
    with pytest.raises(NotFound):
        read_report(owner.context(), "0" * 10)


def test_session_from_a_named_folder_can_be_opened_later(world, owner):
    (world.root / "old").mkdir()
    (world.root / "old/chat.jsonl").write_text(json.dumps({"role": "human", "text": f"Remember that {RULE}"}))
    dream(world, model="none", folders=[world.root / "old"])
    [source] = owner.inbox()[0].change.sources
    assert RULE in show_session(owner.context(), source.session)["turns"][int(source.turn) - 1]["text"]
