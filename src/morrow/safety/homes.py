"""Home folders become `~`, so that a note names no account and holds on every machine."""

import re
from pathlib import Path


def contract_homes(text: str, home: Path) -> str:
    """`text` with `home`, and any other account's home folder, written as `~`."""
    if home == home.parent:
        return text
    homes = rf"{re.escape(str(home))}|(?:/home/|/Users/|[A-Za-z]:\\Users\\)(?!linuxbrew|Shared)[\w-]+"
    return re.sub(rf"(?<![\w./~-])(?:{homes})(?![\w-])", "~", text)
