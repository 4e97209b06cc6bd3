"""The git program, for remotes and packing, so that the owner's credentials and SSH settings apply."""

import os
import re
import shutil
import subprocess
import time
from collections.abc import Iterable, Mapping
from pathlib import Path

from morrow.model.errors import MorrowError

TIMEOUT_SECONDS = 600

# These would point git at another repository.
_LOCATIONS = re.compile(r"GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|\w*OBJECT_DIRECTOR\w+)")
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "SSH_ASKPASS_REQUIRE": "never"}
# Else glibc gives zlib's buffer back to the system after each object, which takes longer than writing the object.
_ROOMY_HEAP = {"MALLOC_TOP_PAD_": str(2**22)}
_SETTINGS = (
    "gc.auto=0",
    "maintenance.auto=false",
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=60",
    # The owner's hooks and push settings are meant for their code.
    f"core.hooksPath={os.devnull}",
    "push.gpgSign=false",
    "push.followTags=false",
    "push.pushOption=",
    "push.recurseSubmodules=no",
    "safe.bareRepository=all",
)
_LOGIN = re.compile(
    r"authentication failed|could not read (?:username|password)|permission denied \(|host key verification"
    r"|returned error: 40[13]|access denied|invalid username",
    re.IGNORECASE,
)


class GitFailed(MorrowError):
    code = "git_failed"
    echoes_input = True

    @property
    def needs_login(self) -> bool:
        return bool(_LOGIN.search(self.message))


class GitTimedOut(GitFailed):
    pass


class Git:
    """Runs git in `root`. With `seconds`, all its calls together take no longer than that."""

    def __init__(
        self,
        root: Path,
        variables: Mapping[str, str],
        *,
        unattended: bool = True,
        seconds: float | None = None,
    ) -> None:
        self._root = root
        self._seconds_left = seconds
        self._variables = {name: value for name, value in variables.items() if not _LOCATIONS.fullmatch(name)}
        self._variables |= {"LC_ALL": "C"} | _ROOMY_HEAP | (_NO_PROMPTS if unattended else {})

    def run(self, *words: str, given: bytes = b"") -> str:
        program = shutil.which("git", path=self._variables.get("PATH", os.defpath))
        if not program:
            raise GitFailed("The git program is not installed.", hint="Sync, packing and purge need it.")
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        seconds = TIMEOUT_SECONDS if self._seconds_left is None else self._seconds_left
        start = time.monotonic()
        try:
            done = subprocess.run(
                [program, *settings, *words],
                cwd=self._root,
                env=self._variables,
                input=given,
                capture_output=True,
                timeout=seconds,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise GitTimedOut(f"git {words[0]} did not finish in time.") from None
        if self._seconds_left is not None:
            self._seconds_left = max(0.0, seconds - (time.monotonic() - start))
        if done.returncode:
            said = done.stderr.decode("utf-8", "replace").splitlines()
            lines = [line.strip() for line in said if not line.startswith(("hint:", "To "))]
            cause = " ".join(line.removeprefix("fatal: ") for line in lines[:3] if line)
            raise GitFailed(f"git {words[0]} failed: {cause[:400].rstrip('.')}.")
        return done.stdout.decode("utf-8", "replace")

    def store_as_pack(self, blobs: Iterable[bytes]) -> None:
        """One file and one flush, where loose objects take two flushes each."""
        stream = b"".join(b"blob\ndata %d\n%b\n" % (len(data), data) for data in blobs)
        self.run("-c", "pack.compression=1", "fast-import", "--quiet", "--depth=0", given=stream)

    def pack(self) -> None:
        """Copy loose objects to a new pack. This is the slow part, and is safe beside a writer."""
        self.run("repack", "-q", "-n")

    def drop_packed(self) -> None:
        """Delete the loose copies and join small packs. Git removes emptied folders, so no writer may be at work."""
        self.run("repack", "-q", "-n", "-d", "--geometric=2")

    def drop_unreachable(self) -> None:
        self.run("reflog", "expire", "--expire=now", "--all")
        # By the owner's settings, git might keep a large pack as it is.
        self.run("-c", "gc.bigPackThreshold=0", "gc", "--quiet", "--force", "--prune=now")
