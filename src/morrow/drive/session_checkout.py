"""The git repository that a session edits its notes in: what it has changed, and bringing it up to date."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import pygit2

from morrow.drive.repository import Repository, Stamp
from morrow.drive.worktree import WorkTree
from morrow.model.errors import Damaged
from morrow.model.history import Touch
from morrow.model.layout import is_scanned

# The drive as the checkout last saw it. The session's own commits do not move it.
_BASE = "refs/morrow/base"
# What macOS leaves in any folder that it has shown.
_FINDER_FILE = ".DS_Store"


class SessionCheckout:
    def __init__(self, root: Path) -> None:
        self.files = WorkTree(root)
        self._repository = Repository(root)
        # Commits made with no branch are found again only through git's log of HEAD.
        self._repository.git.config["core.logAllRefUpdates"] = True
        # libgit2 cannot read a split index, which the owner's git settings may ask for.
        self._repository.git.config["core.splitIndex"] = False
        self._last_saved = self._repository.reference(_BASE)
        # On a branch that lacks the last save, what that brought has not been deleted by anyone.
        head = self.files.head()
        forked = self._last_saved and head and self._repository.merge_base(head, self._last_saved)
        self._base = forked or self._last_saved
        self._blobs = {path: blob for path, _, blob in self._repository.differences("", self._base)}

    def base_text(self, path: str) -> str | None:
        return self._repository.text(self._blobs.get(path, ""))

    def edited(self) -> list[str]:
        return sorted(filter(self._differs, {*self.files.scan()[0], *self._blobs}))

    def side_work(self) -> list[str]:
        """Work that no save takes in, and that removing the checkout would lose."""
        git = self._repository.git
        folders = [
            tree.path for tree in map(git.lookup_worktree, git.list_worktrees()) if not tree.is_prunable
        ]
        return [
            *(f"{name} (not merged)" for name in self._unmerged()),
            *(f"the worktree {path}" for path in folders),
            *(f"{file.path} (only staged)" for file in self._only_staged()),
            *(f"{path} (hidden, so never saved)" for path in sorted(self._hidden())),
        ]

    def show(self, wanted: dict[str, bytes], now: datetime, *, saved: set[str], unsaved: set[str]) -> None:
        """Make the files `wanted`, and commit them. Of the edited files, the `unsaved` ones stay as they are."""
        repository = self._repository
        staged = self._only_staged()
        paths = {*wanted, *self._blobs} - unsaved
        changed = {
            path: wanted.get(path)
            for path in paths
            if repository.id_of(wanted.get(path)) != self._blobs.get(path, "")
        }
        for path in sorted(changed.keys() | saved, key=lambda path: path in wanted):
            self.files.write(path, wanted.get(path))
        head = self.files.head()
        if changed or head != self._last_saved:
            stamp = Stamp("Bring in the drive's notes\n", "morrow", now)
            saved_elsewhere = "" if self._base == self._last_saved else self._last_saved
            commit_id, _ = repository.commit(
                head, self._base, repository.store(changed), stamp, saved_elsewhere
            )
            repository.git.references.create(_BASE, commit_id, force=True)
        repository.restage()
        if staged:
            repository.staging.add(staged)

    def _unmerged(self) -> list[str]:
        """Branches, tags, stashes and abandoned detached heads with commits that the head lacks."""
        repository = self._repository
        tips = {
            reference.shorthand: str(reference.peel(pygit2.Commit).id)
            for reference in repository.git.references.objects
            if reference.name.startswith(("refs/heads/", "refs/tags/", "refs/stash"))
        }
        for entry in repository.git.references["HEAD"].log():
            left = str(entry.oid_old)
            is_detached = (entry.message or "").startswith(f"checkout: moving from {left} ")
            if is_detached and repository.has(left) and left not in tips.values():
                tips[f"commit {left[:7]}"] = left
        return sorted(name for name, tip in tips.items() if not repository.contains(self.files.head(), tip))

    def _only_staged(self) -> list[Touch]:
        """What `git add` took that is not committed, and has lines that its file no longer has."""
        repository = self._repository
        try:
            git_index = pygit2.Index(str(repository.git_folder / "index"))
        except (pygit2.GitError, OSError):
            return []  # A ruined index must not stop a save or a purge.
        committed = {blob for _, _, blob in repository.differences("", self.files.head())}
        # The sides of a merge that is under way are in their own commits.
        merging = {side.path for sides in git_index.conflicts or () for side in sides if side}
        staged = (
            Touch(str(entry.path), "", str(entry.id)) for entry in git_index if entry.path not in merging
        )
        return [file for file in staged if file.after not in committed and self._lacks_lines_of(file)]

    def _lacks_lines_of(self, staged: Touch) -> bool:
        if not self._repository.has(staged.after):
            return False  # A nested repository's commit.
        try:
            present = self.files.read(staged.path) or b""
        except Damaged:
            return True
        return not set(self._repository.blob(staged.after).splitlines()) <= set(present.splitlines())

    def _hidden(self) -> Iterator[str]:
        """Hidden files and editors' leftovers, but for empty ones and backups of a version that git has."""
        root = self.files.root
        tops = (top for top in root.iterdir() if top.name != ".git")
        for file in (file for top in tops for file in (top, *top.rglob("*"))):
            path = file.relative_to(root).as_posix()
            if file.is_file() and not is_scanned(path) and file.name != _FINDER_FILE:
                is_backup = file.name.endswith("~") and self._repository.has(str(pygit2.hashfile(str(file))))
                if file.stat().st_size and not is_backup:
                    yield path

    def _differs(self, path: str) -> bool:
        try:
            return self._repository.id_of(self.files.read(path)) != self._blobs.get(path, "")
        except Damaged:
            return True
