"""The graph of the notes that can be seen from here. It catches up when it is asked, so writes need not wait."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from datetime import datetime, time

from morrow.database import transaction
from morrow.formats.links import other_names, spellings
from morrow.formats.relation import parse_entity
from morrow.graph.extract import statements_in
from morrow.graph.overview import most_connected
from morrow.graph.query import Query, Sight
from morrow.graph.store import GraphStore, NoteAtStep
from morrow.graph.values import Graph
from morrow.journal import operations
from morrow.journal.timeline import RecordedChange, changes_after
from morrow.model.errors import InvalidInput, NotFound
from morrow.model.layout import is_note, name_of
from morrow.model.times import parse_time, time_text
from morrow.model.words import well_formed
from morrow.pipeline import pipelined
from morrow.service.base.context import Context
from morrow.service.base.links import Links
from morrow.service.base.lookup import load_note, withheld
from morrow.service.write.use_case import reading, writing
from morrow.timing import phase

MAX_DEPTH = 4
MAX_EDGES = 5_000
_FACTS_TO_DRAW_FROM = 25_000
# Fewer versions take less time to read than a second process takes to start.
_VERSIONS_FOR_TWO_CORES = 1_000


@reading
def neighbourhood(
    context: Context, entity: str, *, depth: int = 1, as_of: str = "", limit: int = 50
) -> Graph:
    """The graph around an entity.

    The first node is the entity. Typed relations come first, then links, citations and mentions.
    """
    if not (1 <= depth <= MAX_DEPTH and 1 <= limit <= MAX_EDGES):
        raise InvalidInput(f"The depth must be from 1 to {MAX_DEPTH}, and the limit from 1 to {MAX_EDGES:,}.")
    with _query(context, as_of) as query:
        return query.with_degrees(query.neighbourhood(_found(query, entity), depth, limit))


@reading
def path_between(context: Context, start: str, end: str, *, as_of: str = "") -> Graph:
    """A shortest chain of edges from `start` to `end`; no edges if nothing joins the two."""
    with _query(context, as_of) as query:
        return query.path(_found(query, start), _found(query, end))


@reading
def overview(context: Context, *, as_of: str = "", limit: int | None = 60) -> Graph:
    """The `limit` nodes most worth drawing; with None, the whole graph."""
    with _query(context, as_of) as query:
        if limit is None:
            return query.everything()
        return query.with_degrees(most_connected(query.everything(_FACTS_TO_DRAW_FROM), limit))


@reading
def similar(context: Context, entity: str, *, as_of: str = "") -> list[str]:
    """A few entities whose names hold `entity`."""
    with _query(context, as_of) as query:
        return query.similar(name) if (name := parse_entity(well_formed(entity)).name) else []


@contextmanager
def _query(context: Context, as_of: str) -> Iterator[Query]:
    folders = context.folders()
    moment = moment_of(as_of)
    if moment:
        sight = Sight(
            [*folders, *operations.skill_folders(context.storage.journal)], (), moment, context.is_owner
        )
    else:
        sight = Sight(folders, list(withheld(context, folders)))
    with closing(GraphStore(context.storage.cache)) as store:
        if store.position()[0] != context.storage.catalog.version():
            _catch_up(context, store)
        yield Query(store.db, sight)


@writing
def _catch_up(context: Context, store: GraphStore) -> None:
    """Take in every change since the last query. The lock makes journal and catalog tell of the same commit."""
    journal = context.storage.journal
    catalog = context.storage.catalog
    with phase("graph"), transaction(store.db):
        _, last = store.position()
        if not operations.get(journal, last):
            store.clear()
        before = store.revisions()
        wanted = catalog.revisions()
        steps = list(changes_after(journal, last))
        with nullcontext() if before else store.filling():
            store.apply(_versions(context, [step for step in steps if is_note(step.path)], wanted))
        held = store.revisions()
        # Notes that the journal has no history for, or none that leads to their present text.
        for path in sorted(path for path in wanted | held if wanted.get(path, "") != held.get(path, "")):
            store.forget(path)
            if note := load_note(catalog, path):
                store.apply([NoteAtStep(path, statements_in((path, note.text)), note.updated)])
        changed = {path for path in wanted | before if wanted.get(path, "") != before.get(path, "")}
        _aim_links(context, store, changed | {step.path for step in steps}, everything=not before)
        store.set_position(catalog.version(), steps[-1].operation if steps else last)


def _aim_links(context: Context, store: GraphStore, changed: set[str], *, everything: bool) -> None:
    """Point links at the notes that they mean, where the `changed` notes may have altered that."""
    links = store.links()
    if not everything:
        texts = {path: context.storage.catalog.text(path) or "" for path in changed}
        names = {
            _loosely(name) for path, text in texts.items() for name in (name_of(path), *other_names(text))
        }
        links = [
            link
            for link in links
            if link.path in changed or {_loosely(link.written), _loosely(link.meant)} & names
        ]
    # Where an old name leads depends on when it is asked, and a rebuilt graph must equal a kept one.
    resolver = Links(context, everywhere=True, through_renames=False)
    found = ((link, resolver.resolve(link.written, link.path)) for link in links)
    store.aim((link, name_of(path)) for link, path in found if path and name_of(path) != link.meant)


def _loosely(name: str) -> str:
    _, without_type = spellings(name)
    return without_type


def _versions(
    context: Context, steps: list[RecordedChange], revisions: dict[str, str]
) -> Iterator[NoteAtStep]:
    files = ((step.path, _text_after(context, step, revisions)) for step in steps)
    are_many = len(steps) >= _VERSIONS_FOR_TWO_CORES
    notes = pipelined(statements_in, files) if are_many else map(statements_in, files)
    for step, note in zip(steps, notes, strict=True):
        withdraws = step.kind in ("reject", "undo")
        yield NoteAtStep(step.path, note, step.time, step.operation, step.via, step.session, withdraws)


def _text_after(context: Context, step: RecordedChange, revisions: dict[str, str]) -> str | None:
    storage = context.storage
    if step.blob.startswith(revisions.get(step.path, "none")):
        return storage.catalog.text(step.path)
    if not (step.blob and storage.repository.has(step.blob)):
        return None
    text = storage.repository.text(step.blob) or ""
    # Someone else's commit may hold what Morrow refused to take in.
    return None if step.kind == "outside" and context.scanner.find(text) else text


def _found(query: Query, entity: str) -> str:
    name = parse_entity(well_formed(entity)).name
    if key := query.find(name):
        return key
    close = query.similar(name) if name else []
    raise NotFound(
        f"The graph has nothing named {name[:200]!r}.",
        hint=f"Did you mean {', '.join(close)}?" if close else "Search the notes instead.",
    )


def moment_of(as_of: str) -> str:
    """`as_of` as a stored time. A date alone means the end of the owner's day."""
    if not as_of:
        return ""
    moment = parse_time(as_of)
    if moment is None or not 1 < moment.year < 9999:
        raise InvalidInput("That is not a date.", hint="Write it as YYYY-MM-DD, or as an ISO time.")
    is_date = len(as_of) <= len("YYYY-MM-DD")
    return time_text(datetime.combine(moment.date(), time.max) if is_date else moment)
