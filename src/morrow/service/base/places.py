"""Projects named by key, for callers that are in no folder: the page, and the API."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from morrow.config.checkout import working_copies
from morrow.config.marks import Marks
from morrow.config.project import (
    Project,
    RegisteredProject,
    clones_of,
    marked_project,
    read_registry,
    registered_project,
)
from morrow.model.errors import InvalidInput
from morrow.model.layout import folder_of, name_of, scope_of
from morrow.model.names import safe_name
from morrow.service.base.context import Context
from morrow.service.base.screen import refuse_secrets


class Place(NamedTuple):
    """Whose folder it is. A workspace that is not on this machine has no known project."""

    scope: str
    project: str = ""
    workspace: str = ""


class Places:
    """The projects and workspaces that one drive knows of."""

    def __init__(self, context: Context) -> None:
        self._registry = read_registry(context.storage.home)
        self._marks = Marks(context.environment.base)
        self._places: dict[str, Place] = {}

    def of(self, folder: str) -> Place:
        if folder not in self._places:
            scope, key = scope_of(folder), folder.partition("/")[2]
            if scope in ("workspace", "team"):
                self._places[folder] = Place(scope, self._project_of(key), key)
            else:
                self._places[folder] = Place(scope, key if scope == "project" else "")
        return self._places[folder]

    def address(self, path: str) -> dict[str, str]:
        """The parameters that name this note to any method, from anywhere."""
        place = self.of(folder_of(path))._asdict()
        return {"name": name_of(path)} | {key: value for key, value in place.items() if value}

    def titles(self, keys: Iterable[str]) -> dict[str, str]:
        """Each key without its hash, unless two would then look alike."""
        short = {key: re.sub(r"-[0-9a-f]{8}$", "", key) for key in keys}
        taken = list(short.values())
        return {key: title if taken.count(title) == 1 else key for key, title in short.items()}

    def _project_of(self, workspace: str) -> str:
        for key, known in self._registry.items():
            clones = clones_of(key, known, self._marks)
            if workspace == key or any(workspace.startswith(mark.clone) for _, mark in clones):
                return key
        return ""


def checked_key(key: str) -> str:
    if not re.fullmatch(r"\w[\w-]{0,199}", key) or safe_name(key) != key:
        raise InvalidInput(
            "That is not the key of a project or workspace.", hint="Use letters, digits and dashes."
        )
    return key


def entered(context: Context, key: str, workspace: str | None = None) -> Context:
    """The request in the project `key`, and in its folder if this machine has one."""
    refuse_secrets(context, f"{checked_key(key)} {checked_key(workspace or key)}")
    if key != context.project.key:
        known = read_registry(context.storage.home).get(key, RegisteredProject(key))
        project = registered_project(key, known, context.environment)
        context = context.in_project(project, project.root if project.root.is_dir() else None)
    if not workspace or workspace == context.project.workspace:
        return context
    # Another checkout has its own team notes, so its folder is needed too.
    there = _workspace_here(context, workspace)
    if there and there.key == key:
        return context.in_project(there, there.root)
    return context.in_project(context.project._replace(workspace=workspace))


def owning(context: Context, paths: Iterable[str]) -> Context:
    """The request in the checkout whose team notes are among `paths`, if that is another one on this machine."""
    team_folders = {folder_of(path) for path in paths if scope_of(folder_of(path)) == "team"}
    for folder in team_folders if context.project.team_folder not in team_folders else ():
        if project := _workspace_here(context, folder.partition("/")[2]):
            return context.in_project(project, project.root)
    return context


def _workspace_here(context: Context, workspace: str) -> Project | None:
    marks = Marks(context.environment.base)
    for key, known in read_registry(context.storage.home).items():
        for clone, mark in clones_of(key, known, marks):
            for checkout in working_copies(clone) if workspace.startswith(mark.clone) else ():
                if (project := marked_project(checkout, mark)).workspace == workspace:
                    return project
        if workspace == key:
            project = registered_project(key, known, context.environment)
            return project if project.root.is_dir() else None
    return None
