"""One sync: fetch, merge, push, and again if another machine pushed first.

The network is used without the write lock, so a slow remote never holds up a save.
"""

import random
import time
from contextlib import suppress
from pathlib import Path

from morrow.drive.git_program import Git, GitFailed, GitTimedOut
from morrow.drive.remote import Remote, Tips, checked_url, default_branch
from morrow.formats.purge import PurgedText
from morrow.journal import purges
from morrow.model.change import Actor
from morrow.model.errors import Busy, Damaged, MorrowError, NotFound
from morrow.service.base.context import Context
from morrow.service.base.screen import refuse_secrets
from morrow.service.base.sync_link import LINK_FILE, RemoteLink, read_link, sync_soon, write_link
from morrow.service.review.inbox import waiting_count
from morrow.service.sharing.purge.resume import has_unfinished_purge, tell_not_reached
from morrow.service.sharing.purge.run import finish_purges, still_holding
from morrow.service.sharing.sync.exchange import SyncReport, take_in
from morrow.service.sharing.sync.lock import WAIT_SECONDS, only_sync
from morrow.service.sharing.upgraded_link import upgraded_link
from morrow.service.write.external_notes import reconsider_team_notes
from morrow.service.write.use_case import open_drive

MAX_TRIES = 12
# A purge waits so long for the remote, and then leaves it to a sync in the background.
PURGE_SECONDS = 15.0


def sync(
    context: Context, remote: str | None = None, *, unattended: bool = False, seconds: float | None = None
) -> SyncReport:
    """Bring the drive and its remote level. With `remote`, join the drive to that one first.

    An unattended sync never prompts for a login. With `seconds`, it waits no longer for the remote.
    """
    if remote is not None:
        context.require_owner("choose a remote")
    open_drive(context)
    root, variables = context.storage.worktree.root, context.environment.variables
    git = Git(root, variables, unattended=unattended or not context.is_owner, seconds=seconds)
    context = context.acting_as(Actor("owner", "sync")).while_syncing()
    with only_sync(context, give_way=unattended and seconds is None, seconds=seconds or WAIT_SECONDS):
        link = _new_link(context, git, remote) if remote is not None else upgraded_link(context.storage)
        if link and not link.remote:
            raise Damaged(link.failure)
        if link is None:
            raise NotFound("This drive has no remote.", hint="Join one with `morrow sync --remote URL`.")
        report = SyncReport(link.remote)
        known = {purge.id for purge in purges.every(context.storage.journal)}
        try:
            link = _exchange(context, git, link, report)
        except MorrowError as error:
            raise _recorded(context, link, error, joining=remote is not None) from None
        else:
            in_step = link._replace(last_success=context.now(), failure="", needs_login=False)
            write_link(context.storage.home, in_step)
        finally:
            if has_unfinished_purge(context):
                report.not_reached += finish_purges(context)
            for purge in purges.every(context.storage.journal):
                if report.learnt_purge and purge.id not in known:
                    report.not_reached += still_holding(context, PurgedText(purge))
            if unattended:
                tell_not_reached(context, report.not_reached)
    report.waiting = waiting_count(context, everywhere=True)
    if report.received or remote is not None:
        reconsider_team_notes(context)
    return report


def send_purge(context: Context) -> list[str]:
    """Take a purge that was made here to the remote, if there is one. Return what could not be reached."""
    if not read_link(context.storage.home):
        return []
    try:
        return [*sync(context, seconds=PURGE_SECONDS).not_reached, "other machines, until each next syncs"]
    except MorrowError as error:
        sync_soon(context)
        return [f"the remote and other machines, until a sync succeeds ({error.message})"]


def leave_remote(context: Context) -> None:
    context.require_owner("choose a remote")
    with only_sync(context):
        (context.storage.home / LINK_FILE).unlink(missing_ok=True)


def _new_link(context: Context, git: Git, remote: str) -> RemoteLink:
    url = checked_url(remote)
    refuse_secrets(context, url)
    try:
        return RemoteLink(url, default_branch(git, url))
    except GitFailed as error:
        raise GitFailed(
            context.scanner.mask(error.message), hint="Check the address and your access."
        ) from None


def _exchange(context: Context, git: Git, link: RemoteLink, report: SyncReport) -> RemoteLink:
    """Fetch, take in and push until a push goes through. Return the link as it then is."""
    refused: list[Tips] = []
    for attempt in range(MAX_TRIES):
        theirs = Remote(git, context.storage.repository, link.remote, link.branch).fetch()
        if not (offer := take_in(context, link, theirs, report)):
            continue
        if offer.tips == theirs:
            return offer.link
        try:
            Remote(git, context.storage.repository, link.remote, link.branch).push(offer.tips, theirs)
        except GitFailed as error:
            # A push that fails again while the remote stands still was not beaten by another.
            if error.needs_login or isinstance(error, GitTimedOut) or refused[-2:] == [theirs] * 2:
                raise
            refused.append(theirs)
            time.sleep(random.uniform(0, 0.05 * (attempt + 1)))
        else:
            report.pushed = offer.carries_changes
            if offer.carries_purge:
                report.not_reached += _drop_on_remote(context, link.remote)
            return offer.link
    raise Busy("Other machines kept pushing first.", hint="Nothing is lost; sync again.")


def _drop_on_remote(context: Context, url: str) -> list[str]:
    """Delete the old objects of a remote that is a folder here. Return what could not be reached."""
    folder = Path(url.removeprefix("file://"))
    if folder.is_absolute() and (folder / "objects").is_dir():
        with suppress(GitFailed):
            Git(folder, context.environment.variables).drop_unreachable()
            return []
    return ["old commits that the remote's host keeps until it collects garbage; ask it to"]


def _recorded(context: Context, link: RemoteLink, error: MorrowError, *, joining: bool) -> MorrowError:
    """Keep the failure for `status` and the next session. A remote that was refused is not joined."""
    needs_login = isinstance(error, GitFailed) and error.needs_login
    error.message = context.scanner.mask(error.message)
    if isinstance(error, GitFailed):
        step = "Log in to the remote, then run" if needs_login else "Your notes are safe here; try again with"
        error.hint = error.hint or f"{step} `morrow sync`."
    if not joining or isinstance(error, GitFailed | Busy):
        failed = link._replace(failure=str(error), failed_at=context.now(), needs_login=needs_login)
        write_link(context.storage.home, failed)
    return error
