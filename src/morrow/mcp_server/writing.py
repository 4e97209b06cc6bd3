"""The tools that change memory."""

from contextlib import suppress

from morrow.formats.delivery import DESCRIPTION_BYTES, cut, entry
from morrow.mcp_server.arguments import Delete, Save
from morrow.mcp_server.place import has_project
from morrow.mcp_server.tools import Result
from morrow.model.change import Outcome
from morrow.model.errors import InvalidInput, MorrowError
from morrow.service.base.context import Context
from morrow.service.notes.forget import forget
from morrow.service.notes.remember import remember
from morrow.service.notes.search import Found, closest_notes
from morrow.service.write.drafts import Draft
from morrow.service.write.use_case import refuse_if_read_only

_CLOSEST = (
    "Closest existing notes. If yours repeats or replaces one, update that one (its name and revision) and"
    " delete yours:"
)


def save(context: Context, arguments: Save) -> Result:
    draft = _draft(context, arguments)
    if draft.scope == "handoff":
        from morrow.service.delivery.handoff import add_to_handoff

        refuse_if_read_only(context)
        return Result(add_to_handoff(context, arguments.text))
    return _saved(context, draft, propose=False)


def propose(context: Context, arguments: Save) -> Result:
    return _saved(context, _draft(context, arguments), propose=True)


def delete(context: Context, arguments: Delete) -> Result:
    outcome = forget(context, **arguments.given())
    return Result(_receipt(outcome), outcome)


def _draft(context: Context, arguments: Save) -> Draft:
    draft = Draft(**arguments.given())
    scope = draft.scope or context.settings.scope
    if not (has_project(context) or draft.revision or scope == "user" or scope.startswith("skill:")):
        raise InvalidInput(
            "Nothing was saved, since there is no project to save it in.",
            hint='If it holds in every project, save it with scope "user".',
        )
    return draft


def _saved(context: Context, draft: Draft, *, propose: bool) -> Result:
    """Save the draft. The reply is its receipt and, for a new note, the notes that it may repeat."""
    # Asked first, so that the reply does not wait for the new note to be indexed.
    closest = _closest(context, draft)
    outcome = remember(context, draft, propose=propose)
    lines = [
        entry(note, cut(note.description, DESCRIPTION_BYTES), f"revision {note.revision}")
        for note, _ in closest
        if note.name != outcome.name
    ]
    receipt = _receipt(outcome)
    return Result("\n".join([receipt, _CLOSEST, *lines]) if lines else receipt, outcome)


def _closest(context: Context, draft: Draft) -> list[Found]:
    # A failed search is no reason not to save.
    with suppress(MorrowError):
        if not draft.revision:
            return closest_notes(context, draft.text or "")
    return []


def _receipt(outcome: Outcome) -> str:
    if outcome.status == "proposed":
        return f"Proposed. Memory stays as it is until the user approves. {outcome.receipt}"
    return f"{outcome.receipt} (revision {outcome.revision})"
