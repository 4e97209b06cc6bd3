"""Searching the notes that can be seen from here. Every front end gets this one ranking."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from morrow.model.errors import InvalidInput
from morrow.model.note import Listing, refuse_unknown_type
from morrow.search.document import Hit
from morrow.search.index import Index
from morrow.service.base.context import Context
from morrow.service.base.embedding import embed_soon
from morrow.service.base.lookup import withheld
from morrow.service.notes.indexing import refreshed_index
from morrow.service.notes.reading import record_delivery
from morrow.service.write.use_case import reading
from morrow.timing import phase

MAX_RESULTS = 1_000
_CLOSEST = 3
# A note says first what it is about, and a search takes longer with each word.
_OPENING_CHARACTERS = 500
# A search restarts embedding that a write's process did not finish, but not in a tight loop.
_RETRY_EMBEDDING_SECONDS = 30


class Found(NamedTuple):
    note: Listing
    hit: Hit


@reading
def search(
    context: Context, query: str, *, limit: int = 10, scope: str | None = None, kind: str | None = None
) -> list[Found]:
    refuse_bad_limit(limit)
    refuse_unknown_type(kind)
    found = search_in(context, query, context.folders(scope), limit=limit, kinds=[kind] if kind else [])
    record_delivery(context, "search", [match.note for match in found])
    return found


@reading
def closest_notes(context: Context, text: str) -> list[Found]:
    """Notes that `text` may repeat or contradict. With so many words to go by, the model would add only time."""
    return search_in(context, text[:_OPENING_CHARACTERS], context.folders(), limit=_CLOSEST, by_meaning=False)


def search_in(
    context: Context,
    query: str,
    folders: Sequence[str],
    *,
    limit: int,
    kinds: Sequence[str] = (),
    exclude: Iterable[str] = (),
    by_meaning: bool = True,
) -> list[Found]:
    catalog = context.storage.catalog
    index = notes_index(context)
    if index.has_pending():
        embed_soon(context, _RETRY_EMBEDDING_SECONDS)
    hidden = {*exclude, *withheld(context, folders)}
    with phase("rank"):
        hits = index.search(query, folders, kinds=kinds, exclude=hidden, limit=limit, by_meaning=by_meaning)
    return [Found(note, hit) for hit in hits if (note := catalog.listing(hit.key))]


@reading
def notes_index(context: Context) -> Index:
    return refreshed_index(context)


def refuse_bad_limit(limit: int) -> None:
    if not 1 <= limit <= MAX_RESULTS:
        raise InvalidInput(f"The limit must be between 1 and {MAX_RESULTS:,}.")
