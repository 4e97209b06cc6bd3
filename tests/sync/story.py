"""Three machines and a remote, driven at random through every writing command, and checked against the model."""

import random
import shutil
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from inspect import signature
from typing import NamedTuple

from morrow import Memory
from morrow.drive.repository import Repository
from morrow.formats.purge import RECOVERED
from morrow.journal import proposals, purges
from morrow.model.errors import InvalidInput, NameTaken, NotAllowed, NotFound, Stale
from morrow.service.base.sync_link import sync_state
from morrow.service.sharing import checkouts
from morrow.service.sharing.purge.plan import plan_note_purge, plan_text_purge
from morrow.service.sharing.purge.resume import finish_interrupted_purge
from morrow.service.sharing.purge.run import purge_here
from morrow.service.sharing.sync.run import sync
from morrow.service.upkeep.backup import back_up
from morrow.service.upkeep.health import examine
from morrow.service.upkeep.restore import restore
from tests.sync.kills import killed_at
from tests.sync.machines import objects_of
from tests.sync.model import Model, tags_in, words_in
from tests.world import git

NAMES = ("alpha", "beta", "gamma", "delta", "omega")
REFUSALS = (InvalidInput, NameTaken, NotAllowed, NotFound, Stale)
# How often each step is taken, and about how many effects it has at which it can be killed.
STEPS = {
    "remember": (10, 90),
    "propose": (3, 50),
    "edit": (18, 90),
    "pin": (1, 90),
    "rename": (5, 110),
    "move": (2, 110),
    "forget": (4, 90),
    "forget_all": (0.2, 90),
    "approve": (7, 110),
    "reject": (3, 60),
    "undo": (3, 100),
    "edit_by_hand": (3, 110),
    "edit_in_checkout": (1, 200),
    "import_note": (1, 130),
    "purge_note": (0.5, 500),
    "purge_text": (0.5, 600),
    "repair": (0.5, 150),
    "back_up": (0.5, 40),
    "restore": (0.3, 0),
    "sync": (14, 350),
}


class Plan(NamedTuple):
    """A call on the owner's memory, the word that it writes, and the words that it may take away."""

    call: Callable
    writes: str = ""
    may_remove: frozenset = frozenset()


class Seen(NamedTuple):
    """What one machine holds: its notes' texts by path, what waits, and the ids of the purges that it has had."""

    notes: dict
    inbox: list
    purges: list

    @property
    def in_notes(self):
        return words_in(*self.notes.values())

    @property
    def in_inbox(self):
        return words_in(*(edit.after for proposal in self.inbox for edit in proposal.change.edits))


