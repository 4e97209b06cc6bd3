"""What every use case starts from: Morrow is on, and the drive, journal and catalog agree."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from morrow.config.environment import MODE_VARIABLE
from morrow.database import is_corruption
from morrow.files import can_write_in
from morrow.journal import state
from morrow.model.errors import Busy, Damaged, MorrowError, NotAllowed
from morrow.service.base.context import Context
from morrow.service.base.ruined_cache import discard_ruined_cache
from morrow.service.write.external_notes import refresh_external_notes
from morrow.timing import phase

P = ParamSpec("P")
R = TypeVar("R")
UseCase = Callable[Concatenate[Context, P], R]


def reading(function: UseCase[P, R]) -> UseCase[P, R]:
    """Run on the latest state, taking the lock only if something needs settling.

    Such a use case may add to the journal and the caches. It changes the drive only through one that is `writing`.
    """
    return _use_case(function, writes=False)


def writing(function: UseCase[P, R]) -> UseCase[P, R]:
    """Run under the lock, so that what was read still holds when it is written."""
    return _use_case(function, writes=True)


def _use_case(function: UseCase[P, R], *, writes: bool) -> UseCase[P, R]:
    @wraps(function)
    def run(context: Context, /, *args: P.args, **kwargs: P.kwargs) -> R:
        def attempt() -> R:
            with _settled(context, writes=writes), phase(function.__name__):
                context.request.was_settled = True
                return function(context, *args, **kwargs)

        if context.request.in_use_case:
            if writes and not context.storage.holds_lock:
                return attempt()
            return function(context, *args, **kwargs)
        with context.storage.thread_lock, _outermost(context):
            try:
                return attempt()
            except sqlite3.DatabaseError as error:
                if not is_corruption(error):
                    raise
                discard_ruined_cache(context)
                return attempt()

    return run


def refuse_if_read_only(context: Context) -> None:
    """Raise unless this request may change memory. A read-only session still takes in what a sync brings."""
    if context.environment.mode == "read-only" and not context.syncing:
        raise NotAllowed(
            f"Memory is read-only in this session ({MODE_VARIABLE}=read-only), so nothing was changed."
        )
    if not can_write_in(context.storage.home):
        raise NotAllowed(
            f"{context.storage.home} cannot be written from here, so nothing was changed.",
            hint="Check its permissions. From a sandbox, use the memory tools, which run outside it.",
        )


@contextmanager
def _outermost(context: Context) -> Iterator[None]:
    if context.environment.mode == "off":
        raise NotAllowed(f"Morrow is off in this session ({MODE_VARIABLE}=off).")
    if not context.settings.enabled:
        raise NotAllowed(
            "Morrow is turned off (enabled = false).",
            hint="`morrow config` shows where; `morrow config enabled true` turns it on.",
        )
    context.storage.worktree.refuse_newer_format()
    context.storage.reopen_if_replaced()
    context.request.in_use_case = True
    try:
        yield
    except MorrowError as error:
        if error.echoes_input:
            error.message = context.scanner.mask(error.message)
            error.args = (error.message,)
        raise
    except (OSError, sqlite3.OperationalError) as error:
        raise MorrowError(
            f"Morrow could not read or write its files: {error}.",
            hint=f"Check the free space and permissions of {context.storage.home}.",
        ) from error
    except Exception as error:
        # Git is loaded only by what needs it, so its error is known by name.
        if type(error).__name__ != "GitError":
            raise
        raise Damaged(
            f"The drive's git repository failed: {error}.",
            hint="Check the free space, then run `morrow doctor --fix`. Your notes are still in their files.",
        ) from error
    finally:
        context.request.in_use_case = False


@contextmanager
def _settled(context: Context, *, writes: bool) -> Iterator[None]:
    if writes:
        refuse_if_read_only(context)
        with context.storage.lock():
            _settle_if_needed(context, look_at_files=True)
            yield
        return
    # A reader can do with the last settled state while a long write is under way.
    # A full disk that let this request's own change be saved must not make the rest of it fail.
    bearable = (Busy, OSError, sqlite3.OperationalError) if context.request.was_settled else (Busy,)
    with suppress(*bearable):
        _settle_if_needed(context, look_at_files=not context.request.was_settled)
    yield


def _settle_if_needed(context: Context, *, look_at_files: bool) -> None:
    """Settle unless git, journal, catalog and files agree. Checking the files is slow, so it is optional."""
    from morrow.service.write.partings import follow_partings

    storage = context.storage
    with phase("check"):
        head = storage.worktree.head()
        agreed = head and head == state.get(storage.journal, state.HEAD) == storage.catalog.head()
        settled = agreed and not (look_at_files and storage.changed_files())
    if not settled and can_write_in(storage.home):
        from morrow.service.write.settle import settle

        with phase("settle"), storage.lock():
            settle(context)
    elif head and not agreed:
        _catalog_last_settled_state(context)
    follow_partings(context)
    refresh_external_notes(context)


def _catalog_last_settled_state(context: Context) -> None:
    """In a home that cannot be written, bring the catalog's copy level with the journal. The rest must wait."""
    from morrow.service.write.settle import catch_up_catalog

    trusted = state.get(context.storage.journal, state.HEAD)
    if not trusted:
        raise Damaged(
            f"{context.storage.home} has no journal, and cannot be written from here.",
            hint="Run `morrow doctor --fix` where it can be.",
        )
    catch_up_catalog(context.storage, trusted)


def open_drive(context: Context) -> None:
    """Settle the drive, or make it."""
    reading(lambda _: None)(context)
