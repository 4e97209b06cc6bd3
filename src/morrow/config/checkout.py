"""Finding the working copy around a folder, by reading files only: hooks cannot afford to load git."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

# Mercurial and Sapling. Each keeps its remotes in a file of this name.
OTHER_TOOLS = {".hg": "hgrc", ".sl": "config"}
_JJ_STORE = (".jj", "repo", "store", "git")


class Checkout(NamedTuple):
    root: Path
    git_folder: Path
    # Shared by all worktrees of one clone.
    common_folder: Path

    @property
    def name(self) -> str:
        common = self.common_folder
        if common.parts[-len(_JJ_STORE) :] == _JJ_STORE:
            return main_root(common).name
        return common.parent.name if common.name.startswith(".") else common.name.removesuffix(".git")

    @property
    def worktree_name(self) -> str:
        """What tells this working copy from the clone's others; "" for the first."""
        if self.git_folder == self.common_folder:
            return ""
        return self.root.name if self.git_folder.parent == self.root else self.git_folder.name


def find_checkout(folder: Path, user_home: Path) -> Checkout | None:
    """The working copy that holds `folder`.

    A dotfiles repository at the home folder does not make everything below it one project.
    """
    above = checkouts_above(folder, user_home)
    found = checkout_at(folder) or bare_at(folder) or next(above, None)
    # Git tracks no `.git`, but a repository's files can look like any other kind, as test fixtures do.
    while found and not os.path.lexists(found.root / ".git"):
        outer = next(above, None)
        if outer is None or not _tracks(outer, found.root):
            break
        found = outer
    return found


def checkouts_above(folder: Path, user_home: Path) -> Iterator[Checkout]:
    home = Path(os.path.realpath(user_home))
    for root in folder.parents:
        if root == home:
            break
        if checkout := checkout_at(root):
            yield checkout


def checkout_at(root: Path) -> Checkout | None:
    # Every request asks this of each folder above its own, and nearly all are plain.
    if not any(os.access(os.path.join(root, name), os.F_OK) for name in (".git", ".jj", *OTHER_TOOLS)):
        return None
    with suppress(OSError, ValueError):
        return _of_git(root) or _of_jj(root) or _of_other_tool(root)
    return None


def bare_at(folder: Path) -> Checkout | None:
    is_bare = folder.name != ".git" and os.path.isfile(folder / "HEAD") and os.path.isdir(folder / "objects")
    return Checkout(folder, folder, folder) if is_bare else None


def clone_at(common_folder: Path) -> Checkout:
    return Checkout(main_root(common_folder), common_folder, common_folder)


def working_copies(common_folder: Path) -> Iterator[Checkout]:
    """A clone's own work tree, and git's further worktrees of it that still exist."""
    yield clone_at(common_folder)
    for pointer in common_folder.glob("worktrees/*/gitdir"):
        if checkout := checkout_at(_pointed_at(pointer).parent):
            yield checkout


def main_root(common_folder: Path) -> Path:
    """The work tree of a clone. A submodule keeps its git folder inside its parent's; a bare clone has none."""
    if common_folder.parts[-len(_JJ_STORE) :] == _JJ_STORE:
        return common_folder.parents[len(_JJ_STORE) - 1]
    if common_folder.name.startswith("."):
        return common_folder.parent
    work_tree = git_settings(common_folder / "config").get("core.worktree", "")
    return Path(os.path.realpath(common_folder / work_tree))


def settings_file(common_folder: Path) -> Path:
    return common_folder / OTHER_TOOLS.get(common_folder.name, "config")


def git_settings(path: Path) -> dict[str, str]:
    """The values in one of git's settings files; none if it cannot be read."""
    import pygit2

    with suppress(pygit2.GitError, OSError, UnicodeError):
        if path.is_file():
            return {entry.name: entry.value or "" for entry in pygit2.Config(str(path))}
    return {}


def user_name(folder: Path, user_home: Path) -> str:
    """The name that the owner's commits in this folder carry."""
    import getpass

    checkout = find_checkout(folder, user_home)
    files = [checkout.common_folder / "config"] if checkout else []
    files += [user_home / ".gitconfig", user_home / ".config/git/config"]
    names = (git_settings(file).get("user.name") for file in files)
    return next(filter(None, names), None) or getpass.getuser()


def _tracks(checkout: Checkout, folder: Path) -> bool:
    from morrow.config.git_reader import ask_history

    path = folder.relative_to(checkout.root).as_posix()
    return (ask_history(checkout.git_folder, "cat-file", "-t", f"HEAD:{path}") or b"").strip() == b"tree"


def _of_git(root: Path) -> Checkout | None:
    git_folder = root / ".git"
    if os.path.isfile(git_folder):
        git_folder = _pointed_at(git_folder, prefix="gitdir:")
    if not os.path.isfile(git_folder / "HEAD"):
        return None
    pointer = git_folder / "commondir"
    return Checkout(root, git_folder, _pointed_at(pointer) if pointer.is_file() else git_folder)


def _of_jj(root: Path) -> Checkout | None:
    """The Jujutsu workspace at `root`. Its commits are in a git repository, which the first workspace names."""
    repo = root / ".jj" / "repo"
    if not os.path.exists(repo):
        return None
    is_first = repo.is_dir()
    git_folder = _pointed_at((repo if is_first else _pointed_at(repo)) / "store" / "git_target")
    if not os.path.isdir(git_folder):
        return None
    return Checkout(
        root, git_folder if is_first and main_root(git_folder) == root else repo.parent, git_folder
    )


def _of_other_tool(root: Path) -> Checkout | None:
    for name in OTHER_TOOLS:
        if os.path.isfile(root / name / "requires"):
            pointer = root / name / "sharedpath"
            return Checkout(root, root / name, _pointed_at(pointer) if pointer.is_file() else root / name)
    return None


def _pointed_at(pointer: Path, prefix: str = "") -> Path:
    target = os.fsdecode(pointer.read_bytes()).removeprefix(prefix).strip()
    return Path(os.path.realpath(pointer.parent / target))
