"""What a purge does to each commit and each proposal: take a string out, or a note."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable

from morrow.drive.branch import renames
from morrow.drive.replay import Rewritten, Step
from morrow.drive.repository import Repository
from morrow.formats import index
from morrow.formats.commit_message import trailers_of
from morrow.formats.note import parse_note
from morrow.formats.purge import Purge, PurgedText
from morrow.formats.values import reworded_change, reworded_file, reworded_path
from morrow.model.change import Edit, Proposal
from morrow.model.history import Touch
from morrow.model.layout import INDEX_NAME, folder_of, index_path, is_index, name_of


class Eraser(ABC):
    """Goes through a history from its first commit.

    An index may list thousands of notes and is written anew by each commit. So once one has listed what is
    erased, later commits simply stop changing it, and the caller makes it anew at the end.
    """

    def __init__(self, repository: Repository, purge: Purge) -> None:
        self.text = PurgedText(purge)
        self._repository = repository
        self._outdated_indexes: set[str] = set()

    def commit(self, step: Step) -> Rewritten:
        files = [touch for touch in step.touches if not is_index(touch.path)]
        message, blobs = self._files(step._replace(touches=files))
        for touch in files:
            if blobs.get(touch.path) != touch.after:
                self._outdated_indexes |= {INDEX_NAME, index_path(folder_of(touch.path))}
        for path, _, blob in (touch for touch in step.touches if is_index(touch.path)):
            if blob and step.may_hold_foreign_lines:
                blobs[path] = self._index(path, blob)
            elif not blob or path not in self._outdated_indexes:
                blobs[path] = blob
        return Rewritten(message, blobs)

    def proposal(self, proposal: Proposal) -> Proposal | None:
        """What is left of a proposal; None if nothing is. Ask only after going through the history."""
        change = reworded_change(proposal.change, self.text.erase)
        return proposal._replace(change=change)

    @abstractmethod
    def reword(self, value: str) -> str:
        """Any other stored value without what is erased."""

    def reword_mirror(self, value: str) -> str:
        """The same for the record of a file in another tool's store."""
        return self.reword(value)

    @abstractmethod
    def _files(self, step: Step) -> Rewritten:
        """The commit's message and its files other than indexes."""

    def _index(self, path: str, blob: str) -> str:
        text = self._read(blob)
        if (erased := reworded_file(path, text, self.text.erase)) != text:
            self._outdated_indexes.add(path)
        return (
            self._write(index.merge_foreign(None, None, erased)) if path in self._outdated_indexes else blob
        )

    def _read(self, blob: str) -> str:
        return self._repository.blob(blob).decode("utf-8", "surrogateescape")

    def _write(self, text: str) -> str:
        return str(self._repository.git.create_blob(text.encode("utf-8", "surrogateescape")))


class TextEraser(Eraser):
    """Replaces a string in values, names and commit messages."""

    def __init__(self, repository: Repository, purge: Purge) -> None:
        super().__init__(repository, purge)
        self._erased_blobs = {"": ""}

    def reword(self, value: str) -> str:
        return self.text.erase(value)

    def _files(self, step: Step) -> Rewritten:
        blobs: dict[str, str] = {}
        for path, _, after in step.touches:
            new_path = reworded_path(path, self.reword)
            # A rename between two spellings of the string now deletes and adds one path.
            blobs[new_path] = self._blob(path, after) or blobs.get(new_path, "")
        start, said, end = message_parts(step.commit.message)
        return Rewritten(start + self.reword(said) + end, blobs)

    def _blob(self, path: str, blob: str) -> str:
        if blob not in self._erased_blobs:
            text = self._read(blob)
            erased = reworded_file(path, text, self.reword) if self.text.may_be_in(text) else text
            self._erased_blobs[blob] = blob if erased == text else self._write(erased)
        return self._erased_blobs[blob]


