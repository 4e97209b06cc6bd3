"""Results as JSON values, the same through every front end."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import TYPE_CHECKING, Literal, NamedTuple

from morrow.formats.note import parse_note, shown_fields
from morrow.journal.deliveries import Delivery
from morrow.model.change import Actor, Change, Edit, Outcome, Proposal
from morrow.model.history import Event
from morrow.model.json import Json
from morrow.model.layout import name_of
from morrow.model.note import FIELD_ROLES, Listing, Note
from morrow.model.times import age, local_minute
from morrow.service.base.context import Context
from morrow.service.notes.citations import verdict_of, warnings
from morrow.service.review.history import LogEntry, sessions_reached
from morrow.service.write.receipts import names_of, subject_of

if TYPE_CHECKING:
    from morrow.citations.verdict import Verdict
    from morrow.service.notes.search import Found


_LISTED = ("name", "description", "type", "scope", "origin", "updated", "expires", "revision")
# Past this, finding the shortest diff can take minutes; the note is shown as replaced whole.
_MAX_DIFF_LINES = 3_000


class DiffLine(NamedTuple):
    """A line that is added, removed or unchanged, or a heading that names a note."""

    mark: Literal["+", "-", " ", "@"]
    text: str

    def __str__(self) -> str:
        return f"@@ {self.text} @@" if self.mark == "@" else self.mark + self.text


def outcome_view(outcome: Outcome) -> Json:
    return outcome._asdict()


def listing_view(note: Listing | Note) -> Json:
    view = {key: getattr(note, key) for key in _LISTED}
    return view | {"pinned": bool(note.pinned), "verified": note.verified}


def note_view(context: Context, note: Note) -> Json:
    fields = {field: getattr(note, field) for field in FIELD_ROLES}
    details = {
        "created": note.created,
        "cite": list(note.cite),
        "cues": note.cues.as_json(),
        "path": note.path,
        "sources": [source._asdict() for source in note.sources],
        "reached": [
            {"session": d.session, "host": d.host, "time": d.time, "channel": d.channel}
            for d in sessions_reached(context, note)
        ],
        "relations": list(note.relations),
    }
    return fields | listing_view(note) | details | verdict_view(verdict_of(context, note))


def verdict_view(verdict: "Verdict") -> Json:
    return {
        "stale": verdict.stale,
        "warning": verdict.warning,
        "unmerged_branch": verdict.branch,
        "citations": [finding._asdict() for finding in verdict.findings],
    }


def found_views(context: Context, found: Sequence["Found"], *, explain: bool = False) -> list[Json]:
    warned = warnings(context, [note for note, _ in found])
    now = context.clock()
    views = []
    for note, hit in found:
        view = listing_view(note) | {"passage": hit.passage, "age": age(note.updated, now)}
        warning = warned[note.path]
        view |= {"score": round(hit.score, 3), "warning": warning, "stale": warning.startswith("stale")}
        if explain:
            parts = {part: round(value, 3) for part, value in hit.explain.items()}
            view["explain"] = parts | {"terms": list(hit.terms), "fits_a_prompt": hit.fits}
        views.append(view)
    return views


def proposal_view(proposal: Proposal) -> Json:
    change = proposal.change
    note = subject_of(proposal.change)
    why = proposal.why_waiting
    # A conflict travels to machines in other time zones, so it is stored in UTC.
    for side in change.sides:
        why = why.replace(side.time, local_minute(side.time))
    return {
        "id": proposal.id,
        "action": change.action,
        "names": names_of(change.edits),
        "body": note.body,
        "reason": " · ".join(filter(None, [change.reason, why])),
        "sources": [source._asdict() for source in change.sources],
        "description": note.description,
        "type": note.type,
        "scope": note.scope,
        "status": proposal.status,
        "project": proposal.project,
        "created": proposal.created,
        "repeats": proposal.repeats,
        "diff": "\n".join(line for edit in change.edits for line in diff_lines(edit)),
    } | _actor_view(proposal.actor)


def log_view(entry: LogEntry) -> Json:
    operation = entry.operation
    return {
        "id": operation.id,
        "time": operation.time,
        "action": operation.kind,
        "summary": operation.summary,
        "names": entry.names,
        "scopes": entry.scopes,
        "undone": entry.undone,
        "proposal": operation.proposal,
        "batch": operation.batch,
    } | _actor_view(operation.actor)


def event_view(event: Event) -> Json:
    return event._asdict() | _actor_view(event.actor)


def delivery_view(delivery: Delivery) -> Json:
    return delivery._asdict() | {
        "given": [
            {"name": name_of(path), "path": path, "revision": rev} for path, rev in delivery.given.items()
        ],
        "left_out": [{"name": name_of(path), "reason": why} for path, why in delivery.left_out.items()],
    }


def change_lines(change: Change) -> list[DiffLine]:
    """A change for a person to read. Each note has a heading only if there are several."""
    if len(change.edits) == 1:
        return _edit_lines(change.subject)
    return [line for edit in change.edits for line in (_heading(edit), *_edit_lines(edit))]


def diff_lines(edit: Edit) -> list[str]:
    """One note's change as the text of a unified diff."""
    return [str(line) for line in (_heading(edit), *_edit_lines(edit))]


def _heading(edit: Edit) -> DiffLine:
    return DiffLine("@", name_of(edit.path))


def _edit_lines(edit: Edit) -> list[DiffLine]:
    """All that a reviewer answers for: the fields that matter, and the body."""
    old, new = (
        reviewed_text(edit.path, text).split("\n") if text else [] for text in (edit.before, edit.after)
    )
    if max(len(old), len(new)) > _MAX_DIFF_LINES:
        return [*(DiffLine("-", line) for line in old), *(DiffLine("+", line) for line in new)]
    lines: list[DiffLine] = []
    for hunk in SequenceMatcher(None, old, new).get_grouped_opcodes():
        if lines:
            lines.append(DiffLine(" ", "…"))
        for kind, old_start, old_end, new_start, new_end in hunk:
            lines += [DiffLine(" " if kind == "equal" else "-", line) for line in old[old_start:old_end]]
            if kind != "equal":
                lines += [DiffLine("+", line) for line in new[new_start:new_end]]
    return lines or [DiffLine(" ", "(its wording stays as it is)")]


def reviewed_text(path: str, text: str) -> str:
    note = parse_note(path, text)
    fields = [f"{field}: {line}" for field, lines in shown_fields(note).items() for line in lines]
    return "\n".join([*fields, "", note.body])


def _actor_view(actor: Actor) -> Json:
    return {"actor": actor.role, "source": actor.via, "session": actor.session}
