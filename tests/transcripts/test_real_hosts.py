import subprocess

import pytest

from morrow.transcripts.find import find_sessions
from morrow.transcripts.read import read_turns
from morrow.transcripts.session import Skipped
from tests.rig.run import needs_hosts, run_host

pytestmark = needs_hosts

PROMPT = 'Find the "missing" file'


@pytest.mark.parametrize(
    ("host", "args"),
    [
        ("claude", ["--allowedTools=Bash"]),
        ("codex", []),
        # This model calls tools directly; the default one calls them from a script.
        ("codex", ["--model", "gpt-5.5"]),
        ("copilot", ["--allow-tool=shell"]),
        ("gemini", ["--yolo"]),
        ("opencode", []),
    ],
)
def test_a_session_that_the_host_just_wrote_is_found_and_read(host, args, tmp_path):
    home, project = tmp_path / "home", tmp_path / "project"
    subprocess.run(["git", "init", "-q", project], check=True)
    run_host(host, home, project, PROMPT, [{"shell": "ls missing-file"}, "It is missing."], args=args)
    [session] = find_sessions({}, home)
    human, tool, agent = read_turns(session, Skipped())
    assert (session.host, session.cwd) == (host, str(project.resolve()))
    assert (human.role, human.text, agent.role, agent.text) == ("human", PROMPT, "agent", "It is missing.")
    assert (tool.command, tool.failed) == ("ls missing-file", True)
    assert "No such file" in tool.text
