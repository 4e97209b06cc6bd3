import pytest

from morrow.model.change import Actor
from tests.api.calls import Api


@pytest.fixture
def api(world):
    with world.context() as context:
        yield Api.of(context)


@pytest.fixture
def agent_api(world):
    with world.context(Actor("agent", "claude", "session-1")) as context:
        yield Api.of(context)
