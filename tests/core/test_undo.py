import random

import pytest

from morrow.model.errors import MorrowError, NotFound, Stale
from morrow.service.notes.forget import forget_all
from tests.world import git, names


@pytest.mark.parametrize("seed", range(6))
def test_undo_steps_back_through_any_history_to_the_exact_bytes(world, owner, agent, seed):
    chance = random.Random(seed)
    owner.list()
    states = [world.files()]
    for step in range(25):
        name, scope = chance.choice("abc"), chance.choice(["user", "project", "workspace", "skill:x"])
        try:
            match chance.randrange(7):
                case 0 | 1:
                    owner.remember(f"text {step} [[a]]", name=name, scope=scope)
                case 2:
                    owner.edit(name, f"edit {step} [[b]]")
                case 3:
                    owner.approve(agent.propose(f"proposal {step}", name=name, scope=scope).id)
                case 4:
                    owner.rename(name, chance.choice("abcd"))
                case 5:
                    owner.forget(name)
                case 6:
                    owner.forget_all()
        except MorrowError:
            assert world.files() == states[-1]
        else:
            states.append(world.files())
    assert len(states) > 8
    for state in reversed(states[:-1]):
        owner.undo()
        assert world.files() == state
    with pytest.raises(NotFound):
        owner.undo()
    assert world.is_clean()
    assert int(git(world.drive, "rev-list", "--count", "HEAD")) == 2 * len(states) - 1


def test_undo_can_keep_to_one_scope(owner):
    owner.remember("u", scope="user")
    owner.remember("p")
    owner.undo(scope="user")
    assert names(owner.list()) == ["p"]


def test_undo_leaves_other_projects_alone(world, owner):
    owner.remember("here")
    other = world.repository("other")
    world.run("remember", "there", cwd=other)
    owner.undo()
    assert owner.list() == []
    assert names(world.json("list", cwd=other)) == ["there"]


def test_forget_all_is_undone_a_note_at_a_time_or_all_at_once(world, owner):
    for name, scope in zip("abcd", ["user", "project", "project", "workspace"], strict=True):
        owner.remember(name, scope=scope)
    before = world.files()
    owner.forget_all()
    assert names(owner.list()) == ["d"]
    owner.undo("b")
    assert names(owner.list()) == ["d", "b"]
    owner.undo()
    assert world.files() == before


def test_an_old_change_is_undone_under_later_ones_or_refused(owner):
    created = owner.remember("a\nb\nc\nd\ne", name="n", description="Letters")
    first = owner.edit("n", "A\nb\nc\nd\ne")
    owner.edit("n", "A\nb\nc\nd\nE")
    owner.undo(first.id)
    assert owner.show("n").body == "a\nb\nc\nd\nE"
    with pytest.raises(Stale):
        owner.undo(created.id)


def test_undoing_an_undo_is_a_redo(owner):
    owner.remember("a")
    owner.undo(owner.undo().id)
    assert names(owner.list()) == ["a"]
    owner.undo()
    assert owner.list() == []


def test_a_change_is_undone_in_a_note_that_was_renamed_since(owner, agent):
    owner.remember("Deploy on Monday", name="day")
    edit = owner.edit("day", "Deploy on Friday")
    proposal = owner.approve(agent.propose("Skip staging", name="skip").id)
    owner.rename("day", "deploys")
    owner.rename("skip", "staging")
    for undone in (edit, proposal):
        owner.undo(undone.id)
        with pytest.raises(NotFound):
            owner.undo(undone.id)
    assert (names(owner.list()), owner.show("deploys").body) == (["deploys"], "Deploy on Monday")


def test_undoing_a_forgetting_of_everything_names_the_scopes_once(world, owner):
    owner.remember("One")
    with world.context() as context:
        forget_all(context)
    assert owner.undo().receipt == "Undid: Forget all 1 note (user and project)"
