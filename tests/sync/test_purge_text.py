"""Erasing a string touches only what was meant, and is final."""

import json
import socket
import sqlite3
import threading
import unicodedata
from contextlib import closing
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from morrow import Memory
from morrow.drive import replay
from morrow.drive.repository import Repository
from morrow.formats.purge import RECOVERED, Purge, PurgedText, spellings
from morrow.journal import purges
from morrow.model.errors import NotFound, Purged
from morrow.search.index import Index
from morrow.service.base.sync_link import read_link, write_link
from morrow.service.sharing import drives
from morrow.service.sharing.purge import remains
from morrow.service.sharing.purge.erase import erased_history
from morrow.service.sharing.purge.plan import plan_note_purge, plan_text_purge
from morrow.service.sharing.purge.resume import finish_interrupted_purge
from morrow.service.sharing.purge.run import purge_here
from morrow.service.sharing.sync import run as syncing
from morrow.service.sharing.sync.lock import only_sync
from tests.model_files import default_model
from tests.sync.kills import killed_at
from tests.sync.machines import objects_of, sync_all
from tests.world import AS_AGENT, names

CLIENT = "Zanzibar Holdings"


def purge_text(owner, text, **options):
    return purge_here(owner.context(), plan_text_purge(owner.context(), text, **options))


def purge_note(owner, name):
    return purge_here(owner.context(), plan_note_purge(owner.context(), name, None))


def erased(string, text):
    purge = Purge("salt").with_needles(spellings(string))
    RECOVERED.clear()
    return [text[start:end] for start, end, _ in PurgedText(purge).find(text)]


@pytest.mark.parametrize(
    ("string", "text", "places"),
    [
        ("Martin", "Martin's Martingale, St-MARTIN, martin_notes, Martina", ["Martin", "MARTIN", "martin"]),
        (CLIENT, "for Zanzibar\n  Holdings. Zanzibar. Holdings", ["Zanzibar\n  Holdings"]),
        (CLIENT, "/q?for=the%20Zanzibar%20Holdings", ["Zanzibar%20Holdings"]),
        (
            "Renée Roy",
            unicodedata.normalize("NFD", "ask Renée Roy"),
            [unicodedata.normalize("NFD", "Renée Roy")],
        ),
        ("İbrahim", "İBRAHİM and ibrahim", ["İBRAHİM", "ibrahim"]),
        ("O'Brien", "O\u2019Brien, call-obrien", ["O\u2019Brien", "obrien"]),
        ("山田太郎商事", "顧客は山田太郎商事です", ["山田太郎商事"]),
        ("Martin", r'printf "to:\nMartin"', ["Martin"]),
    ],
)
def test_a_string_is_found_however_it_is_written_but_not_inside_a_word(string, text, places):
    assert erased(string, text) == places


@given(st.text(min_size=6).filter(lambda text: len(" ".join(text.split())) >= 6))
def test_any_string_is_found_again_by_its_hashes(string):
    assert erased(string, f"before ({string}) after")


@pytest.mark.parametrize(
    "word", ["Origin", "description", "Feedback", "Update", "Memory", "Claude", "sources"]
)
def test_a_word_that_morrow_also_uses_goes_only_from_what_was_written(world, owner, agent, word):
    owner.remember("This wipes staging", name="no-reset", guard="make reset-db", type="feedback")
    agent.remember("First", name="other")
    agent.edit("other", "Second")
    owner.remember(f"Our client {word} pays late", name="client")
    before = {name: owner.show(name).text for name in ("no-reset", "other")}
    log = [entry.operation for entry in owner.log()]
    purge_text(owner, word)
    assert {name: owner.show(name).text for name in before} == before
    assert word not in owner.show("client").body
    assert [entry.operation for entry in owner.log()] == log
    assert (
        "Our client purged-" in (world.drive / owner.show("client").path).with_name("MEMORY.md").read_text()
    )


def test_the_places_are_shown_and_counted_before_the_question(world, owner, agent):
    owner.remember("Martin left in May", name="old", description="Staff")
    owner.edit("old", "A Martingale is a betting system")
    owner.remember("Ask Martin about billing", name="billing", description="Whom to ask")
    owner.remember("Never", name="no-mail", guard="mail martin")
    agent.propose("Martin likes tabs", name="tabs", description="Style")
    asked = world.run("purge", "--text", "martin", stdin="n\n", expect=1)
    assert asked.stdout.startswith("billing: Ask Martin about billing\nno-mail: mail martin\nproposal ")
    assert "old, in history: Martin left in May" in asked.stdout and "Martingale" not in asked.stdout
    assert "4 places" in asked.stderr and "the rule of no-mail" in asked.stderr


def test_part_of_a_word_goes_only_if_asked_or_plainly_a_secret(owner):
    owner.remember("A Martingale, and the code xk3v9q2m7w1zpB", name="n")
    with pytest.raises(NotFound, match="whole word"):
        purge_text(owner, "Martin")
    purge_text(owner, "Martin", inside_words=True)
    purge_text(owner, "k3v9q2m7w1zp")
    assert not any(part in owner.show("n").text for part in ("Martin", "k3v9"))


