"""No acknowledged text is lost; nothing waiting, forgotten or purged is delivered; no note crosses projects; and
the machines converge. For a long run, choose the seeds: `STORIES=0:200 pytest tests/sync/test_stateful.py`.
"""

import os

import pytest

from tests.sync.story import Story
from tests.world import git

SEEDS = range(*map(int, os.environ.get("STORIES", "0:2").split(":")))
ROUNDS = 2
STEPS_A_ROUND = 60


@pytest.mark.parametrize("seed", SEEDS)
def test_three_machines_keep_every_promise(world, machines, remote, monkeypatch, seed):
    projects = [world.repository(name, f"https://example.org/acme/{name}") for name in ("store", "blog")]
    git(remote, "config", "receive.advertiseAtomic", seed % 2 == 0)
    three = machines(3)
    for machine in three:
        machine.configure(embedding_model="none")
    story = Story(three, remote, projects, seed)
    monkeypatch.setattr(os, "urandom", story.ids.randbytes)
    for _ in range(ROUNDS):
        for _ in range(STEPS_A_ROUND):
            story.step()
        story.level()
    story.close(three)
    assert story.model.owed and story.kills
