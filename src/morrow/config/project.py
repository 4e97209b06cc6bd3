"""Projects, and a drive's registry of them."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from morrow.config.checkout import Checkout, main_root
from morrow.config.environment import Environment
from morrow.config.marks import Mark, Marks
from morrow.config.remotes import is_local
from morrow.model.layout import TEAM_PARENT

REGISTRY_FILE = "projects.json"
# Clones that have left a project, and whose notes have yet to follow.
PARTINGS_FILE = "partings.json"
# Stands for the folder of a project that this machine lacks. No search for a checkout climbs above a home.
_NO_FOLDER = ".morrow-absent-project"


class Project(NamedTuple):
    key: str
    workspace: str
    root: Path
    # Shared by the worktrees of one clone; "" for a plain folder.
    clone: str = ""

    @property
    def folder(self) -> str:
        return f"projects/{self.key}"

    @property
    def workspace_folder(self) -> str:
        return f"workspaces/{self.workspace}"

    @property
    def team_folder(self) -> str:
        return f"{TEAM_PARENT}/{self.workspace}"


class RegisteredProject(NamedTuple):
    """A project in the registry, with where its plain `folder` and its `clones` were last seen."""

    name: str
    remote: str = ""
    commit: str = ""
    folder: str = ""
    clones: tuple[str, ...] = ()
    # The clone in which the project began on this machine, if it did so with a network remote.
    keeper: str = ""
    # Whether it began on another machine too, which synced first. `remote` then follows that one's.
    kept_elsewhere: bool = False


class Parting(NamedTuple):
    """A clone, at `path`, has given up `remote` or been left with it. One that keeps its project has `joined` it."""

    clone: str
    left: str
    joined: str
    remote: str
    path: str


Registry = dict[str, RegisteredProject]


def marked_project(checkout: Checkout, mark: Mark) -> Project:
    workspace = mark.clone
    if checkout.worktree_name:
        workspace += "-" + re.sub(r"\W", "-", checkout.worktree_name)
    return Project(mark.project, workspace, checkout.root, mark.clone)


def registered_project(key: str, known: RegisteredProject, environment: Environment) -> Project:
    """A project as the registry has it, in its folder if this machine has one. No folder is marked anew."""
    marks = Marks(environment.base)
    for clone, mark in clones_of(key, known, marks):
        return Project(key, mark.clone, main_root(clone), mark.clone)
    is_there = known.folder and is_folder_of(key, Path(known.folder), marks)
    return Project(key, key, Path(known.folder) if is_there else environment.user_home / _NO_FOLDER)


def clones_of(key: str, known: RegisteredProject, marks: Marks) -> Iterator[tuple[Path, Mark]]:
    """The common folders that are still the project's, with their marks."""
    for clone in map(Path, known.clones):
        if (mark := marks.of(clone)) and mark.project == key:
            yield clone, mark


def is_inferred(mark: Mark, known: RegisteredProject) -> bool:
    """Whether nothing but its remote holds the clone in the project."""
    return mark.inferred or (known.kept_elsewhere and mark.clone == known.keeper)


def may_be_left_behind(mark: Mark, known: RegisteredProject) -> bool:
    """Whether the project of an inferred clone has moved to another remote. A local source may merely be gone."""
    has_moved = known.remote != mark.remote and bool(known.remote or known.kept_elsewhere)
    return is_inferred(mark, known) and has_moved and not is_local(mark.remote)


def is_folder_of(key: str, folder: Path, marks: Marks) -> bool:
    """Whether the folder at a project's registered path is the one that was there.

    A registry from 0.1.0 or from a backup comes with no marks, so there the path is all to go by.
    """
    mark = marks.of_plain(folder)
    return mark.project == key if mark else not marks.keeps_one_of(key)


def folder_key(registry: Registry, folder: Path, marks: Marks) -> str:
    """The project of a plain folder, or of one that was plain before `git init`; "" if it has none."""
    if mark := marks.of_plain(folder):
        return mark.project
    at_path = (key for key, known in registry.items() if known.folder == str(folder))
    return next((key for key in at_path if is_folder_of(key, folder, marks)), "")


def read_registry(home: Path) -> Registry:
    """The drive's projects by key; none if the file is lost, and then it fills again from the marks."""
    try:
        stored = json.loads((home / REGISTRY_FILE).read_bytes())
        registry = {key: RegisteredProject(**known) for key, known in stored.items()}
        return {key: known._replace(clones=tuple(known.clones)) for key, known in registry.items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}


def read_partings(home: Path) -> list[Parting]:
    try:
        return [Parting(*parting) for parting in json.loads((home / PARTINGS_FILE).read_bytes())]
    except (OSError, ValueError, TypeError):
        return []