class Story:
    def __init__(self, machines, remote, projects, seed):
        self.machines, self.remote, self.projects = machines, remote, projects
        self.chance = random.Random(seed)
        # Stands in for the system's randomness, so that a seed gives the same ids each time.
        self.ids = random.Random(f"ids {seed}")
        self.model = Model()
        self.seen = dict.fromkeys(machines, Seen({}, [], []))
        self.number = 0
        self.kills = 0
        self.open = {}

    def clock(self):
        return datetime(2027, 1, 1, tzinfo=UTC) + timedelta(seconds=self.number // 2)

    def owner(self, machine, project):
        """The owner's memory there. It stays open, as a server's would, until the machine is next killed."""
        if (machine, project) not in self.open:
            self.open[machine, project] = Memory(project, home=machine.home, clock=self.clock)
        return self.open[machine, project]

    def close(self, machines):
        for key in [key for key in self.open if key[0] in machines]:
            self.open.pop(key).close()

    def step(self):
        chance = self.chance
        self.number += 1
        RECOVERED.clear()
        self.machine, self.project = (
            chance.choice(self.machines),
            chance.choice(self.projects[:1] * 2 + self.projects),
        )
        self.before, self.word = self.seen[self.machine], f"word{self.number}x"
        (kind,) = chance.choices(list(STEPS), [often for often, _ in STEPS.values()])
        print(f"\n{self.number} {self.machine.root.name} {self.project.name} {kind}", end=" ")
        owner = self.owner(self.machine, self.project)
        self.folders = (owner.context().project.folder, "user")
        plan = self._plan(getattr(self, kind), owner)
        if not plan:
            return
        effects = STEPS[kind][1]
        kill_at = chance.randint(1, effects) if effects and chance.random() < 0.1 else 0
        acknowledged = self._run(plan, kill_at)
        after = self.look(self.machine, self.project)
        held_before, held = self.before.in_notes | self.before.in_inbox, after.in_notes | after.in_inbox
        if acknowledged and plan.writes:
            assert plan.writes in held, "an acknowledged write is nowhere"
        if plan.writes in held:
            self.model.owe(plan.writes)
        if plan.writes in after.in_inbox - after.in_notes:
            self.model.waiting.add(plan.writes)
        if kind in ("forget", "forget_all"):
            self.model.forgotten |= tags_in(*self.before.notes.values()) - after.in_notes
        # What leaves the notes was meant to, even if a stale proposal still quotes it.
        self.model.owed -= plan.may_remove & ((held_before - held) | (self.before.in_notes - after.in_notes))
        if kind == "reject":
            self.model.owed -= plan.may_remove - after.in_notes
        if kind != "sync":
            assert not self.model.owed & (held_before - held), f"lost at once: {held_before - held}"

    def _plan(self, step, owner):
        """A step that takes a note or a proposal is handed one, and is skipped if there is none."""
        pickers = {"note": self._note, "proposal": self._proposal}
        picked = [pick(owner) for name, pick in pickers.items() if name in signature(step).parameters]
        return step(owner, *picked) if all(picked) else None

    def _run(self, plan, kill_at):
        def call():
            plan.call(self.owner(self.machine, self.project))

        if kill_at:
            self.close([self.machine])
            was_killed = killed_at(kill_at, call)
            self.kills += was_killed
            self.ids.seed(self.chance.random())  # Or it would draw the ids that its dead copy drew.
            print(f"killed at {kill_at}: {was_killed}", end="")
            return False
        try:
            call()
        except REFUSALS as refusal:
            print(f"refused: {refusal.message}", end="")
            return False
        return True

    def look(self, machine, project):
        """Do as the next command would, and check what an agent is given."""
        owner = self.owner(machine, project)
        agent = owner.agent("claude", f"session-{self.number}", connected=True)
        # A hook may come first, and it does not finish a purge.
        agent.waiting()
        finish_interrupted_purge(owner.context())
        storage = owner.context().storage
        assert not purges.count(storage.journal, before=purges.FINISHED)
        known = [purge.id for purge in purges.every(storage.journal)]
        self._note_purges(known)
        notes = dict(storage.catalog.texts_holding(""))
        given = [notes[note.path] for note in agent.list()]
        if self.number % 5 == 0:
            given += [agent.brief()]
        if self.number % 15 == 0:
            given += [agent.recall("which word is in the note?"), *map(str, agent.search("word note"))]
        self.model.check_delivery(words_in(*given), project, known)
        assert not storage.catalog.problems()
        self.seen[machine] = Seen(notes, proposals.having(storage.journal, proposals.WAITING), known)
        return self.seen[machine]

    def level(self):
        """Sync all round, and check that the machines agree and owe nothing."""
        print("\nlevel", end="")
        for machine in self.machines + self.machines[:2]:
            sync(self.owner(machine, self.project).context())
        first, *others = (self.look(machine, self.chance.choice(self.projects)) for machine in self.machines)
        for other in others:
            assert other.notes == first.notes
            assert sorted(other.inbox) == sorted(first.inbox)
        self.model.check_level(first.in_notes, first.in_inbox)
        purged = {word for words in self.model.purged.values() for word in words}
        assert not purged & words_in(objects_of(self.remote)), f"the remote holds one of {purged}"
        for machine in self.machines:
            owner = self.owner(machine, self.project)
            assert sync_state(owner.context()) == "in_step"
            assert (machine.head(), machine.files()) == (self.machines[0].head(), self.machines[0].files())
            assert machine.is_clean()
            files = (
                path.read_bytes().decode("latin-1") for path in machine.home.rglob("*") if path.is_file()
            )
            assert not purged & words_in(objects_of(machine.drive), *files), (
                f"{machine.home} holds purged text"
            )
            git(machine.drive, "fsck", "--strict")

    def _note_purges(self, known):
        """A purge counts from when it is on record, acknowledged or not."""
        for purge in set(known) - self.model.purged.keys():
            self.model.purge(purge, *self.purging)

    def _writer(self, owner, role):
        return owner if role == "owner" else owner.agent("claude", "session", connected=role == "agent")

    def _role(self):
        role = self.chance.choice(["owner", "owner", "agent", "agent", "agent", "client"])
        print(role, end=" ")
        return role

    def _note(self, owner):
        """One of the notes seen from the project, or None."""
        paths = sorted(path for path in self.before.notes if path.rpartition("/")[0] in self.folders)
        if not paths:
            return None
        folder, _, file = self.chance.choice(paths).rpartition("/")
        note = owner.show(file.removesuffix(".md"), scope="user" if folder == "user" else "project")
        print(note.path, sorted(words_in(note.body)), end=" ")
        return note

    def _new_text(self):
        tag = f"note{self.number}x"
        for word in (tag, self.word):
            self.model.write(word, tag, self.project)
        return f"This line starts the note {tag} and never changes\n{self.word}\nmiddle\nend"

    def _changed(self, note):
        """The note's body with a line replaced or added, and the words that go."""
        first, *lines = note.body.split("\n")
        place = self.chance.randint(0, len(lines))
        self.model.write(self.word, min(tags_in(first)), self.project)
        body = "\n".join([first, *lines[:place], self.word, *lines[place + 1 :]])
        return body, frozenset(words_in(*lines[place : place + 1]))

    def remember(self, owner, method="remember"):
        role, name, text = self._role(), self.chance.choice([*NAMES, f"name-{self.number}"]), self._new_text()
        print(name, end=" ")
        if f"{self.folders[0]}/{name}.md" in self.before.notes:
            return None
        return Plan(lambda owner: getattr(self._writer(owner, role), method)(text, name=name), self.word)

    def propose(self, owner):
        return self.remember(owner, "propose")

    def edit(self, owner, note):
        role, (body, gone) = self._role(), self._changed(note)
        if role == "owner":
            self.model.revivable |= tags_in(body)
        return Plan(
            lambda owner: self._writer(owner, role).edit(note.name, body, scope=note.scope),
            self.word,
            gone,
        )

    def pin(self, owner, note):
        self.model.revivable |= tags_in(note.body)
        return Plan(lambda owner: owner.edit(note.name, pin=not note.pinned, scope=note.scope))

    def rename(self, owner, note):
        role, name = self._role(), self.chance.choice([*NAMES, f"name-{self.number}"])
        print(name, end=" ")
        return Plan(lambda owner: self._writer(owner, role).rename(note.name, name, scope=note.scope))

    def move(self, owner, note):
        self.model.shared |= words_in(note.body)
        scope = "project" if note.scope == "user" else "user"
        return Plan(lambda owner: owner.move(note.name, scope, scope=note.scope))

    def forget(self, owner, note):
        role = self._role()
        return Plan(
            lambda owner: self._writer(owner, role).forget(note.name, scope=note.scope),
            may_remove=words_in(note.body),
        )

    def forget_all(self, owner):
        notes = (text for path, text in self.before.notes.items() if path.rpartition("/")[0] in self.folders)
        return Plan(Memory.forget_all, may_remove=words_in(*notes))

    def _proposal(self, owner):
        if waiting := owner.inbox():
            proposal = self.chance.choice(waiting)
            edits = [
                (e.path, sorted(words_in(e.before)), sorted(words_in(e.after))) for e in proposal.change.edits
            ]
            print(proposal.id, proposal.change.action, edits, end=" ")
            return proposal
        return None

    def approve(self, owner, proposal):
        old, new = (words_in(*texts) for texts in list(zip(*proposal.change.edits, strict=True))[1:])
        self.model.waiting -= new
        # The owner sees where it goes, also after a move.
        self.model.shared |= new if old & self.model.shared else set()
        self.model.revivable |= new
        stored = proposals.get(owner.context().storage.journal, proposal.id)
        quoted = words_in(*(edit.after for edit in stored.change.edits))
        return Plan(lambda owner: owner.approve(proposal.id), may_remove=(old | quoted) - new)

    def reject(self, owner, proposal):
        stored = proposals.get(owner.context().storage.journal, proposal.id)
        words = words_in(*(edit.after for edit in stored.change.edits))
        return Plan(lambda owner: owner.reject(proposal.id), may_remove=words)

    def undo(self, owner):
        note = self.chance.choice([None, self._note(owner)])
        self.model.revivable |= set(self.model.tag)
        return Plan(lambda owner: owner.undo(note and note.name), may_remove=self.before.in_notes)

    def edit_by_hand(self, owner, note):
        body, gone = self._changed(note)
        (self.machine.drive / note.path).write_text(note.text.replace(f"\n{note.body}", f"\n{body}"))
        return Plan(Memory.list, self.word, gone)

    def edit_in_checkout(self, owner, note):
        body, gone = self._changed(note)
        root = checkouts.open_checkout(owner.context())
        (root / note.path).write_text(note.text.replace(f"\n{note.body}", f"\n{body}"))
        moved = shutil.move(root, self.machine.root / root.name)
        return Plan(lambda owner: checkouts.save_checkout(owner.context(), moved), self.word, gone)

    def import_note(self, owner):
        (store := self.machine.root / f"store-{self.number}").mkdir()
        (store / f"imported-{self.number}.md").write_text(self._new_text())
        return Plan(lambda owner: owner.import_from(store, scope="project"), self.word)

    def purge_note(self, owner, note):
        plan = plan_note_purge(owner.context(), note.name, note.scope)
        # Each note that has had the name goes, as far as this machine knows of it.
        history = Repository(self.machine.drive)
        blobs = (
            touch.after
            for commit in history.newest(self.machine.head().strip())
            for touch in history.differences(commit.parent, commit.id)
            if plan.purge.digest(touch.path, touch.after) in plan.purge.digests
        )
        proposed = (proposals.get(owner.context().storage.journal, known) for known in plan.purge.proposals)
        tags = tags_in(*map(history.text, blobs), *(proposal.change.subject.after for proposal in proposed))
        elsewhere = tags_in(*(text for path, text in self.before.notes.items() if path != note.path))
        print(sorted(tags), end=" ")
        self.purging = (self.model.of_notes(tags_in(note.body) - elsewhere), tags)
        return Plan(lambda owner: purge_here(owner.context(), plan))

    def purge_text(self, owner):
        if words := sorted(
            word for word in self.before.in_notes | self.before.in_inbox if word.startswith("word")
        ):
            word = self.chance.choice(words)
            print(word, end=" ")
            plan = plan_text_purge(owner.context(), word)
            self.purging = ({word}, set())
            return Plan(lambda owner: purge_here(owner.context(), plan))
        return None

    def repair(self, owner):
        return Plan(lambda owner: examine(owner.context(), fix=True))

    def back_up(self, owner):
        def call(owner):
            back_up(owner.context(), new := self.machine.root / f"backup-{self.number}.tar.gz")
            new.replace(self.machine.root / "backup.tar.gz")

        return Plan(call)

    def restore(self, owner):
        def call(owner):
            shutil.rmtree(restore(owner.context(), backup))

        if (backup := self.machine.root / "backup.tar.gz").exists():
            self.model.revivable |= set(self.model.tag)
            return Plan(call, may_remove=self.before.in_notes | self.before.in_inbox)
        return None

    def sync(self, owner):
        return Plan(lambda owner: sync(owner.context()))
