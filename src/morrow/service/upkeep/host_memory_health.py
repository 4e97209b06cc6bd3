"""Whether the notes in the hosts' own memory reach every agent, and no others do."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing

from morrow.model.errors import MorrowError
from morrow.model.hosts import HOSTS
from morrow.model.words import counted
from morrow.safety.homes import contract_homes
from morrow.service.base.context import Context
from morrow.service.base.open_drives import OpenDrives
from morrow.service.notes.host_memory.known_stores import declined_hosts
from morrow.service.notes.host_memory.leftovers import advice, leftovers
from morrow.service.upkeep.health import Diagnosis
from morrow.service.upkeep.survey import SurveyedStore, survey
from morrow.stores.loading import memory_is_on
from morrow.stores.places import HOSTS_WITH_MEMORY

_CHECK = "memory"


def host_memory_findings(context: Context, *, has_hooks: bool) -> list[Diagnosis]:
    """For every project; an agent is told only of its own. Only hooks follow a folder."""
    try:
        with closing(OpenDrives(context.environment.base, long_lived=False)) as drives:
            stores = survey(context, drives).stores
            if not context.is_owner:
                stores = [s for s in stores if s.root == context.project.root or s.place.scope == "user"]
            return [
                Diagnosis(_CHECK, *finding)
                for host in HOSTS_WITH_MEMORY
                if (of_host := [store for store in stores if store.place.kind == host])
                for finding in _findings(context, drives, host, of_host, has_hooks=has_hooks)
            ]
    except (MorrowError, OSError, sqlite3.Error) as error:
        return [Diagnosis(_CHECK, "warning", f"The hosts' own memory could not be checked: {error}")]


def _findings(
    context: Context, drives: OpenDrives, host: str, stores: list[SurveyedStore], *, has_hooks: bool
) -> Iterator[tuple[str, str]]:
    environment, memory = context.environment, f"{HOSTS[host].title}'s own memory"
    homeless = [store for store in stores if store.is_homeless and store.new]
    placed = [store for store in stores if store not in homeless]
    variables, user_home = environment.variables, environment.user_home
    on = [
        store for store in placed if memory_is_on(host, variables, user_home, store.root or environment.cwd)
    ]
    remedy = f"morrow setup {host}"
    if lost := sum(store.new for store in placed if store not in on):
        yield "problem", f"{memory} is off, and no agent gets {counted(lost, 'note')} there · {remedy}"
    if apart := sum(store.new for store in on):
        level = "ok" if host in declined_hosts(context) else "warning"
        yield level, f"{memory} has {counted(apart, 'note')} that other agents do not get · {remedy}"
    for store in homeless:
        path = contract_homes(str(store.place.path), user_home)
        detail = f"No project folder was found for {counted(store.new, 'note')}"
        yield "warning", f"{detail} · in that project: morrow import {path}"
    if joined := [store for store in placed if store.recorded]:
        notes = counted(sum(store.notes - store.new for store in joined), "note")
        waiting = sum(store.waiting for store in joined)
        followed = "on and followed" if has_hooks else "on, and not followed while no host is connected"
        state = f"{memory} is {followed if on else 'off'}: {notes} in {counted(len(joined), 'folder')}"
        yield "ok", state + (f", {waiting:,} of them waiting for review" if waiting else "")
    for store in (store for store in on if store.recorded):
        there = drives.context(context.actor, store.root) if store.root else context
        if not there.settings.enabled:
            continue
        if found := [left for left in leftovers(there) if left.store == store.place.path.resolve()]:
            yield from (("warning", line) for line in advice(there, found))
