"""Questions to a project's git repository, which is only ever read."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import pygit2
from pygit2 import Commit
from pygit2.enums import FileStatus, RepositoryOpenFlag

MAX_COMMITS = 20_000
_MAIN_NAMES = ("main", "master", "trunk", "develop")


def open_history(root: Path) -> "History | None":
    """None for a repository that has no commit yet, or cannot be read."""
    try:
        return History(pygit2.Repository(root, RepositoryOpenFlag.NO_SEARCH))
    except (pygit2.GitError, KeyError):
        return None


class History:
    def __init__(self, git: pygit2.Repository) -> None:
        self._git = git
        self.head = git.head.peel(Commit)
        self._main_line = [self.head]

    def commit(self, name: str) -> Commit | None:
        """By its id or the full name of a reference."""
        with suppress(KeyError, ValueError, pygit2.GitError):
            found = self._git.references[name] if name.startswith("refs/") else self._git[name]
            return found.peel(Commit)
        return None

    def tips(self, branch: str) -> list[Commit]:
        names = (f"refs/heads/{branch}", f"refs/remotes/origin/{branch}")
        return [commit for name in names if (commit := self.commit(name))]

    def default_branch(self) -> str:
        remote = self._git.references.get("refs/remotes/origin/HEAD")
        named = (
            [remote.target.removeprefix("refs/remotes/origin/")]
            if remote and isinstance(remote.target, str)
            else []
        )
        return next((name for name in (*named, *_MAIN_NAMES) if self.tips(name)), "")

    def fork(self, one: Commit, other: Commit) -> Commit | None:
        with suppress(KeyError, pygit2.GitError):
            return self.commit(str(self._git.merge_base(one.id, other.id) or ""))
        return None

    def main_line(self) -> Iterator[Commit]:
        """HEAD and its first parents, newest first."""
        line = self._main_line
        for commit in line:
            yield commit
            further = commit is line[-1] and commit.parent_ids and len(line) < MAX_COMMITS
            if further and (parent := self.commit(str(commit.parent_ids[0]))):
                line.append(parent)

    def at(self, seconds: float) -> Commit | None:
        return next((commit for commit in self.main_line() if commit.commit_time <= seconds), None)

    def blob(self, commit: Commit | None, path: str) -> pygit2.Blob | None:
        with suppress(KeyError, ValueError, pygit2.GitError):
            if commit and isinstance(entry := commit.tree[path], pygit2.Blob):
                return entry
        return None

    def read(self, commit: Commit | None, path: str) -> bytes:
        blob = self.blob(commit, path)
        # A partial clone lacks old contents.
        return blob.data if blob is not None and blob.id in self._git else b""

    def differences(self, old: Commit | None, new: Commit) -> list[str]:
        with suppress(KeyError, pygit2.GitError):
            diff = old.tree.diff_to_tree(new.tree) if old else new.tree.diff_to_tree(swap=True)
            return [delta.new_file.raw_path.decode("utf-8", "replace") for delta in diff.deltas]
        return []

    def changed_since(self, old: Commit | None) -> list[str]:
        """Paths that differ in the work tree: the committed first, the untracked last."""
        return list(dict.fromkeys([*self.differences(old, self.head), *self._uncommitted]))

    def ignores(self, path: str) -> bool:
        return self.blob(self.head, path) is None and self._git.path_is_ignored(path)

    @cached_property
    def _uncommitted(self) -> list[str]:
        with suppress(pygit2.GitError, OSError, UnicodeError):
            status = self._git.status()
            return sorted(status, key=lambda path: (status[path] == FileStatus.WT_NEW, path))
        return []
