"""The folder that decides a session's project and drive, wherever the agent's shell has moved since."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from morrow.config.checkout import find_checkout
from morrow.config.environment import Environment
from morrow.hosts.answer import Payload
from morrow.model.hosts import Host
from morrow.service.base.context import Context

# Under the top home, since the drive is not known until the folder is.
_RECORDS = "cache/session-folders"
_NAME_BYTES = 100
_KEPT_DAYS = 30
_DAY_SECONDS = 24 * 3600


def session_context(host: Host, payload: Payload, open_in: Callable[[str | Path | None], Context]) -> Context:
    """The event's context, which `open_in` makes for a folder."""
    cwd = payload.get("cwd")
    shell = open_in(cwd if isinstance(cwd, str) else None)
    folder = _session_folder(host, payload, shell.environment)
    return shell if folder == shell.environment.cwd else open_in(folder)


def _session_folder(host: Host, payload: Payload, shell: Environment) -> Path:
    """Where the session started. In another worktree of that repository, it goes on there."""
    if not host.cwd_follows_shell:
        return shell.cwd
    named = shell.variables.get(host.folder_variable) or _recorded(payload, shell)
    started = Path(os.path.realpath(named)) if os.path.isdir(named) else shell.cwd
    if started == shell.cwd:
        return shell.cwd
    there, here = (find_checkout(folder, shell.user_home) for folder in (started, shell.cwd))
    if there and here and there.common_folder == here.common_folder and there.root != here.root:
        return shell.cwd
    return started


def record_session_folder(host: Host, payload: Payload, environment: Environment) -> None:
    """Keep the folder of a session that starts, for the processes that its host does not tell."""
    if not host.cwd_follows_shell:
        return
    record = _record(payload, environment)
    with suppress(OSError):
        record.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        record.write_bytes(os.fsencode(environment.cwd))
        _sweep_daily(record.parent)


def _sweep_daily(records: Path) -> None:
    """Delete old records. Scripted runs can leave thousands, too many to look at in each session."""
    swept, now = records.with_suffix(".swept"), time.time()
    if not swept.exists() or abs(now - swept.stat().st_mtime) > _DAY_SECONDS:
        swept.touch()
        for record in records.iterdir():
            if record.stat().st_mtime < now - _KEPT_DAYS * _DAY_SECONDS:
                record.unlink()


def _recorded(payload: Payload, environment: Environment) -> str:
    starts_anew = payload.get("hook_event_name") == "SessionStart" and payload.get("source") != "compact"
    if starts_anew or not payload.get("session_id"):
        return ""
    try:
        return os.fsdecode(_record(payload, environment).read_bytes())
    except OSError:
        return ""


def _record(payload: Payload, environment: Environment) -> Path:
    session = str(payload.get("session_id")).encode()
    return environment.base / _RECORDS / session[-_NAME_BYTES:].hex()
