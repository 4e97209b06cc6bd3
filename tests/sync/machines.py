"""One owner's several computers, as homes that share a project folder."""

from morrow import Memory
from morrow.formats.purge import RECOVERED
from morrow.service.sharing.sync.run import sync
from tests.world import World, git


class Machine(World):
    def __init__(self, world, name):
        super().__init__(world.root / name, world.compiled_rules)
        self.project = world.project
        self.configure(auto_sync=False)
        self.owner = Memory(self.project, home=self.home)
        self.agent = self.owner.agent("claude", f"{name}-session", connected=True)

    def sync(self, remote=None):
        # Machines share no memory.
        RECOVERED.clear()
        with self.context() as context:
            return sync(context, remote)

    def bodies(self):
        return {note.name: self.owner.show(note.name, scope=note.scope).body for note in self.owner.list()}

    def head(self):
        return git(self.drive, "rev-parse", "HEAD")


def sync_all(*machines):
    for machine in (*machines, *machines[:-1]):
        machine.sync()


def objects_of(repository):
    return git(repository, "cat-file", "--batch-all-objects", "--batch")
