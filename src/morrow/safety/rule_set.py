"""The maintained rule set (Kingfisher), used for scanning only: its validation would call providers.

Loading it costs more than the rest of a command, so it waits until a text could match one of its rules.
`hints.json` says what that takes: for each rule, how many letters and digits a match must have in a row,
words of which it must hold one, and loose shapes that it must all hold. It is derived from the rules' patterns.
"""

import json
import re
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from morrow.safety.cues import CueWords
from morrow.safety.rules import SecretSpan
from morrow.safety.values import is_literal
from morrow.safety.view import ELLIPSIS

if TYPE_CHECKING:
    import kingfisher_sdk

HINTS = Path(__file__).with_name("hints.json")

# Some rules take quadratic time, so long texts go in windows that overlap by more than any token's length.
_WINDOW = 16_384
_OVERLAP = 4_096
# The rule set hides the second half of a pair. Most are public ids; these are not.
_SECRET_PARTNER = r"(?:secret|passphrase|security-token|secret-access-key)$"
# A shape that is so many characters of one class in a row.
_ONE_RUN = re.compile(r"(\[[^][]*\])\{(\d+)\}")
_AS_BYTES = re.ASCII | re.DOTALL
_TOKEN = r"(?=[A-Za-z+/_-]{0,15}\d|[A-Za-z+/]{32})[\w+/-]{16,}=*"

_loaded: "kingfisher_sdk.Scanner | None" = None


class _Hint(NamedTuple):
    unbroken: int
    shapes: tuple[str, ...]


def find_by_rule_set(text: str, cache_folder: Path | None) -> Iterator[SecretSpan]:
    """Every secret that the rule set sees in `text`; hits may overlap."""
    for start in range(0, max(len(text) - _OVERLAP, 1), _WINDOW - _OVERLAP):
        window = text[start : start + _WINDOW]
        if _loaded or could_match(window):
            for hit in _scan(_load(cache_folder), window):
                yield SecretSpan(start + hit.start, start + hit.end, hit.kind)


def could_match(text: str) -> bool:
    """False only if the installed rule set can find no secret in `text`."""
    # The rule set reads bytes, and knows only the ASCII letters' cases.
    folded = text.encode("utf-8").lower()
    written = folded.decode("latin-1")
    cues, hints = _hints()

    @cache
    def has_run(characters: str, length: int) -> bool:
        return b"\1" * length in folded.translate(_members(characters))

    @cache
    def has_shape(shape: str) -> bool:
        run = _ONE_RUN.fullmatch(shape)
        return has_run(run[1], int(run[2])) if run else re.search(shape, written, _AS_BYTES) is not None

    cued = {hint for word in cues.found_in(written) for hint in hints[word]}
    return any(has_run("[0-9a-z]", hint.unbroken) and all(map(has_shape, hint.shapes)) for hint in cued)


def is_secret(rule_id: str, *, visible: bool) -> bool:
    return visible or re.search(_SECRET_PARTNER, rule_id) is not None


@cache
def _hints() -> tuple[CueWords, dict[str, list[_Hint]]]:
    """The hints by each of their words. Another release has other rules, so then any text could match."""
    derived = json.loads(HINTS.read_text(encoding="utf-8"))
    # Importing the package, or importlib.metadata, just to ask its version would cost 20 ms.
    package = find_spec("kingfisher_sdk")
    record = f"kingfisher_secret_scanner-{derived['version']}.dist-info"
    is_current = package and package.origin and Path(package.origin).parent.with_name(record).is_dir()
    by_word: dict[str, list[_Hint]] = {}
    for unbroken, words, shapes in derived["hints"] if is_current else [(0, [""], [])]:
        hint = _Hint(unbroken, tuple(shapes))
        for word in words:
            by_word.setdefault(word, []).append(hint)
    return CueWords(by_word), by_word


@cache
def _members(characters: str) -> bytes:
    """For `bytes.translate`: 1 for each byte in the class `characters`, and 0 for any other."""
    member = re.compile(characters, _AS_BYTES)
    return bytes(bool(member.match(chr(code))) for code in range(256))


def _load(cache_folder: Path | None) -> "kingfisher_sdk.Scanner":
    global _loaded  # noqa: PLW0603
    if _loaded is None:
        from kingfisher_sdk import Rules, Scanner

        # With no policy it obeys no "ignore" comment. Base64 is decoded by our caller, for all rules.
        _loaded = Scanner(Rules(cache_dir=cache_folder), base64=False)
    return _loaded


def _scan(scanner: "kingfisher_sdk.Scanner", text: str) -> Iterator[SecretSpan]:
    data = text.encode("utf-8")
    for finding in scanner.scan(data):
        if not is_secret(finding.rule_id, visible=finding.visible):
            continue
        start, end = (
            len(data[: finding.location[edge]].decode("utf-8", "ignore"))
            for edge in ("start_offset", "end_offset")
        )
        kind = re.sub(r"^betterleaks\.|^veles\.secrets/|\.\d+$", "", finding.rule_id)
        yield from _narrowed(SecretSpan(start, end, kind), text)


def _narrowed(hit: SecretSpan, text: str) -> Iterator[SecretSpan]:
    """The secret parts of a finding, without user names, stand-ins, masks or the quotes that JSON needs."""
    start, end, kind = hit
    if kind == "curl-auth-user":
        start = text.find(":", start, end) + 1 or start
    value = text[start:end].strip("\"'")
    is_generic = kind.startswith(("curl-", "generic-"))
    if '"' in value or ELLIPSIS in value:
        yield from (SecretSpan(*run.span(), kind) for run in re.compile(_TOKEN).finditer(text, start, end))
    elif value and (not is_generic or (is_literal(value) and value[0] not in ",:]}")):
        start = text.index(value, start)
        yield SecretSpan(start, start + len(value), kind)
