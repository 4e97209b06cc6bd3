"""The simple commands that a shell line would run, as opposed to those it only mentions."""

import os
import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

MAX_LINE_BYTES = 256 * 1024
MAX_NESTING = 5

_SHELLS = frozenset(["sh", "bash", "zsh", "dash", "ksh"])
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
        return os.path.basename(self.words[0]) if self.words else ""


def commands(line: str, depth: int = 0) -> Iterator[Command]:
    """In source order, inside lists, pipes, substitutions, wrappers such as `sudo`, and `sh -c`."""
    tree = Parser(Language(tree_sitter_bash.language())).parse(
        line.encode("utf-8", "replace")[:MAX_LINE_BYTES]
    )
    nodes = [tree.root_node]
    while nodes:
        node = nodes.pop()
        nodes += reversed(node.named_children)
        if node.type == "command" and (name := node.child_by_field_name("name")):
            yield from _unwrapped(tuple(map(_word, [name, *node.children_by_field_name("argument")])), depth)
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
    elif words[2:] and _RUNNERS.fullmatch(f"{command.program} {words[1]}"):
        yield from _unwrapped(_wrapped(Command(words[1:])), depth + 1)


def _wrapped(wrapper: Command) -> tuple[str, ...]:
    words, position, with_value = wrapper.words, 1, _WRAPPERS.get(wrapper.program, "")
    while position < len(words) and re.match(r"-|\w+=|[\d.]+[smhd]?$", words[position]):
        word = words[position]
        position += 2 if len(word) == 2 and word[0] == "-" and word[1] in with_value else 1
    return words[position:]


def _word(node: Node) -> str:
    written = (node.text or b"")[:8192].decode("utf-8", "replace")
    try:
        return " ".join(shlex.split(written)) if re.search(r"""['"\\]""", written) else written
    except ValueError:
        return written
