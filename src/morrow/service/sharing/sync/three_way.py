"""What each file becomes when two machines have both made changes.

| Here | There | Outcome |
|---|---|---|
| Unchanged | Anything | Theirs |
| Renamed | Edited or forgotten | The change follows the note to its new name |
| Edited | Edited elsewhere in the note | Both edits |
| Edited | Edited in the same place | The owner's word stays, or else the later; the other waits |
| Edited | Forgotten | The owner's edit stays and the deletion waits; an agent's edit waits |
"""

from collections.abc import Mapping
from typing import NamedTuple

from morrow.drive.branch import Branch
from morrow.formats import index
from morrow.formats.merge import merge_note
from morrow.formats.note import parse_note, revise
from morrow.model.change import Change, Edit, Side
from morrow.model.layout import folder_of, is_index, is_note, name_of
from morrow.service.base.context import Context
from morrow.service.write.commit import committed_text
from morrow.service.write.door import Wait
from morrow.service.write.queueing import queue
from morrow.service.write.rebase import is_another_note, says_the_same


class Commits(NamedTuple):
    base: str
    ours: str
    theirs: str


class _Versions(NamedTuple):
    """One file in the base and on each side, and the path under which each side wrote it."""

    base: str | None
    ours: str | None
    theirs: str | None
    our_path: str
    their_path: str


