"""Giving a project to a folder that is new, moved, copied or has changed its remote.

When in doubt a folder gets a project of its own and is offered a relink: sharing by mistake leaks notes.

A clone that made its project, or that the owner linked to one, stays in it whatever its remote becomes. A clone that
joined by its remote is `inferred`: it stays only while the remotes agree, and takes its own notes when it leaves.
Of two machines that each made one project, the later to sync counts as having joined by its remote.
"""

import os
from pathlib import Path

from morrow.config.checkout import Checkout, clone_at, main_root
from morrow.config.drives import drive_to_mark
from morrow.config.environment import Environment
from morrow.config.fingerprint import fingerprint
from morrow.config.git_reader import head_commit
from morrow.config.kinship import has_parted, is_copy, is_same_repository, projects_by_remote
from morrow.config.ledger import Ledger, editing, key_for
from morrow.config.marks import Mark, settings_stamp
from morrow.config.project import (
    Parting,
    Project,
    RegisteredProject,
    Registry,
    folder_key,
    is_inferred,
    marked_project,
)
from morrow.config.remotes import addresses, is_local, remote_now, usual_spelling


def register(
    environment: Environment, checkout: Checkout | None, chosen: str | None = None, *, drive: str = ""
) -> Project:
    """Record the folder's project. `chosen` is the owner's word: a key, or "" for a new project.

    `drive` is one that a clone is to use from now on.
    """
    with editing(environment.home, must_save=chosen is not None or bool(drive)) as ledger:
        if checkout is None:
            return _register_folder(ledger, environment.cwd, chosen)
        mark = _register_clone(ledger, checkout, chosen)
        _renew_marks(ledger, mark.project)
        mark = ledger.marks.of(checkout.common_folder) or mark
        ledger.marks.put(checkout.common_folder, mark._replace(drive=drive or mark.drive))
        return marked_project(checkout, mark)


def learn_projects(home: Path, elsewhere: Registry, with_notes: set[str]) -> None:
    """Take in other machines' projects. One here that has no notes yet joins its namesake by remote."""
    with editing(home) as ledger:
        registry = ledger.registry
        registry.update(elsewhere | registry)
        by_remote = {
            usual_spelling(known.remote): key
            for key, known in elsewhere.items()
            if known.remote and key in with_notes
        }
        for key, known in list(registry.items()):
            joined = by_remote.get(usual_spelling(known.remote))
            if key in with_notes or not joined:
                continue
            clones = ledger.clones(key)
            if all(is_same_repository(clone_at(clone), known.remote, registry[joined]) for clone in clones):
                for clone, mark in clones.items():
                    _enter(ledger, clone_at(clone), mark._replace(project=joined, inferred=True))
                del registry[key]


def follow_keepers(home: Path, elsewhere: Registry) -> None:
    """Take in the remotes of the projects that other machines keep, and part the clones that have other remotes."""
    with editing(home) as ledger:
        for key, theirs in elsewhere.items():
            _renew_marks(ledger, key)
            ours = ledger.registry.get(key, theirs._replace(keeper=""))
            remote = "" if is_local(theirs.remote) else theirs.remote
            has_moved = usual_spelling(ours.remote) != usual_spelling(remote)
            if ours.keeper == theirs.keeper or (ours.kept_elsewhere and not has_moved):
                continue
            ledger.registry[key] = ours._replace(
                remote=remote if has_moved else ours.remote, kept_elsewhere=True
            )
            for clone in ledger.clones(key):
                _register_clone(ledger, clone_at(clone), None)
            if has_moved:
                _leave_behind(ledger, key)
                _take_back(ledger, key, remote)


def kept_here(home: Path) -> dict[str, str]:
    """By project, the clone on this machine that keeps it. A remote that a restore put back is brought up to date."""
    keepers = {}
    with editing(home) as ledger:
        for key, known in ledger.registry.items():
            marks = ledger.clones(key).values() if known.keeper and not known.kept_elsewhere else ()
            remotes = {mark.clone: mark.remote for mark in marks if not mark.inferred}
            if known.keeper in remotes:
                keepers[key] = known.keeper
                if usual_spelling(known.remote) not in map(usual_spelling, remotes.values()):
                    ledger.registry[key] = known._replace(remote=remotes[known.keeper])
    return keepers


def forget_partings(home: Path, done: list[Parting]) -> None:
    with editing(home) as ledger:
        ledger.partings = [parting for parting in ledger.partings if parting not in done]


def _renew_marks(ledger: Ledger, key: str) -> None:
    for clone, mark in ledger.clones(key).items():
        if not mark.is_current(clone) and mark == ledger.marks.of(clone):
            _register_clone(ledger, clone_at(clone), None)


def _register_folder(ledger: Ledger, folder: Path, chosen: str | None) -> Project:
    key = folder_key(ledger.registry, folder, ledger.marks) if chosen is None else chosen
    key = key or ledger.new_key(folder.name, _unique(folder))
    ledger.vacate(folder)
    ledger.marks.put(folder, Mark(key, "", str(folder)))
    ledger.registry[key] = ledger.registry.get(key, RegisteredProject(folder.name))._replace(
        folder=str(folder)
    )
    return Project(key, key, folder)


