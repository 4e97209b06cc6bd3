"""The two moments at which a session waits for a sync: before a stale first brief, and after a turn that saved.

A container may be stopped as soon as its host exits, and a background sync with it. The sync still runs in its own
process, so one that outlasts the wait goes on.
"""

from morrow.journal import state
from morrow.model.times import days_since
from morrow.service.base.background import start_detached
from morrow.service.base.context import Context
from morrow.service.base.sync_link import read_link, sending_mark, sync_is_wanted

FETCH_SECONDS = 4
SEND_SECONDS = 20
HURRIED_SECONDS = 2
STALE_DAYS = 0.25
_JOB_SECONDS = 600
# What this machine had to send when a turn last waited.
_WAITED_FOR = "sync waited for"


def fetch_before_brief(context: Context) -> None:
    """Wait a little for the remote's notes, if this machine has not tried it for some hours."""
    link = read_link(context.storage.home)
    if link and sync_is_wanted(context, link):
        waited = days_since(max(link.last_success, link.failed_at), context.clock())
        if waited is None or waited >= STALE_DAYS:
            _sync_and_wait(context, FETCH_SECONDS)


def send_before_turn_ends(context: Context, *, hurried: bool = False) -> str:
    """Wait until the remote has what was saved. Returns a warning for the owner if it does not, else ""."""
    link = read_link(context.storage.home)
    if not link or not sync_is_wanted(context, link):
        return ""
    journal = context.storage.journal
    unsent = sending_mark(context)
    # Each change is waited for once, so that a remote that is down does not slow every turn.
    if unsent in (link.sent, state.get(journal, _WAITED_FOR)):
        return ""
    state.put(journal, _WAITED_FOR, unsent)
    if _sync_and_wait(context, HURRIED_SECONDS if hurried else SEND_SECONDS):
        return ""
    failure = (read_link(context.storage.home) or link).failure
    return f"What was saved is not on the remote yet. {failure or 'The sync goes on in the background.'}"


def sync_at_once(context: Context) -> None:
    """The background job: one whole sync, behind any that are running or waiting. A failure is kept in the link."""
    from morrow.service.sharing.sync.run import sync

    sync(context, unattended=True, seconds=_JOB_SECONDS)


def _sync_and_wait(context: Context, seconds: float) -> bool:
    """Whether a sync that started now has succeeded in time."""
    from subprocess import TimeoutExpired

    process = start_detached(context, "sync-now", at_most_every=0)
    try:
        return process is not None and process.wait(seconds) == 0
    except TimeoutExpired:
        return False
