"""Two machines give one name to two notes, and one of them is then moved. The other's edits must not go with it."""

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
