"""The drives of a long-lived process, which must follow the drive rules as they are at each request."""

import os
from pathlib import Path

from morrow.config.environment import given_home, read_environment
from morrow.model.change import Actor
from morrow.model.times import Clock, utc_now
from morrow.service.base.context import Context
from morrow.service.base.storage import LOCK_SECONDS, Storage


class OpenDrives:
    """Keeps each drive's files open between requests, and nothing else: drive, project and settings are read anew."""

    def __init__(
        self,
        home: str | Path | None = None,
        cwd: str | Path | None = None,
        *,
        clock: Clock = utc_now,
        long_lived: bool = True,
        lock_seconds: float = LOCK_SECONDS,
    ) -> None:
        self._home = given_home(home)
        # The process may change its working folder later.
        self._cwd = os.path.abspath(os.path.expanduser(cwd)) if cwd else None
        self._clock = clock
        self._long_lived = long_lived
        self._lock_seconds = lock_seconds
        self._storages: dict[Path, Storage] = {}

    def context(self, actor: Actor, cwd: str | Path | None = None) -> Context:
        """One request in `cwd`, on the drive that the rules name for that folder now."""
        environment = read_environment(self._home, cwd or self._cwd)
        home = environment.home
        if home not in self._storages:
            storage = Storage(home, long_lived=self._long_lived, lock_seconds=self._lock_seconds)
            self._storages.setdefault(home, storage)
        return Context(self._storages[home], environment, actor, self._clock)

    def close(self, *, quickly: bool = False) -> None:
        while self._storages:
            self._storages.popitem()[1].close(quickly=quickly)
