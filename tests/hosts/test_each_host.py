"""Brief, recall, save, guard and the brief after compaction, in each real host."""

import pytest

from morrow.model.hosts import HOSTS as RECORDS
from morrow.service.notes.remember import remember
from morrow.service.write.drafts import Draft
from tests.hosts.sessions import HOSTS, save, session, terminal
from tests.rig.run import needs_hosts
from tests.world import MORROW

pytestmark = needs_hosts
each_host = pytest.mark.parametrize("host", HOSTS)

PINNED = "Releases are cut from the walrus branch"
# Too long for the brief to hold more than its description, so only recall brings the passage.
LONG = (
    "Kafka consumer lag\n\nKafka consumer lag clears after raising fetch_max_okapi. " + "Padding words. " * 50
)
LOOK_AT_SCHEMA = {"shell": "cat db/schema.sql"}


@each_host
def test_brief_recall_save_guard_and_file_note_work_and_the_shell_is_an_agent(world, host):
    world.run("setup", host, "--yes")
    with world.context() as context:
        remember(context, Draft(PINNED))
        remember(context, Draft(LONG))
        remember(context, Draft("It wipes the shared ibex data", description="No resets", guard="touch ran"))
        remember(context, Draft("Schema\n\nName columns in lemur case. " + "More. " * 120, when="*.sql"))
    (world.project / "db").mkdir()
    (world.project / "db/schema.sql").touch()

    steps = [save("Invoices use the heron template", name="invoices"), {"shell": "true && touch ran"}]
    steps += [LOOK_AT_SCHEMA, {"shell": f"{MORROW} undo"}]
    run = session(world, host, "Why is there Kafka consumer lag?", *steps)

    first = run.main_requests[0].text
    assert first.count(PINNED) == 1
    assert "fetch_max_okapi" in first
    assert "lemur" not in first
    assert run.model_saw("lemur")
    assert run.model_saw("standing rule against this command")
    assert not (world.project / "ran").exists()
    assert run.model_saw(f"this request comes from an agent ({host})")
    [source] = world.json("show", "invoices")["sources"]
    [packet] = world.json("handoff", "list")
    assert (source["host"], source["session"]) == (host, packet["session"])
    assert "Kafka consumer lag" in packet["items"][0]["text"]
    assert "touch ran" not in str(packet), "a command that was denied has not failed"
    # Codex ran with its trust dialog bypassed, which `status` rightly reports instead.
    assert host == "codex" or "hooks last fired today" in world.run("status").stdout


@each_host
def test_brief_and_handoff_come_back_after_compaction_and_commands_work_in_the_terminal(world, host):
    world.run("setup", host, "--yes")
    world.run("remember", PINNED, "--pin")
    waiting = world.json("propose", "Pending gecko advice")["id"]
    morrow = RECORDS[host].chat_command
    compact, compacted = {
        "claude": ("/compact", "Compacted"),
        "codex": ("/compact", "Context compacted"),
        "copilot": ("/compact", "Compaction completed"),
        "gemini": ("/compress", "history compressed"),
        "opencode": ("/compact", "Scripted side reply[^$]*Compaction"),
    }[host]
    steps = [
        {"type": "Port the marmot parser", "wait": "First answer"},
        {"type": "#Use tabs in Makefiles", "wait": "Saved use-tabs-in-makefiles"},
        {"type": f"{morrow} inbox", "wait": "Pending gecko advice"},
        {"type": f"{morrow} reject {waiting}", "wait": "Rejected new note"},
        {"type": compact, "wait": compacted, "sleep": 1},
        {"type": "carry on now", "wait": "Last answer"},
    ]
    run = terminal(
        world,
        host,
        steps,
        {"text": "First answer.", "tokens": 50_000},
        {"when": "carry on now", "text": "Last answer."},
    )

    last = next(request.text for request in run.main_requests if "carry on now" in request.text)
    assert PINNED in last
    assert "[turn 1] Port the marmot parser" in last
    assert not any("gecko" in request.text for request in run.requests)
    assert world.json("show", "use-tabs-in-makefiles")["origin"] == "owner"
    assert world.json("inbox") == []


def test_gemini_gets_the_handoff_within_a_turn_that_it_compacted_by_itself(world):
    world.run("setup", "gemini", "--yes")
    session(world, "gemini", "Port the marmot parser", {"shell": "seq 3000"})
    steps = [{"shell": "echo full", "tokens": 900_000}, {"shell": "echo on"}]
    *_, compacted, last = session(world, "gemini", "And its tests", *steps, resume=True).main_requests
    assert "marmot" not in compacted.text
    assert "[turn 1] Port the marmot parser" in last.text
