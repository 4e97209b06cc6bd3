"""The notes and sessions that other tools hold on this machine, project by project. Looking changes nothing."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from morrow.config.checkout import find_checkout
from morrow.config.project import read_registry, registered_project
from morrow.formats.note import parse_note
from morrow.journal import imports
from morrow.model.errors import MorrowError
from morrow.model.layout import INDEX_NAME, name_of
from morrow.service.base.context import Context
from morrow.service.base.lookup import load_notes
from morrow.service.base.open_drives import OpenDrives
from morrow.service.base.screen import storable
from morrow.service.notes.host_memory.copies import fate_of
from morrow.service.sharing.drives import drive_homes
from morrow.service.write.use_case import open_drive
from morrow.stores.find import existing_places, project_memories
from morrow.stores.kinds import traits_of
from morrow.stores.places import main_checkout
from morrow.stores.read import read_store
from morrow.stores.store import ForeignNote, Store, StorePlace
from morrow.transcripts.find import find_sessions
from morrow.transcripts.session import SessionFile


class SurveyedStore(NamedTuple):
    place: StorePlace
    root: Path | None
    """The project's folder. None for a store of the user's, and where the project cannot be found."""
    notes: int
    in_index: int
    """Those among `notes` that are lines of the index of the others."""
    new: int
    """Notes that have not been brought in."""
    waiting: int
    unreadable: int
    """Markdown files, or parts of an index, that no import can bring."""
    recorded: bool

    @property
    def is_homeless(self) -> bool:
        return self.place.scope == "project" and self.root is None


class Survey(NamedTuple):
    stores: list[SurveyedStore]
    sessions: dict[Path, list[SessionFile]]
    """By project's folder."""
    out_of_reach: list[StorePlace]
    """Stores of which nothing can be read, or in whose project Morrow is turned off."""

    def of_kinds(self, kinds: Iterable[str]) -> "Survey":
        wanted = set(kinds)
        sessions = {root: [s for s in found if s.host in wanted] for root, found in self.sessions.items()}
        stores = [store for store in self.stores if store.place.kind in wanted]
        out_of_reach = [place for place in self.out_of_reach if place.kind in wanted]
        return Survey(stores, {root: found for root, found in sessions.items() if found}, out_of_reach)

    def undelivered(self) -> list[StorePlace]:
        """The stores that hold something which Morrow would give to no agent."""
        partly = [store.place for store in self.stores if store.new or store.waiting or store.unreadable]
        return [*partly, *self.out_of_reach]

    def notes_by_root(self) -> Counter[Path]:
        counts: Counter[Path] = Counter()
        for store in self.stores:
            if store.root:
                counts[store.root] += store.notes
        return counts


def survey(context: Context, drives: OpenDrives) -> Survey:
    variables, user_home = context.environment.variables, context.environment.user_home
    root_of = cache(lambda folder: _root_of(str(folder), user_home))
    sessions: defaultdict[Path, list[SessionFile]] = defaultdict(list)
    for session in find_sessions(variables, user_home):
        if root := root_of(session.cwd):
            sessions[root].append(session)
    known = {*sessions, *known_roots(context), *filter(None, [root_of(context.environment.cwd)])}
    places = [
        (place, root and root_of(root)) for place, root in project_memories(variables, user_home, known)
    ]
    for root in sorted({*known, *(root for _, root in places if root)}):
        found = existing_places(variables, user_home, root)
        places += [(place, root if place.scope == "project" else None) for place in found]
    # Two projects whose paths Claude Code spells alike share a folder, which the first finding left homeless.
    distinct = {os.path.realpath(place.path): (place, root) for place, root in reversed(places)}
    result = Survey([], dict(sessions), [])
    for place, root in reversed(distinct.values()):
        store = _surveyed(drives.context(context.actor, root) if root else context, place, root)
        if store and store.notes:
            result.stores.append(store)
        elif store is None or store.unreadable:
            result.out_of_reach.append(place)
    return result


def known_roots(context: Context) -> list[Path]:
    """The folders on this machine of the projects that any drive knows."""
    homes = (
        [home for home, _ in drive_homes(context).values()] if context.is_owner else [context.storage.home]
    )
    roots = (
        registered_project(key, known._replace(clones=(clone,) if clone else ()), context.environment).root
        for home in homes
        for key, known in read_registry(home).items()
        for clone in known.clones or ("",)
    )
    return sorted({root for root in roots if os.path.isdir(root)})


def _root_of(folder: str, user_home: Path) -> Path | None:
    if not (os.path.isabs(folder) and os.path.isdir(folder)):
        return None
    real = Path(os.path.realpath(folder))
    checkout = find_checkout(real, user_home)
    if checkout is None:
        return real
    main = main_checkout(checkout.root)
    # A bare repository has only its worktrees.
    return main if (main / ".git").exists() else checkout.root


def _surveyed(context: Context, place: StorePlace, root: Path | None) -> SurveyedStore | None:
    try:
        if not context.settings.enabled:
            return None
        store = read_store(place.path)
    except (OSError, MorrowError):
        return None
    fates, recorded = _fates(context, place.path.resolve(), store)
    unreadable = len(store.unread) + sum(file.name == INDEX_NAME for file, _ in store.skipped)
    new = fates["new"] + fates["undone"]
    facts = sum(bool(note.lines) for note in store.notes)
    in_index = facts if facts < len(store.notes) and traits_of(place.kind).index_holds != "sections" else 0
    return SurveyedStore(place, root, len(store.notes), in_index, new, fates["waiting"], unreadable, recorded)


def _fates(context: Context, path: Path, store: Store) -> tuple[Counter[str], bool]:
    """How many of the store's notes have met each fate, and whether the journal knows the store."""
    journal = context.storage.journal
    records = [known.id for known in imports.stores(journal) if known.path == str(path)]
    if not records:
        # Imported before the journal kept a record of stores, or on another machine.
        holding = context.storage.catalog.texts_holding(f'"{storable(context, path.as_posix())}"')
        names = {name_of(note) for note, _ in holding}
        are_held = (note.name in names or _has_the_same(context, note) for note in store.notes)
        return Counter("held" if is_held else "new" for is_held in are_held), False
    open_drive(context)
    seen = {key for record in records for key in imports.digests(journal, record)}
    paths = {key: link.path for record in records for key, link in imports.links(journal, record).items()}
    keys = (note.key for note in store.notes)
    fates = (
        fate_of(context, paths[key]) if key in paths else "purged" if key in seen else "new" for key in keys
    )
    return Counter(fates), True


def _has_the_same(context: Context, foreign: ForeignNote) -> bool:
    catalog = context.storage.catalog
    namesakes = load_notes(catalog, catalog.named(foreign.name, context.folders()))
    return any(note.wording == parse_note(note.path, foreign.text).wording for note in namesakes)
