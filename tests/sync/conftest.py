import pytest

from tests.sync.machines import Machine
from tests.world import git


@pytest.fixture
def remote(world):
    git(world.root, "init", "-q", "--bare", "-b", "main", "remote.git")
    return world.root / "remote.git"


@pytest.fixture
def machines(world, remote):
    """Makes machines that are joined to the remote, and sync only when told to."""
    made = []

    def make(count, url=remote):
        for _ in range(count):
            made.append(Machine(world, f"machine-{len(made)}"))
            made[-1].sync(str(url))
        return made[-count:]

    yield make
    for machine in made:
        machine.owner.close()
