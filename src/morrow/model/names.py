"""Note names. A valid name is one file name on every system, so it cannot leave its folder."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import count

from morrow.model.errors import InvalidInput

MAX_NAME_BYTES = 200
SLUG_LENGTH = 48

_FORBIDDEN = frozenset('<>:"/\\|?*[]')
_RESERVED = frozenset(
    ["memory", "con", "prn", "aux", "nul", *(f"{port}{n}" for port in ("com", "lpt") for n in range(1, 10))]
)


def name_key(name: str) -> str:
    """What is the same for two names that are one file on macOS and Windows."""
    return unicodedata.normalize("NFC", name).casefold()


def safe_name(wanted: str) -> str:
    """The valid name nearest to `wanted`."""
    name = "".join(c if c.isprintable() and c not in _FORBIDDEN else "-" for c in wanted)
    name = name.encode("utf-8")[:MAX_NAME_BYTES].decode("utf-8", "ignore").lstrip(".- ").rstrip(". ")
    device = name_key(name).partition(".")[0]
    return f"note-{name}".rstrip("-") if not name or device in _RESERVED else name


def checked_name(name: str) -> str:
    name = name.removesuffix(".md")
    if safe_name(name) != name:
        raise InvalidInput(
            "That cannot be a name: it must be a plain file name of at most "
            f"{MAX_NAME_BYTES} bytes, and not a reserved one such as MEMORY.",
            hint="Use letters, digits and dashes, as in staging-deploys.",
        )
    return name


def name_words(text: str) -> list[str]:
    """The words of `text` as they stand in a name that is made from it."""
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text).lower().replace("'", ""))


def numbered(name: str) -> Iterator[str]:
    """`name`, `name-2`, `name-3` and so on."""
    return (f"{name}-{number}" if number > 1 else name for number in count(1))


def slug(text: str) -> str:
    """A short name made of the first words of `text`."""
    name = "-".join(name_words(text[:400])[:7])
    if len(name) > SLUG_LENGTH:
        name = name[: SLUG_LENGTH + 1].rpartition("-")[0] or name[:SLUG_LENGTH]
    return safe_name(name)