def test_a_name_or_description_that_ends_inside_the_string_goes_too(world, owner):
    owner.remember(f"We now work for the client {CLIENT} in Tanzania")
    owner.remember(f"{'Pad ' * 36}and {CLIENT} is the rest of a long line", name="long")
    assert "zanzibar" in names(owner.list())[1] and owner.show("long").description.endswith("Zanzibar…")
    purge_text(owner, CLIENT)
    owner.close()
    assert not world.holds("zanzibar") and not world.holds("Zanzibar")


def test_cues_relations_and_tables_that_purge_has_never_heard_of_are_reached(world, owner):
    owner.remember(
        "Bills", name="n", cues={"prompts": [f"bill {CLIENT}"]}, relations=[f"org:{CLIENT} -> uses -> tool:x"]
    )
    journal = owner.context().storage.journal
    journal.execute("CREATE TABLE later (said TEXT, data TEXT)")
    journal.execute(
        "INSERT INTO later VALUES (?, ?)", (f"Call {CLIENT}", json.dumps({"to": [f"x\n{CLIENT}"]}))
    )
    purge_text(owner, CLIENT)
    ((said, data),) = owner.context().storage.journal.execute("SELECT * FROM later")
    assert said.startswith("Call purged-") and json.loads(data)["to"][0].startswith("x\npurged-")
    assert owner.show("n").cues.prompts[0].startswith("bill purged-")
    owner.close()
    assert not world.holds("Zanzibar")


def test_a_waiting_edit_on_another_machine_loses_only_the_string(machines):
    one, two = machines(2)
    one.owner.remember(f"The client is {CLIENT}", name="client")
    sync_all(one, two)
    with (two.drive / two.owner.show("client").path).open("a") as file:
        file.write("Their VPN needs MTU 1380\n")
    (waiting,) = two.owner.inbox()
    purge_text(one.owner, CLIENT)
    sync_all(one, two)
    one.owner.approve(waiting.id)
    assert one.owner.show("client").body.endswith("\nTheir VPN needs MTU 1380")
    two.owner.close()
    assert not two.holds("Zanzibar")


def test_a_machine_that_holds_only_another_spelling_erases_it(machines, remote):
    one, two = machines(2)
    one.owner.remember(f"The client is {CLIENT}", name="client")
    two.owner.remember("Invoice ZANZIBAR\nHOLDINGS monthly", name="invoices", description="Invoices")
    purge_text(one.owner, CLIENT)
    sync_all(one, two)
    assert "zanzibar" not in objects_of(remote).lower()
    assert set(one.bodies()) == {"client", "invoices"}


def test_two_purges_made_at_once_both_hold(machines, remote):
    one, two = machines(2)
    one.owner.remember(f"{CLIENT} is about to be bought by a rival")
    one.owner.remember(f"Invoice {CLIENT} monthly", name="invoices")
    sync_all(one, two)
    purge_text(one.owner, CLIENT)
    purge_note(two.owner, names(two.owner.list())[1])
    sync_all(one, two)
    assert (list(one.bodies()), one.head()) == (["invoices"], two.head())
    assert not any(text in objects_of(remote) for text in ("Zanzibar", "rival"))


@pytest.mark.parametrize("words", [["--text", "Wallaby Partners"], ["client"]])
def test_a_transcript_does_not_give_it_back(world, owner, agent, words):
    said = "The billing client is Wallaby Partners of Perth"
    owner.remember(said, name="client")
    log = world.user_home / ".claude/projects/shop/session-1.jsonl"
    log.parent.mkdir(parents=True)
    turn = {"type": "user", "uuid": "1", "sessionId": "session-1", "cwd": str(world.project)}
    message = {"role": "user", "content": f"Migrate the job. {said}."}
    log.write_text(json.dumps(turn | {"timestamp": owner.context().now(), "message": message}) + "\n")
    assert "Wallaby" in world.run("sessions", "search", "migrate", env=AS_AGENT).stdout
    world.run("purge", *words, "--yes")
    owner.close()
    for file in world.home.glob("journal.db*") if words == ["client"] else ():
        file.unlink()
    world.hook("PreCompact", transcript_path=str(log))
    given = [
        world.run("sessions", "search", "migrate", env=AS_AGENT).stdout,
        world.given("SessionStart", source="compact", transcript_path=str(log)),
    ]
    assert all("Migrate the job" in text and "Wallaby" not in text for text in given)
    with pytest.raises(Purged):
        agent.remember(said.upper(), name="again")
    owner.close()
    assert not world.holds("Wallaby")


def test_an_agent_may_edit_a_note_in_which_the_owner_wrote_it_again(owner, agent):
    owner.remember(CLIENT, name="first")
    purge_text(owner, CLIENT)
    owner.remember(f"{CLIENT} is public now", name="second", description="News")
    assert agent.edit("second", f"{CLIENT} is public now\nsince May").status == "proposed"


