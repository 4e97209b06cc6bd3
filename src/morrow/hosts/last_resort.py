"""Refusing a tool call after its hook has failed, so that no damage lets a forbidden one through."""

import os
from contextlib import suppress
from pathlib import Path

from morrow.config.environment import MODE_VARIABLE, given_environment
from morrow.hosts.answer import Payload
from morrow.hosts.refusals import interference
from morrow.hosts.session_folder import session_context
from morrow.hosts.tools import tool_call
from morrow.model.change import Actor
from morrow.model.hosts import Host
from morrow.service.base.context import Context
from morrow.service.base.storage import Storage
from morrow.service.rules.despite_damage import denial_despite_damage


def last_refusal(host: Host, payload: Payload, home: str | None) -> str:
    """Why the tool call may not run; "" if it may, or if not even that can be found out."""

    def without_drive(cwd: str | Path | None) -> Context:
        environment = given_environment(home, cwd)
        return Context(Storage(environment.home), environment, Actor("agent", host.name))

    if os.environ.get(MODE_VARIABLE) != "off":
        # The hook must still answer, and the owner is told of the first failure.
        with suppress(Exception):
            context = session_context(host, payload, without_drive)
            call = tool_call(context, payload)
            reason = denial_despite_damage(context, call.command, call.shell, call.folder)
            return reason or interference(context, call)
    return ""
