"""Where other tools keep the memory of one project or of the user. Hooks load this, so no note is read here."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from morrow.config.checkout import checkout_at
from morrow.model.layout import INDEX_NAME
from morrow.stores import folders
from morrow.stores.files import GEMINI_FILE
from morrow.stores.kinds import traits_of
from morrow.stores.settings import read_setting
from morrow.stores.store import StorePlace

CLAUDE_NAME_LENGTH = 200


def host_places(host: str, environ: Mapping[str, str], home: Path, root: Path) -> Iterator[StorePlace]:
    """Where a host's agent saves in the project at `root`. Nothing in the repository has a say in these."""
    if host in _PLACES_BY_HOST:
        yield from _PLACES_BY_HOST[host](environ, home, root)


def _claude_places(environ: Mapping[str, str], home: Path, root: Path) -> Iterator[StorePlace]:
    folder = folders.claude_folder(environ, home)
    for spelling in _spellings(root):
        for project in _claude_projects(folder / "projects", spelling):
            yield StorePlace("claude", project / "memory", "project")
    for moved in _moved_claude_memory(folder / "settings.json", home):
        yield StorePlace("claude", moved, "user")


def _codex_places(environ: Mapping[str, str], home: Path, root: Path) -> Iterator[StorePlace]:
    yield StorePlace("codex", folders.codex_folder(environ, home) / "memories", "user")


def _gemini_places(environ: Mapping[str, str], home: Path, root: Path) -> Iterator[StorePlace]:
    from morrow.stores.gemini_projects import GeminiProjects

    projects = GeminiProjects(folders.gemini_folder(environ, home))
    for spelling in _spellings(root):
        for project in projects.data_folders(spelling):
            yield StorePlace("gemini", project / "memory", "project")
    yield StorePlace("gemini", projects.folder / GEMINI_FILE, "user")


_PLACES_BY_HOST = {"claude": _claude_places, "codex": _codex_places, "gemini": _gemini_places}
HOSTS_WITH_MEMORY = tuple(_PLACES_BY_HOST)


def repository_places(home: Path, root: Path) -> Iterator[StorePlace]:
    """Memory that is in the repository, or that its settings name."""
    for spelling in _spellings(root):
        for settings in ("settings.local.json", "settings.json") if spelling != home else ():
            for moved in _moved_claude_memory(spelling / ".claude" / settings, home):
                yield StorePlace("claude", moved, "project")
        if is_within(dynamo := spelling / ".dynamo" / "memory", spelling):
            yield StorePlace("dynamo", dynamo, "project")
        if is_within(spelling / GEMINI_FILE, spelling):
            yield StorePlace("gemini", spelling / GEMINI_FILE, "project")


def loaded_places(host: str, environ: Mapping[str, str], home: Path, root: Path) -> list[StorePlace]:
    """The places that a host loads in the project at `root`."""
    named = [place for place in repository_places(home, root) if place.kind == host]
    places = list(host_places(host, environ, home, root))
    if not traits_of(host).has_one_folder:
        return [*places, *named]
    # Where the repository's settings put it, or the user's, or its default.
    return [*named, *(place for place in places if place.scope == "user"), *places][:1]


def saving_place(host: str, environ: Mapping[str, str], home: Path, root: Path) -> StorePlace | None:
    """The folder with an index to which notes can be added for a host."""
    places = loaded_places(host, environ, home, root) if traits_of(host).takes_notes else []
    return next((place for place in places if place.path.name != GEMINI_FILE), None)


def other_tools_places(environ: Mapping[str, str], home: Path, root: Path) -> Iterator[StorePlace]:
    chanto = folders.chanto_folder(environ, home)
    for spelling in _spellings(root):
        yield StorePlace("chanto", chanto / "projects" / _chanto_key(spelling) / "memory", "project")
    yield StorePlace("chanto", chanto / "memory", "user")
    yield StorePlace("dynamo", folders.dynamo_folder(environ, home) / "memory", "user")
    repo = Path(environ.get("AMR_HOME") or home / "agent-memory")
    if os.path.exists(repo / INDEX_NAME):
        yield StorePlace("amr", repo, "user")


def host_of(path: Path, environ: Mapping[str, str], home: Path, root: Path) -> str:
    """The host whose agent saves at `path`, in this project or another; "" if none does."""
    path = path.resolve()
    per_project = {
        folders.claude_folder(environ, home).resolve() / "projects": "claude",
        folders.gemini_folder(environ, home).resolve() / "tmp": "gemini",
    }
    if path.name == "memory" and path.parent.parent in per_project:
        return per_project[path.parent.parent]
    places = [place for host in HOSTS_WITH_MEMORY for place in host_places(host, environ, home, root)]
    # What is in the repository changes with the branch, which is no agent's doing.
    places += [place for place in repository_places(home, root) if traits_of(place.kind).has_one_folder]
    return next((place.kind for place in places if place.path.resolve() == path), "")


def is_within(path: Path, root: Path) -> bool:
    """Whether `path` stays inside `root`. A cloned repository may hold a link to anywhere."""
    return Path(os.path.realpath(path)).is_relative_to(root.resolve())


def main_checkout(root: Path) -> Path:
    """The folder whose memory Claude Code gives to all of a repository's worktrees."""
    checkout = checkout_at(root)
    if checkout is None or checkout.git_folder == checkout.common_folder:
        return root.resolve()
    common = checkout.common_folder
    return common.parent if common.name == ".git" else common


def claude_name(path: object) -> str:
    """A path as Claude Code spells it in a folder's name, before any cut."""
    # JavaScript counts a character beyond U+FFFF as two.
    return re.sub(r"[^a-zA-Z0-9]", lambda other: "--" if other[0] > "\uffff" else "-", str(path))


def _spellings(root: Path) -> list[Path]:
    return list(dict.fromkeys([main_checkout(root), root.resolve(), root.absolute()]))


def _moved_claude_memory(settings: Path, home: Path) -> Iterator[Path]:
    folder = read_setting(settings, "autoMemoryDirectory")
    if isinstance(folder, str) and (folder.startswith("~/") or Path(folder).is_absolute()):
        yield home / folder.removeprefix("~/")


def _claude_projects(projects: Path, root: Path) -> list[Path]:
    name = claude_name(root)
    if len(name) <= CLAUDE_NAME_LENGTH:
        return [projects / name]
    # A longer name is cut and given a hash, so it is known only when no other starts the same way.
    matches = list(projects.glob(f"{name[:CLAUDE_NAME_LENGTH]}-*"))
    return matches if len(matches) == 1 else []


def _chanto_key(root: Path) -> str:
    """The 64-bit FNV-1a hash of the path."""
    value = 0xCBF29CE484222325
    for byte in os.fsencode(root):
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return f"project-{value:016x}"
