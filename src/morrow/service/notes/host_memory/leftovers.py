"""Copies that a host still has of notes that the owner forgot, rejected or purged, and removing them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from morrow.formats.note import parse_note
from morrow.journal import imports, notices
from morrow.model.hosts import HOSTS
from morrow.model.layout import name_of
from morrow.model.words import some_of
from morrow.safety.homes import contract_homes
from morrow.service.base.context import Context
from morrow.service.base.lookup import load_notes
from morrow.service.base.screen import storable
from morrow.service.notes.host_memory.copies import fate_of, is_on
from morrow.service.notes.host_memory.known_stores import imported_here
from morrow.service.write.use_case import reading, writing
from morrow.stores.editing import remove_notes
from morrow.stores.read import read_store
from morrow.stores.store import ForeignNote


class Leftover(NamedTuple):
    name: str
    """The name that the note last had in Morrow."""
    host: str
    store: Path
    copy: ForeignNote
    purged: bool
    is_kept: bool = False
    """Whether Morrow keeps the note, without a string that was purged from it."""


@reading
def leftovers(context: Context) -> list[Leftover]:
    """Those in the hosts' memory of this project and of the user."""
    journal, catalog = context.storage.journal, context.storage.catalog
    found = []
    for store in imported_here(context):
        if not store.host or not (path := Path(store.path)).exists():
            continue
        links, digests = imports.links(journal, store.id), imports.digests(journal, store.id)
        gone = {
            key for key, link in links.items() if fate_of(context, link.path) in ("forgotten", "rejected")
        }
        purged = digests.keys() - links.keys()
        for copy in read_store(path).notes if gone or purged else ():
            if copy.key in gone:
                found.append(Leftover(name_of(links[copy.key].path), store.host, path, copy, purged=False))
            elif copy.key in purged:
                namesakes = list(load_notes(catalog, catalog.named(copy.name, context.folders())))
                # A purge also unlinks the notes that only mention what it erases.
                wording = parse_note(copy.name, storable(context, copy.text)).wording
                if all(note.wording != wording for note in namesakes):
                    found.append(
                        Leftover(copy.name, store.host, path, copy, purged=True, is_kept=bool(namesakes))
                    )
    return found


def tell_of_purged_copies(context: Context, occasion: str) -> None:
    """Their names are left out, since the notice is stored."""
    for host in {left.host for left in leftovers(context) if left.purged and is_on(context, left.host)}:
        text = f"{HOSTS[host].title}'s own memory still holds what you purged · morrow doctor"
        notices.add(context.storage.journal, f"{occasion} {host}", text, project=context.project.key)


def advice(context: Context, found: Sequence[Leftover]) -> list[str]:
    """What to tell the owner of these leftovers of one host: what they are, and how to be rid of them."""
    memory, lines = f"{HOSTS[found[0].host].title}'s own memory", []
    if gone := [left for left in found if not left.is_kept]:
        names = [left.name for left in gone]
        command = f"morrow forget {names[0] if len(names) == 1 else 'NAME'} --yes"
        where = contract_homes(str(context.project.root), context.environment.user_home)
        lines.append(
            f"{memory} still holds {some_of(names)}, in {place_of(context, gone)}. To remove, in {where}: {command}"
        )
    # Forgetting one of these would also forget the rest of it, which Morrow keeps.
    if kept := [left for left in found if left.is_kept]:
        files = contract_homes(some_of([str(left.copy.file) for left in kept]), context.environment.user_home)
        lines.append(f"{memory} still holds purged text. Take it out of {files}; Morrow keeps the rest.")
    return lines


def place_of(context: Context, found: Sequence[Leftover]) -> str:
    places = {str(left.copy.file if len(found) == 1 else left.store) for left in found}
    return contract_homes(some_of(sorted(places)), context.environment.user_home)


@writing
def remove_leftovers(context: Context, chosen: Sequence[Leftover]) -> None:
    """Remove these copies from their stores, but for any that has changed since it was found."""
    context.require_owner("change a host's own memory")
    for folder in {leftover.store for leftover in chosen}:
        wanted = {(found.copy.key, found.copy.digest) for found in chosen if found.store == folder}
        copies = [copy for copy in read_store(folder).notes if (copy.key, copy.digest) in wanted]
        remove_notes(folder, copies)
        _untie(context, folder, {copy.key for copy in copies})


def _untie(context: Context, folder: Path, keys: set[str]) -> None:
    """Otherwise a note that `undo` brings back would be forgotten again, as deleted by its host."""
    journal = context.storage.journal
    for store in (store for store in imported_here(context) if Path(store.path) == folder):
        digests = imports.digests(journal, store.id)
        imports.record(journal, store, {key: digests[key] for key in digests.keys() - keys}, [])
