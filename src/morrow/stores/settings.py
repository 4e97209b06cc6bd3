"""Values from other tools' settings files, which are not ours to complain about."""

import json
from collections.abc import Mapping
from pathlib import Path

from morrow.stores import folders


def read_setting(file: Path, key: str) -> object:
    """The value of a top-level key, in JSON or TOML; None when the file or the key is missing or unreadable."""
    try:
        text = file.read_text(encoding="utf-8-sig")
        if file.suffix == ".toml":
            import tomllib

            return tomllib.loads(text).get(key)
        settings = json.loads(text)
    except (OSError, ValueError, RecursionError):
        return None
    return settings.get(key) if isinstance(settings, dict) else None


def claude_memory_is_on(environ: Mapping[str, str], home: Path, root: Path) -> bool:
    if turns_claude_memory_off(environ):
        return False
    files = [root / ".claude/settings.local.json", root / ".claude/settings.json"]
    files.append(folders.claude_folder(environ, home) / "settings.json")
    switches = (read_setting(file, "autoMemoryEnabled") for file in files)
    return next((switch for switch in switches if isinstance(switch, bool)), True)


def turns_claude_memory_off(variables: Mapping[str, object]) -> bool:
    return str(variables.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY")).lower() in ("1", "true")


def codex_memory_is_on(environ: Mapping[str, str], home: Path, root: Path) -> bool:
    features = read_setting(folders.codex_folder(environ, home) / "config.toml", "features")
    return isinstance(features, dict) and features.get("memories") is True
