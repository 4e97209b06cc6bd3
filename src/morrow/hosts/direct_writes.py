"""Whether a tool call would write to Morrow's files behind its back.

This points an agent at the right tool. What slips past is still reviewed, as an edit made outside Morrow.
"""

import os
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from morrow.config.drives import DRIVES_FOLDER
from morrow.config.environment import CHECKOUTS_FOLDER, Environment
from morrow.hosts.tools import ToolCall, path_of

REASON = (
    "Morrow's files are not edited directly. Use the morrow MCP server's memory_save tool to add or change"
    " a note, and memory_delete to remove one."
)

_IN_A_REPOSITORY = ((".morrow", "memory"), (".morrow", "config.toml"))
_WRITES_ALL = frozenset(
    ["rm", "rmdir", "unlink", "mv", "tee", "touch", "truncate", "mkdir", "shred", "patch"]
)
_CMDLETS_THAT_WRITE = frozenset(
    ["set-content", "add-content", "clear-content", "out-file", "new-item", "remove-item", "move-item", "del"]
)
_WRITES_LAST = frozenset(["cp", "install", "rsync", "ln", "copy-item"])
_READING_GIT = frozenset(
    ["log", "show", "diff", "status", "grep", "blame", "ls-files", "ls-tree", "cat-file", "rev-parse", "fsck"]
)


def writes_to_morrow(call: ToolCall, environment: Environment) -> bool:
    base = Path(os.path.realpath(environment.base))
    targets = (Path(os.path.realpath(target)) for target in _targets(call, environment))
    return any(_is_protected(target, base, environment.cwd) for target in targets)


def _is_protected(path: Path, base: Path, session_folder: Path) -> bool:
    """All of a home is Morrow's, but for the checkouts, and for a project that the owner keeps there."""
    if path.is_relative_to(base):
        top = _top_name(path, base)
        is_project = session_folder.is_relative_to(base / top) and top not in ("", "drive", "cache")
        if top != CHECKOUTS_FOLDER and not is_project:
            return True
        path = path.relative_to(base)
    return any(pair in _IN_A_REPOSITORY for pair in pairwise(path.parts))


def _top_name(path: Path, base: Path) -> str:
    """The first name in `path` below its home; "" for a home itself. A named drive is a whole home of its own."""
    parts = path.relative_to(base).parts
    return next(iter(parts[2:] if parts[:1] == (DRIVES_FOLDER,) else parts), "")


def _targets(call: ToolCall, environment: Environment) -> Iterator[Path]:
    yield from (path_of(name, call.folder, environment) for name in call.writes)
    # The parser is loaded only for a command that could concern us.
    mentions = any(name in call.command for name in (environment.base.name, ".morrow", "MORROW_HOME"))
    if call.command and (mentions or call.folder.is_relative_to(environment.base)):
        yield from _shell_targets(call, environment)


def _shell_targets(call: ToolCall, environment: Environment) -> Iterator[Path]:
    from morrow.formats.shell import commands

    folder = call.folder
    for command in commands(call.command, call.shell):
        program = command.program
        words = command.words[1:]
        operands = [word for word in words if not word.startswith("-")]
        written = [command.writes] if command.writes and not command.writes.isdigit() else []
        if program in ("cd", "pushd", "set-location") and operands:
            folder = path_of(operands[0], folder, environment)
        elif program in _WRITES_ALL or program in _CMDLETS_THAT_WRITE:
            written = operands
        elif program in _WRITES_LAST:
            written = operands[-1:]
        elif program in ("sed", "perl") and any(re.match(r"-[a-zA-Z]*i|--in-place", word) for word in words):
            written = operands[1:]
        elif program == "dd":
            written = [word.removeprefix("of=") for word in words if word.startswith("of=")]
        elif program == "find" and "-delete" in words:
            written = operands[:1]
        elif program == "git" and not _READING_GIT.intersection(operands):
            written = [operands[0] if words[:1] == ("-C",) and operands else "."]
        yield from (path_of(word, folder, environment) for word in written)
