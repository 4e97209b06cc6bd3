"""Drives an interactive host in tmux.

A step may have, in the order in which they act:

    "if": regex       skip the step unless the screen matches
    "type": text      type it and press Enter
    "keys": [...]     press keys, by their tmux names
    "wait": regex     wait for the screen to match, for at most "timeout" seconds
    "sleep": seconds  let the screen settle before it is captured
"""

import re
import shlex
import subprocess
import time

# The hosts take an Enter that comes straight after text for part of a paste.
PASTE_SECONDS = 0.7


class Terminal:
    def __init__(self, argv, env, cwd):
        self._env, self._cwd = env, cwd
        command = f"{shlex.join(argv)}; echo HOST-EXITED; sleep 600"
        self._tmux("new-session", "-d", "-x", "130", "-y", "60", command)

    def play(self, step):
        """Carry out one step and return the screen after it."""
        if not re.search(step.get("if", ""), self._screen()):
            return self._screen()
        if "type" in step:
            self._tmux("send-keys", "-l", "--", step["type"])
            time.sleep(PASTE_SECONDS)
            self._tmux("send-keys", "Enter")
        for key in step.get("keys", []):
            self._press(key)
        deadline = time.monotonic() + step.get("timeout", 30)
        while not re.search(step.get("wait", ""), self._screen()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"{step['wait']!r} never appeared on this screen:\n{self._screen()}")
            time.sleep(0.2)
        time.sleep(step.get("sleep", 0.7))
        return self._screen()

    def _press(self, key):
        """A dialog drops keys just after it opens, so a key that changes nothing is pressed again."""
        before = self._screen()
        for _ in range(3):
            self._tmux("send-keys", key)
            for _ in range(10):
                time.sleep(0.2)
                if self._screen() != before:
                    return

    def _screen(self):
        return "\n".join(line for line in self._tmux("capture-pane", "-p").splitlines() if line.strip())

    def _tmux(self, *words):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", f"{self._env['TMPDIR']}/tmux", *words]
        return subprocess.check_output(command, env=self._env, cwd=self._cwd, encoding="utf-8")