def _register_clone(ledger: Ledger, checkout: Checkout, chosen: str | None) -> Mark:
    common = checkout.common_folder
    stamp = settings_stamp(common)
    found = ledger.marks.of(common)
    remote = remote_now(common, found)
    old = found if found and not is_copy(ledger, common, found, remote) else None
    mark = old or _first_mark(ledger, checkout, remote)
    mark = mark._replace(path=str(common), settings_stamp=stamp, remote=remote)
    # A copy of a work repository is work too.
    mark = mark._replace(drive=drive_to_mark(ledger.base, found, mark) if found else "")
    if chosen is not None:
        key = chosen or _new_key(ledger, checkout, remote)
        if (known := ledger.registry.get(key)) and known.kept_elsewhere and known.keeper == mark.clone:
            ledger.registry[key] = known._replace(keeper="")
        return _enter(ledger, checkout, mark._replace(project=key, inferred=False))
    mark = mark._replace(inferred=is_inferred(mark, ledger.registry.get(mark.project, RegisteredProject(""))))
    has_turned = old is not None and usual_spelling(old.remote) != usual_spelling(remote)
    if old and mark.inferred and has_parted(ledger, checkout, mark, has_turned):
        return _part(ledger, checkout, mark, old.remote)
    _enter(ledger, checkout, mark)
    if old and has_turned and not mark.inferred and not ledger.registry[mark.project].kept_elsewhere:
        _turn(ledger, mark, old.remote)
    return mark


def _turn(ledger: Ledger, mark: Mark, old_remote: str) -> None:
    """Have a project follow the clone that keeps it to another remote."""
    key = mark.project
    ledger.registry[key] = ledger.registry[key]._replace(remote=mark.remote)
    if old_remote:
        _leave_behind(ledger, key)
        ledger.partings.append(Parting(mark.clone, key, key, old_remote, mark.path))
    _take_back(ledger, key, mark.remote)


def _first_mark(ledger: Ledger, checkout: Checkout, remote: str) -> Mark:
    """The mark for a clone that has none. One that was a plain folder keeps that project, unless its remote has one."""
    was_folder = folder_key(ledger.registry, checkout.root, ledger.marks)
    was_marked = ledger.marks.of_plain(checkout.root) is not None
    joined = next(projects_by_remote(ledger, checkout, remote), "")
    # Without a mark it is from 0.1.0, which also knew a clone by its path if it could not write to it.
    if was_folder and not (joined and was_marked):
        if was_marked:
            ledger.marks.put(checkout.root, None)
        return Mark(was_folder, was_folder, "")
    clone = key_for(checkout.name, f"clone of {remote} in {_unique(checkout.common_folder)}")
    return Mark(joined or _new_key(ledger, checkout, remote), clone, "", inferred=bool(joined))


def _new_key(ledger: Ledger, checkout: Checkout, remote: str) -> str:
    """The key for a clone's new project. Only a network remote gives the same key on another machine."""
    origin = addresses(remote)[-1] if is_local(remote) else remote
    name = origin.replace(os.sep, "/").rpartition("/")[2].removesuffix(".git") or checkout.name
    if origin and not is_local(origin):
        return ledger.new_key(name, origin)
    return ledger.new_key(name, _unique(Path(origin) if os.path.isdir(origin) else checkout.common_folder))


def _unique(folder: Path) -> str:
    return f"{folder} {fingerprint(folder)}"


def _enter(ledger: Ledger, checkout: Checkout, mark: Mark) -> Mark:
    """Give the clone this mark, and list it in the mark's project."""
    ledger.vacate(checkout.common_folder, checkout.root, besides=mark.project)
    ledger.marks.put(checkout.common_folder, mark)
    known = ledger.registry.get(mark.project, RegisteredProject(checkout.name, mark.remote))
    keeps = not (mark.inferred or known.kept_elsewhere)
    ledger.registry[mark.project] = known._replace(
        remote=known.remote or (mark.remote if keeps else ""),
        keeper=known.keeper or (mark.clone if keeps and mark.remote and not is_local(mark.remote) else ""),
        commit=known.commit or head_commit(checkout.common_folder),
        folder="" if known.folder == str(checkout.root) else known.folder,
        clones=tuple(dict.fromkeys([*known.clones, mark.path])),
    )
    return mark


def _part(ledger: Ledger, checkout: Checkout, mark: Mark, old_remote: str, joined: str = "") -> Mark:
    others = (key for key in projects_by_remote(ledger, checkout, mark.remote) if key != mark.project)
    joined = joined or next(others, "") or _new_key(ledger, checkout, mark.remote)
    ledger.partings.append(Parting(mark.clone, mark.project, joined, old_remote, mark.path))
    return _enter(ledger, checkout, mark._replace(project=joined))


def _leave_behind(ledger: Ledger, key: str) -> None:
    """After a project has moved to another remote, part from it the inferred clones that stay at the old one."""
    clones = ledger.clones(key)
    held = {
        address
        for clone, mark in clones.items()
        if not mark.inferred
        for address in (str(main_root(clone)), *addresses(remote_now(clone, mark)))
    }
    held.update(addresses(ledger.registry[key].remote))
    for clone, mark in clones.items():
        if mark.inferred and mark.is_current(clone) and held.isdisjoint(addresses(mark.remote)):
            _part(ledger, clone_at(clone), mark, mark.remote)


def _take_back(ledger: Ledger, key: str, remote: str) -> None:
    """After a project has moved to `remote`, bring back the inferred clones that went there ahead of it."""
    for other in [other for other in ledger.registry if remote and other != key]:
        clones = ledger.clones(other)
        if all(mark.inferred and mark.remote == remote for mark in clones.values()):
            for clone, mark in clones.items():
                _part(ledger, clone_at(clone), mark, remote, key)
