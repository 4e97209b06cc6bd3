"""Stopping a program that was started in a session of its own."""

import os
import signal
import subprocess
import sys
from contextlib import suppress


def kill_with_children(pid: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
    else:
        # macOS answers with EPERM when only zombies are left.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
