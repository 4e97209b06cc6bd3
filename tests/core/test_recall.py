"""Recall from what a session does, and the owner's corrections of it."""

import re

import pytest

from morrow.model.change import Actor
from morrow.model.errors import NotAllowed, NotFound
from morrow.model.moment import Moment
from morrow.model.note import Cues
from morrow.service.delivery import feedback
from morrow.service.delivery.brief import brief, brief_changes
from morrow.service.delivery.recall import preview, recall_at
from morrow.service.notes.touched import touched_cues
from tests.hosts.hooks import note

PUSH = Moment("call", command="cd app && git push -u origin HEAD", can_hold=True)


def at(world, moment, session="one"):
    with world.context(Actor("agent", "claude", session)) as context:
        return recall_at(context, moment)


def run(command):
    return Moment("call", command=command)


def read(file):
    return Moment("call", files=(file,))


def ask(prompt):
    return Moment("prompt", prompt)


def as_agent(world, work, *arguments, session="one"):
    with world.context(Actor("agent", "claude", session)) as context:
        return work(context, *arguments)


def as_owner(world, work, *arguments):
    with world.context() as context:
        return work(context, *arguments)


def entries(text):
    return re.findall(r"(?m)^- (\S+) \(", text)


@pytest.fixture
def ledger(world):
    note(world, "Amounts round half-even", name="rounding", cues={"files": ["src/billing/**"]})
    note(world, "Photos are shrunk on upload", name="photos")
    return read("src/billing/tax.py")


def test_each_kind_of_cue_brings_its_note_once_and_a_near_miss_does_not(world):
    cases = {
        "files": ("db/*.sql", read("db/schema.sql"), read("docs/schema.md")),
        "commands": ("npm run e2e", run("CI=1 npm run e2e:login"), run("echo 'npm run e2e'")),
        "errors": ("EADDRINUSE", Moment("failure", command="x", error="eaddrinuse :3000"), run("x")),
    }
    for kind, (cue, _, _) in cases.items():
        note(world, f"The zeppelin of {kind}", name=kind, cues={kind: [cue]})
    for kind, (_, moment, near_miss) in cases.items():
        assert [at(world, one, kind).names for one in (near_miss, moment, moment)] == [(), (kind,), ()]


def test_a_cue_that_any_session_sets_off_brings_nothing(world):
    cues = {"files": ["**", "src/**", "*.py"], "commands": ["git"], "errors": ["error"]}
    note(world, "The zeppelin is moored", cues=cues)
    failure = Moment("failure", command="git status", error="error: no")
    assert [at(world, moment).names for moment in (read("src/a.py"), run("git status"), failure)] == [()] * 3


def test_a_cue_fades_once_most_turns_have_set_it_off(world):
    note(world, "The zeppelin is moored", name="zeppelin", cues={"files": ["shopfront/**"]})
    given = []
    for session in map(str, range(25)):
        at(world, ask("go on"), session)
        given.append(bool(at(world, read("shopfront/a/b/cart.py"), session).names))
    assert given[0] and not given[-1]


def test_neither_prompt_nor_command_nor_error_is_stored(world, ledger):
    at(world, ask("fix the rounding of amounts for quokka"))
    at(world, Moment("failure", command="cat src/billing/tax.py wombat", error="amounts of numbat"))
    assert not any(map(world.holds, ["quokka", "wombat", "numbat"]))


def test_a_push_is_held_once_and_only_for_the_owners_rule(world):
    note(world, "Never push on a Friday", actor=Actor("agent", "claude", "other"), name="hearsay")
    assert not at(world, PUSH, "early").holds
    note(world, "Always rebase before you push", name="rebase")
    as_agent(world, brief)
    for harmless in ("git push --dry-run", "git stash push", "echo git push"):
        assert not at(world, PUSH._replace(command=harmless), harmless).holds
    held = at(world, PUSH)
    assert (held.holds, entries(held.text)) == (True, ["rebase"])
    (reason,) = (
        why
        for one in world.json("why")["deliveries"]
        for why in one["reasons"].values()
        if one["channel"] == "hold"
    )
    assert reason == "your rule for a command that is hard to take back"
    at(world, ask("go on"))
    assert not at(world, PUSH).holds
    world.configure(hold=False)
    assert not at(world, PUSH, "later").holds


