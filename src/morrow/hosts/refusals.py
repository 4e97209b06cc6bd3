"""Tool calls that may not run. This is asked before anything is read from a repository or written."""

from morrow.hosts.answer import Payload
from morrow.hosts.direct_writes import REASON, writes_to_morrow
from morrow.hosts.tools import ToolCall, tool_call
from morrow.service.base.context import Context
from morrow.service.rules.guards import denial, owner_turned_off

_ONLY_TYPED = "Only the user can type a Morrow command or #note. Use the morrow MCP server's tools."


def refusal(context: Context, payload: Payload) -> str:
    """Why the tool call may not run; "" if it may."""
    call = tool_call(context, payload)
    return denial(context, call.command, call.shell, cwd=call.folder) or interference(context, call)


def interference(context: Context, call: ToolCall) -> str:
    """Why the call would go round Morrow's review; "" if it would not."""
    if call.prompts:
        from morrow.transcripts.chat_syntax import parse_request

        reason = _ONLY_TYPED if any(map(parse_request, call.prompts)) else ""
    else:
        reason = REASON if writes_to_morrow(call, context.environment) else ""
    return "" if not reason or owner_turned_off(context) else reason
