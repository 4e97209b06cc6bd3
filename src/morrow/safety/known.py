"""The secrets this machine is known to hold: values in the environment and in a project's .env files."""

import re
from collections.abc import Mapping
from pathlib import Path


def known_secrets(environ: Mapping[str, str], project_root: Path) -> frozenset[str]:
    """Long, random-looking values of variables that are named like secrets."""
    pairs: list[tuple[str, str | None]] = list(environ.items())
    if (project_root / ".env").is_file():
        from dotenv import dotenv_values

        pairs += dotenv_values(project_root / ".env", interpolate=False).items()
    return frozenset(
        value
        for name, value in pairs
        if value and len(value) > 11 and re.search("KEY|TOKEN|SECRET|PASS", name)
    )
