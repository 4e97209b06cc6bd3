"""What Morrow takes from its process: variables and folders."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from morrow.model.change import Actor

# What each host sets for the shell commands that its model runs: marks, then the session's id.
HOST_VARIABLES = {
    "claude": (("CLAUDECODE",), "CLAUDE_CODE_SESSION_ID"),
    "codex": (("CODEX_SESSION_ID", "CODEX_THREAD_ID", "CODEX_SANDBOX"), "CODEX_SESSION_ID"),
    "gemini": (("GEMINI_CLI",), ""),
    "opencode": (("OPENCODE", "OPENCODE_PID"), "OPENCODE_SESSION_ID"),
}
HOSTS = tuple(HOST_VARIABLES)


class Environment(NamedTuple):
    home: Path
    user_home: Path
    cwd: Path
    variables: Mapping[str, str]

    @property
    def default_home(self) -> Path:
        return self.user_home / ".morrow"

    @property
    def timing(self) -> bool:
        return self.variables.get("MORROW_TIMING", "0") not in ("", "0")

    @property
    def dreaming(self) -> bool:
        """Whether this process serves a host that a dream started."""
        return bool(self.variables.get("MORROW_DREAMING"))

    def shell_actor(self, via: str) -> Actor:
        """The owner, unless a host's shell started this process."""
        for host, (marks, session) in HOST_VARIABLES.items():
            if any(self.variables.get(mark) for mark in marks):
                return Actor("agent", host, self.variables.get(session, ""))
        return Actor("owner", via)


def read_environment(home: str | Path | None = None, cwd: str | Path | None = None) -> Environment:
    chosen = home or os.environ.get("MORROW_HOME") or "~/.morrow"
    return Environment(
        home=Path(os.path.abspath(os.path.expanduser(chosen))),
        user_home=Path.home(),
        cwd=Path(os.path.realpath(os.path.expanduser(cwd or os.curdir))),
        variables=os.environ,
    )
