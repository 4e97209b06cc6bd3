import pytest

from tests.wiring.owner import Owner


@pytest.fixture
def owner(tmp_path):
    return Owner(tmp_path / "owner")
