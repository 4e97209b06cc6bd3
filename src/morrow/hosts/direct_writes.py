"""Whether a tool call would write to Morrow's files behind its back.

This points an agent at the right tool. What slips past is still reviewed, as an edit made outside Morrow.
"""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from morrow.config.environment import Environment

REASON = (
    "Morrow's files are not edited directly. Use the morrow MCP server's memory_save tool to add or change"
    " a note, and memory_delete to remove one."
)

SHELL_TOOLS = ("Bash", "PowerShell")
FILE_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")

_PROTECTED = ("drive", "cache", "config.toml", "projects.json", "journal.db", "journal.db-wal")
_PATCHED_FILE = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$"
_WRITES_ALL = frozenset(
    ["rm", "rmdir", "unlink", "mv", "tee", "touch", "truncate", "mkdir", "shred", "patch"]
)
_WRITES_LAST = frozenset(["cp", "install", "rsync", "ln"])
_READING_GIT = frozenset(
    ["log", "show", "diff", "status", "grep", "blame", "ls-files", "ls-tree", "cat-file", "rev-parse", "fsck"]
)


def writes_to_morrow(tool: str, given: Mapping[str, object], environment: Environment) -> bool:
    home = Path(os.path.realpath(environment.home))
    for target in _targets(tool, given, environment):
        path = Path(os.path.realpath(target))
        if path == home or (path.is_relative_to(home) and path.relative_to(home).parts[0] in _PROTECTED):
            return True
    return False


def _targets(tool: str, given: Mapping[str, object], environment: Environment) -> Iterator[Path]:
    command = str(given.get("command") or "")
    if tool in FILE_TOOLS:
        yield _path(str(given.get("file_path") or given.get("notebook_path")), environment.cwd, environment)
    elif tool == "apply_patch" or tool in SHELL_TOOLS:
        yield from (_path(name, environment.cwd, environment) for name in re.findall(_PATCHED_FILE, command))
    # The parser is loaded only for a command that could concern us.
    mentions = environment.home.name in command or "MORROW_HOME" in command
    if tool in SHELL_TOOLS and (mentions or environment.cwd.is_relative_to(environment.home)):
        yield from _shell_targets(command, environment)


def _shell_targets(line: str, environment: Environment) -> Iterator[Path]:
    from morrow.formats.shell import commands

    folder = environment.cwd
    for command in commands(line):
        program, words = command.program, command.words[1:]
        operands = [word for word in words if not word.startswith("-")]
        written = [command.writes] if command.writes and not command.writes.isdigit() else []
        if program in ("cd", "pushd") and operands:
            folder = _path(operands[0], folder, environment)
        elif program in _WRITES_ALL:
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
        yield from (_path(word, folder, environment) for word in written)


def _path(word: str, folder: Path, environment: Environment) -> Path:
    word = re.sub(r"^\$(?:MORROW_HOME\b|\{MORROW_HOME[^}]*\})", lambda _: str(environment.home), word)
    word = re.sub(r"^(?:~(?=/|$)|\$HOME\b|\$\{HOME\})", lambda _: str(environment.user_home), word)
    return folder / word.replace("\0", "")
