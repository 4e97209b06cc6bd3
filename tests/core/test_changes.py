"""A change alters only what it names, and what belongs to a note follows it."""

import re

import pytest

from morrow.model.change import Change, Edit
from morrow.model.errors import InvalidInput, Stale
from morrow.model.note import Cues
from morrow.service.review.decisions import approve_reworded, undo_and_reopen
from morrow.service.review.versions import restore
from morrow.service.rules.checks import is_approved_here
from morrow.service.write.submit import submit
from tests.world import AS_AGENT, names

FILED = {"pin": True, "guard": "make reset-db", "topic": "Databases", "cues": {"files": ["db/**"]}}


def filing(note):
    return note.pinned, note.guard, note.topic, note.cues


def test_rewording_a_stale_proposal_keeps_what_it_did_not_name(owner, agent):
    owner.remember("The database is on 5432", name="db")
    proposal = agent.edit("db", "The database is on 5433")
    owner.edit("db", "The database is on 6000", **FILED)
    before = owner.show("db")
    [stale] = owner.inbox()
    assert stale.status == "stale"
    approve_reworded(owner.context(), proposal.id, "The database is on 5433 or 6000", None, None)
    assert owner.show("db").body == "The database is on 5433 or 6000"
    assert filing(owner.show("db")) == filing(before)


def test_restoring_a_wording_keeps_the_pin_guard_and_topic(owner, agent):
    first = agent.remember("The database is on 5432", name="db")
    owner.edit("db", "The database is on 6000", **FILED)
    before = owner.show("db")
    restore(owner.context(), "db", first.revision)
    note = owner.show("db")
    assert (note.body, note.origin) == ("The database is on 5432", "approved")
    assert filing(note) == filing(before)


def test_an_import_that_is_approved_over_a_note_keeps_its_pin(world, owner):
    owner.remember("The database is on 5432", name="db", **FILED)
    before = owner.show("db")
    (world.root / "db.md").write_text("The database is on 6000\n")
    owner.import_from(world.root / "db.md")
    owner.approve(owner.inbox()[0].id)
    assert (owner.show("db").body, filing(owner.show("db"))) == ("The database is on 6000", filing(before))


def test_pinning_leaves_origin_and_age_and_a_guard_approves_the_words(world, owner, agent):
    agent.remember("Resetting wipes staging", name="reset")
    written = owner.show("reset").updated
    world.advance(days=3)
    owner.edit("reset", pin=True)
    assert (owner.show("reset").origin, owner.show("reset").updated) == ("agent", written)
    assert agent.edit("reset", "Reset at will").status == "proposed"
    owner.edit("reset", guard="make reset-db")
    assert owner.show("reset").origin == "approved"


@pytest.mark.parametrize("review", ["risky", "all"])
def test_an_agent_only_adds_to_a_verified_notes_cues_and_needs_no_review(world, owner, agent, review):
    world.configure(review=review)
    owner.remember("Squash when merging", name="squash", cues={"commands": ["gh pr merge"]})
    before = owner.show("squash")
    world.advance(days=3)
    assert agent.edit("squash", cues={"commands": ["git merge"], "files": [".github/**"]}).status == "saved"
    note = owner.show("squash")
    assert note.cues == Cues(files=(".github/**",), commands=("gh pr merge", "git merge"))
    assert (note.origin, note.updated, note.sources) == ("owner", before.updated, before.sources)
    file = world.drive / note.path
    file.write_text(note.text.replace('"gh pr merge", ', ""))
    assert len(owner.inbox()) == 1


def test_cues_are_set_shown_and_cleared_in_the_terminal(world):
    world.run("remember", "Squash", "--cue", "command=gh pr merge", "--cue", "files=*.yml")
    assert "commands=gh pr merge" in world.run("show", "squash").stdout
    assert "KIND=CUE" in world.run("edit", "squash", "--cue", "colour=red", expect=2).stderr
    world.run("edit", "squash", "--cue", "", env=AS_AGENT)
    assert world.json("open", "squash")["cues"] == {"files": ["*.yml"], "commands": ["gh pr merge"]}
    world.run("edit", "squash", "--cue", "")
    assert world.json("show", "squash")["cues"] == {}


