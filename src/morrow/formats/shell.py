"""The simple commands that a shell line would run, as opposed to those it only mentions."""

import os
import re
import shlex
from collections.abc import Iterator
from itertools import chain, dropwhile, takewhile
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

MAX_LINE_BYTES = 256 * 1024
MAX_NESTING = 5

_SHELLS = frozenset(["sh", "bash", "zsh", "dash", "ksh"])
_PRINTERS = ("echo", "printf")
# Programs that run their arguments, each with its options that take a value.
_WRAPPERS = {
    "command": "",
    "doas": "u",
    "env": "uC",
    "exec": "a",
    "nice": "n",
    "nohup": "",
    "npx": "p",
    "stdbuf": "ioe",
    "sudo": "ugChp",
    "time": "fo",
    "timeout": "sk",
    "uvx": "p",
    "watch": "n",
    "xargs": "IndLPs",
}
# Two words that run the rest.
_RUNNERS = re.compile(r"(?:uv|poetry|pipenv|pdm) run|(?:bundle|pnpm|npm) exec|python[\d.]* -m")


class Command(NamedTuple):
    """A program with its arguments, unquoted, or a redirection: no words, and the file that it writes."""

    words: tuple[str, ...]
    writes: str = ""

    @property
    def program(self) -> str:
        return os.path.basename(self.words[0]).removesuffix(".exe") if self.words else ""


def commands(line: str, depth: int = 0) -> Iterator[Command]:
    """In source order, inside lists, pipes, substitutions, wrappers such as `sudo`, and `sh -c`."""
    tree = Parser(Language(tree_sitter_bash.language())).parse(
        line.encode("utf-8", "replace")[:MAX_LINE_BYTES]
    )
    nodes = [tree.root_node]
    while nodes:
        node = nodes.pop()
        nodes += reversed(node.named_children)
        if node.type == "command" and node.child_by_field_name("name"):
            for command in _unwrapped(_words(node), depth):
                yield command
                if depth < MAX_NESTING and _runs_its_input(command):
                    yield from commands(_input(node), depth + 1)
        elif node.type == "file_redirect" and any(">" in child.type for child in node.children):
            yield from (
                Command((), _word(target)) for target in node.children_by_field_name("destination")[:1]
            )


def _unwrapped(words: tuple[str, ...], depth: int) -> Iterator[Command]:
    command = Command(words)
    yield command
    if depth >= MAX_NESTING:
        return
    if command.program == "eval":
        yield from commands(" ".join(words[1:]), depth + 1)
    elif command.program in _SHELLS:
        scripts = (
            words[n + 1] for n in range(1, len(words) - 1) if re.fullmatch(r"-[a-z]*c[a-z]*", words[n])
        )
        yield from commands(next(scripts, ""), depth + 1)
    elif command.program in _WRAPPERS and words[:2] != ("command", "-v") and (inner := _wrapped(command)):
        yield from _unwrapped(inner, depth + 1)
    elif command.program == "find":
        for position, word in enumerate(words[:-1]):
            if word in ("-exec", "-execdir"):
                yield from _unwrapped(tuple(takewhile(_is_not_the_end, words[position + 1 :])), depth + 1)
    elif words[2:] and _RUNNERS.fullmatch(f"{command.program} {words[1]}"):
        yield from _unwrapped(_wrapped(Command(words[1:])), depth + 1)


def _wrapped(wrapper: Command) -> tuple[str, ...]:
    words, position, with_value = wrapper.words, 1, _WRAPPERS.get(wrapper.program, "")
    while position < len(words) and re.match(r"-|\w+=|[\d.]+[smhd]?$", words[position]):
        word = words[position]
        position += 2 if len(word) == 2 and word[0] == "-" and word[1] in with_value else 1
    return words[position:]


def _is_not_the_end(word: str) -> bool:
    return word not in (";", "+", "-exec", "-execdir")


def _runs_its_input(command: Command) -> bool:
    return command.program in _SHELLS and all(word.startswith("-") for word in command.words[1:])


def _input(command: Node) -> str:
    """What a command reads, if the line itself holds it: a here-string, a here-document or an `echo`."""
    for child in command.children:
        if child.type == "herestring_redirect":
            return _word(child.children[-1])
    above, before = command.parent, command.prev_named_sibling
    if above and above.type == "pipeline" and before and before.type == "command":
        program, *words = _words(before) or ("",)
        return " ".join(dropwhile(lambda word: word.startswith("-"), words)) if program in _PRINTERS else ""
    # The grammar hangs a here-document on the whole list, and what follows `<<END` on the here-document.
    while above and above.type in ("list", "pipeline"):
        above = above.parent
    for redirect in [above, *above.children] if above and "redirect" in above.type else ():
        for child in redirect.children:
            if child.type == "heredoc_body":
                return (child.text or b"").decode("utf-8", "replace")
    return ""


def _words(command: Node) -> tuple[str, ...]:
    named = (command.children_by_field_name(field) for field in ("name", "argument"))
    return tuple(map(_word, chain.from_iterable(named)))


def _word(node: Node) -> str:
    written = (node.text or b"")[:8192].decode("utf-8", "replace")
    try:
        return " ".join(shlex.split(written)) if re.search(r"""['"\\]""", written) else written
    except ValueError:
        return written
