"""The patch format in which Codex and OpenCode edit files."""

import re

_PATCHED_FILE = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): ([^\r\n]+)"


def patched_files(text: str) -> tuple[str, ...]:
    return tuple(map(str.strip, re.findall(_PATCHED_FILE, text))) if "*** " in text else ()
