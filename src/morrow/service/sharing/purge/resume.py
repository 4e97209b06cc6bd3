"""Noticing a purge that was cut short. Every command loads this, so it imports the rest only then."""

import sqlite3
from contextlib import suppress

from morrow.journal import notices, purges
from morrow.model.errors import MorrowError
from morrow.service.base.context import Context
from morrow.service.base.sync_link import sync_soon


def has_unfinished_purge(context: Context) -> bool:
    # A journal that cannot be read is for the command itself to report or repair.
    with suppress(sqlite3.Error, OSError, MorrowError):
        if context.storage.journal_path.exists():
            return purges.count(context.storage.journal, before=purges.FINISHED) > 0
    return False


def finish_interrupted_purge(context: Context) -> None:
    """If another process is at it, or this one may not write, that is left to a later command."""
    if not has_unfinished_purge(context):
        return
    from morrow.service.sharing.purge.run import finish_purges

    with suppress(MorrowError, OSError):
        tell_not_reached(context, finish_purges(context, wait_seconds=0))
        sync_soon(context)


def tell_not_reached(context: Context, places: list[str]) -> None:
    """For a purge that was carried out while the owner was not looking."""
    journal = context.storage.journal
    for place in places:
        notices.add(journal, f"not reached {purges.count(journal)} {place}", f"A purge did not reach {place}")
