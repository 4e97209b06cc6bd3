"""The git program, for remotes and packing, so that the owner's credentials and SSH settings apply."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path

from morrow.model.errors import MorrowError

TIMEOUT_SECONDS = 600

# These would point git at another repository.
_LOCATIONS = re.compile(r"GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|\w*OBJECT_DIRECTOR\w+)")
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "SSH_ASKPASS_REQUIRE": "never"}
_SETTINGS = ("gc.auto=0", "maintenance.auto=false", "http.lowSpeedLimit=1", "http.lowSpeedTime=60")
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


class Git:
    def __init__(self, root: Path, variables: Mapping[str, str], *, unattended: bool = True) -> None:
        self._root = root
        self._variables = {name: value for name, value in variables.items() if not _LOCATIONS.fullmatch(name)}
        self._variables |= {"LC_ALL": "C"} | (_NO_PROMPTS if unattended else {})

    def run(self, *words: str, given: bytes = b"") -> str:
        program = shutil.which("git", path=self._variables.get("PATH", os.defpath))
        if not program:
            raise GitFailed("The git program is not installed.", hint="Sync, packing and purge need it.")
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        try:
            done = subprocess.run(
                [program, *settings, *words],
                cwd=self._root,
                env=self._variables,
                input=given,
                capture_output=True,
                timeout=TIMEOUT_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise GitFailed(f"git {words[0]} did not finish in {TIMEOUT_SECONDS} seconds.") from None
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
        self.run("gc", "--quiet", "--force", "--prune=now")
