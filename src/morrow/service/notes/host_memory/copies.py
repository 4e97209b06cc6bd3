"""The hosts' own copies of Morrow's notes: which ones a session has already, and which ones are out of date."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from morrow.journal import imports, notices, proposals, state
from morrow.journal.imports import ImportedStore, Link
from morrow.model.hosts import HOSTS
from morrow.model.layout import folder_of, is_external, name_of
from morrow.model.words import some_of
from morrow.service.base.context import Context
from morrow.service.notes.host_memory.known_stores import imported_here
from morrow.service.notes.reading import record_delivery
from morrow.service.write.use_case import reading
from morrow.stores.files import key_of
from morrow.stores.loading import memory_is_on
from morrow.stores.places import loaded_places

Fate = Literal["held", "waiting", "forgotten", "undone", "rejected"]


class GivenByHost(NamedTuple):
    """Paths of the notes that a session has from its host's own memory."""

    whole: set[str]
    listed: set[str]
    """Only their lines in the host's index."""
    outdated: set[str]
    """In other words than Morrow has."""

    def mark(self, path: str) -> str:
        """What a session must be told along with the note, since it would have both."""
        return "go by this, not by the copy in your own memory folder" if path in self.outdated else ""


def given_by_host(context: Context) -> GivenByHost:
    given = GivenByHost(set(), set(), set())
    for store in loaded_stores(context, context.actor.via):
        for link in imports.links(context.storage.journal, store.id).values():
            is_own = bool(link.session) and link.session == context.actor.session
            if not (link.loaded or is_own):
                continue
            if is_reworded(context, store, link):
                given.outdated.add(link.path)
            else:
                (given.whole if link.loaded == "whole" or is_own else given.listed).add(link.path)
    return given


def note_own_reading(context: Context, files: Iterable[Path]) -> None:
    """Count a note as read once the session reads its host's copy, so that recall does not repeat it."""
    paths = [Path(os.path.realpath(file)) for file in files]
    for store in loaded_stores(context, context.actor.via):
        keys = {
            key_of(path.relative_to(store.path).as_posix())
            for path in paths
            if path.is_relative_to(store.path)
        }
        links = imports.links(context.storage.journal, store.id) if keys else {}
        current = (links[key] for key in keys & links.keys() if not is_reworded(context, store, links[key]))
        if notes := [note for link in current if (note := context.storage.catalog.listing(link.path))]:
            record_delivery(context, "read", notes)


def is_reworded(context: Context, store: ImportedStore, link: Link) -> bool:
    """Whether Morrow's note says something else than the store's copy. Compared once for each revision."""
    journal, catalog = context.storage.journal, context.storage.catalog
    listing = catalog.listing(link.path)
    if listing is None or listing.revision == link.revision:
        return bool(listing and link.reworded)
    from morrow.formats.note import parse_note

    texts = catalog.text(link.path) or "", imports.base(journal, store.id, link.key)
    ours, theirs = (parse_note(link.path, text).wording for text in texts)
    imports.note_comparison(
        journal, store.id, link._replace(revision=listing.revision, reworded=ours != theirs)
    )
    return ours != theirs


def fate_of(context: Context, path: str) -> Fate:
    """What has become of the note that a store gave for `path`."""
    journal = context.storage.journal
    if context.storage.catalog.listing(path):
        return "held"
    if path in proposals.waiting_paths(journal, folder_of(path)):
        return "waiting"
    from morrow.journal import operations

    standing = operations.versions(journal, path, standing=True)
    if not standing:
        return "rejected"
    _, last_change = standing[0]
    if last_change.after and is_external(path):
        return "held"  # A team note, on a branch that is not checked out.
    if any(operation.kind != "undo" for operation, _ in standing):
        return "forgotten"
    # To undo what an agent saved is to turn that note down. An import that was undone may be made again.
    makers = [made.actor.role for made, _ in operations.versions(journal, path) if made.kind != "undo"]
    return "forgotten" if makers[:1] == ["agent"] else "undone"


@reading
def tell_of_forgotten_copies(context: Context, stores: Iterable[ImportedStore]) -> None:
    """Say once of each forgotten or rejected note that a host still loads its own copy."""
    journal, catalog = context.storage.journal, context.storage.catalog
    for store in stores:
        # Only a commit or a decision can forget a note.
        checked = f"{catalog.head()} {proposals.count(journal, proposals.WAITING)}"
        if state.get(journal, f"copies {store.id}") == checked:
            continue
        state.put(journal, f"copies {store.id}", checked)
        untold = {
            key: name_of(link.path)
            for link in imports.links(journal, store.id).values()
            if link.loaded
            and fate_of(context, link.path) in ("forgotten", "rejected")
            and not notices.exists(journal, key := f"copy {store.id} {link.key}")
        }
        if untold and is_on(context, store.host):
            names = list(untold.values())
            text = (
                f"{HOSTS[store.host].title}'s own memory still holds {some_of(names)}, which Morrow does not keep"
                f" · morrow forget {names[0] if len(names) == 1 else 'NAME'}"
            )
            for key in untold:
                notices.add(journal, key, text, project=context.project.key)
                text = ""


def is_on(context: Context, host: str) -> bool:
    environment = context.environment
    return memory_is_on(host, environment.variables, environment.user_home, context.project.root)


def loaded_stores(context: Context, host: str) -> list[ImportedStore]:
    """The imported stores that `host` loads in this project."""
    environment, root = context.environment, context.project.root
    stores = [store for store in imported_here(context) if store.host == host]
    if not stores or not is_on(context, host):
        return []
    places = loaded_places(host, environment.variables, environment.user_home, root)
    paths = {os.path.realpath(place.path) for place in places}
    return [store for store in stores if store.path in paths]
