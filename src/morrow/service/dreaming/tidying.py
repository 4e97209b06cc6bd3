"""A dream's work on notes, a scope at a time. A note's mark is what it said when a model last saw it."""

from collections.abc import Iterable, Sequence
from itertools import accumulate

from morrow.formats.delivery import size
from morrow.journal import deliveries, dreams, operations
from morrow.journal.dreams import note_mark
from morrow.model.json import Json
from morrow.model.layout import USER_FOLDER, folder_of
from morrow.model.note import Note
from morrow.planning import certain, tidy
from morrow.planning.plan import DreamPlan
from morrow.planning.questions import ModelAnswer, Question
from morrow.planning.wording import checksum, digest
from morrow.service.base.context import Context
from morrow.service.dreaming.filing import file_plan
from morrow.service.dreaming.known import open_notes, own_folders, own_open_notes
from morrow.service.dreaming.state import Dream
from morrow.service.notes.search import search_in
from morrow.service.write.use_case import writing

NEIGHBOURS = 3
LARGEST_GROUP = 6
# How many notes that no longer fit are tried before a question counts as full.
_MOST_MISFITS = 20
_NUMBER_BYTES = len("[100] \n")


@writing
def do_what_is_certain(context: Context, dream: Dream) -> None:
    journal = context.storage.journal
    given = deliveries.last_given(journal)

    def last_used(note: Note) -> str:
        changes = [o.time for o, _ in operations.versions(journal, note.path) if o.kind != "tidy"]
        return max(given.get(note.path, ""), *changes[:1], *(source.time for source in note.sources), "")

    for folder in own_folders(context):
        file_plan(dream, DreamPlan(list(certain.twins(open_notes(context, folder)))), {})
        notes = open_notes(context, folder)
        days = dreams.active_days(journal, "" if folder == USER_FOLDER else context.project.key)
        file_plan(dream, DreamPlan(list(certain.outlived(notes, days, last_used, context.clock()))), {})


def backlog(dream: Dream) -> set[str]:
    """Paths of the notes that a model has yet to see."""
    groups = (
        group for folder in own_folders(dream.context) for group in dream.mark(_groups_key(folder)) or []
    )
    nominated = {path for group in groups for path in group}
    notes = own_open_notes(dream.context)
    return {note.path for note in _changed(dream, notes)} | (nominated & {note.path for note in notes})


def next_question(dream: Dream) -> Question | None:
    for folder in own_folders(dream.context):
        notes = open_notes(dream.context, folder)
        if asked := _about_groups(dream, folder, notes) or _about_changes(dream, folder, notes):
            return asked
    return None


def plan_from(dream: Dream, asked: Question, answer: ModelAnswer, marks: Json) -> DreamPlan:
    """The changes that an answer asks for. Groups that it nominates are added to `marks`."""
    folder = folder_of(asked.about["notes"][0][0])
    notes = {note.path: note for note in open_notes(dream.context, folder)}
    if asked.kind == "nominate":
        numbered = tidy.numbered(asked, notes)
        groups = [
            [numbered[number].path for number in dict.fromkeys(group["notes"]) if number in numbered]
            for group in answer.items["groups"]
        ]
        earlier = dream.mark(_groups_key(folder)) or []
        marks[_groups_key(folder)] = earlier + [group[:LARGEST_GROUP] for group in groups if group]
    dream.report.notes_read += sum(key != _groups_key(folder) for key in asked.marks)
    return tidy.plan(asked, answer, notes, dream.context.clock())


def _about_changes(dream: Dream, folder: str, notes: list[Note]) -> Question | None:
    changed = [note for note in _changed(dream, notes) if _note_key(note) not in dream.given_up]
    if not changed:
        return None
    whole = _fit_in(dream.room("tidy"), map(_full_size, notes))
    if not whole and not _fit_in(dream.room("nominate"), map(_short_size, notes)):
        changed, notes = _with_neighbours(dream, folder, changed, notes)
    marks = {_note_key(note): digest(note) for note in changed}
    return tidy.question(notes, marks, dream.context.clock(), whole=whole, topics=True)


def _with_neighbours(
    dream: Dream, folder: str, changed: Sequence[Note], notes: Sequence[Note]
) -> tuple[list[Note], list[Note]]:
    """The changed notes that fit in one question along with those most like them, and all of these."""
    sizes = {note.path: _short_size(note) for note in notes}
    room = dream.room("nominate")
    misfits = 0
    seated: set[str] = set()
    covered: list[Note] = []
    for note in changed:
        found = search_in(dream.context, f"{note.name} {note.description}", [folder], limit=NEIGHBOURS + 1)
        needed = ({note.path, *(match.note.path for match in found)} & sizes.keys()) - seated
        if (cost := sum(sizes[path] for path in needed)) <= room or not covered:
            room -= cost
            seated |= needed
            covered.append(note)
        elif (misfits := misfits + 1) > _MOST_MISFITS:
            break
    return covered, [note for note in notes if note.path in seated]


def _about_groups(dream: Dream, folder: str, notes: Sequence[Note]) -> Question | None:
    key = _groups_key(folder)
    if key in dream.given_up or not (groups := dream.mark(key)):
        return None
    by_path = {note.path: note for note in notes}
    chosen: dict[str, Note] = {}
    later = []
    room = full_room = dream.room("tidy")
    for group in groups:
        members = [by_path[path] for path in group if path in by_path and path not in chosen]
        fitting = _fitting(members, full_room)
        if (cost := sum(map(_full_size, fitting))) > room:
            later.append(group)
            continue
        if len(fitting) < len(members) and dream.is_first_time(f"too long {checksum(group)}"):
            dream.report.skip({"note too long to compare in one question": len(members) - len(fitting)})
        chosen |= {note.path: note for note in members if note in fitting}
        room -= cost
    if not chosen:
        dream.set_marks({key: []})
        return None
    return tidy.question(list(chosen.values()), {key: later}, dream.context.clock(), whole=True, topics=False)


def _fitting(notes: Sequence[Note], room: int) -> list[Note]:
    """As many of a group as one question holds, the shortest first; none if that leaves nothing to compare."""
    fitting = []
    for note in sorted(notes, key=_full_size):
        if (room := room - _full_size(note)) >= 0:
            fitting.append(note)
    return fitting if len(fitting) > 1 or len(fitting) == len(notes) else []


def _fit_in(room: int, sizes: Iterable[int]) -> bool:
    return all(total <= room for total in accumulate(sizes))


def _full_size(note: Note) -> int:
    return size(tidy.in_full(note)) + _NUMBER_BYTES


def _short_size(note: Note) -> int:
    return size(tidy.in_short(note)) + _NUMBER_BYTES


def _changed(dream: Dream, notes: Sequence[Note]) -> list[Note]:
    seen = dream.marks_under(note_mark("tidied", ""))
    return [note for note in notes if (key := _note_key(note)) not in seen or seen[key] != digest(note)]


def _note_key(note: Note) -> str:
    return note_mark("tidied", note.path)


def _groups_key(folder: str) -> str:
    return f"nominated {folder}"
