"""Phase times on standard error, for `MORROW_TIMING=1`."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

enabled = False


@contextmanager
def phase(name: str) -> Iterator[None]:
    start = time.perf_counter()
    try:
        yield
    finally:
        if enabled:
            print(f"timing: {name} {(time.perf_counter() - start) * 1000:.1f} ms", file=sys.stderr)
