"""A dream's work on cues. A note's mark has checksums of its wording and of the cues that a dream last gave it."""

from morrow.formats.delivery import size
from morrow.formats.note import revise
from morrow.journal import deliveries, dreams
from morrow.model.change import Change, Edit
from morrow.model.json import Json
from morrow.model.note import Cues, Note
from morrow.planning import cues, tidy
from morrow.planning.plan import DreamPlan, PlannedChange, Rank
from morrow.planning.questions import ModelAnswer, Question
from morrow.planning.wording import checksum
from morrow.service.dreaming.known import own_open_notes
from morrow.service.dreaming.state import Dream

# A model that is given more writes thinner cues, or runs out of room to answer.
MOST_NOTES_A_QUESTION = 25
_NUMBER_BYTES = len("[25] \n")


def note_writers_cues(dream: Dream) -> None:
    """Record the wording that a writer's cues came with, to see when it changes."""
    marks = dream.marks_under(dreams.note_mark("cued", ""))
    dream.set_marks(
        {
            _key(note): _mark(note, note.cues, by_dream=False)
            for note in own_open_notes(dream.context)
            if any(note.cues) and marks.get(_key(note), {}).get("cues") != checksum(note.cues)
        }
    )


def backlog(dream: Dream) -> list[Note]:
    """Notes that have never had cues, or whose wording has changed since."""
    marks = dream.marks_under(dreams.note_mark("cued", ""))

    def needs_cues(note: Note) -> bool:
        mark = marks.get(_key(note))
        return mark["wording"] != checksum(note.wording) if mark else not any(note.cues)

    return list(filter(needs_cues, own_open_notes(dream.context)))


def next_question(dream: Dream) -> Question | None:
    """A question about the notes that need cues, the most used first."""
    if not (waiting := [note for note in backlog(dream) if _key(note) not in dream.given_up]):
        return None
    journal = dream.context.storage.journal
    uses = deliveries.use_counts(journal)
    given = deliveries.last_given(journal)
    waiting.sort(
        key=lambda note: (uses.get(note.path, 0), given.get(note.path, ""), note.updated), reverse=True
    )
    room = dream.room("cue")
    note_bytes = min(cues.NOTE_BYTES, room - _NUMBER_BYTES)
    chosen = []
    for note in waiting[:MOST_NOTES_A_QUESTION]:
        masked = note._replace(description=dream.mask(note.description), body=dream.mask(note.body))
        shown = cues.shown(masked, note_bytes)
        if (room := room - size(shown) - _NUMBER_BYTES) < 0:
            break
        chosen.append((note, shown))
    marks = {_key(note): _mark(note, note.cues, by_dream=_are_a_dreams(dream, note)) for note, _ in chosen}
    return cues.question(chosen, marks, dream.context.clock())


def plan_from(dream: Dream, asked: Question, answer: ModelAnswer, marks: Json) -> DreamPlan:
    """One change for all. A dream replaces its own cues, and only adds to a writer's."""
    notes = tidy.numbered(asked, {note.path: note for note in own_open_notes(dream.context)})
    edits = []
    for item in answer.items["cues"]:
        if (note := notes.pop(item["note"], None)) is None:
            continue
        fresh = cues.usable_cues(
            {kind: [cue for cue in item[kind] if dream.mask(cue) == cue] for kind in Cues._fields}
        )
        replaces = _are_a_dreams(dream, note)
        new = fresh if replaces else cues.added_to(note.cues, fresh)
        if any(new) and new != note.cues:
            edits.append(Edit(note.path, note.text, revise(note.text, {"cues": new.as_json()})))
            marks[_key(note)] = _mark(note, new, by_dream=replaces)
    change = Change("update", tuple(edits), "Writes cues.")
    return DreamPlan([PlannedChange(change, Rank.CUES)] if edits else [])


def _are_a_dreams(dream: Dream, note: Note) -> bool:
    """Whether the note has no cue that someone else wrote."""
    mark = dream.mark(_key(note))
    return not any(note.cues) or bool(mark and mark["by_dream"] and mark["cues"] == checksum(note.cues))


def _mark(note: Note, its_cues: Cues, *, by_dream: bool) -> Json:
    return {"wording": checksum(note.wording), "cues": checksum(its_cues), "by_dream": by_dream}


def _key(note: Note) -> str:
    return dreams.note_mark("cued", note.path)
