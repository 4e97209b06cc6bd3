"""What a note's `when` and `guard` match."""

import os
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import pairwise
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from morrow.formats.shell import Command

MAX_ALTERNATIVES = 64

# For these, `git push` is not in `git stash push`: the first operand says what the command does.
_WITH_SUBCOMMANDS = re.compile(
    r"git|gh|npm|pnpm|yarn|bun|pip3?|uv|poetry|cargo|go|brew|apt(?:-get)?|kubectl|helm"
)


def path_matches(globs: str, path: str) -> bool:
    """As in .gitignore, with `{a,b}` and a comma between globs. `path` is relative, with forward slashes."""
    parts = path.split("/")
    for glob in _alternatives(globs):
        anchored = "/" in glob.rstrip("/")
        pattern = glob.removeprefix("./").strip("/").split("/")
        if _starts_with(parts, pattern if anchored else ["**", *pattern]):
            return True
    return False


def guard_matches(guard: str, line: str) -> bool:
    """Whether the shell line would run the guarded command, or each part of a guarded pipeline."""
    # Most lines fail this test, which spares them the parser.
    bare = re.sub(r"""['"\\]""", "", line)
    plain_words = (word for word in guard.split() if re.fullmatch(r"\w[\w.:-]*", word))
    if not all(word in bare for word in plain_words):
        return False
    from morrow.formats.shell import commands

    wanted, run = ([command for command in commands(text) if command.words] for text in (guard, line))
    return bool(wanted) and all(any(_is_instance(command, one) for command in run) for one in wanted)


def _alternatives(globs: str) -> list[str]:
    waiting = [globs]
    done: list[str] = []
    while waiting and len(done) < MAX_ALTERNATIVES:
        glob = waiting.pop()
        if braces := re.search(r"\{([^{}]*)\}", glob):
            waiting += [glob[: braces.start()] + one + glob[braces.end() :] for one in braces[1].split(",")]
        else:
            done.append(glob)
    return [one.strip() for glob in done for one in glob.split(",") if one.strip()]


def _starts_with(parts: list[str], pattern: list[str]) -> bool:
    """Whether the pattern names the path or a folder above it."""
    reached = {0}
    for piece in pattern:
        if piece == "**":
            reached = set(range(min(reached), len(parts) + 1))
        else:
            reached = {n + 1 for n in reached if n < len(parts) and fnmatchcase(parts[n], piece)}
        if not reached:
            return False
    return True


def _is_instance(command: "Command", guarded: "Command") -> bool:
    """The same program with at least the guarded options, in any order, and its operands, in order."""
    if not _same(command.program, guarded.program):
        return False
    (options, operands), (wanted_options, wanted) = _split(command.words), _split(guarded.words)
    if not all(any(_same(option, one) for option in options) for one in wanted_options):
        return False
    if wanted and _WITH_SUBCOMMANDS.fullmatch(command.program) and not _leads(command.words, wanted[0]):
        return False
    rest = iter(operands)
    return all(any(_same(operand, one) for operand in rest) for one in wanted)


def _split(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """Options and operands. `-rf` is `-r` and `-f`; `--env=prod` is `--env` and `prod`."""
    options: list[str] = []
    operands: list[str] = []
    for word in words[1:]:
        name, _, value = word.partition("=")
        if not word.startswith("-"):
            operands.append(word)
        else:
            options += [name] if word.startswith("--") else [f"-{letter}" for letter in name[1:]]
            operands += [value] if value else []
    return options, operands


def _leads(words: Sequence[str], subcommand: str) -> bool:
    """Whether only options, and what may be their values, come before the subcommand."""
    for before, word in pairwise(words):
        if _same(word, subcommand):
            return True
        if not (word.startswith("-") or (before.startswith("-") and "=" not in before)):
            return False
    return False


def _same(word: str, pattern: str) -> bool:
    return os.path.normpath(word) == os.path.normpath(pattern) or fnmatchcase(word, pattern)
