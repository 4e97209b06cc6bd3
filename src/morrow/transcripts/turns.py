"""Turns made from what a host recorded, by the same rules for every host."""

import re
import shlex
from collections import OrderedDict
from collections.abc import Iterator
from typing import TypeVar

from morrow.formats.patch import patched_files
from morrow.stores.times import utc
from morrow.transcripts.records import mapping, string, texts
from morrow.transcripts.session import Skipped, Turn
from morrow.transcripts.typed import typed_text, without_memory

TOOL_TEXT_LENGTH = 2000
MIN_COMMAND_WORDS = 4

Value = TypeVar("Value")

_CUT = "\n[…]\n"
_SHELLS = frozenset(
    ["bash", "powershell", "shell", "shell_command", "exec_command", "container.exec", "run_shell_command"]
)
_WRITERS = frozenset(["write", "edit", "multiedit", "notebookedit", "write_file", "replace"])
_PATH_KEYS = ("file_path", "filePath", "notebook_path", "absolute_path", "path")
_MEMORY_TOOL = re.compile(r"(?:^|[_.])(?:morrow[_.]|memory_(?:save|propose|search|list|read|delete)$)")
_MEMORY_FOLDER = re.compile(r"\.morrow[/\\]")
# How a guard or a hold begins its reason, after the host's own words on the denial.
_STOPPED_BY_RULE = re.compile(r"(?s).{0,200}morrow-memory(?:>|&gt;)\s+Not run\b")
_BEFORE_PROGRAM = re.compile(
    r"-.*|\w+=.*|[\d.]+[sm]?|uvx?|pipx|poetry|tool|run|python[\d.]*|(?:ba|z)?sh|env|exec|sudo|nice|time(?:out)?"
    r"|xargs|if|then|else|do|!|\{"
)


class Recent(OrderedDict[str, Value]):
    """The newest few thousand entries, so that memory stays flat however long the session is."""

    def __setitem__(self, key: str, value: Value) -> None:
        super().__setitem__(key, value)
        if len(self) > 2048:
            self.popitem(last=False)


def human_turn(content: object, time: object, skipped: Skipped) -> Iterator[Turn]:
    """One turn, or none when no human typed any of `content`."""
    if text := "\n".join(filter(None, map(typed_text, texts(content)))):
        yield Turn("human", text, utc(time))
    else:
        skipped["injected"] += 1


def command_turn(arguments: str, time: object, skipped: Skipped) -> Iterator[Turn]:
    """The human's turn, if a sentence follows a slash command. A word or two are only its options."""
    is_sentence = len(arguments.split(maxsplit=MIN_COMMAND_WORDS)) >= MIN_COMMAND_WORDS
    return human_turn(arguments if is_sentence else "", time, skipped)


def agent_turn(text: str, time: object) -> Iterator[Turn]:
    if text := without_memory(text).strip():
        yield Turn("agent", text, utc(time))


def tool_call(name: str, arguments: object, call_id: object = "") -> Turn:
    """A tool turn that still lacks its result."""
    given = mapping(arguments)
    kind = name.lower()
    command = _command(given.get("command") or given.get("cmd")) if kind in _SHELLS else ""
    path = next((string(given[key]) for key in _PATH_KEYS if key in given), "")
    files = [path] if path and kind in _WRITERS else []
    patch = string(given.get("input") or given.get("patchText") or arguments) if "patch" in kind else command
    if "*** Begin Patch" in patch:
        files = list(patched_files(patch))
    memory = bool(_MEMORY_TOOL.search(kind)) or _uses_morrow(command) or bool(_MEMORY_FOLDER.search(path))
    written = tuple(dict.fromkeys(files))
    return Turn(
        "tool", "", tool=name, command=cut(command), files=written, memory=memory, call_id=string(call_id)
    )


def tool_turn(call: Turn, result: str, time: object, *, failed: bool) -> Turn:
    text = cut(without_memory(result).strip())
    if _STOPPED_BY_RULE.match(result):
        call, failed = call._replace(memory=True), True
    return call._replace(text=text, time=utc(time), failed=failed, files=() if failed else call.files)


def refusal_turns(call: Turn, refusal: str, reason: str, time: object, skipped: Skipped) -> Iterator[Turn]:
    """A call that the human refused, in the host's words, and the reason that they typed."""
    yield tool_turn(call, refusal, time, failed=True)
    yield from human_turn(reason, time, skipped)


def cut(text: str) -> str:
    """The head and tail of a long text. No word or key block is split: half a secret escapes masking."""
    if len(text) <= TOOL_TEXT_LENGTH:
        return text
    half = (TOOL_TEXT_LENGTH - len(_CUT)) // 2
    head = _whole_words(text[half - 1 :: -1])[::-1]
    tail = _whole_words(text[-half:])
    before, begin, block = head.rpartition("-----BEGIN ")
    if begin and "-----END " not in block:
        head = before
    block, end, after = tail.partition("-----END ")
    if end and "-----BEGIN " not in block:
        tail = after.partition("-----")[2]
    return head.rstrip() + _CUT + tail.lstrip()


def _whole_words(piece: str) -> str:
    """`piece` from its first whole line, which keeps a value with its label, or else whole word."""
    gap = re.search(r"\n", piece[: len(piece) // 2]) or re.search(r"\s", piece)
    return piece[gap.end() :] if gap else ""


def _command(command: object) -> str:
    words = texts(command)
    if isinstance(command, str) or (len(words) == 3 and words[1] in ("-c", "-lc", "-Command")):
        return "".join(words[-1:])
    return shlex.join(words)


def _uses_morrow(command: str) -> bool:
    if "morrow" not in command:
        return False
    for simple_command in re.split(r"[;&|()`\n]", command):
        names = (re.split(r"[/\\]", word)[-1] if "=" not in word else word for word in _words(simple_command))
        if next((n for n in names if not _BEFORE_PROGRAM.fullmatch(n)), "") in ("morrow", "morrow.exe"):
            return True
    return bool(_MEMORY_FOLDER.search(command))


def _words(command: str) -> list[str]:
    return [word.strip("'\"") for word in command.split()]
