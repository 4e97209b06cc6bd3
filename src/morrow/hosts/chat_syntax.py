"""Whether a prompt is a request to Morrow: `/morrow …`, `$morrow …` or `#note`."""

import re
from typing import NamedTuple

from morrow.transcripts.typed import typed_text

_COMMAND = re.compile(r"[/$]morrow(?::morrow)?(?:\s+|$)")
_OPTION = re.compile(r"--(user|agents)(?:\s+|$)")
_NOTE_WORD = re.compile(r"(?i)note(?::\s*|\s+(?!that\b|to\b))")
_STARTS_WITH_WORDS = re.compile(r"[^\W\d_]|[`\"'“]")
_CODE = re.compile(
    r"(?:include|import|define|undef|ifn?def|if|elif|else|endif|pragma|error|warning|line|(?:end)?region|using"
    r"|nullable|[Rr]equires|SBATCH|cloud-config)\b|[\da-fA-F]{3}(?:[\da-fA-F]{3})?\b(?<![a-z]{3})|[\w-]+\s*\{"
)


class Request(NamedTuple):
    text: str
    options: frozenset[str]
    is_note: bool
    """After `#`, no word is a command."""


def parse_request(prompt: str) -> Request | None:
    prompt = prompt.strip()
    if command := _COMMAND.match(prompt):
        return Request(*_without_options(typed_text(prompt)[command.end() :]), is_note=False)
    if not prompt.startswith("#"):
        return None
    text = typed_text(prompt)[1:]
    if named := _NOTE_WORD.match(text):
        text = text[named.end() :]
    elif not (_OPTION.match(text) or _reads_as_note(text)):
        return None
    return Request(*_without_options(text), is_note=True)


def _reads_as_note(text: str) -> bool:
    """One line of words. A heading, `#123`, `#include`, a colour, a shebang or pasted code is not."""
    is_sentence = " " in text or not text.isascii()
    return is_sentence and "\n" not in text and bool(_STARTS_WITH_WORDS.match(text)) and not _CODE.match(text)


def _without_options(text: str) -> tuple[str, frozenset[str]]:
    """Only those that come first: a note may well say `pip install --user`."""
    options, position = set(), 0
    while option := _OPTION.match(text, position):
        options.add(option[1])
        position = option.end()
    return text[position:].strip(), frozenset(options)
