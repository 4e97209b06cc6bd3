"""Which of a project's notes and proposals were saved in a clone that leaves it."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from morrow.config.checkout import find_checkout
from morrow.config.marks import Marks
from morrow.config.project import Parting, RegisteredProject, read_registry
from morrow.formats.note import parse_note
from morrow.journal import clones
from morrow.model.change import Proposal
from morrow.model.times import time_text
from morrow.service.base.context import Context
from morrow.service.write.relocation import waiting_in
from morrow.transcripts.find import find_sessions


class Belongings(NamedTuple):
    """`doubtful` notes were saved on this machine while the clone existed, and nothing says in which clone."""

    paths: set[str]
    waiting: list[Proposal]
    doubtful: list[str]


def belongings(context: Context, parting: Parting) -> Belongings:
    """The journal knows, but for what 0.1.0 saved. That is told by its machine, its session or its age."""
    journal, catalog = context.storage.journal, context.storage.catalog
    left = read_registry(context.storage.home).get(parting.left, RegisteredProject(""))
    makers = clones.makers(journal)
    # A project that another machine keeps had only this clone here, or began here in this one.
    was_alone = left.kept_elsewhere and (left.keeper == parting.clone or not (left.clones or left.keeper))
    paths, unrecorded = set(), {}
    for path, start in clones.first_operations(journal, f"projects/{parting.left}").items():
        maker = makers.get(start.proposal) or makers.get(start.id)
        if not catalog.listing(path):
            continue
        if maker == parting.clone or (not maker and not start.synced and was_alone):
            paths.add(path)
        elif not maker and not start.synced:
            unrecorded[path] = start.time
    waiting = waiting_in(context, parting.left)
    # Clones that took turns at one path, which the project has lost now, cannot be told apart by it.
    by_session = _clones_by_session(context) if (unrecorded or waiting) and left.clones else {}
    doubtful, born = [], _birth(Path(parting.path))
    for path, time in unrecorded.items():
        sources = parse_note(path, catalog.text(path) or "").sources
        maker = by_session.get(sources[0].session) if sources else None
        if maker == parting.clone:
            paths.add(path)
        elif not maker and time >= born:
            doubtful.append(path)
    waiting = [p for p in waiting if makers.get(p.id, by_session.get(p.actor.session)) == parting.clone]
    return Belongings(paths, waiting, doubtful)


def _clones_by_session(context: Context) -> dict[str, str]:
    environment = context.environment
    marks = Marks(environment.base)
    folders = {found.id: found.cwd for found in find_sessions(environment.variables, environment.user_home)}
    clone_in = {}
    for folder in filter(None, set(folders.values())):
        checkout = find_checkout(Path(folder), environment.user_home)
        if checkout and (mark := marks.of(checkout.common_folder)):
            clone_in[folder] = mark.clone
    return {session: clone_in[folder] for session, folder in folders.items() if folder in clone_in}


def _birth(common_folder: Path) -> str:
    """When the clone was made, going by its oldest file; "" if it is out of sight."""
    with suppress(OSError, ValueError):
        oldest = min(entry.lstat().st_mtime for entry in common_folder.iterdir())
        return time_text(datetime.fromtimestamp(oldest, UTC))
    return ""
