"""Taking in what agents write, change and delete in their hosts' own memory folders.

Hooks call this. While nothing has changed it lists the folders, and loads neither git nor the screen.
"""

from contextlib import suppress
from pathlib import Path

from morrow.journal import notices, purges, state
from morrow.journal.imports import ImportedStore
from morrow.model.errors import Busy, MorrowError
from morrow.service.base.background import start_detached
from morrow.service.base.context import Context
from morrow.service.notes.host_memory.known_stores import followed_here, may_have_arrived
from morrow.stores.files import stamp_of

# The first reading of a larger folder would hold up the host.
_MOST_FILES_IN_A_HOOK = 200
_BACKGROUND_SECONDS = 30


def follow_hosts(context: Context, *, patient: bool = False) -> None:
    """Bring this project's and the user's notes level with the followed folders.

    Unless the caller is `patient`, a large folder that was never read is left to another process.
    """
    if not context.settings.auto or context.environment.mode != "on":
        return
    if may_have_arrived(context):
        from morrow.service.notes.host_memory.changing_drives import notice_arrival

        try:
            notice_arrival(context)
        except MorrowError:
            return  # Nothing comes in before it is known what to keep out.
    stores = followed_here(context)
    for store in stores:
        stamp, files = stamp_of(Path(store.path))
        # A folder that is gone was moved or cleared away, which forgets nothing.
        if stamp == store.stamp or not Path(store.path).exists():
            continue
        if store.stamp or patient or files <= _MOST_FILES_IN_A_HOOK:
            _take_in(context, store)
        else:
            start_detached(context, "follow", _BACKGROUND_SECONDS)
    if stores:
        from morrow.service.notes.host_memory.copies import tell_of_forgotten_copies

        tell_of_forgotten_copies(context, stores)
        _look_for_purged_copies(context)


def follow_in_background(context: Context) -> None:
    with suppress(MorrowError):
        follow_hosts(context, patient=True)


def _look_for_purged_copies(context: Context) -> None:
    """Once after each purge, which may have come from another machine in the background."""
    journal, key = context.storage.journal, f"purged copies {context.project.key}"
    if (count := purges.count(journal)) and state.get(journal, key) != str(count):
        from morrow.service.notes.host_memory.leftovers import tell_of_purged_copies

        with suppress(MorrowError):
            tell_of_purged_copies(context, f"{key} {count}")
            state.put(journal, key, str(count))


def _take_in(context: Context, store: ImportedStore) -> None:
    from morrow.service.notes.host_memory.taking_in import take_in_changes

    try:
        take_in_changes(context, store)
    except Busy:
        return  # The stamp still differs, so the next hook tries again.
    except MorrowError as error:
        text = f"What is new in {store.path} could not be taken in: {error}"
        notices.add(
            context.storage.journal, f"follow {store.id} {error.code}", text, project=context.project.key
        )
