"""Working out what a purge would erase, to show the owner before anything is."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from morrow.formats.note import describe, one_line, parse_note
from morrow.formats.purge import (
    LONGEST_TEXT,
    REPLACEMENT,
    SHORTEST_TEXT,
    Purge,
    PurgedText,
    is_token,
    spellings,
)
from morrow.journal import operations, proposals
from morrow.model.errors import InvalidInput, NotFound
from morrow.model.history import new_id
from morrow.model.layout import folder_of, is_external, name_of, scope_of
from morrow.model.names import name_key, slug
from morrow.model.note import Note
from morrow.service.base.context import Context
from morrow.service.base.screen import storable
from morrow.service.review.history import history_folders
from morrow.service.sharing.purge.lineage import Changed, whole_lineage
from morrow.service.sharing.purge.survey import Match, PurgeSurvey
from morrow.service.write.use_case import writing

# A line this long is one note's own, not a phrase that many share. So is a whole body of the shorter length.
_TELLING_LINE = 30
_TELLING_BODY = 12
_MARKUP = " \t-*#>.…"
# Each is looked for in every transcript that is read from now on.
_MOST_LINES = 60


class PurgePlan(NamedTuple):
    """A purge that is yet to be made, and what the owner should know of it."""

    purge: Purge
    # For a string: its places, and the notes whose guard, check or `when` would change.
    matches: Sequence[Match] = ()
    rules_changed: Sequence[str] = ()
    # For a note: its copies under other names, which go too; and the other notes that hold lines of it.
    copies: Sequence[str] = ()
    repeated_in: Sequence[str] = ()


@writing
def plan_text_purge(context: Context, text: str, *, inside_words: bool = False) -> PurgePlan:
    """Whole words only, unless `inside_words` is set or the string is plainly a secret."""
    context.require_owner("purge")
    if not SHORTEST_TEXT <= len(" ".join(text.split())) <= LONGEST_TEXT:
        raise InvalidInput(f"Give a string of {SHORTEST_TEXT} to {LONGEST_TEXT:,} characters.")
    whole_words = not (inside_words or is_token(text) or context.scanner.find(text))
    forms = [form for written in (text, storable(context, text)) for form in spellings(written)]
    purge = Purge(new_id()).with_needles(forms, whole_words=whole_words)
    erased = PurgedText(purge)
    if erased.find(f"{REPLACEMENT}0000"):
        raise InvalidInput("That is the word which a purge leaves in place of what it erased.")
    survey = PurgeSurvey(context.storage, erased).everything()
    if not survey.matches:
        raise NotFound(
            "That string is nowhere in the drive, its history or the journal"
            + (", as a whole word." if whole_words else "."),
            hint="--inside-words also looks inside longer words." if whole_words else "",
        )
    current = (note for note in survey.notes if note.text == context.storage.catalog.text(note.path))
    rules = {note.name for note in current if any(map(erased.find, (note.when, note.guard, note.check)))}
    return PurgePlan(purge.with_needles(_cut_names(survey.notes, erased)), survey.matches, sorted(rules))


@writing
def plan_note_purge(context: Context, name: str, scope: str | None) -> PurgePlan:
    """Every version of the note, under earlier names too. It may have been forgotten, or only proposed."""
    context.require_owner("purge")
    journal, repository = context.storage.journal, context.storage.repository
    folders = history_folders(context, scope)
    paths = _meant_by(context, name, folders)[:1]
    listed = proposals.listed_paths(journal)
    proposed = [
        proposal
        for proposal in proposals.every(journal)
        if (path := listed[proposal.id]) in paths
        or (not paths and name_key(name_of(path)) == name_key(name) and folder_of(path) in folders)
    ]
    if not paths and not proposed:
        raise NotFound(
            f"No note named {name[:200]!r} was ever in the drive here.",
            hint="To erase a string wherever it stands, use `morrow purge --text`.",
        )
    changes = [change for path in paths for change in whole_lineage(context.storage, path)]
    versions = {
        (touch.path, blob): None for _, touch in changes for blob in (touch.after, touch.before) if blob
    }
    live = [
        path
        for path, blob in versions
        if (note := context.storage.catalog.listing(path)) and blob.startswith(note.revision)
    ]
    texts = [repository.text(blob) for _, blob in versions if repository.has(blob)]
    texts += [proposal.change.subject.after for proposal in proposed]
    lines, repeated_in = _own_lines(context, paths + live, (parse_note("", text) for text in texts if text))
    purge = Purge(new_id(), proposals=tuple(proposal.id for proposal in proposed))
    digests = {purge.digest(*version) for version in [*versions, *_makings(context, changes)]}
    return PurgePlan(
        purge._replace(digests=tuple(sorted(digests))).with_needles(lines),
        copies=[name_of(path) for path in live if path not in paths],
        repeated_in=repeated_in,
    )


def _makings(context: Context, changes: list[Changed]) -> Iterator[tuple[str, str]]:
    """Each operation that made a file of the note, with the file's path unless it changed no other.

    These still tell the note in a history whose blobs and names another purge has changed meanwhile.
    """
    for operation, touch in changes:
        if not touch.before:
            is_alone = len(operations.touches(context.storage.journal, operation.id)) == 1
            yield operation.id, "" if is_alone else touch.path


def _cut_names(notes: Iterable[Note], text: PurgedText) -> Iterator[str]:
    """Names that were made from a note's first words, and end in the middle of the string."""
    for note in notes:
        for words in (note.description, describe(note.body)):
            name = slug(words)
            if note.name.startswith(name) and not text.find(name) and slug(text.erase(words)) != name:
                yield name


