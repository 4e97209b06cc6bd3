"""The drive's remote: one branch of notes, and one reference for what is not in the work tree."""

import os
import re
from typing import NamedTuple

from morrow.drive.git_program import Git, GitFailed
from morrow.drive.repository import BRANCH, Repository
from morrow.model.errors import InvalidInput

# Not a branch, so that an ordinary clone never sees text that waits for review.
STATE_REFERENCE = "refs/morrow/state"
_FETCHED_STATE = "refs/morrow/origin/state"


class Tips(NamedTuple):
    """The last commit of the notes, and that of the shared state; "" where there is none yet."""

    notes: str
    state: str


class Remote:
    def __init__(self, git: Git, repository: Repository, url: str, branch: str) -> None:
        self._git, self._repository = git, repository
        self._url = url
        self._branch = f"refs/heads/{branch}"
        self._fetched_branch = fetched_reference(branch)

    def fetch(self) -> Tips:
        """Bring in the remote's two references."""
        for name in (self._fetched_branch, _FETCHED_STATE):
            # Only one sync runs at a time, so a lock was left by one that was killed.
            (self._repository.git_folder / f"{name}.lock").unlink(missing_ok=True)
            # A purge does not wait for a fetch, and may have deleted what that brought.
            if (commit := self._repository.reference(name)) and not self._repository.has(commit):
                self._repository.git.references.delete(name)
        # A pattern, unlike a name, may match nothing on a remote that is still empty.
        patterns = [f"+{self._branch}*:{self._fetched_branch}*", f"+{STATE_REFERENCE}*:{_FETCHED_STATE}*"]
        self._git.run(
            "fetch", "--quiet", "--prune", "--no-tags", "--no-write-fetch-head", "--", self._url, *patterns
        )
        return Tips(
            self._repository.reference(self._fetched_branch), self._repository.reference(_FETCHED_STATE)
        )

    def push(self, new: Tips, fetched: Tips) -> None:
        """Move both references, and only if the remote is still as it was fetched.

        Where the remote cannot move them together, the notes go first: the state may speak of them, and they carry
        their own record of purges.
        """
        notes = (self._branch, new.notes, fetched.notes)
        state = (STATE_REFERENCE, new.state, fetched.state)
        try:
            self._move([notes, state], "--atomic")
        except GitFailed as error:
            if "does not support --atomic" not in error.message:
                raise
            self._move([notes])
            self._move([state])
        for name, commit in zip((self._fetched_branch, _FETCHED_STATE), new, strict=True):
            if self._repository.has(commit):
                self._repository.git.references.create(name, commit, force=True)

    def _move(self, moves: list[tuple[str, str, str]], *options: str) -> None:
        """Each move is a reference, the commit that it is to name, and the one that it must name now."""
        leases = [f"--force-with-lease={name}:{old}" for name, _, old in moves]
        if updates := [f"{commit}:{name}" for name, commit, _ in moves if commit]:
            self._git.run("push", "--quiet", *options, *leases, "--", self._url, *updates)


def fetched_reference(branch: str) -> str:
    return f"refs/remotes/origin/{branch}"


def checked_url(url: str) -> str:
    """The remote's address, if it is one that can be kept.

    A local folder becomes an absolute path, since git runs elsewhere.
    """
    if not url or url.startswith("-") or not url.isprintable():
        raise InvalidInput("That is not the address of a git remote.")
    if re.match(r"\w+://[^/@]*:[^/@]*@", url):
        raise InvalidInput(
            "The address holds a password, which Morrow does not keep.",
            hint="Leave it out, and use SSH or a git credential helper.",
        )
    path = os.path.expanduser(url)
    return os.path.abspath(path) if os.path.exists(path) else url


def default_branch(git: Git, url: str) -> str:
    """The branch that the remote's notes are on, or will be."""
    listing = git.run("ls-remote", "--symref", "--", url, "HEAD")
    found = re.search(r"^ref: refs/heads/(\S+)\tHEAD$", listing, re.MULTILINE)
    return found[1] if found else BRANCH
