import os
import sys

import pytest

from morrow.pipeline import pipelined


def test_results_come_in_order_from_another_process_however_large():
    texts = [f"{number} {'x' * 5_000}" for number in range(250)]
    assert list(pipelined(str.upper, texts)) == [text.upper() for text in texts]
    if sys.platform == "linux":
        assert list(pipelined(os.readlink, ["/proc/self"])) != [str(os.getpid())]


def test_an_error_is_raised_where_map_would_raise_it():
    results = []
    with pytest.raises(ValueError, match="three"):
        results.extend(pipelined(int, [*map(str, range(150)), "three", *["4"] * 200]))
    assert results == list(range(150))


def test_the_work_is_done_even_if_no_process_can_start(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "gone"))
    assert list(pipelined(abs, range(-250, 0))) == list(range(250, 0, -1))
