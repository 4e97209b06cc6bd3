"""Starting another Morrow process, and stopping a program that was started in a session of its own."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

from morrow import search_path


def python_command() -> list[str]:
    """The words that start a Python with this Morrow, whatever modules the working folder and `PYTHONPATH` hold."""
    isolation = ["-P"] if search_path.is_needed() else ["-E", "-P"]
    return [sys.executable, *isolation]


def morrow_command() -> list[str]:
    return [*python_command(), "-m", "morrow"]


def kill_with_children(pid: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
    else:
        # macOS answers with EPERM when only zombies are left.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
