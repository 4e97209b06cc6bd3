"""What Morrow does at each of a host's events. Each imports only what it needs: a hook is a whole process."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from morrow.service.context import Context
from morrow.service.session import note_tool_call, offer_relink, take_notices

Payload = Mapping[str, Any]

_OUR_TOOLS = "mcp__morrow__"


class Answer(NamedTuple):
    for_model: str = ""
    for_owner: tuple[str, ...] = ()
    denial: str = ""


def session_start(context: Context, payload: Payload) -> Answer:
    from morrow.model.words import counted
    from morrow.service.brief import brief, forget_context

    if payload.get("source") in ("compact", "clear"):
        forget_context(context)
    given = brief(context)
    offer_relink(context)
    lines = take_notices(context, receipts=True)
    if given.waiting and payload.get("source") != "compact":
        lines.append(f"{counted(given.waiting, 'proposal')} waiting for your review · morrow review")
    return Answer(given.text, tuple(lines))


def subagent_start(context: Context, payload: Payload) -> Answer:
    from morrow.service.brief import brief

    return Answer(brief(context).text)


def compacted(context: Context, payload: Payload) -> Answer:
    from morrow.service.brief import forget_context

    forget_context(context)
    return Answer()


def prompt(context: Context, payload: Payload) -> Answer:
    from morrow.service.recall import recall

    recalled = recall(context, str(payload.get("prompt") or ""))
    return Answer(recalled, tuple(take_notices(context, receipts=True)))


def before_tool(context: Context, payload: Payload) -> Answer:
    from morrow.hosts.direct_writes import REASON, writes_to_morrow

    tool, given = str(payload.get("tool_name")), payload.get("tool_input")
    if tool.startswith(_OUR_TOOLS) and payload.get("tool_use_id"):
        note_tool_call(context, str(payload["tool_use_id"]))
    elif isinstance(given, dict) and writes_to_morrow(tool, given, context.environment):
        return Answer(denial=REASON)
    return Answer()


def receipts(context: Context, payload: Payload) -> Answer:
    return Answer(for_owner=tuple(take_notices(context, receipts=True)))


HANDLERS: dict[str, Callable[[Context, Payload], Answer]] = {
    "SessionStart": session_start,
    "SubagentStart": subagent_start,
    "PostCompact": compacted,
    "UserPromptSubmit": prompt,
    "PreToolUse": before_tool,
    "PostToolUse": receipts,
    "Stop": receipts,
}
