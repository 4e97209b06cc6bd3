"""Which project a folder belongs to. While its marks are current, nothing is written."""

from pathlib import Path

from morrow.config.checkout import find_checkout
from morrow.config.environment import Environment
from morrow.config.marks import Marks
from morrow.config.project import (
    Project,
    Registry,
    clones_of,
    folder_key,
    marked_project,
    may_be_left_behind,
    read_registry,
)
from morrow.config.remotes import is_local, remote_of


def identify(environment: Environment) -> Project:
    checkout = find_checkout(environment.cwd, environment.user_home)
    marks, registry = Marks(environment.base), read_registry(environment.home)
    folder = checkout.common_folder if checkout else environment.cwd
    mark = marks.of(folder) if checkout else marks.of_plain(folder)
    if mark and mark.is_current(folder) and (known := registry.get(mark.project)):
        if not checkout:
            return Project(mark.project, mark.project, folder)
        # Another clone may have left the project by changing its remote.
        clones = dict(clones_of(mark.project, known, marks))
        are_current = folder in clones and all(other.is_current(clone) for clone, other in clones.items())
        if are_current and not may_be_left_behind(mark, known):
            return marked_project(checkout, mark)
    from morrow.config.linking import register

    return register(environment, checkout)


def known_project(environment: Environment) -> Project | None:
    """As `identify`, but a folder outside any repository is not made a project by being visited."""
    is_known = find_checkout(environment.cwd, environment.user_home) or folder_key(
        read_registry(environment.home), environment.cwd, Marks(environment.base)
    )
    return identify(environment) if is_known else None


def recorded_project(environment: Environment) -> Project:
    """The project as far as the records go, whether or not they are current. It writes nothing."""
    checkout, marks = find_checkout(environment.cwd, environment.user_home), Marks(environment.base)
    mark = marks.of(checkout.common_folder) if checkout else None
    if checkout and mark:
        return marked_project(checkout, mark)
    key = recorded_key(environment.cwd, read_registry(environment.home), marks, environment.user_home)
    return Project(key, key, checkout.root if checkout else environment.cwd)


def recorded_key(folder: Path, registry: Registry, marks: Marks, user_home: Path) -> str:
    """The project of a folder that some record names, which may be gone; "" if none is known. It writes nothing."""
    if checkout := find_checkout(folder, user_home):
        mark = marks.of(checkout.common_folder)
        if mark and mark.path == str(checkout.common_folder):
            return mark.project
        remote = remote_of(checkout.common_folder)
        by_remote = (key for key, known in registry.items() if known.remote == remote)
        return folder_key(registry, checkout.root, marks) or (
            next(by_remote, "") if remote and not is_local(remote) else ""
        )
    if key := folder_key(registry, folder, marks):
        return key
    # What has been deleted is still in the registry.
    for key, known in registry.items():
        roots = [clone.parent for clone in map(Path, known.clones) if clone.name == ".git"]
        was_inside = any(root != user_home and folder.is_relative_to(root) for root in roots)
        if was_inside or (known.folder == str(folder) and not folder.exists()):
            return key
    return ""
