"""What travels beside the notes: proposals and decisions, use counts, mutes, projects and purges.

It is one commit with no history. Each machine writes its own file and the proposals that it knows better, so
any two states combine without a conflict.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple, TypeVar

import msgspec

from morrow.config.linking import follow_keepers, kept_here, learn_projects
from morrow.config.project import RegisteredProject, read_registry
from morrow.config.remotes import usual_spelling
from morrow.database import transaction
from morrow.drive.erasure import Eraser
from morrow.drive.remote import STATE_REFERENCE
from morrow.drive.repository import Stamp
from morrow.formats.purge import Purge
from morrow.journal import deliveries, feedback, proposals, purges, state
from morrow.journal.deliveries import Use
from morrow.journal.feedback import Feedback
from morrow.model.change import Proposal
from morrow.model.errors import MorrowError
from morrow.model.layout import is_external, is_safe
from morrow.service.base.context import Context
from morrow.service.base.screen import screened
from morrow.service.write.door import fingerprint_of
from morrow.service.write.partings import follow_partings
from morrow.service.write.queueing import record_event

T = TypeVar("T")

_PURGES = "purges.json"
_FEEDBACK = "feedback.json"
# Between two decisions made at once, the later of these wins: an approval has already changed the notes.
_PRECEDENCE = ("held", "pending", "stale", "undone", "rejected", "approved")


class Machine(NamedTuple):
    uses: list[Use]
    projects: dict[str, RegisteredProject]
    allowed_secrets: tuple[str, ...]


def digest(context: Context) -> str:
    """Differs whenever this machine has something new to share."""
    journal = context.storage.journal
    shared = [proposals.summary(journal), purges.count(journal), sorted(_feedback(context)), _own(context)]
    return hashlib.sha256(_json(shared)).hexdigest()


class SharedState:
    """The state that the remote holds. A file that cannot be read is passed on untouched."""

    def __init__(self, context: Context, commit: str) -> None:
        self.context, self._commit = context, commit
        repository = context.storage.repository
        self._blobs = {path: blob for path, _, blob in repository.differences("", commit)}
        self._own_file = f"machines/{state.machine(context.storage.journal)}.json"
        self.purges = [purge for _, listed in self._read(_PURGES, list[Purge]) for purge in listed]
        self._machines = {
            path: machine for path, machine in self._read("machines/", Machine) if path != self._own_file
        }
        self._proposals = dict(self._read("proposals/", Proposal))
        self._feedback = {said for _, listed in self._read(_FEEDBACK, list[Feedback]) for said in listed}
        self._rewritten: dict[str, bytes | None] = {}
        # What other machines sent is screened with the false alarms that the owner allowed there.
        self.context = context.also_allowing(
            allowed for machine in self._machines.values() for allowed in machine.allowed_secrets
        )

    def part_from_others(self) -> None:
        """Have clones leave, with their notes, the projects that have other remotes where they are kept."""
        kept = {key: known for key, known in self._projects() if known.keeper}
        follow_keepers(self.context.storage.home, kept)
        follow_partings(self.context)

    def take_in(self, last_commit: str) -> str:
        """Learn from the remote's state, and return a commit that holds it and ours.

        `last_commit` is the state at the last sync.
        """
        context, journal = self.context, self.context.storage.journal
        with transaction(journal, durable=True):
            known = {proposal.id: proposal for proposal in proposals.every(journal)}
            for proposal in self._proposals.values():
                self._learn(proposal, known.get(proposal.id))
            self._learn_feedback(last_commit)
            deliveries.set_uses_elsewhere(
                journal, [use for machine in self._machines.values() for use in machine.uses]
            )
        self._drop_former_claims()
        # The keeper has the last word on a project's remote: another machine may not know of a rename yet.
        claims = sorted(self._projects(), key=lambda claim: bool(claim[1].keeper))
        projects = {key: known._replace(keeper="") for key, known in claims}
        with_notes = {
            folder.removeprefix("projects/") for folder in context.storage.catalog.folders("projects/")
        }
        learn_projects(context.storage.home, projects, with_notes)
        return self._with_ours()

    def erase(self, eraser: Eraser) -> bool:
        """Carry a purge out on what was read. Return whether a proposal was changed."""
        before = dict(self._proposals)
        for path, proposal in before.items():
            if (left := eraser.proposal(proposal)) is None:
                del self._proposals[path]
                self._rewritten[path] = None
            elif left != proposal:
                self._proposals[path] = left
                self._rewritten[path] = _json(left)
        self._feedback = {said for said in self._feedback if eraser.reword(said.path) == said.path}
        for path, machine in self._machines.items():
            uses = [(note, count, day) for note, count, day in machine.uses if eraser.reword(note) == note]
            self._machines[path] = machine._replace(uses=uses)
            self._rewritten[path] = _json(self._machines[path])
        return self._proposals != before

    def _drop_former_claims(self) -> None:
        """A restore or a new journal gives this machine another id. Its old file must not speak for its clones."""
        keepers = kept_here(self.context.storage.home)
        for path, machine in self._machines.items():
            others = {
                key: known for key, known in machine.projects.items() if keepers.get(key) != known.keeper
            }
            if others != machine.projects:
                self._machines[path] = machine._replace(projects=others)
                self._rewritten[path] = _json(self._machines[path])

    def _projects(self) -> Iterator[tuple[str, RegisteredProject]]:
        for machine in self._machines.values():
            for key, known in machine.projects.items():
                yield key, known._replace(clones=(), folder="")

    def _learn(self, theirs: Proposal, ours: Proposal | None) -> None:
        if ours and _lateness(ours) >= _lateness(theirs):
            return
        with suppress(MorrowError):
            if theirs.change.edits and all(is_safe(edit.path) for edit in theirs.change.edits):
                screened(self.context, theirs.change)
                proposals.put(self.context.storage.journal, theirs, fingerprint_of(theirs.change))
                if ours is None:
                    record_event(self.context.acting_as(theirs.actor), "proposed", theirs)
                if theirs.status != (ours.status if ours else "pending") and theirs.status != "approved":
                    record_event(self.context, theirs.status, theirs)

    def _learn_feedback(self, last_commit: str) -> None:
        """Do here what other machines have done since the last sync.

        Only additions, if that state is gone or was another journal's: what a new one lacks was not taken back.
        """
        journal, repository = self.context.storage.journal, self.context.storage.repository
        last: set[Feedback] = set()
        was_ours = repository.has(last_commit) and repository.blob_id(last_commit, self._own_file)
        if was_ours and (blob := repository.blob_id(last_commit, _FEEDBACK)):
            last = set(msgspec.json.decode(repository.blob(blob), type=list[Feedback]))
        for said in last - self._feedback:
            feedback.remove(journal, said)
        for said in self._feedback - last:
            feedback.remove(journal, said)  # Of two that differ only in their time, the remote's stays.
            feedback.add(journal, said)

    def _with_ours(self) -> str:
        context, repository = self.context, self.context.storage.repository
        files = dict(self._rewritten)
        for proposal in proposals.every(context.storage.journal):
            path = f"proposals/{proposal.id}.json"
            # A team note belongs to one checkout, and travels with that.
            if self._proposals.get(path) != proposal and not any(
                is_external(e.path) for e in proposal.change.edits
            ):
                files[path] = _json(proposal)
        files[self._own_file] = _json(_own(context))
        files[_FEEDBACK] = _json(sorted(_feedback(context)))
        if more := [purge for purge in purges.every(context.storage.journal) if purge not in self.purges]:
            files[_PURGES] = _json([*self.purges, *more])
        blobs = {
            path: blob for path, blob in repository.store(files).items() if blob != self._blobs.get(path, "")
        }
        stamp = Stamp("Shared state\n", "morrow", context.clock())
        return repository.snapshot(STATE_REFERENCE, self._commit, blobs, stamp) if blobs else self._commit

    def _read(self, prefix: str, kind: type[T]) -> Iterator[tuple[str, T]]:
        for path, blob in self._blobs.items():
            if path.startswith(prefix):
                with suppress(msgspec.DecodeError):
                    yield path, msgspec.json.decode(self.context.storage.repository.blob(blob), type=kind)


def _own(context: Context) -> Machine:
    """What this machine shares of itself. Projects go without their paths, which mean nothing elsewhere."""
    registry = read_registry(context.storage.home)
    projects = {
        key: known._replace(
            remote=usual_spelling(known.remote),
            folder="",
            clones=(),
            keeper="" if known.kept_elsewhere else known.keeper,
        )
        for key, known in registry.items()
        if known.clones or known.folder
    }
    return Machine(deliveries.own_uses(context.storage.journal), projects, context.settings.allowed_secrets)


def _feedback(context: Context) -> list[Feedback]:
    """What the owner said of the drive's notes. A team note's path means nothing elsewhere."""
    journal = context.storage.journal
    said = [*feedback.of_kind(journal, "muted"), *feedback.of_kind(journal, "wrong")]
    return [one for one in said if not is_external(one.path)]


def _lateness(proposal: Proposal) -> tuple[object, ...]:
    """A key by which, of two machines' copies of a proposal, the one that stays sorts last."""
    return proposal.decisions, _PRECEDENCE.index(proposal.status), proposal.repeats, _json(proposal)


def _json(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode("utf-8")
