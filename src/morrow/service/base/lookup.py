"""Finding a note in the catalog, by name or by path."""

from collections.abc import Iterable, Iterator, Sequence

from morrow.catalog import Catalog
from morrow.model.errors import NotFound
from morrow.model.layout import USER_FOLDER, folder_of, is_external, name_of, note_path
from morrow.model.note import Listing, Note
from morrow.model.times import has_expired, local_day
from morrow.model.words import well_formed
from morrow.service.base.context import Context


def find_note(context: Context, name: str, scope: str | None) -> Note:
    """The note of that name, in any letter case, in the narrowest scope that has one."""
    catalog = context.storage.catalog
    folders = context.folders(scope)
    name = well_formed(name)
    for listing in namesakes(catalog, name, folders) or namesakes(catalog, name.removesuffix(".md"), folders):
        if note := load_note(catalog, listing.path):
            return note
    from difflib import get_close_matches

    names = [note.name for note in catalog.listings(folders)]
    close = [known for known in names if name and known.casefold().startswith(name.casefold())]
    close = close or get_close_matches(name[:200], names, n=1, cutoff=0.75)
    if renamed := renamed_from(context, name, folders):
        close = [name_of(renamed)]
    raise NotFound(
        f"There is no note named {name[:200]!r}" + (f" in {scope} scope." if scope else " here."),
        hint=f"Did you mean {close[0]}?" if close else "List or search the notes to find its name.",
    )


def renamed_from(context: Context, name: str, folders: Sequence[str]) -> str | None:
    """The path of the note in `folders` that once had this name there."""
    from morrow.journal import operations

    storage = context.storage
    paths = (operations.followed(storage.journal, note_path(folder, name)) for folder in folders)
    return next(
        (path for path in paths if folder_of(path) in folders and storage.catalog.listing(path)), None
    )


def namesakes(catalog: Catalog, name: str, folders: Sequence[str]) -> list[Listing]:
    """The notes of one name, the one that agents are given first."""
    found = catalog.named(name, folders)
    if len(found) > 1 and found[0].scope == "team":
        found.sort(key=lambda note: not outranks_team(catalog, note))
    return found


def outranks_team(catalog: Catalog, note: Listing | Note) -> bool:
    """Whether it is the owner's pinned note or rule for every project, which no repository can displace."""
    return note.scope == "user" and (
        bool(note.pinned) or any(path == note.path for path, *_ in catalog.rules([USER_FOLDER]))
    )


def load_note(catalog: Catalog, path: str) -> Note | None:
    from morrow.formats.note import parse_note

    text = catalog.text(path)
    if text is None:
        return None
    # What a team or mounted file says of its own origin is not the owner's word.
    listing = catalog.listing(path) if is_external(path) else None
    note = parse_note(path, text)
    return note._replace(origin=listing.origin, pinned=listing.pinned) if listing else note


def load_notes(catalog: Catalog, listings: Iterable[Listing]) -> Iterator[Note]:
    return filter(None, (load_note(catalog, listing.path) for listing in listings))


def load_in_any_case(catalog: Catalog, path: str) -> Note | None:
    """The note at `path`, however the letters of its name are cased."""
    return next(load_notes(catalog, catalog.named(name_of(path), [folder_of(path)])), None)


def withheld(context: Context, folders: Sequence[str]) -> dict[str, str]:
    """Paths of the notes in `folders` that no agent is given, each with the reason."""
    catalog = context.storage.catalog
    now = context.clock()
    layered = [folder for folder in folders if folder in context.session_folders]
    reasons = dict.fromkeys(catalog.shadowed(layered), "a narrower scope has a note of that name")
    for path in list(reasons) if context.project.team_folder in layered else ():
        if folder_of(path) == USER_FOLDER:
            winner, *losers = namesakes(catalog, name_of(path), layered)
            if winner.path == path:
                del reasons[path]
                reasons |= {note.path: "your pinned note or rule has that name" for note in losers}
    for note in catalog.expiring():
        if note.folder in folders and has_expired(note.expires, now):
            reasons[note.path] = f"expired on {local_day(note.expires)}"
    return reasons