def test_another_drive_that_holds_it_is_named(world, owner):
    for name, text in (("work", f"Bill {CLIENT}"), ("hobby", "Nothing private")):
        drives.add_drive(owner.context(), name)
        with Memory(home=world.home / "drives" / name) as other:
            other.remember(text)
    owner.remember(f"Call {CLIENT}")
    assert [place for place in purge_text(owner, CLIENT) if "drive" in place] == [
        "the drive work: run the purge there too"
    ]


@pytest.mark.parametrize("effect", range(40, 400, 60))
def test_a_purge_that_is_killed_is_finished_by_the_next_command(world, owner, effect):
    owner.remember(f"{CLIENT} pays late")
    owner.remember("This wipes staging", name="no-reset", guard="make reset-db")
    plan = plan_text_purge(owner.context(), CLIENT)
    purges.add(owner.context().storage.journal, plan.purge)
    owner.close()
    killed_at(effect, lambda: purge_here(owner.context(), plan))
    owner.list()
    finish_interrupted_purge(owner.context())
    assert [note.origin for note in owner.list()] == ["owner", "owner"]
    assert owner.inbox() == []
    owner.close()
    assert not world.holds("anzibar") and world.is_clean()


def test_a_remote_that_hangs_does_not_hold_up_the_local_part(machines, monkeypatch):
    (laptop,) = machines(1)
    laptop.owner.remember(f"The client is {CLIENT}", name="client")
    monkeypatch.setattr(syncing, "PURGE_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"git://127.0.0.1:{silent.getsockname()[1]}/memory.git"
        write_link(laptop.home, read_link(laptop.home)._replace(remote=url))
        with laptop.context() as syncing_already, only_sync(syncing_already):
            purging = threading.Thread(target=purge_text, args=(laptop.owner, CLIENT))
            purging.start()
            purging.join(60)
            assert "Zanzibar" not in objects_of(laptop.drive)
        assert "did not finish" in syncing.send_purge(laptop.owner.context())[0]


@pytest.mark.parametrize("purge", [partial(purge_note, name="client"), partial(purge_text, text=CLIENT)])
def test_untouched_notes_keep_their_vectors_and_the_purged_one_leaves_none(world, owner, purge):
    def chunks():
        with closing(sqlite3.connect(next(world.home.glob("cache/search/notes/*.db")))) as db:
            return {vector for (vector,) in db.execute("SELECT vector FROM chunks")}

    owner.remember("Deploys are made from the release branch", name="deploys")
    with closing(Index(world.home / "cache/search/notes", default_model())) as server:
        owner.search("deploys"), server.embed_pending()
        kept = chunks()
        owner.remember(f"The client is {CLIENT}", name="client")
        owner.search("client"), server.embed_pending()
        purged = chunks() - kept
        assert purge(owner) == []
        assert purged and (chunks(), server.pending()) == (kept, 0)
        stored = b"".join(file.read_bytes() for file in world.home.glob("cache/**/*.db*"))
        assert not any(trace in stored for trace in (b"anzibar", *purged))
    assert names(owner.search("release branch")) == ["deploys"]


def test_a_cache_that_cannot_be_deleted_is_emptied(world, owner, monkeypatch):
    """As on Windows, while a server has it open."""
    owner.remember(f"The client is {CLIENT}", name="client")
    with Memory() as server, monkeypatch.context() as patch:
        assert server.search("client")
        (index,) = (world.home / "cache/search").rglob("*.db")
        patch.setattr("shutil.rmtree", lambda *_, **__: None)
        patch.setattr(remains, "_erased_from_index", lambda *_: False)
        assert purge_text(owner, CLIENT) == []
        assert not any(b"anzibar" in file.read_bytes() for file in index.parent.iterdir())
        patch.undo()
        assert "purged-" in server.search("client")[0].hit.passage


def test_a_purge_that_the_first_release_recorded_still_keeps_its_string_out(owner, agent):
    record = Purge("old", (Purge("old").digest(CLIENT),), ord("Z"), len(CLIENT))[:5]
    owner.remember(f"Bill {CLIENT.lower()} and {CLIENT}", name="unsynced")
    owner.context().storage.journal.execute(
        "INSERT INTO purges VALUES (1, 'old', ?, 0)", (json.dumps(record),)
    )
    finish_interrupted_purge(owner.context())
    assert "anzibar" not in owner.show("unsynced").text
    with pytest.raises(Purged):
        agent.remember(f"Call {CLIENT}")


def test_the_git_program_rewrites_a_long_history_to_the_same_commits(machines, monkeypatch):
    one, two = machines(2)
    one.owner.remember(f"Café {CLIENT} pays late")
    two.owner.remember("From the other side", name="other")
    sync_all(one, two)
    one.owner.forget("other")
    context = one.owner.context()
    purge = plan_text_purge(context, CLIENT).purge
    one_by_one, _ = erased_history(context, purge, one.head().strip())
    steps = replay.steps(context.storage.repository, one.head().strip())
    monkeypatch.delattr(Repository, "differences")
    monkeypatch.setattr(replay, "FEWEST_FOR_GIT", 1)
    monkeypatch.delattr(replay.Replay, "_write")
    assert replay.steps(context.storage.repository, one.head().strip()) == steps
    assert erased_history(context.anew(), purge, one.head().strip())[0] == one_by_one != one.head().strip()
