"""One of a host's settings files, JSON or TOML: edited as plain data, written back with the least change."""

import contextlib
import copy
import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tomlkit.exceptions import TOMLKitError

from morrow.hosts.wiring import json_text, toml_text
from morrow.hosts.wiring.values import BadSettings, FileChange

Table = dict[str, Any]
BOM = "\ufeff"


class SettingsFile:
    def __init__(self, path: Path, *, allows_bom: bool = True, allows_comments: bool = False) -> None:
        self.path = path
        self._is_toml = path.suffix == ".toml"
        self._allows_bom = allows_bom
        self._allows_comments = allows_comments
        self._before = self._read()
        text = self._decoded()
        self.has_bom = text.startswith(BOM)
        self._newline = "\r\n" if 0 < text.count("\n") == text.count("\r\n") else "\n"
        self._text = text.removeprefix(BOM).replace(self._newline, "\n")
        self._original = self._parsed()
        self.data = copy.deepcopy(self._original)
        self.edits: list[str] = []
        """What was changed, in words that hold none of the owner's values."""

    def get(self, *keys: str, like: Any) -> Any:
        """The value under `keys`, which must have the type of `like`; `like` itself when there is none."""
        value = self.get(*keys[:-1], like={}).get(keys[-1], like) if keys else self.data
        if not isinstance(value, type(like)):
            raise self.malformed(f"has the wrong kind of value under {'.'.join(keys)}")
        return value

    def put(self, *keys: str, value: Any, edit: str) -> None:
        """Set a value, or delete it with None, and note `edit` if that is a change."""
        if self.get(*keys[:-1], like={}).get(keys[-1]) == value:
            return
        parent = self.data
        for key in keys[:-1]:
            parent = parent.setdefault(key, {})
        if value is None:
            del parent[keys[-1]]
        else:
            parent[keys[-1]] = value
        if edit not in self.edits:
            self.edits.append(edit)

    def filled(self) -> list[list[str]]:
        """The keys of each container that was there, empty, and now is not; `[]` is the file itself."""
        return [] if self._before is None else list(_filled(self._original, self.data, []))

    def change(self, keep_empty: Sequence[list[str]] = ()) -> FileChange | None:
        """The edits as bytes. What they emptied goes, the file included, unless it is in `keep_empty`."""
        _prune(self._original, self.data, [], keep_empty)
        if not self.edits:
            return None
        text = self._patched()
        bom = BOM if self.has_bom and self._allows_bom else ""
        after: bytes | None = (bom + text.replace("\n", self._newline)).encode("utf-8")
        if text.strip() in ("", "{}") and [] not in keep_empty and not self.path.is_symlink():
            after = None
        summary = "; ".join(self.edits)
        return FileChange(self.path, self._before, after, f"{summary[0].upper()}{summary[1:]}.")

    def malformed(self, fault: str) -> BadSettings:
        return BadSettings(f"{self.path} {fault}.", hint="It was left as it is. Mend it and try again.")

    def _read(self) -> bytes | None:
        try:
            return current_bytes(self.path)
        except OSError as error:
            raise self.malformed(f"cannot be read ({error.strerror})") from None

    def _decoded(self) -> str:
        try:
            return (self._before or b"").decode("utf-8")
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise self.malformed(f"is not UTF-8 at line {line}") from None

    def _parsed(self) -> Table:
        text = json_text.blanked(self._text) if self._allows_comments else self._text
        if not self._text.strip():
            return {}
        # A parser's own message may quote the file, so only its line number is used.
        try:
            data = tomllib.loads(text) if self._is_toml else json.loads(text)
        except json.JSONDecodeError as error:
            raise self.malformed(f"is not valid JSON at line {error.lineno}") from None
        except tomllib.TOMLDecodeError as error:
            place = re.search(r"\(at line (\d+), column \d+\)$", str(error))
            line = place[1] if place else len(self._text.splitlines())
            raise self.malformed(f"is not valid TOML at line {line}") from None
        if not isinstance(data, dict):
            raise self.malformed("does not start a JSON object at line 1")
        return data

    def _patched(self) -> str:
        if not self._is_toml:
            return json_text.patched(self._text, self._original, self.data)
        with contextlib.suppress(TOMLKitError):
            text = toml_text.patched(self._text, self._original, self.data)
            if toml_text.holds(text, self.data):
                return text
        raise BadSettings(
            f"{self.path} is laid out in a way that Morrow cannot safely edit.",
            hint="It was left as it is. Write its inline or dotted tables as [sections] and try again.",
        )


def current_bytes(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def _filled(old: Any, new: Any, keys: list[str]) -> Iterator[list[str]]:
    if old in ({}, []) and new:
        yield keys
    elif isinstance(old, dict) and old != new:
        for key, value in old.items():
            yield from _filled(value, new.get(key), [*keys, key])


def _prune(old: Table, new: Table, keys: list[str], keep: Sequence[list[str]]) -> None:
    for key in [key for key in new if key in old and new[key] != old[key]]:
        if isinstance(new[key], dict):
            _prune(old[key], new[key], [*keys, key], keep)
        if new[key] in ({}, []) and [*keys, key] not in keep:
            del new[key]
