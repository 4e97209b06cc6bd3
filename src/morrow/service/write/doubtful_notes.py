"""Notes that either of two parted clones may have saved.

They stay where they are while the clones may be one repository that was renamed. Once each has a remote of its own,
they wait in both inboxes.
"""

import json
from typing import NamedTuple

from morrow.config.project import Parting, read_registry
from morrow.config.remotes import usual_spelling
from morrow.journal import notices, operations, state
from morrow.model.change import Change, Edit
from morrow.model.layout import name_of, note_path
from morrow.model.words import counted
from morrow.service.base.context import Context
from morrow.service.base.lookup import load_note
from morrow.service.write.commit import commit
from morrow.service.write.door import Trusted, Wait
from morrow.service.write.queueing import queue

_KEY = "doubtful notes"
_WHY = "saved in one of two clones that have parted; approve it in the project that it is for"


class _Doubt(NamedTuple):
    """`joined` is the project that the clone is in now, and `remote` the one that both had."""

    clone: str
    left: str
    joined: str
    remote: str
    paths: list[str]


def follow_doubts(context: Context, parting: Parting, doubtful: list[str]) -> None:
    """Take note of a parting with its `doubtful` notes, and hold those whose clones have now gone their own ways."""
    journal = context.storage.journal
    doubts = [_Doubt(*fields) for fields in json.loads(state.get(journal, _KEY) or "[]")]
    doubts = [one._replace(joined=parting.joined) if one.clone == parting.clone else one for one in doubts]
    if doubtful:
        doubts.append(_Doubt(parting.clone, parting.left, parting.joined, parting.remote, doubtful))
    remotes = {
        key: usual_spelling(known.remote) for key, known in read_registry(context.storage.home).items()
    }
    open_doubts = []
    for doubt in (doubt for doubt in doubts if doubt.left != doubt.joined):
        if usual_spelling(doubt.remote) in (remotes.get(doubt.left), remotes.get(doubt.joined)):
            open_doubts.append(doubt)
        else:
            _hold(context, doubt)
    state.put(journal, _KEY, json.dumps(open_doubts))


def _hold(context: Context, doubt: _Doubt) -> None:
    """A guard stays in force all the same, and is only offered to the other project."""
    storage = context.storage
    paths = (operations.followed(storage.journal, path) for path in doubt.paths)
    found = (load_note(storage.catalog, path) for path in paths if path.startswith(f"projects/{doubt.left}/"))
    notes = [note for note in found if note]
    held = [note for note in notes if not note.guard]
    for key, offered in ((doubt.joined, notes), (doubt.left, held)):
        there = context.in_project(context.project._replace(key=key, clone=""))
        for note in offered:
            path = note_path(there.project.folder, name_of(note.path))
            before = None if key == doubt.left else storage.catalog.text(path)
            change = Change("conflict" if before else "create", (Edit(path, before, note.text),))
            queue(there, Wait(change, _WHY))
        if offered:
            text = f"{counted(len(offered), 'note')} may have been saved for another clone's project · morrow review"
            notices.add(storage.journal, f"doubtful {doubt.clone} {key}", text, project=key)
    if held:
        summary = f"Move {counted(len(held), 'note')} from {doubt.left} to the inbox"
        commit(context, "delete", summary, Trusted("move", dict.fromkeys(note.path for note in held)))
