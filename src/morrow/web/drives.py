"""The drives that a server holds open, and whose turn it is on each."""

from collections import OrderedDict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import anyio

from morrow.api.method import Caller
from morrow.service.context import Context
from morrow.web.tokens import Grant

# Each holds a few files and one of the 128 inotify instances that Linux gives a user.
MAX_OPEN = 64
# A drive does one thing at a time, so more threads would only wait, and starve the other drives.
_THREADS_EACH = 2


@dataclass
class _Open:
    context: Context
    requests: int = 0
    turns: anyio.Semaphore = field(default_factory=lambda: anyio.Semaphore(_THREADS_EACH))


class Drives:
    """Only the event loop's thread uses this. The idle drive that was used longest ago is closed first."""

    def __init__(self, open_drive: Callable[[str], Context], most: int = MAX_OPEN) -> None:
        self._open_drive = open_drive
        self._most = most
        self._open: OrderedDict[str, _Open] = OrderedDict()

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
            async with drive.turns:
                yield Caller(drive.context.anew(grant.actor), bool(grant.project), grant.project)
        finally:
            drive.requests -= 1
            self._close_down_to(self._most)

    def close(self) -> None:
        self._close_down_to(0)

    def _close_down_to(self, most: int) -> None:
        idle = (name for name, drive in self._open.items() if not drive.requests)
        for name in list(idle)[: max(0, len(self._open) - most)]:
            self._open.pop(name).context.storage.close()
