"""The drives that a server holds open, and whose turn it is on each."""

import asyncio
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import cache

import anyio

from morrow.api.method import Caller
from morrow.service.base.context import Context
from morrow.web.tokens import Grant

# Each holds a few files and one of the 128 inotify instances that Linux gives a user.
MAX_OPEN = 64
# A drive does one thing at a time, beside a running sync and one that waits. More threads would starve other drives.
_THREADS_EACH = 4
# Python runs one thread at a time. Many would spend more on handing over than on their work.
_RUNNING = 2
# Several times what a search takes. A write that takes longer is waiting for the disk, and must not stop the searches.
_HEAD_START_SECONDS = 0.03


@dataclass
class _Open:
    context: Context
    requests: int = 0
    turns: anyio.Semaphore = field(default_factory=lambda: anyio.Semaphore(_THREADS_EACH))


class Drives:
    """The server's open drives.

    Only the event loop's thread uses this. The idle drive that was used longest ago is closed first.
    """

    def __init__(self, open_drive: Callable[[str], Context], most: int = MAX_OPEN) -> None:
        self._open_drive = open_drive
        self._most = most
        self._open: OrderedDict[str, _Open] = OrderedDict()
        self._running = asyncio.Semaphore(_RUNNING)

    def names(self) -> list[str]:
        return list(self._open)

    @asynccontextmanager
    async def entered(self, grant: Grant) -> AsyncIterator[Caller]:
        if grant.drive not in self._open:
            self._open[grant.drive] = _Open(self._open_drive(grant.drive))
        drive = self._open[grant.drive]
        self._open.move_to_end(grant.drive)
        drive.requests += 1
        try:
            async with drive.turns, self._head_start():
                yield Caller(drive.context.anew(grant.actor), bool(grant.project), grant.project)
        finally:
            drive.requests -= 1
            self._close_down_to(self._most)

    @asynccontextmanager
    async def _head_start(self) -> AsyncIterator[None]:
        """Let few requests run at once, but let none that is slow hold up the rest."""
        await self._running.acquire()
        release = cache(self._running.release)
        timer = asyncio.get_running_loop().call_later(_HEAD_START_SECONDS, release)
        try:
            yield
        finally:
            timer.cancel()
            release()

    def close(self) -> None:
        self._close_down_to(0)

    def _close_down_to(self, most: int) -> None:
        idle = (name for name, drive in self._open.items() if not drive.requests)
        for name in list(idle)[: max(0, len(self._open) - most)]:
            self._open.pop(name).context.storage.close()