def _own_lines(context: Context, paths: list[str], versions: Iterable[Note]) -> tuple[list[str], list[str]]:
    """The lines that give the note away and stand in no other; and the names of notes that repeat any."""
    lines: dict[str, None] = {}
    for note in versions:
        shortest = min(_TELLING_LINE, max(len(one_line(note.body).strip(_MARKUP)), _TELLING_BODY))
        body = note.body.split("\n")
        if all(len(line.strip(_MARKUP)) < shortest for line in body):
            body = [one_line(note.body)[:LONGEST_TEXT]]
        said = [*body, note.description, *(source.quote for source in note.sources)]
        bare = (one_line(line).strip(_MARKUP) for line in said)
        lines |= dict.fromkeys(line for line in bare if len(line) >= shortest)
        if len(lines) >= _MOST_LINES:
            break
    others = ((path, text) for path, text in context.storage.catalog.texts_holding("") if path not in paths)
    holders = _holders(list(lines)[:_MOST_LINES], others)
    repeated_in = sorted({name_of(path) for found in holders.values() for path in found})
    return [line for line, found in holders.items() if not found], repeated_in


def _holders(lines: list[str], texts: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """For each line, the paths of the texts that hold it."""
    holders: dict[str, list[str]] = {line: [] for line in lines}
    # A text that holds a line has its inner words as words of its own, which is quicker to rule out.
    wanted = [(line, set(line.lower().split()[1:-1])) for line in lines]
    for path, text in texts:
        words = text.lower().split()
        vocabulary, folded = set(words), " ".join(words)
        for line, inner_words in wanted:
            if inner_words <= vocabulary and line.lower() in folded:
                holders[line].append(path)
    return holders


def _meant_by(context: Context, name: str, folders: list[str]) -> list[str]:
    """The last path of each note of that name, narrowest first. A doubt is refused, since a purge is final."""
    journal, catalog = context.storage.journal, context.storage.catalog
    touched = {
        touch.path
        for operation in operations.touching(journal, folders, name)
        for touch in operations.touches(journal, operation.id)
        if name_key(name_of(touch.path)) == name_key(name) and folder_of(touch.path) in folders
    }
    once = {operations.followed(journal, path) for path in touched}
    live = [note.path for note in catalog.named(name, folders)]
    paths = [path for path in {*once, *live} if name_key(name_of(path)) == name_key(name)]
    paths.sort(key=lambda path: ([*folders, folder_of(path)].index(folder_of(path)), path not in live))
    if once and not paths:
        new_name = name_of(min(once))
        raise NotFound(f"That note was renamed to {new_name}.", hint=f"Run `morrow purge {new_name}`.")
    if live and paths[0] not in live:
        scopes = " and ".join(scope_of(folder_of(path)) for path in (paths[0], live[0]))
        raise InvalidInput(
            f"Notes of that name have been in {scopes} scope.", hint="Choose one with --scope."
        )
    if paths and is_external(paths[0]) and catalog.listing(paths[0]):
        raise InvalidInput(
            f"{name_of(paths[0])} is a file of another repository, whose history Morrow does not rewrite.",
            hint="Forget it first; a purge then erases what the drive kept of it.",
        )
    return paths
