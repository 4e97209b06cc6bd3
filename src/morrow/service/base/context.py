"""Who is acting, where and under which settings, for the length of one request."""

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from morrow.config.checkout import find_checkout
from morrow.config.environment import SCREEN_CACHE, Environment
from morrow.config.identity import identify
from morrow.config.project import Project
from morrow.config.settings import Settings, load_settings
from morrow.model.change import Actor
from morrow.model.errors import InvalidInput, NotAllowed
from morrow.model.layout import MOUNT_PARENT, USER_FOLDER, scope_of
from morrow.model.names import checked_name, name_key
from morrow.model.note import Note, Source
from morrow.model.times import Clock, time_text, utc_now
from morrow.service.base.storage import Storage

if TYPE_CHECKING:
    from morrow.drive.erasure import Eraser
    from morrow.service.base.masking import DriveScanner

MAX_SESSION_ID = 100


class RequestState:
    """How far one request has got. All the contexts of that request share it."""

    def __init__(self) -> None:
        self.in_use_case = False
        self.was_settled = False
        # By path and revision, for a request that goes over all notes many times.
        self.parsed: dict[tuple[str, str], Note] = {}
        # By purge and old commit: the remote's history is mostly the one that was just rewritten here.
        self.erased: dict[tuple[str, str], tuple[str, Eraser]] = {}


class Context:
    """One request. It is immutable: settings, project and scanner are read when first needed, and then hold."""

    storage: Storage
    environment: Environment
    actor: Actor
    clock: Clock
    request: RequestState
    # A sync's own changes do not call for another.
    syncing: bool = False
    _also_allowed: frozenset[str] = frozenset()

    def __init__(
        self, storage: Storage, environment: Environment, actor: Actor, clock: Clock = utc_now
    ) -> None:
        vars(self).update(
            storage=storage,
            environment=environment,
            actor=_plain(actor),
            clock=clock,
            request=RequestState(),
        )

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"A context is immutable; derive one instead of setting {name}.")

    def anew(self, actor: Actor | None = None) -> "Context":
        """The context of a later request, for which settings and project are read again."""
        return Context(self.storage, self.environment, actor or self.actor, self.clock)

    def acting_as(self, actor: Actor) -> "Context":
        """This same request, in another's name."""
        return self._derived(actor=_plain(actor))

    def in_project(self, project: Project, cwd: Path | None = None) -> "Context":
        """This same request in `project`; with `cwd`, also in that folder and under its settings."""
        if cwd is None:
            return self._derived(("scanner",), project=project)
        environment = self.environment._replace(cwd=cwd)
        return self._derived(("settings", "scanner", "mounts"), project=project, environment=environment)

    def while_syncing(self) -> "Context":
        return self._derived(syncing=True)

    def also_allowing(self, fingerprints: Iterable[str]) -> "Context":
        """This same request, letting through the false alarms that the owner allowed on other machines."""
        return self._derived(("scanner",), _also_allowed=frozenset(fingerprints))

    def _derived(self, outdated: tuple[str, ...] = (), **changed: object) -> "Context":
        other = object.__new__(Context)
        vars(other).update(
            {key: value for key, value in vars(self).items() if key not in outdated}, **changed
        )
        return other

    @cached_property
    def settings(self) -> Settings:
        cwd = self.environment.cwd
        checkout = find_checkout(cwd, self.environment.user_home)
        return load_settings(self.storage.home, checkout.root if checkout else cwd)

    @cached_property
    def project(self) -> Project:
        return identify(self.environment)

    @cached_property
    def scanner(self) -> "DriveScanner":
        from morrow.safety.known import known_secrets
        from morrow.service.base.masking import DriveScanner

        known = known_secrets(self.environment.variables, self.project.root)
        allowed = {*self.settings.allowed_secrets, *self._also_allowed}
        cache = self.environment.base / SCREEN_CACHE
        return DriveScanner(known, allowed, cache, self.storage, self.project.key)

    @property
    def is_owner(self) -> bool:
        return self.actor.role == "owner"

    @property
    def session_folders(self) -> list[str]:
        """What every session here is given, narrowest first."""
        project = self.project
        return [project.workspace_folder, project.folder, project.team_folder, USER_FOLDER, *self.mounts]

    @cached_property
    def mounts(self) -> dict[str, Path]:
        """Each mounted repository's folder in the catalog, with its place on disk."""
        roots = [Path(os.path.expanduser(mount)) for mount in self.settings.mounts]
        return {f"{MOUNT_PARENT}/{root.name}": root for root in roots if root.is_absolute()}

    def folders(self, scope: str | None = None) -> list[str]:
        """One scope's folder, or all that can be seen from here, in the order that names are looked up."""
        if scope:
            return [self.folder(scope)]
        return self.session_folders + self.storage.catalog.folders("skills/")

    def folder(self, scope: str) -> str:
        kind, _, skill = scope.partition(":")
        if kind == "skill" and skill:
            # A plugin's skill is written plugin:skill, and a colon cannot be in a folder's name.
            return f"skills/{name_key(checked_name(skill.replace(':', '.')))}"
        folders = {scope_of(folder): folder for folder in self.session_folders}
        if scope not in folders:
            raise InvalidInput(
                "That is not a scope.", hint="Use user, project, workspace, team or skill:NAME."
            )
        return folders[scope]

    def now(self) -> str:
        return time_text(self.clock())

    def sources(self, quote: str = "") -> tuple[Source, ...]:
        """Where a change made now comes from. The owner's own terminal needs no evidence."""
        if self.is_owner and not self.actor.session and not quote:
            return ()
        return (Source(self.actor.via, self.actor.session, self.now(), quote),)

    def require_owner(self, doing: str) -> None:
        if not self.is_owner:
            raise NotAllowed(
                f"Only the owner can {doing}, and this request comes from an agent ({self.actor.via}).",
                hint="Ask the owner to run it in a terminal of their own.",
            )


def _plain(actor: Actor) -> Actor:
    """The actor with a session id that is safe in a file name or a commit trailer."""
    return actor._replace(
        session="".join(c for c in actor.session[:MAX_SESSION_ID] if c.isalnum() or c in "-_.")
    )
