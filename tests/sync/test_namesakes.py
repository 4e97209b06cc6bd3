"""Two machines give one name to two notes, and what belongs to one must not come to be the other's."""

import pytest

from morrow import Memory
from tests.sync.machines import sync_all

TEXT = "{}\n\nA middle line\n\n{}"


def with_a_namesake_moved(world, machine):
    world.advance(hours=1)
    with Memory(world.project, home=machine.home, clock=world.clock) as owner:
        owner.remember(TEXT.format("Use tabs", "End"), name="plan")
        owner.move("plan", "user")


@pytest.mark.parametrize("waits", [False, True])
def test_an_edit_does_not_follow_another_note_out_of_the_project(world, machines, waits):
    first, second, third = machines(3)
    first.owner.remember(TEXT.format("The shop's plan", "End"), name="plan")
    sync_all(first, second)
    with_a_namesake_moved(world, third)
    (second.agent if waits else second.owner).edit("plan", TEXT.format("The shop's plan", "The shop's price"))
    first.owner.forget("plan")
    sync_all(first, third, second)
    for machine in (first, second, third):
        assert "price" not in machine.owner.show("plan", scope="user").body
        assert all(p.change.subject.path.startswith("projects/") for p in machine.owner.inbox())
    assert "price" in str(second.owner.inbox())


def test_an_edit_is_not_merged_into_the_note_that_took_its_name(world, machines):
    first, second = machines(2)
    first.owner.remember(TEXT.format("The old plan", "End"), name="plan", description="A plan")
    sync_all(first, second)
    second.owner.edit("plan", TEXT.format("The old plan", "The old price"))
    world.advance(hours=1)
    with Memory(world.project, home=first.home, clock=world.clock) as owner:
        owner.forget("plan")
        owner.remember(TEXT.format("The new plan", "End"), name="plan", description="A plan")
    sync_all(first, second)
    [conflict] = first.owner.inbox()
    assert ("new plan" in conflict.change.subject.after) != ("old price" in conflict.change.subject.after)


def test_a_proposed_note_does_not_follow_its_namesake_out_of_the_project(world, owner):
    owner.propose("The shop's plan", name="plan")
    owner.remember("Use tabs", name="plan")
    owner.move("plan", "user")
    with Memory(world.repository("blog")) as elsewhere:
        assert elsewhere.inbox() == []
    assert len(owner.inbox()) == 1


def test_a_choice_that_was_made_elsewhere_is_not_lost_to_a_later_edit(world, machines):
    first, second = machines(2)
    first.owner.remember("The owner's plan", name="plan")
    second.agent.remember("An agent's plan", name="plan")
    sync_all(first, second)
    [conflict] = second.owner.inbox()
    second.owner.approve(conflict.id)
    with Memory(world.project, home=first.home, clock=world.clock) as owner:
        world.advance(hours=1)
        owner.edit("plan", "The owner's new plan")
    sync_all(second, first)
    for machine in (first, second):
        kept = str([machine.bodies(), machine.owner.inbox()])
        assert "An agent" in kept and "new plan" in kept
