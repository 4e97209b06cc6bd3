"""The manual's recipe for a container: an empty home, a remote, one headless run, and nothing left running."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from morrow.service.sharing.punctual_sync import fetch_before_brief, send_before_turn_ends
from tests.hosts.sessions import save, session
from tests.rig.run import needs_hosts
from tests.sync.machines import Machine, objects_of
from tests.world import MORROW, World, git, names

PAGE = Path(__file__).parents[2] / "docs/containers.md"
FACT = "Staging deploys go through the zebra pipeline"
LEARNT = "The cache key holds the lock file's hash"


@pytest.fixture
def remote(world):
    git(world.root, "init", "-q", "--bare", "-b", "main", "remote.git")
    return world.root / "remote.git"


@pytest.fixture
def laptop(world, remote):
    git(world.project, "remote", "add", "origin", "git@example.invalid:acme/shop.git")
    machine = Machine(world, "laptop")
    machine.owner.remember(FACT, name="staging")
    machine.sync(str(remote))
    yield machine
    machine.owner.close()


@needs_hosts
@pytest.mark.parametrize(
    ("host", "end"), [("claude", "Done."), ("codex", "Done."), ("opencode", {"status": 400, "text": "No."})]
)
def test_a_headless_run_recalls_from_the_remote_and_saves_to_it(world, remote, laptop, host, end):
    container = World(world.root / "container", world.compiled_rules)
    git(container.project, "remote", "add", "origin", "https://example.invalid/acme/shop")
    recipe = re.search(r"(?m)^morrow sync --remote .*\nmorrow setup .*", PAGE.read_text(encoding="utf-8"))[0]
    variables = {
        "MEMORY_REMOTE": str(remote),
        "PATH": f"{Path(MORROW).parent}{os.pathsep}{os.environ['PATH']}",
    }
    subprocess.run(
        ["bash", "-ec", recipe.replace("claude", host)],
        env=os.environ | container.variables | variables,
        cwd=container.project,
        stdin=subprocess.DEVNULL,
        check=True,
    )
    # The rig ends every process when the host exits, as a container does.
    saves = [save(LEARNT, name="cache-key"), save("Answer briefly", scope="user")]
    run = session(container, host, "go", *saves, end)
    assert FACT in run.main_requests[0].text
    assert LEARNT in objects_of(remote)
    laptop.sync()
    assert sorted(names(laptop.owner.list())) == ["cache-key", "staging"]
    assert len(laptop.owner.inbox()) == 1


def test_a_session_waits_for_the_remote_only_when_the_last_sync_is_old(world, owner, remote, laptop):
    world.run("sync", "--remote", remote)
    laptop.owner.remember(LEARNT, name="cache-key")
    laptop.sync()
    for hours, expected in [(1, ["staging"]), (12, ["cache-key", "staging"])]:
        world.advance(hours=hours)
        with world.context() as context:
            fetch_before_brief(context)
        assert sorted(names(owner.list())) == expected


def test_a_remote_that_is_down_is_named_once_for_each_change(world, agent, remote):
    world.run("sync", "--remote", remote)
    remote.rename(world.root / "gone")
    agent.remember(LEARNT)
    with world.context() as context:
        assert "not on the remote yet" in send_before_turn_ends(context)
        assert send_before_turn_ends(context) == ""
