"""Recall at a prompt, before a tool call and after a failed one, with the line that tells the owner of it.

Nothing here has the owner's rights or guards anything, so the session's MCP process may run it too.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from morrow.files import can_write_in
from morrow.hosts.answer import Answer, Payload
from morrow.hosts.listening import as_listener
from morrow.hosts.tools import ToolCall, files_touched, skill_used
from morrow.model.hosts import HOSTS
from morrow.model.moment import Moment, MomentKind
from morrow.service.base.context import Context
from morrow.service.delivery.recall import recall_at
from morrow.service.rules.at_tool_call import notes_for_files, notes_for_skill, rules_here


def at_prompt(context: Context, payload: Payload) -> Answer:
    from morrow.service.notes.host_memory.following import follow_hosts

    follow_hosts(context)
    context = as_listener(context, payload)
    text = str(payload.get("prompt") or "")
    skill = re.match(r"[/$]([\w:.-]+)(?:\s|$)", text)
    for_skill = notes_for_skill(context, skill[1]) if skill else ""
    return _given(context, for_skill, recall_at(context, Moment("prompt", prompt=text)).text)


def at_call(context: Context, payload: Payload, call: ToolCall, *, can_hold: bool) -> Answer:
    """Recall before a tool call. With `can_hold`, the answer may be a denial that lets the retry through."""
    context = as_listener(context, payload)
    files = list(files_touched(call, context.environment))
    if elsewhere := [file for file in files if _may_be_hosts_note(context, call, file)]:
        from morrow.service.notes.host_memory.copies import note_own_reading

        note_own_reading(context, elsewhere)
    for_files = notes_for_files(context, rules_here(context), files)
    skill = skill_used(call, files)
    for_skill = notes_for_skill(context, skill) if skill else ""
    if not (call.command or files):
        return _given(context, for_skill)
    moment = _moment("call", call, files)
    # A hold that cannot be recorded would stop the retry too.
    can_hold = can_hold and can_write_in(context.storage.home)
    recalled = recall_at(context, moment._replace(can_hold=can_hold))
    if not recalled.holds:
        return _given(context, for_files, for_skill, recalled.text)
    line = f"Held this command once, to show {', '.join(recalled.names)} · {_why(context)}"
    return Answer(for_owner=(line,), denial=_given(context, recalled.text, for_files, for_skill).for_model)


def at_failure(context: Context, payload: Payload, call: ToolCall, error: str) -> Answer:
    context = as_listener(context, payload)
    moment = _moment("failure", call, files_touched(call, context.environment))._replace(error=error)
    return _given(context, recall_at(context, moment).text)


def _may_be_hosts_note(context: Context, call: ToolCall, file: Path) -> bool:
    return bool(call.reads) and file.suffix == ".md" and not file.is_relative_to(context.project.root)


def _moment(kind: MomentKind, call: ToolCall, files: Iterable[Path]) -> Moment:
    return Moment(
        kind, command=call.command, files=tuple(map(str, files)), edits=bool(call.writes), call_id=call.id
    )


def _given(context: Context, *texts: str) -> Answer:
    text = "\n".join(filter(None, texts))
    if not text:
        return Answer()
    names = dict.fromkeys(re.findall(r"(?m)^- (\S+) \(", text))
    return Answer(text, (f"Recalled {', '.join(names)} · {_why(context)}",))


def _why(context: Context) -> str:
    return f"{HOSTS[context.actor.via].chat_command} why"
