"""The rig really drives each host."""

import subprocess

import pytest

from tests.rig.install import HOSTS
from tests.rig.run import needs_hosts, run_host

pytestmark = needs_hosts

LETS_THE_SHELL_RUN = {"claude": ["--allowedTools=Bash"], "gemini": ["--yolo"]}


@pytest.mark.parametrize("host", HOSTS)
def test_host_runs_the_scripted_command_and_prints_the_answer(host, tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path / "project"], check=True)
    replies = [{"shell": "echo result-$((6*7))"}, "All done."]
    args = LETS_THE_SHELL_RUN.get(host, [])
    run = run_host(host, tmp_path / "home", tmp_path / "project", "go", replies, args=args)
    assert run.exit_code == 0
    assert run.model_saw("result-42")
    assert "All done." in run.stdout
