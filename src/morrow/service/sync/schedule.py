"""When syncing and packing happen by themselves. Hooks load this, so it imports the rest only when it runs."""

import time
from contextlib import suppress

from morrow.files import locked
from morrow.journal import notices
from morrow.model.errors import MorrowError
from morrow.model.times import days_since
from morrow.service.background import start_detached
from morrow.service.context import Context
from morrow.service.sync.link import Link, read_link

# The process waits this long before it starts, so one sync serves a burst of writes.
GATHER_SECONDS = 1.0
PACK_EVERY = 200


def sync_if_due(context: Context) -> None:
    """At a session's start: say if sync is failing, and try again."""
    link = read_link(context.storage.home)
    if link and link.failure:
        key = f"sync {context.actor.session or context.now()}"
        notices.add(
            context.storage.journal, key, f"Sync is failing: {link.failure}", session=context.actor.session
        )
    sync_soon(context)


def sync_soon(context: Context) -> None:
    if not context.syncing and _is_wanted(context, read_link(context.storage.home)):
        start_detached(context, "sync", GATHER_SECONDS)


def sync_in_background(context: Context) -> None:
    if _is_wanted(context, read_link(context.storage.home)):
        time.sleep(GATHER_SECONDS)
        from morrow.service.sync.run import sync

        # A failure is kept in the link, and told from there.
        with suppress(MorrowError):
            sync(context, unattended=True)


def pack_if_due(context: Context, operations: int) -> None:
    if operations % PACK_EVERY == 0:
        start_detached(context, "pack", at_most_every=1)


def pack_in_background(context: Context) -> None:
    from morrow.drive.git_program import Git

    git = Git(context.storage.worktree.root, context.environment.variables)
    with suppress(MorrowError), locked(context.storage.home / "pack.lock", seconds=0):
        git.pack()
        with context.storage.lock():
            git.drop_packed()


def _is_wanted(context: Context, link: Link | None) -> bool:
    """A remote that needs a login is left alone for a day: repeated tries can lock an account."""
    if link is None or not link.remote or not context.settings.auto_sync:
        return False
    waited = days_since(link.failed_at, context.clock()) if link.needs_login else None
    return waited is None or waited >= 1 or link.failed_at > context.now()