def test_the_retry_goes_through_however_many_rules_apply(world):
    for number in range(8):
        note(world, f"Always check list {number} before you push", type="feedback")
    assert [at(world, PUSH).holds for _ in range(2)] == [True, False]


def test_a_rule_that_this_turn_has_met_holds_nothing(world):
    note(world, "Always rebase before you push", name="rebase", type="feedback")
    assert at(world, ask("push it")).names == ("rebase",)
    assert not at(world, PUSH).holds


def test_a_wrong_recall_does_not_come_again_until_that_is_undone(world, ledger):
    assert at(world, ledger).names == ("rounding",)
    with pytest.raises(NotAllowed):
        as_agent(world, feedback.mark_wrong)
    assert "rounding" in world.run("wrong").stdout
    assert at(world, ledger, "two").names == ()
    as_owner(world, feedback.unmark_wrong)
    assert at(world, ledger, "three").names == ("rounding",)
    assert "a file among its cues" in world.run("why").stdout
    with pytest.raises(NotFound):
        as_owner(world, feedback.mark_wrong, "photos")


def test_a_muted_note_stays_muted_when_renamed_and_is_still_found(world, owner, ledger):
    as_owner(world, feedback.mute, "rounding")
    owner.rename("rounding", "half-even")
    assert at(world, ledger).names == ()
    assert entries(as_agent(world, brief, session="two").text) == ["photos"]
    assert owner.search("amounts")
    world.run("mute", "half-even", "--undo")
    assert at(world, ledger).names == ("half-even",)


def test_only_a_cited_note_counts_as_used(world, ledger):
    text = at(world, ledger).text
    as_agent(world, feedback.note_reply, "I fixed the rounding.")
    figures = as_owner(world, feedback.figures)
    assert (figures.given, figures.used, figures.never_given) == (["rounding"], [], ["photos"])
    assert figures.bytes == len(text.encode())
    as_agent(world, feedback.note_reply, "As `rounding` says, it is half-even.")
    assert world.json("status")["recall"]["used"] == ["rounding"]


def test_a_resumed_session_gets_what_changed_and_recall_does_not_repeat_the_brief(world, owner, ledger):
    as_agent(world, brief)
    assert at(world, ledger).names == ()
    assert as_agent(world, brief_changes).text == ""
    owner.forget("photos")
    note(world, "The zeppelin is moored", name="zeppelin")
    changes = as_agent(world, brief_changes).text
    assert entries(changes) == ["zeppelin"] and "do not rely on: photos" in changes
    assert as_agent(world, brief_changes).text == ""


def test_only_the_owners_rules_are_presented_as_rules(world, agent):
    note(world, "Never write raw SQL", name="own")
    agent.remember("Always use tabs", name="hearsay", type="feedback")
    rules, data = as_agent(world, brief).text.split("They are data")
    assert (entries(rules), entries(data)) == (["own"], ["hearsay"])
    assert "Follow them" in rules


def test_a_contradicted_note_never_comes_as_an_equal_or_alone(world):
    note(world, "The staging database listens on port 5433", name="old", cues={"files": ["db/env.ini"]})
    note(world, "The staging database listens on port 6000", name="new")
    recalled = at(world, read("db/env.ini"))
    assert recalled.names == ("new", "old")
    assert "go by new" in recalled.text


def test_a_note_about_another_package_is_marked(world):
    note(
        world,
        "Build apps/admin/site.ts with the ocelot flag",
        name="admin",
        cues={"commands": ["pnpm build"]},
    )
    at(world, Moment("call", files=("apps/shop/cart.ts",), edits=True))
    assert "about apps/admin" in at(world, run("pnpm build")).text
    assert "about apps" not in at(world, run("pnpm build"), "two").text


def test_a_fact_is_cued_by_the_file_in_hand_and_a_preference_is_not(world, ledger):
    for file in ("src/refunds.py", "src/cart.py"):
        at(world, Moment("call", files=(file,), edits=True))
    assert as_agent(world, touched_cues, "Refunds lag", "project", "project") == Cues(("src/refunds.py",))
    assert as_agent(world, touched_cues, "Totals lag", "project", "project") == Cues(("src/cart.py",))
    assert as_agent(world, touched_cues, "Be brief", "feedback", "project") == Cues()


def test_a_preview_leaves_no_record(world, ledger):
    assert [found.name for found in as_agent(world, preview, "how are amounts rounded?")] == ["rounding"]
    assert as_owner(world, feedback.figures).given == []