class NoteEraser(Eraser):
    """Drops every version of one note, with those that other machines made from it under any name."""

    def __init__(self, repository: Repository, purge: Purge) -> None:
        super().__init__(repository, purge)
        self._purge = purge
        self._digests = frozenset(purge.digests)
        self._proposals = set(purge.proposals)
        # Paths with blobs, oldest first: the note's own, and those that were found to be another note's.
        self.versions: dict[tuple[str, str], None] = {}
        self._others: set[tuple[str, str]] = set()
        self.paths: set[str] = set()

    def proposal(self, proposal: Proposal) -> Proposal | None:
        change = proposal.change
        subject, *others = change.edits
        if change.action == "conflict" and subject.path in self.paths:
            # Two machines gave one name to two notes. The other one still waits.
            if (subject.path, _blob_of(subject.after)) in self._others and proposal.id not in self._proposals:
                before = None if self._changes_note(subject) else subject.before
                return proposal._replace(change=change.with_subject(subject._replace(before=before)))
            if (subject.path, _blob_of(subject.before)) not in self._others or subject.after is not None:
                return None
        own = [edit for edit in others if self._changes_note(edit)]
        only_mends_links = all(edit.after is not None for edit in own)
        if proposal.id in self._proposals or self._changes_note(subject) or not only_mends_links:
            return None
        edits = tuple(edit for edit in change.edits if edit not in own)
        return super().proposal(proposal._replace(change=change._replace(edits=edits)))

    def reword(self, value: str) -> str:
        for path in self.paths:
            value = value.replace(f"[[{name_of(path)}]]", "[[purged]]")
        return self.reword_mirror(value)

    def reword_mirror(self, value: str) -> str:
        """A link to the note stays, as it does in the drive, so the note that holds it stays tied to its file."""
        for path in self.paths:
            if value == name_of(path):
                return "purged"
            value = value.replace(path, "purged")
        return self.text.erase(value)

    def _files(self, step: Step) -> Rewritten:
        trailers = trailers_of(step.commit.message)
        dropped = {touch.path for touch in step.touches if self._is_version(step, touch, trailers)}
        if any(touch.path in dropped and not touch.after for touch in step.touches):
            dropped |= {new for old, new in renames(self._repository, step.touches).items() if old in dropped}
        blobs = {}
        for path, _, after in step.touches:
            if path not in dropped:
                blobs[path] = after
                self._others.add((path, after))
            elif after:
                self.versions[path, after] = None
        self.paths |= dropped
        if "Proposal" in trailers and dropped and not blobs:
            self._proposals.add(trailers["Proposal"])
        return Rewritten(_unnamed(step.commit.message, map(name_of, dropped)), blobs)

    def _is_version(self, step: Step, touch: Touch, trailers: dict[str, str]) -> bool:
        path, before, after = touch
        if after and ((path, after) in self.versions or self._purge.digest(path, after) in self._digests):
            return True
        if after and not before:
            # A text purge may have changed the blob, and the name too.
            made_by = (self._purge.digest(trailers.get("Operation", ""), known) for known in (path, ""))
            if trailers.get("Proposal") in self._purge.proposals or not self._digests.isdisjoint(made_by):
                return True
        if path not in self.paths or (after and (path, after) in self._others):
            return False
        if after and not before and self._came_back(path, after):
            return True
        earlier = [before, *(self._repository.blob_id(parent, path) for parent in step.parents[1:])]
        return any((path, blob) in self.versions and not self._gave_way(blob, after) for blob in earlier)

    def _came_back(self, path: str, blob: str) -> bool:
        """Whether a new file is the note again, as when another machine chose it over its deletion."""
        new = parse_note("", self._read(blob))
        earlier = (parse_note("", self._read(version)) for place, version in self.versions if place == path)
        return any(old.created == new.created and set(old.wording) & set(new.wording) for old in earlier)

    def _gave_way(self, version: str, successor: str) -> bool:
        """Whether another note took the name, as when a conflict between two namesakes is approved."""
        if not successor:
            return False
        old, new = (parse_note("", self._read(blob)) for blob in (version, successor))
        return (
            bool(old.created and new.created) and old.created != new.created and not self.text.find(new.body)
        )

    def _changes_note(self, edit: Edit) -> bool:
        blob = _blob_of(edit.before)
        return (edit.path, blob) in self.versions or self._purge.digest(edit.path, blob) in self._digests


def eraser_for(repository: Repository, purge: Purge) -> Eraser:
    return NoteEraser(repository, purge) if purge.is_of_note else TextEraser(repository, purge)


def message_parts(message: str) -> tuple[str, str, str]:
    """A commit's message cut in three, with what a person may have worded in the middle."""
    if not trailers_of(message):
        return "", message, ""
    subject, newline, trailers = message.partition("\n")
    verb, space, names = subject.partition(" ")
    return verb + space, names, newline + trailers


def _unnamed(message: str, names: Iterable[str]) -> str:
    subject, newline, rest = message.partition("\n")
    for name in names:
        subject = re.sub(rf"(?<= ){re.escape(name)}(?=[ ,]|$)", "a purged note", subject)
    return subject + newline + rest


def _blob_of(text: str | None) -> str:
    return Repository.id_of(None if text is None else text.encode("utf-8"))
