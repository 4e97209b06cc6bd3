"""Claude Code's own memory folder for a project, written as its agent writes it."""

from morrow.model.change import Actor
from morrow.service.notes.host_memory.copies import given_by_host
from morrow.service.notes.host_memory.following import follow_hosts
from morrow.stores.places import claude_name


def note_text(name, body, description=None):
    return f"---\nname: {name}\ndescription: {description or f'About {name}'}\ntype: project\n---\n{body}\n"


class OwnMemory:
    def __init__(self, world, project=None):
        self.world, self.project = world, project or world.project
        self.folder = world.user_home / ".claude/projects" / claude_name(self.project) / "memory"
        self.index = self.folder / "MEMORY.md"

    def write(self, name, body, hook="what to know", description=None):
        """Save a note, and list it unless `hook` is None or it is listed already."""
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / f"{name}.md").write_text(note_text(name, body, description), encoding="utf-8")
        if hook and not (self.index.exists() and f"({name}.md)" in self.index.read_text(encoding="utf-8")):
            self.append(f"- [{name}]({name}.md) — {hook}")

    def append(self, line):
        with open(self.index, "a", encoding="utf-8") as index:
            index.write(f"{line}\n")

    def follow(self, host="claude"):
        """What a hook of `host` does."""
        with self.world.context(Actor("agent", host, "session-1"), self.project) as context:
            follow_hosts(context, patient=True)

    def given(self, host="claude"):
        with self.world.context(Actor("agent", host, "session-2"), self.project) as context:
            return tuple({path.split("/")[-1][:-3] for path in paths} for paths in given_by_host(context)[:2])

    def files(self):
        return {file.name: file.read_bytes() for file in self.folder.iterdir()}
