"""Computing on a second core while the caller uses the results. A Python process runs one thread at a time."""

import pickle
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from itertools import islice
from typing import Any, TypeVar

from morrow.processes import python_command

T = TypeVar("T")
R = TypeVar("R")

_BATCH = 100


def pipelined(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map`, in another process that stays one batch ahead. `function` is pure, and can be imported by its name.

    Whatever that process fails to do, this one does, so errors are raised here as `map` would raise them.
    """
    remaining = iter(items)
    with closing(_Mapper()) as mapper:
        batch = list(islice(remaining, _BATCH))
        mapper.ask(function, batch)
        while batch:
            following = list(islice(remaining, _BATCH))
            # Only once it has answered does it read again, so asking sooner could block both.
            results = mapper.answer()
            mapper.ask(function, following)
            yield from results or map(function, batch)
            batch = following


class _Mapper:
    """The other process. It ends when its input does, so it never outlives this one."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        with suppress(OSError):
            self._process = subprocess.Popen(
                [*python_command(), "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )

    def ask(self, function: Callable[[T], R], batch: list[T]) -> None:
        if self._process and self._process.stdin:
            with suppress(OSError):
                pickle.dump((function, batch), self._process.stdin)
                self._process.stdin.flush()

    def answer(self) -> list[Any]:
        """The results for the last batch; none if the process is gone."""
        if self._process and self._process.stdout:
            with suppress(EOFError, pickle.UnpicklingError):
                return list(pickle.load(self._process.stdout))
        self.close()
        return []

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()


def _serve() -> None:
    with suppress(EOFError):
        while True:
            function, batch = pickle.load(sys.stdin.buffer)
            pickle.dump(list(map(function, batch)), sys.stdout.buffer)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
