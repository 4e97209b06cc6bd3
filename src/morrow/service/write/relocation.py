"""Moving notes, and the proposals that wait for them, from one project to another."""

from collections.abc import Collection, Iterable

from morrow.database import transaction
from morrow.formats.links import relink
from morrow.formats.note import revise
from morrow.journal import proposals
from morrow.model.change import Edit, Proposal
from morrow.model.history import new_id
from morrow.model.layout import folder_of, is_external, name_of, note_path
from morrow.model.names import name_key, numbered
from morrow.model.words import counted
from morrow.service.base.context import Context
from morrow.service.write.commit import commit
from morrow.service.write.door import Trusted, fingerprint_of


def relocate(context: Context, left: str, paths: Collection[str], waiting: Iterable[Proposal]) -> None:
    """Bring these from the project `left` into the context's.

    The caller holds the lock, on a settled drive. A name that is taken gets a number.
    """
    catalog, journal = context.storage.catalog, context.storage.journal
    folder = f"projects/{left}"
    waiting = list(waiting)
    proposed = [
        e.path for p in waiting for e in p.change.edits if e.before is None and folder_of(e.path) == folder
    ]
    new_paths = _free_paths(context, [*sorted(paths), *proposed])
    targets = {name_key(old.removesuffix(".md")): new.removesuffix(".md") for old, new in new_paths.items()}
    renamed = {
        name_key(name_of(old)): name_of(new) for old, new in new_paths.items() if name_of(old) != name_of(new)
    }

    def moved(path: str, text: str) -> str:
        if name_key(name_of(path)) in renamed:
            text = revise(text, {"name": name_of(new_paths[path])})
        if f'cite_project: "{left}"' in text:
            text = revise(text, {"cite_project": context.project.key})
        return relink(text, lambda target: targets.get(name_key(target)) or renamed.get(name_key(target)))

    linking: dict[str, str | None] = {
        path: fixed
        for path, text in catalog.texts_holding(f"{folder}/")
        if path not in new_paths
        and not is_external(path)
        and (fixed := relink(text, lambda target: targets.get(name_key(target)))) != text
    }
    batch = new_id()
    for group in _in_step({path: new_paths[path] for path in paths}):
        files: dict[str, str | None] = {**linking, **dict.fromkeys(group)}
        files |= {new: moved(old, catalog.text(old) or "") for old, new in group.items()}
        summary = f"Move {counted(len(group), 'note')} from {left} to {context.project.key}"
        commit(context, "rename", summary, Trusted("move", files), batch=batch)
        linking = {}
    with transaction(journal, durable=True):
        for proposal in waiting:
            edits = tuple(
                Edit(new_paths[path], before and moved(path, before), after and moved(path, after))
                if path in new_paths
                else Edit(path, before, after)
                for path, before, after in proposal.change.edits
            )
            change = proposal.change._replace(edits=edits)
            # One more decision, so that other machines take this version for the later one.
            there = proposal._replace(
                project=context.project.key, change=change, decisions=proposal.decisions + 1
            )
            proposals.delete(journal, proposal.id)
            proposals.put(journal, there, fingerprint_of(change))


def waiting_in(context: Context, key: str) -> list[Proposal]:
    """The undecided proposals that were made in a project, or are for its notes."""
    undecided = proposals.having(context.storage.journal, proposals.UNDECIDED, key)
    return [p for p in undecided if p.project == key or folder_of(p.change.subject.path) == f"projects/{key}"]


def _free_paths(context: Context, paths: list[str]) -> dict[str, str]:
    folder = context.project.folder
    present = [note.path for note in context.storage.catalog.listings([folder])]
    taken = {
        name_key(name_of(p)) for p in (*present, *proposals.waiting_paths(context.storage.journal, folder))
    }
    arriving = {name_key(name_of(path)) for path in paths}
    free = {}
    for path in dict.fromkeys(paths):
        name = name_of(path)
        if name_key(name) in taken:
            name = next(n for n in numbered(name) if name_key(n) not in taken and name_key(n) not in arriving)
        taken.add(name_key(name))
        free[path] = note_path(folder, name)
    return free


def _in_step(moves: dict[str, str]) -> list[dict[str, str]]:
    """The moves in groups whose old and new paths sort alike, which is how a commit's renames are paired."""
    groups: list[dict[str, str]] = []
    for old, new in sorted(moves.items()):
        group = next((group for group in groups if next(reversed(group.values())) < new), None)
        if group is None:
            groups.append({old: new})
        else:
            group[old] = new
    return groups
