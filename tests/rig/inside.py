"""Process 1 of a run's namespaces: reads the job on standard input, runs it, and prints what happened."""

import json
import subprocess
import sys
import tempfile
import time

from tests.rig.launch import PORT
from tests.rig.model_server import ModelServer
from tests.rig.terminal import Terminal


def run_headless(job):
    # Files rather than pipes: a child that a hook detached would hold a pipe open.
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        try:
            exit_code = subprocess.run(
                job["argv"],
                env=job["env"],
                cwd=job["project"],
                input=job["stdin"].encode(),
                stdout=stdout,
                stderr=stderr,
                timeout=job["timeout"],
                check=False,
            ).returncode
        except subprocess.TimeoutExpired:
            exit_code = None
        return {"exit_code": exit_code, "stdout": written_to(stdout), "stderr": written_to(stderr)}


def written_to(file):
    file.seek(0)
    return file.read().decode(errors="replace")


def run_interactive(job):
    terminal = Terminal(job["argv"], job["env"], job["project"])
    return {"screens": [terminal.play(step) for step in job["tui"]]}


def main():
    job = json.load(sys.stdin)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    with ModelServer(job["replies"], port=PORT, toolless=job["toolless"]) as model:
        outcome = run_interactive(job) if job["tui"] else run_headless(job)
        time.sleep(job["linger"])
    json.dump(outcome | {"requests": model.requests, "unused_replies": model.replies}, sys.stdout)


if __name__ == "__main__":
    main()
