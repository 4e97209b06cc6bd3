import pytest

from morrow.safety.secrets import Scanner


@pytest.fixture(scope="session")
def rule_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("rules")


@pytest.fixture(scope="session")
def scanner(rule_cache):
    return Scanner(cache=rule_cache)
