"""Runs a real host against the scripted model, and returns what the model and the user saw.

Each run has its own network (loopback only), its own processes (none outlives it), an environment built from
nothing and a dummy key. The file system is shared. Mark tests that use it with `needs_hosts`.
"""

import getpass
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from tests.rig import install, launch
from tests.rig.model_server import Request

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"
CODEX_TRUSTS_HOOKS = "--dangerously-bypass-hook-trust"
CODEX_TRUST_DIALOGS = [
    {"wait": "Trust and continue", "sleep": 1},
    {"keys": ["Enter"], "wait": "Hooks need review", "sleep": 1},
    {"keys": ["2", "Enter"], "wait": "Ask Codex to do anything"},
]


@dataclass(frozen=True)
class Run:
    requests: list[Request] = field(repr=False)
    unused_replies: list[dict]
    exit_code: int | None = None
    """None after a time-out, and for an interactive run."""
    stdout: str = ""
    stderr: str = ""
    screens: list[str] = field(default_factory=list)

    @property
    def main_requests(self):
        return [request for request in self.requests if request.kind == "main"]

    def model_saw(self, text):
        return any(text in request.text for request in self.requests if request.kind != "side")


def run_host(
    host,
    home,
    project,
    prompt=None,
    replies=(),
    *,
    args=(),
    env=None,
    stdin="",
    resume=False,
    toolless=False,
    tui=None,
    argv=None,
    linger=0,
    timeout=90,
):
    """Run `host` once in the folder `project`, with `home` as its home and `replies` as the model's script.

    args      more arguments for the host; write Claude Code's list options as `--option=value`
    env       more variables; None removes one
    resume    continue the last session
    toolless  requests that offer no tools take scripted replies too
    tui       steps for the interactive UI (see terminal.py), which fill `Run.screens`
    argv      run this command instead, with the host set up for the scripted model
    linger    keep the model alive this many seconds longer, for work that a hook detached
    """
    if _MISSING:
        raise RuntimeError(_MISSING)
    home, project = Path(home).resolve(), Path(project).resolve()
    if home == Path(os.path.expanduser(f"~{getpass.getuser()}")).resolve():
        raise ValueError("home must be a throwaway folder, not your own home")
    home.mkdir(parents=True, exist_ok=True)
    project.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="rig") as scratch:
        variables = _base_variables(home, project, scratch) | (env or {})
        variables = launch.connect(host, variables, interactive=bool(tui)) | variables
        argv = argv or launch.command_line(host, prompt, args, resume=resume, interactive=bool(tui))
        job = {"argv": argv, "env": {name: value for name, value in variables.items() if value is not None}}
        job |= {"project": project, "stdin": stdin, "tui": tui, "timeout": timeout, "linger": linger}
        return _run_inside(job | {"replies": list(replies), "toolless": toolless})


def _base_variables(home, project, scratch):
    node_bin = Path(shutil.which("node")).parent
    return {
        "HOME": str(home),
        "PATH": f"{install.HOST_BIN}:{sysconfig.get_path('scripts')}:{node_bin}:{SYSTEM_PATH}",
        "PWD": str(project),
        "TMPDIR": scratch,
        "USER": "dev",
        "SHELL": "/bin/bash",
        "LANG": "C.UTF-8",
        "TERM": "xterm-256color",
    }


def _run_inside(job):
    done = _in_namespaces([sys.executable, "-m", "tests.rig.inside"], json.dumps(job, default=os.fspath))
    if done.returncode:
        raise RuntimeError(done.stderr)
    outcome = json.loads(done.stdout)
    return Run(**outcome | {"requests": [Request(*request) for request in outcome["requests"]]})


def _in_namespaces(command, stdin=""):
    unshare = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
    if os.geteuid() != 0:
        unshare.append("--map-root-user")
    return subprocess.run(
        [*unshare, *command],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env={"PATH": SYSTEM_PATH},
        cwd=install.RIG.parents[1],
        check=False,
    )


def _what_is_missing():
    if not (install.is_current() and shutil.which("node")):
        return "Real hosts are NOT tested: install Node.js and run `python tests/rig/install.py`."
    absent = [name for name in ("unshare", "ip", "tmux") if not shutil.which(name, path=SYSTEM_PATH)]
    if absent:
        return f"Real hosts are NOT tested: install {', '.join(absent)}."
    probe = _in_namespaces(["ip", "link", "set", "lo", "up"])
    return f"Real hosts are NOT tested: no namespaces ({probe.stderr.strip()})." if probe.returncode else ""


_MISSING = _what_is_missing()

# In CI nothing is skipped, so a missing piece fails the test in run_host.
needs_hosts = pytest.mark.skipif(bool(_MISSING) and not os.environ.get("CI"), reason=_MISSING)
