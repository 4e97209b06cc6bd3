"""Finding the git checkout around a folder, by reading files only: hooks cannot afford to load git."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Checkout(NamedTuple):
    root: Path
    git_folder: Path
    # Shared by all worktrees of one clone.
    common_folder: Path

    @property
    def name(self) -> str:
        common = self.common_folder
        return common.parent.name if common.name.startswith(".") else common.name.removesuffix(".git")


def find_checkout(folder: Path, user_home: Path) -> Checkout | None:
    """A dotfiles repository at the home folder does not make everything below it one project."""
    if checkout := checkout_at(folder):
        return checkout
    home = Path(os.path.realpath(user_home))
    for root in folder.parents:
        if root == home:
            break
        if checkout := checkout_at(root):
            return checkout
    return None


def checkout_at(root: Path) -> Checkout | None:
    git_folder = root / ".git"
    if os.path.isfile(git_folder):
        git_folder = _pointed_at(git_folder, prefix="gitdir:")
    if not os.path.isfile(git_folder / "HEAD"):
        return None
    pointer = git_folder / "commondir"
    return Checkout(root, git_folder, _pointed_at(pointer) if pointer.is_file() else git_folder)


def main_root(common_folder: Path) -> Path:
    """The work tree of a clone. A submodule keeps its git folder inside its parent's."""
    if common_folder.name != ".git":
        import pygit2

        with suppress(pygit2.GitError):
            return Path(pygit2.Repository(common_folder).workdir or common_folder.parent)
    return common_folder.parent


def remote_url(common_folder: Path) -> str:
    """The URL of `origin`, else of the first remote."""
    import pygit2

    path = common_folder / "config"
    try:
        entries = list(pygit2.Config(str(path))) if path.is_file() else []
    except pygit2.GitError:
        return ""
    urls = {
        e.name: e.value or "" for e in entries if e.name.startswith("remote.") and e.name.endswith(".url")
    }
    return urls.get("remote.origin.url") or next(iter(urls.values()), "")


def remote_identity(url: str, root: Path) -> str:
    """One spelling for a remote however it is reached, without credentials. A local one is its path."""
    if not url:
        return ""
    network = re.fullmatch(r"(?!file:)\w[\w+.-]*://(?:[^/]*@)?([^/:]+)(?::\d*)?/+([^?#]*).*", url)
    scp = re.fullmatch(r"(?:[^/@]+@)?([^/\\:]{2,}):(?!//)/?(.*)", url)
    if found := network or scp:
        return f"{found[1]}/{found[2]}".lower().rstrip("/").removesuffix(".git")
    return os.path.realpath(root / os.path.expanduser(url.removeprefix("file://"))).removesuffix(
        f"{os.sep}.git"
    )


def head_commit(checkout: Checkout) -> str:
    import pygit2

    try:
        return str(pygit2.Repository(checkout.git_folder).head.target)
    except pygit2.GitError:
        return ""


def commits_held(checkout: Checkout, commits: set[str]) -> set[str]:
    import pygit2

    try:
        repository = pygit2.Repository(checkout.git_folder)
        return {commit for commit in commits if commit in repository}
    except pygit2.GitError:
        return set()


def user_name(folder: Path, user_home: Path) -> str:
    """The name that the owner's commits in this folder carry."""
    import getpass

    import pygit2

    checkout = find_checkout(folder, user_home)
    files = [user_home / ".config/git/config", user_home / ".gitconfig"]
    files += [checkout.common_folder / "config"] if checkout else []
    configs = (pygit2.Config(str(file)) for file in reversed(files) if file.is_file())
    return (
        next((config["user.name"] for config in configs if "user.name" in config), None) or getpass.getuser()
    )


def _pointed_at(pointer: Path, prefix: str = "") -> Path:
    target = os.fsdecode(pointer.read_bytes()).removeprefix(prefix).strip()
    return Path(os.path.realpath(pointer.parent / target))
