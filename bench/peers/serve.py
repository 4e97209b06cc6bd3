"""Runs one memory library in its own process: a JSON request a line in, its result and time out."""

import json
import os
import sys
import time
from collections.abc import Callable


def serve(**calls: Callable[..., object]) -> None:
    # What a library prints must not get among the replies.
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)
    for line in sys.stdin:
        request = json.loads(line)
        start = time.perf_counter()
        result = calls[request["method"]](**request["params"])
        reply = {"id": request["id"], "result": result, "seconds": time.perf_counter() - start}
        print(json.dumps(reply), file=replies, flush=True)