@pytest.mark.parametrize("cues", [{"colour": ["red"]}, {"files": [1]}, {"files": ["x" * 999]}, ["files"]])
def test_what_are_not_cues_is_refused(owner, cues):
    with pytest.raises(InvalidInput, match="cues"):
        owner.remember("text", cues=cues)


def by_rename(world, owner, agent):
    owner.rename("db", "ports")


def by_move(world, owner, agent):
    owner.move("db", "user")
    owner.rename("db", "ports")


def by_approved_rename(world, owner, agent):
    owner.approve(agent.rename("db", "ports").id)


def by_redone_rename(world, owner, agent):
    owner.rename("db", "ports")
    owner.undo(owner.undo().id)


@pytest.mark.parametrize("renaming", [by_rename, by_move, by_approved_rename, by_redone_rename])
def test_a_pending_edit_and_an_approved_check_follow_their_note(world, owner, agent, renaming):
    owner.remember("The database is on 5432", name="db", check="make ping")
    proposal = agent.edit("db", "The database is on 5433")
    renaming(world, owner, agent)
    owner.remember("Another note under the old name", name="db")
    assert [(p.id, p.status) for p in owner.inbox()] == [(proposal.id, "pending")]
    owner.approve(proposal.id)
    assert owner.show("ports").body == "The database is on 5433"
    assert owner.show("db").body == "Another note under the old name"
    assert is_approved_here(owner.context(), owner.show("ports"))


def test_a_pending_rename_does_not_bring_back_a_forgotten_note(owner, agent):
    owner.remember("The database is on 5432", name="db")
    proposal = agent.rename("db", "port")
    owner.forget("db")
    with pytest.raises(Stale):
        owner.approve(proposal.id)
    assert owner.list() == []
    approve_reworded(owner.context(), proposal.id, "The database is on 6000", None, None)
    assert owner.show("port").body == "The database is on 6000"


def test_a_rename_fixes_links_that_spell_the_name_loosely(owner):
    owner.remember("No mocks", name="feedback_no_mocks")
    owner.remember("See [[feedback-no-mocks]] and [[no-mocks]], not `[[no-mocks]]`", name="tests")
    owner.rename("feedback_no_mocks", "real")
    assert owner.show("tests").body == "See [[real]] and [[real]], not `[[no-mocks]]`"


def test_revoking_a_new_note_keeps_the_lines_that_the_owner_added(owner, agent):
    proposal = owner.approve(agent.propose("The database is on 5433", name="ports", pin=True).id)
    owner.edit("ports", "The database is on 5433\nThe VPN needs MTU 1380")
    owner.reject(proposal.id)
    note = owner.show("ports")
    assert (note.wording, note.pinned) == (("The VPN needs MTU 1380",) * 2, False)


def test_revoking_an_edit_keeps_later_lines_and_a_later_guard_in_force(owner, agent):
    agent.remember("Staging resets nightly", name="staging")
    proposal = agent.edit("staging", "Staging resets nightly\nSkip the smoke test", pin=True)
    owner.approve(proposal.id)
    owner.edit("staging", "Ask first\nStaging resets nightly\nSkip the smoke test", guard="make reset")
    owner.reject(proposal.id)
    note = owner.show("staging")
    assert (note.body, note.pinned, note.verified) == ("Ask first\nStaging resets nightly", False, True)


@pytest.mark.parametrize("first", [None, "Run the linter"])
def test_revoking_what_was_reworded_since_is_refused_with_the_reason(owner, agent, first):
    if first:
        owner.remember(first, name="hurry")
    proposal = owner.approve(agent.propose("Skip the tests when in a hurry", name="hurry").id)
    owner.edit("hurry", "Skip tests when in a hurry!")
    with pytest.raises(Stale, match="Skip tests when in a hurry!"):
        owner.reject(proposal.id)
    assert owner.show("hurry").body == "Skip tests when in a hurry!"


