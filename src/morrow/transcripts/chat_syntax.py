"""Whether a prompt is a request to Morrow: `/morrow …`, `$morrow …` or `#note`."""

import re
from typing import NamedTuple

from morrow.transcripts.typed import typed_text

# Compiled when first used, since nearly every prompt is told by its first character.
_COMMAND = r"[/$]morrow(?::morrow)?(?:\s+|$)"
_OPTION = r"--(user|agents)(?:\s+|$)"
_NOTE_WORD = r"(?i)note(?::\s*|\s+(?!that\b|to\b))"
_STARTS_WITH_WORDS = r"[^\W\d_]|[`\"'“]"
_CODE = (
    r"(?:include|import|define|undef|ifn?def|if|elif|else|endif|pragma|error|warning|line|(?:end)?region|using"
    r"|nullable|[Rr]equires|SBATCH|cloud-config)\b|[\da-fA-F]{3}(?:[\da-fA-F]{3})?\b(?<![a-z]{3})|[\w-]+\s*\{"
)


class ChatRequest(NamedTuple):
    text: str
    options: frozenset[str]
    is_note: bool
    """After `#`, no word is a command."""


def parse_request(prompt: str) -> ChatRequest | None:
    prompt = prompt.strip()
    if command := re.match(_COMMAND, prompt):
        return ChatRequest(*_without_options(typed_text(prompt)[command.end() :]), is_note=False)
    if not prompt.startswith("#"):
        return None
    text = typed_text(prompt)[1:]
    if named := re.match(_NOTE_WORD, text):
        text = text[named.end() :]
    elif not (re.match(_OPTION, text) or _reads_as_note(text)):
        return None
    return ChatRequest(*_without_options(text), is_note=True)


def _reads_as_note(text: str) -> bool:
    """One line of words. A heading, `#123`, `#include`, a colour, a shebang or pasted code is not."""
    is_sentence = " " in text or not text.isascii()
    return (
        is_sentence
        and "\n" not in text
        and bool(re.match(_STARTS_WITH_WORDS, text))
        and not re.match(_CODE, text)
    )


def _without_options(text: str) -> tuple[str, frozenset[str]]:
    """Only those that come first: a note may well say `pip install --user`."""
    options, position = set(), 0
    while option := re.compile(_OPTION).match(text, position):
        options.add(option[1])
        position = option.end()
    return text[position:].strip(), frozenset(options)
