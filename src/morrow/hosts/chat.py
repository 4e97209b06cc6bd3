"""Answers what the owner types to Morrow in the chat. Only `consolidate` is shown to the model.

A line that starts with the name of any command, in any interface, is run or refused. It is never saved as a note.
"""

import re
from difflib import get_close_matches

from morrow.formats.delivery import wrap
from morrow.hosts import chat_commands, chat_review
from morrow.hosts.answer import Answer
from morrow.hosts.chat_call import REPLY_LENGTH, Call, ChatCommand, first_word, prefix
from morrow.hosts.chat_commands import save_note
from morrow.model.change import Actor
from morrow.model.commands import COMMAND_MODULES, SYNONYMS
from morrow.model.errors import InvalidInput, MorrowError
from morrow.service.base.context import Context
from morrow.service.rules.promote import add_instruction
from morrow.transcripts.chat_syntax import ChatRequest

_HELP = """commands (--user means user scope)
  /morrow NOTE  or  #NOTE     save a note; with --agents first, add it to AGENTS.md
  /morrow, search QUERY       list or search the notes
  /morrow open NAME, edit NAME TEXT, pin NAME, delete NAME, forget all, undo [SCOPE]
  /morrow why                 what was recalled in this session, and why
  /morrow wrong [NAME], mute NAME     correct recall; --undo takes either back
  /morrow inbox [ID], approve ID…, reject ID…, consolidate
  /morrow resume [SESSION]    show another session's handoff, to take it over"""
_COMMANDS = {
    "help": ChatCommand("", r"\S*", lambda call: _HELP.replace("/morrow", prefix(call.context))),
    **chat_commands.COMMANDS,
    **chat_review.COMMANDS,
}
_EVERY_NAME = sorted({*_COMMANDS, *COMMAND_MODULES, *SYNONYMS})
_AS_A_NOTE = "To save the line as a note, start it with #note."


def answer_request(context: Context, request: ChatRequest) -> Answer:
    owner = context.acting_as(Actor("owner", context.actor.via, context.actor.session))
    scope = "user" if "user" in request.options else None
    if request.text.lower() in ("consolidate", "dream") and not request.is_note:
        from morrow.planning.questions import prompt

        return Answer(for_model=wrap("The user asks you to consolidate their memory.", prompt("agent")))
    try:
        if "agents" in request.options:
            reply = add_instruction(owner, request.text)
        elif request.is_note:
            reply = save_note(owner, request.text, scope)
        else:
            reply = _run_or_save(owner, request.text or "list", scope)
    except MorrowError as error:
        reply = str(error)
        shareable = False
    else:
        shareable = request.is_note
    if len(reply) > REPLY_LENGTH:
        reply = f"{reply[:REPLY_LENGTH]}\n[cut short: the `morrow` command shows all of it]"
    return Answer(reply=reply, shareable=shareable)


def _run_or_save(context: Context, text: str, scope: str | None) -> str:
    word, rest = first_word(text)
    verb = word.lower().strip("`'\"/.,:;!?")
    # The terminal's whole line, as another message gave it.
    if verb == "morrow" and first_word(rest)[0] in _EVERY_NAME:
        return _run_or_save(context, rest.removesuffix("`"), scope)
    if verb in ("-h", "--help"):
        verb = "help"
    if name := _chat_name(verb):
        return _run(context, name, rest, scope)
    if SYNONYMS.get(verb) == "remember":
        raise InvalidInput(
            f"Nothing was saved: “{verb}” may be a command or the note's first word.", hint=_AS_A_NOTE
        )
    if verb in _EVERY_NAME:
        raise InvalidInput(
            f"Nothing was done: run `morrow {SYNONYMS.get(verb, verb)}` in a terminal.", hint=_AS_A_NOTE
        )
    _refuse_near_command(context, verb, rest)
    return save_note(context, text, scope)


def _chat_name(verb: str) -> str:
    """The chat's command for a word; "" if it has none."""
    if verb in _COMMANDS:
        return verb
    meant = SYNONYMS.get(verb, "")
    if meant == "forget":
        # Only the word itself, with "all", empties the memory.
        return "delete"
    # Many a note starts with "add" or "new", which must not be dropped from it.
    return meant if meant in _COMMANDS and meant != "remember" else ""


def _refuse_near_command(context: Context, verb: str, rest: str) -> None:
    """Raise for a line that is more likely a mistyped command than a note."""
    is_short = len(rest.split()) <= 1
    close = get_close_matches(verb[:40], _EVERY_NAME, n=1, cutoff=0.8) if is_short else []
    if close or re.fullmatch(r"--?[a-z][\w=-]*", verb) or (not rest and verb.isascii()):
        guess = f" Did you mean {close[0]}?" if close else ""
        raise InvalidInput(
            f"Nothing was saved: that reads as a command, but is none.{guess}",
            hint=f"{prefix(context)} help lists them. {_AS_A_NOTE}",
        )


def _run(context: Context, name: str, rest: str, scope: str | None) -> str:
    command = _COMMANDS[name]
    # In a note's text, such as `pip install --user`, it is no option.
    option = re.search(r"^--user(?:\s+|$)" if "TEXT" in command.usage else r"(?<!\S)--user(?!\S)", rest)
    if option:
        rest = (rest[: option.start()] + rest[option.end() :]).strip()
        scope = "user"
    if not re.fullmatch(command.pattern, rest, re.DOTALL):
        usage = f"{prefix(context)} {name} {command.usage}".strip()
        raise InvalidInput(f"Usage: {usage}.", hint=_AS_A_NOTE)
    return command.run(Call(context, rest, scope))
