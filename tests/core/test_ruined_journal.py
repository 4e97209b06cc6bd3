"""A process that holds the journal open while the file is ruined under it."""

import subprocess
import sys
from contextlib import suppress

import pytest

from morrow import Memory
from morrow.model.errors import Damaged
from morrow.service.upkeep.health import examine

RUINS = {
    "overwritten": "file.write(b'rubbish!' * (size // 8))",
    "overwritten in part": "file.seek(size - 8192); file.write(b'rubbish!' * 1024)",
    "cut short": "file.truncate(size // 2)",
    "emptied": "file.truncate(0)",
    "without its log": "os.remove(file.name + '-wal')",
}


def ruin(path, how):
    # In another process, since closing the file here would drop this one's locks on it.
    opening = "import os, sys; file = open(sys.argv[1], 'r+b', 0); size = os.path.getsize(file.name)"
    subprocess.run([sys.executable, "-S", "-c", f"{opening}; {RUINS[how]}", path], check=True)


@pytest.mark.parametrize(("how", "repaired_first"), [*((how, False) for how in RUINS), ("emptied", True)])
def test_an_acknowledged_proposal_outlives_the_repair(world, owner, client, how, repaired_first):
    owner.remember("Deploys go out on Tuesdays.", name="deploys")
    owner.close()
    client.remember("The first proposal.")
    ruin(world.home / "journal.db", how)
    if repaired_first:
        world.run("doctor", "--fix")
    acknowledged = []
    with suppress(Damaged):
        acknowledged.append(client.remember("Builds need a clean cache.").id)
    with world.context() as context:
        examine(context, fix=True)
    acknowledged.append(client.remember("Releases are tagged by the pipeline.").id)

    owner.close()
    with Memory() as later:
        assert set(acknowledged) <= {proposal.id for proposal in later.inbox()}
        assert later.show("deploys")
