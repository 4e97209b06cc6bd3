"""A note that contradicts another is noticed at the save, with no model."""

import pytest

from morrow.planning.disagreement import contradicts
from morrow.service.notes.contradictions import outranked
from tests.dream.night import waiting
from tests.world import names


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("We deploy on Tuesdays", "Deploys moved to Thursdays"),
        ("Use pnpm", "Use npm, not pnpm"),
        ("Always squash commits before merging", "Don't squash commits; keep each one."),
        ("The API timeout is 30 seconds", "The API timeout is 60 seconds"),
        ("Use Python 3.11", "Use Python 3.12"),
        ("File bugs in Jira", "File bugs in Linear instead of Jira"),
        ("Use Redis for the job queue", "Use SQS for the job queue"),
        ("Never push to main", "Pushing to main is allowed now"),
    ],
)
def test_plain_contradiction_is_seen(old, new):
    assert contradicts(new, old)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Use ruff", "Use pytest"),
        ("Staging has ten connections", "Production has forty connections"),
        ("Issue 12 is about caching", "Issue 13 is about caching"),
        ("Use pnpm", "Use pnpm, not npm"),
        ("Use pnpm for the web app", "Use npm for the docs site"),
        ("Use the ORM", "Do not use the ORM in migrations"),
        ("Run `make test` before pushing", "Run `make lint` before pushing"),
        ("# 2026-01-05", "# 2026-01-06"),
    ],
)
def test_notes_that_can_both_be_true_are_left_alone(old, new):
    assert not contradicts(new, old)


def test_owner_hears_at_the_save_and_approving_keeps_the_new_note(owner):
    owner.remember("We deploy on Tuesdays", name="old")
    assert "contradict old" in owner.remember("We deploy on Thursdays", name="new").receipt
    assert waiting(owner) == [("conflict", "new", "old")]
    assert outranked(owner.context()) == {owner.show("old").path: owner.show("new").path}
    assert "forgetting old in favour of new" in owner.approve(owner.inbox()[0].id).receipt
    assert names(owner.list()) == ["new"]


def test_agents_note_does_not_outrank_the_owners_and_rejecting_keeps_both(world, owner, agent):
    owner.remember("We deploy on Tuesdays", name="old")
    agent.remember("We deploy on Thursdays", name="new")
    assert outranked(owner.context()) == {owner.show("new").path: owner.show("old").path}
    assert "contradict old" in world.hook("Stop")["systemMessage"]
    assert owner.reject(owner.inbox()[0].id).receipt.startswith("Rejected forgetting old in favour of new")
    assert (len(owner.list()), outranked(owner.context())) == (2, {})


@pytest.mark.parametrize("gone", ["tuesdays", "thursdays"])
def test_the_choice_leaves_the_inbox_with_either_note(owner, gone):
    owner.remember("We deploy on Tuesdays", name="tuesdays")
    owner.remember("We deploy on Thursdays", name="thursdays")
    assert len(owner.inbox()) == 1
    owner.forget(gone)
    assert owner.inbox() == []
