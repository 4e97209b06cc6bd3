"""Telling the owner of the projects that a command has sent to another drive, and offering to copy their notes."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager

from morrow.cli import output
from morrow.cli.common import confirm
from morrow.cli.output import say, warn
from morrow.config.drives import home_for
from morrow.model.words import counted, some_of
from morrow.service.base.context import Context
from morrow.service.base.open_drives import OpenDrives
from morrow.service.notes.host_memory.changing_drives import (
    copy_notes,
    inherit_refusals,
    left_behind,
    told_of,
)
from morrow.service.upkeep.survey import known_roots


@contextmanager
def following_projects(context: Context, *, with_notes: bool, also_here: bool = False) -> Iterator[None]:
    """Around a change to the drives' rules. With `also_here`, this project counts even if its drive stays."""
    environment = context.environment
    before = {root: home_for(environment.base, root, environment.user_home) for root in known_roots(context)}
    yield
    with closing(OpenDrives(environment.base, long_lived=False)) as drives:
        now = {root: drives.context(context.actor, root) for root in before}
        moved = {root: there for root, there in now.items() if there.storage.home != before[root]}
        projects = [there for there in moved.values() if there.settings.enabled]
        # All of them before any question, which the owner may break off.
        for there in projects:
            inherit_refusals(there, before[there.environment.cwd])
        if also_here and not moved and (here := drives.context(context.actor)).settings.enabled:
            projects.append(here)
        for there in projects:
            _offer_notes(there, agreed=with_notes)


def _offer_notes(context: Context, *, agreed: bool) -> None:
    if not (left := left_behind(context)):
        return
    can_ask = sys.stdin.isatty() and not output.wants_json()
    if agreed or (can_ask and confirm(f"{told_of(context, left, how=False)} Copy them?", default=True)):
        copied, sources = copy_notes(context), some_of([there.drive for there in left])
        if not output.wants_json():
            say(f"Copied {counted(copied.notes, 'note')}; the originals stay in {sources}.", dim=True)
        if copied.waiting:
            warn(f"Put {counted(copied.waiting, 'proposal')} from {sources} in the inbox · morrow review")
        if copied.purged:
            warn(f"Left {counted(copied.purged, 'note')} in {sources}, for holding what you purged here.")
    else:
        warn(told_of(context, left, how=True))
