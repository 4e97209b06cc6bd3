"""The drive's remote: one branch of notes, and one reference for what is not in the work tree."""

import os
import re
from typing import NamedTuple

from morrow.drive.git_program import Git
from morrow.drive.repository import BRANCH, Repository
from morrow.model.errors import InvalidInput

# Not a branch, so that an ordinary clone never sees text that waits for review.
STATE_REFERENCE = "refs/morrow/state"
_FETCHED_STATE = "refs/morrow/origin/state"


class Tips(NamedTuple):
    """Commits; "" where there is none yet."""

    notes: str
    state: str


class Remote:
    def __init__(self, git: Git, repository: Repository, url: str, branch: str) -> None:
        self._git, self._repository = git, repository
        self._url = url
        self._branch = f"refs/heads/{branch}"
        self._fetched_branch = f"refs/remotes/origin/{branch}"

    def fetch(self) -> Tips:
        # Only one sync runs at a time, so these were left by one that was killed.
        for name in (self._fetched_branch, _FETCHED_STATE):
            (self._repository.git_folder / f"{name}.lock").unlink(missing_ok=True)
        # A pattern, unlike a name, may match nothing on a remote that is still empty.
        patterns = [f"+{self._branch}*:{self._fetched_branch}*", f"+{STATE_REFERENCE}*:{_FETCHED_STATE}*"]
        self._git.run(
            "fetch", "--quiet", "--prune", "--no-tags", "--no-write-fetch-head", "--", self._url, *patterns
        )
        return Tips(
            self._repository.reference(self._fetched_branch), self._repository.reference(_FETCHED_STATE)
        )

    def push(self, new: Tips, fetched: Tips) -> None:
        """Move both references or neither, and only if the remote is still as it was fetched."""
        moves = list(zip((self._branch, STATE_REFERENCE), new, fetched, strict=True))
        leases = [f"--force-with-lease={name}:{old}" for name, _, old in moves]
        updates = [f"{commit}:{name}" for name, commit, _ in moves if commit]
        self._git.run("push", "--quiet", "--atomic", *leases, "--", self._url, *updates)
        for name, commit in zip((self._fetched_branch, _FETCHED_STATE), new, strict=True):
            if commit:
                self._repository.git.references.create(name, commit, force=True)


def checked_url(url: str) -> str:
    """A local folder becomes an absolute path, since git runs elsewhere."""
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
