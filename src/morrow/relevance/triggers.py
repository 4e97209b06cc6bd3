"""What calls for a note: its cues, and with no model's help, the files, commands and activities that it names."""

import re
from collections.abc import Iterator
from itertools import islice

from morrow.model.note import SHORT_BODY_BYTES, Note
from morrow.model.rule_wording import reads_as_rule
from morrow.relevance.activities import spoken_of
from morrow.relevance.matching import (
    ANY_ERROR,
    ANY_FILE,
    EVERYDAY_PROGRAMS,
    activity_handle,
    command_handle,
    narrowness,
    plain_words,
)
from morrow.relevance.paths import extension_of, packages_of, paths_in
from morrow.search.document import Trigger

MAX_NAMED = 60
_SCANNED_CHARACTERS = 30_000
_CODE = r"(?s)```(?:bash|sh|shell|zsh|console)?\n(.*?)```|```.*?```|`([^`\n]+)`"


def triggers_of(note: Note) -> tuple[Trigger, ...]:
    text = _wording(note)
    files = [path for path in paths_in(text) if extension_of(path)][:MAX_NAMED]
    return (
        *_cue_triggers(note),
        *(Trigger(path.rpartition("/")[2].lower(), "named_file", path) for path in files),
        *(
            Trigger(_command_handle(line), "named_command", line)
            for line in islice(_commands(text), MAX_NAMED)
        ),
        *(Trigger(activity_handle(name), "activity", name) for name in _activities_ruled(note)),
    )


def cue_text(note: Note) -> str:
    """The cues as words to be found by, without those that would match anything."""
    patterns = (trigger.pattern for trigger in _cue_triggers(note) if narrowness(trigger) == 1)
    return "\n".join([*patterns, *note.cues.prompts])


def packages_named(note: Note) -> set[str]:
    return packages_of([*note.cues.files, *note.cite, *paths_in(_wording(note))])


def _cue_triggers(note: Note) -> Iterator[Trigger]:
    yield from (Trigger(_glob_handle(glob), "file_cue", glob) for glob in note.cues.files)
    yield from (Trigger(_command_handle(line), "command_cue", line) for line in note.cues.commands)
    yield from (Trigger(ANY_ERROR, "error_cue", fragment) for fragment in note.cues.errors)


def _activities_ruled(note: Note) -> list[str]:
    """What a rule is for. A long note from an agent mentions much in passing, so only its type can make it one."""
    is_short = len(note.body) <= SHORT_BODY_BYTES
    if not reads_as_rule(note.type, note.description if is_short or note.verified else ""):
        return []
    return spoken_of(f"{note.name} {note.description} {note.body if is_short and note.verified else ''}")


def _wording(note: Note) -> str:
    return f"{note.description}\n{note.body[:_SCANNED_CHARACTERS]}"


def _glob_handle(glob: str) -> str:
    """A glob's last part without a wildcard, or else its extension."""
    if "," in glob:
        return ANY_FILE
    plain = [part for part in glob.split("/") if part.strip(".") and not re.search(r"[*?[\\!]", part)]
    if plain:
        return plain[-1].lower()
    return ANY_FILE + extension_of(glob)


def _command_handle(line: str) -> str:
    """A command's subcommand if it has one, since `git` is in every other line."""
    words = plain_words(line)[:2]
    return command_handle(words[-1]) if words else ANY_FILE


def _commands(text: str) -> Iterator[str]:
    """The program and subcommand of each command that stands in a code span or a shell block."""
    for block, span in re.findall(_CODE, text):
        code = block or span
        # Most spans hold one name.
        for line in re.split(r"&&|[|;\n]", code) if " " in code else ():
            named = re.match(
                r"\s*(?:\$ )?(gh \w+|[a-z][\w.-]*(?: run| -m)?) (-{0,2}[a-z][\w:-]*)(?!\S)", line
            )
            if named and named[1] not in EVERYDAY_PROGRAMS.split():
                yield f"{named[1]} {named[2]}"
