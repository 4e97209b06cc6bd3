"""Sessions that may not write: in a home that is read-only, or by the owner's choice."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from morrow.model.errors import MorrowError
from morrow.service.sessions.reading import list_sessions
from tests.dream.night import session
from tests.world import AS_AGENT, MORROW, names

FACT = "Staging is built from release"
needs_modes = pytest.mark.skipif(os.name != "posix", reason="needs file modes")


@contextmanager
def read_only(world):
    """Yields a way to run the program as an agent that cannot write to the home."""
    # Root must first give up its right to ignore file modes.
    as_a_user = ["setpriv", "--bounding-set=-dac_override,-fowner"] if os.geteuid() == 0 else []

    def run(*words, cwd=None):
        done = subprocess.run(
            [*as_a_user, MORROW, *words],
            env=os.environ | AS_AGENT,
            cwd=cwd,
            capture_output=True,
            text=True,
            check=False,
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    subprocess.run(["chmod", "-R", "a-w", world.user_home], check=True)
    try:
        yield run
    finally:
        subprocess.run(["chmod", "-R", "u+w", world.user_home], check=True)


@needs_modes
@pytest.mark.parametrize("state", ["in use", "closed", "left by a hook", "without its cache"])
def test_notes_can_be_read_where_the_home_cannot_be_written(world, owner, state):
    owner.remember(FACT, name="staging")
    if state != "in use":
        owner.close()
    if state == "left by a hook":
        world.hook("SessionStart")
        assert (world.home / "journal.db-wal").stat().st_size
    if state == "without its cache":
        shutil.rmtree(world.home / "cache")
    with read_only(world) as run:
        for words in (["search", "release"], ["list"], ["show", "staging"]):
            done = run(*words)
            assert FACT in done.stdout, done.stderr


@needs_modes
def test_a_new_project_reads_user_scope_there_and_no_write_seems_to_succeed(world, owner):
    owner.remember(FACT, scope="user")
    blog = world.repository("blog")
    with read_only(world) as run:
        assert FACT in run("list", cwd=blog).stdout
        for command in ("remember", "propose"):
            done = run(command, "Prices are in cents")
            assert done.returncode == 1 and "cannot be written" in done.stderr


def test_a_read_only_session_is_given_notes_and_changes_none(world, owner, agent, monkeypatch):
    owner.remember(FACT, name="staging")
    monkeypatch.setenv("MORROW_MODE", "read-only")
    assert FACT in world.given("SessionStart")
    for change in (
        lambda: agent.remember("Prices are in cents"),
        lambda: owner.forget("staging"),
        owner.undo,
    ):
        with pytest.raises(MorrowError, match="read-only in this session"):
            change()
    assert names(agent.search("staging")) == ["staging"]


def test_a_session_with_morrow_off_is_given_nothing(world, owner, agent, monkeypatch):
    owner.remember(FACT)
    monkeypatch.setenv("MORROW_MODE", "off")
    assert world.hook("SessionStart") == {}
    with pytest.raises(MorrowError, match="off in this session"):
        agent.list()


def test_only_a_session_with_morrow_on_is_dreamt_and_a_misspelt_mode_is_not_on(world, owner):
    owner.remember(FACT)
    for mode in ("on", "off", "read-only", "of"):
        output = world.hook("SessionStart", session=f"session-{mode}", env={"MORROW_MODE": mode})
        session(world, f"session-{mode}", "Always use tabs")
    assert FACT not in str(output) and "MORROW_MODE must be" in output["systemMessage"]
    assert [found["id"] for found in list_sessions(owner.context())] == ["session-on"]
    assert world.json("dream")["sessions_read"] == 1