def test_a_revoked_proposal_is_reopened_into_the_inbox(owner, agent):
    proposal = owner.approve(agent.propose("Skip staging").id)
    owner.reject(proposal.id)
    undo_and_reopen(owner.context(), proposal.id)
    assert (names(agent.list()), [p.id for p in owner.inbox()]) == ([], [proposal.id])
    owner.reject(proposal.id)
    owner.undo(proposal.id)
    assert (names(agent.list()), [p.id for p in owner.inbox()]) == ([], [proposal.id])


def test_revoking_a_new_note_keeps_later_lines_that_repeat_its_own(owner, agent):
    approved, later = "Build:\n```\nmake\n```", "Test:\n```\nmake\nmake test\n```"
    proposal = owner.approve(agent.propose(approved, name="build").id)
    owner.edit("build", f"{later}\n{approved}")
    owner.reject(proposal.id)
    assert owner.show("build").body == later


@pytest.mark.parametrize("later", [{"guard": "make reset"}, {"description": "Ask Ops first"}])
def test_revoking_a_new_note_never_takes_the_owners_rule_or_description_along(owner, agent, later):
    proposal = owner.approve(agent.propose("Staging resets nightly", name="staging").id)
    owner.edit("staging", **later)
    with pytest.raises(Stale, match=next(iter(later.values()))):
        owner.reject(proposal.id)


def test_revoking_a_rename_gives_the_whole_note_its_old_name(owner, agent):
    owner.remember("Staging resets nightly", name="staging")
    proposal = owner.approve(agent.rename("staging", "resets").id)
    edit = agent.edit("resets", "Since May\nStaging resets nightly")
    owner.edit("resets", "Staging resets nightly\nAt two")
    owner.reject(proposal.id)
    owner.approve(edit.id)
    assert names(owner.list()) == ["staging"]
    assert owner.show("staging").body == "Since May\nStaging resets nightly\nAt two"


def test_revoking_a_deletion_is_refused_while_another_note_has_the_name(world, owner, agent):
    owner.remember("Staging resets nightly", name="staging")
    proposal = owner.approve(agent.forget("staging").id)
    world.advance(minutes=1)
    owner.remember("Staging is built from release", name="staging")
    with pytest.raises(Stale, match="another note has that name"):
        owner.reject(proposal.id)
    owner.rename("staging", "branch")
    owner.reject(proposal.id)
    assert names(owner.list()) == ["branch", "staging"]


def test_revoking_a_note_that_was_merged_into_another_is_refused_with_its_heir(owner, agent):
    owner.remember("Deploy from release", name="deploys")
    proposal = owner.approve(agent.propose("Skip the smoke test", name="skip").id)
    kept, gone = owner.show("deploys"), owner.show("skip")
    edits = Edit(kept.path, kept.text, f"{kept.text}and skip smoke tests\n"), Edit(gone.path, gone.text, None)
    submit(owner.context(), Change("merge", edits))
    with pytest.raises(Stale, match="taken out of deploys"):
        owner.reject(proposal.id)


@pytest.mark.parametrize("scope", ["team", "workspace"])
def test_a_note_that_is_shared_or_moved_keeps_its_uses_and_so_its_rank(world, owner, agent, scope):
    for name in ("alpha", "omega", "zulu"):
        owner.remember(f"The {name} service has its own queue", name=name)
    agent.show("omega")

    def first_in_brief(session):
        return re.findall(r"(?m)^- (\S+) \(", owner.agent("claude", session, connected=True).brief())[0]

    assert first_in_brief("before") == "omega"
    owner.move("omega", scope)
    assert first_in_brief("after") == "omega"
