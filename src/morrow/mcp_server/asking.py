"""Asking the owner about a proposal through the host's own dialog (MCP elicitation)."""

from mcp_types import ElicitRequestFormParams, ElicitResult

from morrow.model.change import Actor
from morrow.safety.hidden import reveal
from morrow.service.context import Context
from morrow.service.review import approve, find_proposal, reject
from morrow.service.views import proposal_view

# A dialog would cut a longer change short, and the owner must see all that they approve.
MAX_QUESTION_CHARS = 6_000

# No default: a host that accepts every form unseen must not thereby decide.
_FORM = {
    "type": "object",
    "properties": {
        "decision": {"type": "string", "title": "Decision", "enum": ["later", "approve", "reject"]}
    },
    "required": ["decision"],
}


def question(context: Context, proposal_id: str) -> ElicitRequestFormParams | None:
    view = proposal_view(find_proposal(_as_owner(context), proposal_id))
    shown = (
        view["diff"]
        if view["action"] != "create"
        else view["diff"].partition("\n")[2].replace("\n+", "\n")[1:]
    )
    heading = f"Morrow: {view['action']} {', '.join(view['names'])} in {view['scope']} scope?"
    whole = (
        [] if view["action"] != "update" else [f"It would then read:\n{view['description']}\n{view['body']}"]
    )
    message = reveal("\n\n".join([heading, shown, *whole, f"Why you are asked: {view['reason']}"]))
    if len(message) > MAX_QUESTION_CHARS:
        return None
    return ElicitRequestFormParams(message=message, requested_schema=_FORM)


def decide(context: Context, proposal_id: str, answer: object) -> str | None:
    """What to tell the agent; None when the proposal still waits. Headless hosts cancel or decline."""
    accepted = isinstance(answer, ElicitResult) and answer.action == "accept" and answer.content
    decision = accepted.get("decision") if accepted else None
    if decision == "approve":
        return f"The user approved it, so it is saved. {approve(_as_owner(context), proposal_id).receipt}"
    if decision == "reject":
        reject(_as_owner(context), proposal_id)
        return "The user rejected it. Nothing was saved; do not propose it again."
    return None


def _as_owner(context: Context) -> Context:
    return context.anew(Actor("owner", f"{context.actor.via} dialog", context.actor.session))
