"""What a hook has to say, and how each host wants it said."""

from collections.abc import Mapping
from typing import Any, NamedTuple

Payload = Mapping[str, Any]

_MOST_LINES = 6
_LINE_LENGTH = 500


class Answer(NamedTuple):
    for_model: str = ""
    for_owner: tuple[str, ...] = ()
    denial: str = ""
    """Why the tool may not run, or the turn may not end. The model reads it."""
    reply: str = ""
    """Answers a prompt in the model's place. Only the owner reads it."""
    shareable: bool = False
    """Whether the model may later see that prompt and its reply."""


def host_output(host: str, event: str, answer: Answer) -> dict[str, object]:
    """Codex drops the whole output over one unknown field, so nothing empty is sent."""
    output: dict[str, object] = {}
    specific: dict[str, object] = {"additionalContext": answer.for_model} if answer.for_model else {}
    refusal = "deny" if host == "gemini" else "block"
    if answer.denial and event == "PreToolUse":
        specific = {"permissionDecision": "deny", "permissionDecisionReason": answer.denial}
    elif answer.denial:
        output = {"decision": refusal, "reason": answer.denial}
    elif answer.reply and answer.shareable and host == "claude":
        # A blocked prompt would stay in Claude Code's input box.
        output = {"continue": False, "stopReason": _shown(answer.reply)}
    elif answer.reply:
        output = {"decision": refusal, "reason": _shown(answer.reply)}
        specific = {"suppressOriginalPrompt": True} if host == "claude" else {}
    if specific:
        output["hookSpecificOutput"] = {"hookEventName": event, **specific}
    if lines := list(answer.for_owner):
        if len(lines) > _MOST_LINES:
            lines[_MOST_LINES - 2 : -1] = [f"…and {len(lines) - _MOST_LINES + 1} more · morrow log"]
        output["systemMessage"] = "\n".join(_shown(line)[:_LINE_LENGTH] for line in lines)
    return output


def _shown(text: str) -> str:
    from morrow.safety.hidden import reveal

    return f"Morrow: {reveal(text)}"