class ThreeWay:
    """Merges two machines' changes.

    `arrived` holds each text file that their side changed. A version that gives way is put in the inbox.
    """

    def __init__(self, context: Context, commits: Commits, arrived: Mapping[str, str | None]) -> None:
        self._context = context
        self._repository = context.storage.repository
        self._base = commits.base
        self._ours = Branch(self._repository, commits.base, commits.ours)
        self._theirs = Branch(self._repository, commits.base, commits.theirs)
        self._files = {path: self._unmoved(path)._replace(theirs=text) for path, text in arrived.items()}

    def merge(self) -> dict[str, str | None]:
        """The files to write."""
        for path, file in list(self._files.items()):
            if is_note(path) and file.base not in (None, file.ours):
                self._follow_rename(path)
        merged = {path: self._merged(path, file) for path, file in self._files.items()}
        files = {path: text for path, text in merged.items() if text != self._text_here(path)}
        self._keep_names_apart(files)
        return files

    def _follow_rename(self, path: str) -> None:
        """Bring the three versions of a note that both sides changed to one path, if either renamed it."""
        our_path, their_path = self._ours.path_now(path), self._theirs.path_now(path)
        base = self._at(path).base
        # A third machine may have had a note of its own under this name, and renamed that one.
        if is_another_note(base, self._at(our_path).ours):
            our_path = path
        if is_another_note(base, self._at(their_path).theirs):
            their_path = path
        if our_path == their_path == path:
            return
        ours, theirs = self._at(our_path).ours, self._at(their_path).theirs
        # A side that has put another note under the old name has let this one go. The other note stays there.
        if our_path == path and is_another_note(base, ours):
            ours = None
        if their_path == path and is_another_note(base, theirs):
            theirs = None
        if ours is None and theirs is None:
            self._files[path] = self._at(path)._replace(base=None)
            return
        takes_ours = theirs is None or (their_path == path and ours is not None)
        new_path = our_path if takes_ours else their_path
        # What the other side has under that name, and the text that would be carried there.
        target = self._at(new_path)
        in_the_way, carried = (target.theirs, theirs) if takes_ours else (target.ours, ours)
        if our_path != their_path and in_the_way not in (None, target.base):
            return
        carried_from = their_path if takes_ours else our_path
        if folder_of(carried_from) != folder_of(new_path) and _is_agents_rewrite(base, carried):
            return
        self._files[path] = self._at(path)._replace(base=None)
        if ours is not None:
            self._files[our_path] = self._at(our_path)._replace(ours=None)
        if theirs is not None:
            self._files[their_path] = self._at(their_path)._replace(theirs=None)
        self._files[new_path] = _Versions(
            _renamed(base, path, new_path),
            _renamed(ours, our_path, new_path),
            _renamed(theirs, their_path, new_path),
            our_path,
            their_path,
        )

    def _merged(self, path: str, file: _Versions) -> str | None:
        base, ours, theirs = file.base, file.ours, file.theirs
        if ours in (base, theirs):
            return theirs
        if theirs == base:
            return ours
        if is_index(path):
            return index.merge_foreign(base, ours, theirs)
        if ours is not None and theirs is not None:
            was_replaced = is_another_note(base, ours) or is_another_note(base, theirs)
            merged = None if was_replaced else merge_note(base, ours, theirs)
            if merged is not None and not _puts_controls_on_unverified_text(merged, ours, theirs):
                return merged
            ours_stays = _standing(ours) > _standing(theirs)
        else:
            edited = ours or theirs or ""
            if base is not None and says_the_same(edited, base):
                return None
            edit_stays = parse_note(path, edited).verified or not is_note(path)
            ours_stays = edit_stays == (ours is not None)
        sides = self._ours.last_writer(file.our_path), self._theirs.last_writer(file.their_path)
        if ours_stays:
            self._queue_conflict(Edit(path, ours, theirs), *sides)
            return ours
        self._queue_conflict(Edit(path, theirs, ours), *reversed(sides))
        return theirs

    def _keep_names_apart(self, files: dict[str, str | None]) -> None:
        """Two machines may have made one name in two letter cases. The remote's stays."""
        catalog = self._context.storage.catalog
        for path in [path for path, text in files.items() if text is not None and is_note(path)]:
            for other in catalog.named(name_of(path), [folder_of(path)]):
                ours = files.get(other.path, catalog.text(other.path))
                if other.path != path and ours is not None and files[path] is not None:
                    sides = self._theirs.last_writer(path), self._ours.last_writer(other.path)
                    self._queue_conflict(Edit(path, files[path], ours), *sides)
                    files[other.path] = None

    def _queue_conflict(self, edit: Edit, stays: Side, waits: Side) -> None:
        why = (
            f"{_done(edit.before, stays)}, and {_done(edit.after, waits)};"
            " approve to switch to the second, reject to keep the first"
        )
        queue(self._context, Wait(Change("conflict", (edit,), sides=(stays, waits)), why))

    def _at(self, path: str) -> _Versions:
        return self._files.get(path) or self._unmoved(path)

    def _unmoved(self, path: str) -> _Versions:
        base = self._repository.text(self._repository.blob_id(self._base, path))
        return _Versions(base, self._text_here(path), base, path, path)

    def _text_here(self, path: str) -> str | None:
        return committed_text(self._context.storage, path)


def _renamed(text: str | None, old_path: str, new_path: str) -> str | None:
    name = name_of(new_path)
    return text if text is None or name_of(old_path) == name else revise(text, {"name": name})


def _is_agents_rewrite(base: str | None, text: str | None) -> bool:
    """Whether `text` is an agent's new wording, which must not follow its note into another scope."""
    return bool(base and text and not parse_note("", text).verified and not says_the_same(base, text))


def _puts_controls_on_unverified_text(merged: str, *sides: str) -> bool:
    """Whether the owner's pin or guard would come to stand on an agent's text that they have not seen."""
    note = parse_note("", merged)
    seen = (parse_note("", side) for side in sides)
    unseen = any(side.verified or (any(side.controls) and side.wording != note.wording) for side in seen)
    return any(note.controls) and not note.verified and unseen


def _standing(text: str) -> tuple[bool, str]:
    """A key by which the version that stays sorts last: the owner's word, and then the later one."""
    note = parse_note("", text)
    return note.verified or note.pinned, note.updated


def _done(text: str | None, side: Side) -> str:
    done = f"{'forgotten' if text is None else 'changed'} on {side.machine}"
    return f"{done} at {side.time}" if side.time else done
