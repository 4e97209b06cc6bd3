"""Finding and masking secrets. Nothing here keeps, logs or sends one."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache as once
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import kingfisher_sdk

MASK = "[secret removed]"


class Secret(NamedTuple):
    kind: str
    start: int
    end: int
    fingerprint: str


@once
def _rule_set(cache: Path | None) -> "kingfisher_sdk.Scanner":
    import kingfisher_sdk

    return kingfisher_sdk.Scanner(kingfisher_sdk.Rules(cache_dir=cache))


class Scanner:
    """Finds secrets. `allowed` holds fingerprints of false alarms; `cache` is a folder for compiled rules."""

    def __init__(self, known: Iterable[str] = (), allowed: Iterable[str] = (), cache: Path | None = None):
        self._known = frozenset(known)
        self._allowed = frozenset(allowed)
        self._cache = cache

    def find(self, text: str) -> list[Secret]:
        kinds = dict.fromkeys(self._known, "known value")
        kinds |= {value: "password" for value in re.findall(r"password is ([^\s\"\\]*\d[^\s\"\\]*)", text)}
        if re.search(r"[\w+/-]{16}", text):
            kinds |= {f.secret: f.rule_id for f in _rule_set(self._cache).scan(text) if f.visible}
        found = [
            Secret(kind, *match.span(), hashlib.sha256(value.encode()).hexdigest()[:8])
            for value, kind in kinds.items()
            for match in re.finditer(re.escape(value), text)
        ]
        return sorted((s for s in found if s.fingerprint not in self._allowed), key=lambda s: s.start)

    def mask(self, text: str) -> str:
        parts, position = [], 0
        for secret in self.find(text):
            if secret.start >= position:
                parts += [text[position : secret.start], MASK]
            position = max(position, secret.end)
        return "".join(parts) + text[position:]
