import pytest

from morrow.search.index import Index
from tests.model_files import default_model


@pytest.fixture
def open_index(tmp_path):
    opened = []

    def open_one(model=None, name="index"):
        opened.append(Index(tmp_path / name, model))
        return opened[-1]

    yield open_one
    for index in opened:
        index.close()


@pytest.fixture
def plain(open_index):
    return open_index()


@pytest.fixture
def semantic(open_index):
    return open_index(default_model())


@pytest.fixture(params=["plain", "semantic"])
def either(request):
    return request.getfixturevalue(request.param)
