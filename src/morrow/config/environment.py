"""What Morrow takes from its process: variables and folders."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from morrow.config.drives import base_of, home_for
from morrow.model.change import Actor
from morrow.model.errors import InvalidInput
from morrow.model.hosts import HOSTS
from morrow.model.shell_marks import marking_agent

Mode = Literal["on", "read-only", "off"]

MODE_VARIABLE = "MORROW_MODE"
SCREEN_CACHE = "cache/screen"
CHECKOUTS_FOLDER = "checkouts"
CHECKOUT_PROJECT_FILE = ".git/morrow-project"


class Environment(NamedTuple):
    home: Path
    user_home: Path
    cwd: Path
    variables: Mapping[str, str]
    # The session checkout that the process is in. `cwd` is then the project that it was made for.
    session_checkout: Path | None = None

    @property
    def base(self) -> Path:
        """The top home, also when `home` is a named drive's."""
        return base_of(self.home)

    @property
    def default_home(self) -> Path:
        return self.user_home / ".morrow"

    @property
    def dreaming(self) -> bool:
        """Whether this process serves a host that a dream started."""
        return bool(self.variables.get("MORROW_DREAMING"))

    @property
    def mode(self) -> Mode:
        """What this one session may do. A misspelt value is refused, since ignoring it would leave Morrow on."""
        given = self.variables.get(MODE_VARIABLE, "").strip().lower().replace("_", "-") or "on"
        modes: tuple[Mode, ...] = get_args(Mode)
        for mode in modes:
            if given in (mode, mode.replace("-", "")):
                return mode
        raise InvalidInput(f"{MODE_VARIABLE} must be on, read-only or off.")

    def shell_actor(self, via: str) -> Actor:
        """The owner, unless an agent's shell started this process."""
        # One of the two may be a pipe, as in `git log -1 | morrow remember -`.
        name = marking_agent(self.variables, at_terminal=os.isatty(0) or os.isatty(2))
        if not name:
            return Actor("owner", via)
        session = self.variables.get(HOSTS[name].session_variable, "") if name in HOSTS else ""
        return Actor("agent", name, session)


def read_environment(home: str | Path | None = None, cwd: str | Path | None = None) -> Environment:
    """`home` becomes that of the drive which the folder uses, unless it names one drive already."""
    environment = given_environment(home, cwd)
    if environment.session_checkout or environment.home != environment.base:
        return environment
    return environment._replace(home=home_for(environment.home, environment.cwd, environment.user_home))


def given_environment(home: str | Path | None, cwd: str | Path | None) -> Environment:
    """The environment before the drive rules are asked."""
    given = given_home(home)
    folder = Path(os.path.realpath(os.path.expanduser(cwd or os.curdir)))
    environment = Environment(given, Path.home(), folder, os.environ)
    for root in (folder, *folder.parents) if CHECKOUTS_FOLDER in folder.parts else ():
        if root.parent.name == CHECKOUTS_FOLDER and (root / CHECKOUT_PROJECT_FILE).is_file():
            project = Path(os.fsdecode((root / CHECKOUT_PROJECT_FILE).read_bytes()))
            if base_of(root.parent.parent) == Path(os.path.realpath(environment.base)):
                return environment._replace(home=root.parent.parent, cwd=project, session_checkout=root)
    return environment


def given_home(home: str | Path | None) -> Path:
    return Path(os.path.abspath(os.path.expanduser(home or os.environ.get("MORROW_HOME") or "~/.morrow")))


def timing_is_wanted() -> bool:
    return os.environ.get("MORROW_TIMING", "0") not in ("", "0")
