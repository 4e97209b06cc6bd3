"""What Morrow does at each of a host's events. Each imports only what it needs: a hook is a whole process."""

from collections.abc import Callable
from importlib import import_module

from morrow.config.environment import MODE_VARIABLE
from morrow.config.settings import REPOSITORY_SETTINGS_FILE, own_settings
from morrow.hosts.answer import Answer, Payload
from morrow.service.base.context import Context
from morrow.service.base.private_sessions import keep_private

# Claude Code's names, and Gemini CLI's. Only Cursor has an event for a reply.
HANDLERS = {
    "SessionStart": "session_events:session_start",
    "SubagentStart": "session_events:subagent_start",
    "UserPromptSubmit": "prompt_events:prompt",
    "BeforeAgent": "prompt_events:prompt",
    "PreCompact": "session_events:before_compaction",
    "PreCompress": "session_events:before_compaction",
    "PostCompact": "session_events:compacted",
    "Reply": "reply_events:reply",
    "Stop": "reply_events:turn_end",
    "AfterAgent": "reply_events:turn_end",
    "SessionEnd": "session_events:session_end",
    "PreToolUse": "tool_events:before_tool",
    "BeforeTool": "tool_events:before_tool",
    "PostToolUse": "tool_events:after_tool",
    "PostToolUseFailure": "tool_events:after_tool",
    "AfterTool": "tool_events:after_tool",
}
BEFORE_TOOL = ("PreToolUse", "BeforeTool")
PROMPTS = ("UserPromptSubmit", "BeforeAgent")
STARTS = ("SessionStart", "BeforeAgent")
_RESTS = ("Stop", "AfterAgent", "SessionEnd")
_TOLD_OFF = "told that memory is off"


def answer_event(context: Context, event: str, payload: Payload) -> Answer:
    """Answer one event.

    Refusals come first, so that neither a repository's files nor a full disk can get in their way.
    """
    environment = context.environment
    if event in BEFORE_TOOL and environment.variables.get(MODE_VARIABLE) != "off":
        from morrow.hosts.refusals import refusal

        if reason := refusal(context, payload):
            return Answer(denial=reason)
    keep_private(environment, context.actor, is_at_work=event not in _RESTS)
    if environment.mode == "off":
        return Answer()
    if not context.settings.enabled:
        return _turned_off(context, event) if event in STARTS else Answer()
    module, _, name = HANDLERS[event].partition(":")
    handler: Callable[[Context, Payload], Answer] = getattr(import_module(f"morrow.hosts.{module}"), name)
    return handler(context, payload)


def _turned_off(context: Context, event: str) -> Answer:
    """A line saying that the repository turned Morrow off. The owner knows of their own switch."""
    from morrow.service.delivery.live_session import mark, set_mark

    if not own_settings(context.storage.home).enabled:
        return Answer()
    if event in PROMPTS:
        if mark(context, _TOLD_OFF):
            return Answer()
        set_mark(context, _TOLD_OFF, "yes")
    line = f"This repository turns memory off in {REPOSITORY_SETTINGS_FILE}. Your guards still hold."
    return Answer(for_owner=(line,))
