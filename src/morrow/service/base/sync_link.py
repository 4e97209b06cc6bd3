"""A drive's link to its remote, how the last sync went, and asking for the next."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from morrow.files import replace_file
from morrow.journal import proposals, purges, state
from morrow.model.times import days_since
from morrow.service.base.background import start_detached
from morrow.service.base.context import Context

LINK_FILE = "sync.json"
# The process waits this long before it starts, so one sync serves a burst of writes.
GATHER_SECONDS = 1.0


class RemoteLink(NamedTuple):
    remote: str
    branch: str
    last_success: str = ""
    failure: str = ""
    failed_at: str = ""
    needs_login: bool = False
    # The shared state as last seen on the remote, and a digest of ours then.
    state: str = ""
    digest: str = ""
    # What `sending_mark` gave when the remote last had everything.
    sent: str = ""
    # The remote's last commit then; its operation, which a purge leaves the same; and the purges that it had had.
    tip: str = ""
    tip_operation: str = ""
    purges: Sequence[str] = ()


def read_link(home: Path) -> RemoteLink | None:
    """The drive's link to its remote; None if it has none."""
    try:
        return RemoteLink(**json.loads((home / LINK_FILE).read_bytes()))
    except FileNotFoundError:
        return None
    except (ValueError, TypeError):
        return RemoteLink(
            "", "", failure=f"{home / LINK_FILE} is damaged. Run `morrow sync --remote URL` again."
        )


def write_link(home: Path, link: RemoteLink) -> None:
    replace_file(home / LINK_FILE, json.dumps(link._asdict(), indent=1).encode())


def sync_state(context: Context) -> Literal["off", "failing", "unsent", "in_step"]:
    """How the drive stands to its remote. `unsent` is a change, proposal, decision or purge that it lacks."""
    link = read_link(context.storage.home)
    if link is None:
        return "off"
    if link.failure:
        return "failing"
    return "in_step" if link.sent == sending_mark(context) else "unsent"


def sending_mark(context: Context) -> str:
    """Differs whenever this machine has something new to send, other than counts of use."""
    journal = context.storage.journal
    return json.dumps([state.get(journal, state.HEAD), proposals.summary(journal), purges.count(journal)])


def machine_name() -> str:
    """What the owner calls this computer."""
    import platform

    return platform.node().partition(".")[0]


def sync_soon(context: Context) -> None:
    if not context.syncing and sync_is_wanted(context, read_link(context.storage.home)):
        start_detached(context, "sync", GATHER_SECONDS)


def sync_is_wanted(context: Context, link: RemoteLink | None) -> bool:
    """Whether to sync unasked.

    A remote that needs a login is left alone for a day: repeated tries can lock an account.
    """
    if link is None or not link.remote or not context.settings.auto_sync:
        return False
    waited = days_since(link.failed_at, context.clock()) if link.needs_login else None
    return waited is None or waited >= 1 or link.failed_at > context.now()
