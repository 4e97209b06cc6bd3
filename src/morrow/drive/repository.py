"""The drive's git repository. Bytes go in exactly as given, whatever the owner's git settings say."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple, cast

import pygit2
from pygit2.enums import FileMode, ObjectType, RepositoryOpenFlag, SortMode

from morrow.drive.staging import Staging
from morrow.model.errors import Damaged, MorrowError
from morrow.model.history import Touch
from morrow.model.layout import is_index
from morrow.model.times import time_text

BRANCH = "main"
# A git lock this old belongs to a killed process: no command on a drive holds one for so long.
STALE_LOCK_SECONDS = 2.0
_CACHED_BYTES = 8 * 2**20
_LARGE_TREE = 200
# Git would unpack fewer.
_FEWEST_TO_PACK = 100
_IGNORED = ".*\n*~\n*#\n"


class CannotOpen(MorrowError):
    """Something outside the drive keeps git from opening it."""

    code = "cannot_open"


class Commit(NamedTuple):
    id: str
    parent: str
    message: str
    time: str


class Stamp(NamedTuple):
    """What a new commit says of itself."""

    message: str
    author: str
    time: datetime


class Repository:
    """The drive's git repository. Whoever writes holds Morrow's lock."""

    def __init__(self, root: Path) -> None:
        pygit2.settings.enable_fsync_gitdir(True)
        # By default a folder of over 100 notes is read and hashed again at each look-up.
        pygit2.settings.cache_object_limit(ObjectType.TREE, _CACHED_BYTES // 4)
        pygit2.settings.cache_max_size(_CACHED_BYTES)
        self.git_folder = root / ".git"
        # A commit, a folder in it, and its tree: libgit2 may read a large one again at each look-up.
        self._last_folder: tuple[str, str, pygit2.Tree | None] = "", "", None
        # By its id, the last large tree that was written. The next commit need not read it back.
        self._built: dict[pygit2.Oid, pygit2.TreeBuilder] = {}
        try:
            if not self.git_folder.exists() or not any(self.git_folder.iterdir()):
                self._create(root)
            self.git = pygit2.Repository(root, RepositoryOpenFlag.NO_SEARCH)
        except pygit2.GitError as error:
            raise _not_opened(root, str(error).rstrip(".")) from None
        self.staging = Staging(self.git, self.git_folder)
        self._packs_when_opened = self._packs()

    def was_repacked(self) -> bool:
        """Whether packs have come or gone. libgit2 would not write an object that it still sees in a deleted one."""
        return self._packs() != self._packs_when_opened

    def _packs(self) -> set[Path]:
        return set((self.git_folder / "objects/pack").glob("*.pack"))

    def has(self, object_id: str) -> bool:
        return bool(object_id) and object_id in self.git

    def blob(self, blob_id: str) -> bytes:
        return self._object(blob_id).peel(pygit2.Blob).data

    def text(self, blob_id: str) -> str | None:
        return self.blob(blob_id).decode("utf-8", "replace") if blob_id else None

    @staticmethod
    def id_of(data: bytes | None) -> str:
        return "" if data is None else str(pygit2.hash(data))

    def blob_id(self, commit: str, path: str) -> str:
        folder, _, name = path.rpartition("/")
        with suppress(KeyError):
            if self._last_folder[:2] != (commit, folder):
                root = self.tree(commit)
                found = root[folder] if root is not None and folder else root
                self._last_folder = commit, folder, found if isinstance(found, pygit2.Tree) else None
            if (tree := self._last_folder[2]) is not None:
                entry = self._built[tree.id].get(name) if tree.id in self._built else tree[name]
                if isinstance(entry, pygit2.Blob):
                    return str(entry.id)
        return ""

    def differences(self, old: str, new: str) -> list[Touch]:
        """Files that differ between two commits; "" stands for an empty drive."""
        before, after = self.tree(old), self.tree(new)
        if after is None:
            return []
        diff = after.diff_to_tree(swap=True) if before is None else before.diff_to_tree(after)
        return [
            Touch(d.new_file.raw_path.decode("utf-8", "backslashreplace"), _id(d.old_file), _id(d.new_file))
            for d in diff.deltas
        ]

    def commits(self, head: str, since: str) -> Iterator[Commit]:
        """What `head` has and `since` lacks, oldest first."""
        walker = self.git.walk(head, SortMode.TOPOLOGICAL | SortMode.REVERSE)
        if since:
            walker.hide(since)
        return map(_commit, walker)

    def newest(self, head: str) -> Iterator[Commit]:
        """The history of `head`, no commit before its children."""
        return map(_commit, self.git.walk(head, SortMode.TOPOLOGICAL | SortMode.TIME))

    def contains(self, head: str, commit: str) -> bool:
        return not commit or head == commit or (bool(head) and self.git.descendant_of(head, commit))

    def merge_base(self, one: str, other: str) -> str:
        return str(self.git.merge_base(one, other) or "")

    def reference(self, name: str) -> str:
        found = self.git.references.get(name)
        return str(found.target) if found else ""

    def store(self, files: Mapping[str, bytes | None]) -> dict[str, str]:
        """Each file's blob id, "" for None."""
        if len(files) >= _FEWEST_TO_PACK:
            from morrow.drive.git_program import Git, GitFailed

            # Only a short cut: whatever is still missing is stored below.
            with suppress(GitFailed):
                Git(self.git_folder.parent, os.environ).store_as_pack(filter(None, files.values()))
        return {path: "" if data is None else str(self.git.create_blob(data)) for path, data in files.items()}

    def commit(
        self, head: str, base: str, blobs: Mapping[str, str], stamp: Stamp, merged: str = ""
    ) -> tuple[str, list[Touch]]:
        """Put `base` with `blobs` changed on top of `head`, and of `merged` if given, durably."""
        touches = [Touch(path, self.blob_id(base, path), blob) for path, blob in blobs.items()]
        # If someone rewound the branch, `base` becomes a parent too, so that its history stays reachable.
        parents = [parent for parent in (head, "" if self.contains(head, base) else base, merged) if parent]
        self.clear_stale_locks()
        commit = self._create_commit("HEAD", base, blobs, stamp, parents)
        return commit, [touch for touch in touches if touch.before != touch.after]

    def snapshot(self, reference: str, base: str, blobs: Mapping[str, str], stamp: Stamp) -> str:
        """Point `reference` at a commit with no history, which holds `base` with `blobs` changed."""
        commit = self._create_commit(None, base, blobs, stamp, [])
        (self.git_folder / f"{reference}.lock").unlink(missing_ok=True)
        self.git.references.create(reference, commit, force=True)
        return commit

    def move_head(self, commit: str) -> None:
        self.clear_stale_locks()
        self.git.head.set_target(commit)

    def is_whole(self, head: str) -> bool:
        """Whether every commit, and every file that one of them brought, can be read."""
        try:
            for commit in self.commits(head, since=""):
                for touch in self.differences(commit.parent, commit.id):
                    if touch.after and not (is_index(touch.path) and commit.id != head):
                        self.blob(touch.after)
        except (pygit2.GitError, KeyError, ValueError, OSError):
            return False
        return True

    def _object(self, object_id: str) -> pygit2.Object:
        try:
            return self.git[object_id]
        except (KeyError, ValueError) as error:
            raise pygit2.GitError(f"object {object_id[:12]} cannot be read") from error

    def _create_commit(
        self, reference: str | None, base: str, blobs: Mapping[str, str], stamp: Stamp, parents: list[str]
    ) -> str:
        tree = self.write_tree(self.tree(base), blobs) or self.git.TreeBuilder().write()
        signature = pygit2.Signature(stamp.author, "morrow@localhost", int(stamp.time.timestamp()), 0)
        return str(self.git.create_commit(reference, signature, signature, stamp.message, tree, parents))

    def restage(self) -> None:
        self.clear_stale_locks()
        self.staging.renew()

    def tree(self, commit: str) -> pygit2.Tree | None:
        return self._object(commit).peel(pygit2.Tree) if commit else None

    def write_tree(self, tree: pygit2.Tree | None, blobs: Mapping[str, str]) -> pygit2.Oid | None:
        builder = self._builder_from(tree)
        children: dict[str, dict[str, str]] = {}
        for path, blob in blobs.items():
            name, _, below = path.partition("/")
            if below:
                children.setdefault(name, {})[below] = blob
            elif blob:
                builder.insert(name, pygit2.Oid(hex=blob), FileMode.BLOB)
            elif builder.get(name) is not None:
                builder.remove(name)
        for name, inner in children.items():
            old = cast(pygit2.Object | None, builder.get(name))
            if child := self.write_tree(old if isinstance(old, pygit2.Tree) else None, inner):
                builder.insert(name, child, FileMode.TREE)
            elif isinstance(old, pygit2.Tree):
                builder.remove(name)
        if not len(builder):
            return None
        written = builder.write()
        if len(builder) >= _LARGE_TREE:
            self._built = {written: builder}
        return written

    def _builder_from(self, tree: pygit2.Tree | None) -> pygit2.TreeBuilder:
        if tree is None:
            return self.git.TreeBuilder()
        return self._built.pop(tree.id, None) or self.git.TreeBuilder(tree)

    def clear_stale_locks(self) -> None:
        """Remove the locks of killed processes. `index.lock` is never Morrow's, and never in its way."""
        for name in ("HEAD", "packed-refs", f"refs/heads/{BRANCH}"):
            lock = self.git_folder / f"{name}.lock"
            with suppress(FileNotFoundError):
                found = lock.stat()
                deadline = time.monotonic() + STALE_LOCK_SECONDS - max(0.0, time.time() - found.st_mtime)
                while lock.exists() and time.monotonic() < deadline:
                    time.sleep(0.02)
                lock.unlink()

    def _create(self, root: Path) -> None:
        """Make the repository aside and move it into place, so that a kill never leaves half of one."""
        import shutil

        aside = root.with_name(f"{root.name}.new")
        shutil.rmtree(aside, ignore_errors=True)
        config = pygit2.init_repository(aside, initial_head=BRANCH).config
        config["core.autocrlf"] = False
        config["core.logAllRefUpdates"] = False
        for name, text in (("exclude", _IGNORED), ("attributes", "* -text -filter -ident\n")):
            (aside / ".git/info").mkdir(exist_ok=True)
            (aside / ".git/info" / name).write_bytes(text.encode())
        root.mkdir(mode=0o700, exist_ok=True)
        (aside / ".git").rename(self.git_folder)
        aside.rmdir()


def _not_opened(root: Path, cause: str) -> MorrowError:
    """Only a cause inside the repository is damage."""
    message = f"Git cannot open the drive {root}: {cause}."
    if "not owned by" in cause:
        return CannotOpen(
            message, hint="Run Morrow as the user who owns it, or give it back with `chown -R`."
        )
    if "config" in cause and str(root / ".git") not in cause.partition(": ")[2]:
        return CannotOpen(message, hint="Mend that file. The drive itself is as it was.")
    return Damaged(message, hint="Run `morrow doctor --fix`. Your notes are still in their files.")


def _commit(commit: pygit2.Commit) -> Commit:
    parent = str(commit.parent_ids[0]) if commit.parent_ids else ""
    when = time_text(datetime.fromtimestamp(commit.commit_time, UTC))
    return Commit(str(commit.id), parent, commit.raw_message.decode("utf-8", "replace"), when)


def _id(file: pygit2.DiffFile) -> str:
    return str(file.id) if file.mode in (FileMode.BLOB, FileMode.BLOB_EXECUTABLE) else ""
