"""`morrow setup`: connecting hosts, and disconnecting them."""

import json
import os
import shutil
import sqlite3
import sys
import sysconfig
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import click

from morrow.cli import joining, output
from morrow.cli.common import command, confirm, yes_option
from morrow.cli.dreaming import offer_dreaming, offer_history
from morrow.cli.health import fetch_model
from morrow.cli.output import line, say, styled
from morrow.cli.paste import text_to_paste
from morrow.hosts.health import NOT_RUN
from morrow.hosts.wiring import plan as wiring
from morrow.hosts.wiring.apply import apply, is_writable
from morrow.hosts.wiring.commands import Launcher
from morrow.hosts.wiring.record import RECORD_FILE
from morrow.hosts.wiring.server_entry import SERVER
from morrow.hosts.wiring.values import BadSettings, FileChange, WiringPlan
from morrow.model.errors import MorrowError, NotFound
from morrow.model.hosts import HOSTS
from morrow.model.words import some_of
from morrow.processes import morrow_command
from morrow.safety.homes import contract_homes
from morrow.service.base.context import Context
from morrow.service.base.embedding import NO_MODEL, embed_soon, installed_model, model_name
from morrow.service.base.open_drives import OpenDrives
from morrow.service.delivery.live_session import note_host
from morrow.service.notes.host_memory.known_stores import declined_hosts
from morrow.service.upkeep.survey import survey
from morrow.service.write.use_case import open_drive
from morrow.stores.kinds import traits_of


@command("setup")
@click.argument("hosts", nargs=-1, type=click.Choice(list(HOSTS)))
@yes_option
@click.option(
    "--remove",
    is_flag=True,
    help="Take Morrow out of the hosts. Your notes stay, in Morrow and in their own memory.",
)
@click.option("--print", "only_print", is_flag=True, help="Print the MCP settings for any other client.")
def setup(context: Context, hosts: Sequence[str], yes: bool, remove: bool, only_print: bool) -> None:
    """Connect your coding agents to Morrow.

    Shows what it will change, and the notes and sessions that your agents have in every project, and asks first.
    --yes agrees to connect them and to bring those in. It turns on no model and turns off no host's memory.
    """
    if only_print:
        _print_settings(context)
        return
    context.require_owner("run setup")
    environment = context.environment
    named = list(dict.fromkeys(hosts))
    hosts = named or wiring.detect(environment.variables, environment.user_home)
    if not hosts and not remove:
        names = ", ".join(host.title for host in HOSTS.values())
        raise NotFound(f"Found none of {names}.", hint="Install one, or name it: `morrow setup claude`.")
    plans, failures = _plans(context, hosts, remove=remove)
    _show(context, plans, remove)
    if any(plan.changes for plan in plans) and not yes and not confirm("Make these changes?", default=True):
        raise MorrowError("Nothing was changed.")
    results = [_carry_out(context, plan, remove=remove) for plan in plans]
    with closing(OpenDrives(environment.base, long_lived=False)) as drives:
        if remove:
            joining.leave_notes(context, drives, [plan.host for plan in results if plan.changes], ask=not yes)
        elif plans:
            _join(context, drives, [plan.host for plan in plans], only=named, yes=yes)
    finished = [HOSTS[plan.host].title for plan, done in zip(plans, results, strict=True) if done == plan]
    if remove and len(finished) == len(hosts):
        say(f"Morrow is disconnected. Your notes stay in {environment.base}.")
    elif finished and not remove:
        say(f"\nConnected {', '.join(finished)}. New sessions will share one memory.", fg="green")
    for step in (step for plan in results for step in plan.todo):
        say(f"Still to do: {step}", fg="yellow")
    for error in failures[:-1]:
        output.complain(error)
    if failures:
        raise failures[-1]
    output.emitted(
        [{"host": p.host, "changed": [str(c.path) for c in p.changes], "todo": p.todo} for p in results]
    )


def _plans(
    context: Context, hosts: Sequence[str], *, remove: bool
) -> tuple[list[WiringPlan], list[BadSettings]]:
    """Each host's plan, and the errors of those with broken settings, which do not hold up the others."""
    plans, failures = [], []
    for host in hosts:
        try:
            plans.append(_plan(context, host, remove=remove))
        except BadSettings as error:
            failures.append(error)
    return plans, failures


def _carry_out(context: Context, plan: WiringPlan, *, remove: bool = False) -> WiringPlan:
    """Make the plan's changes, and print those for read-only files. Return what was done and is left to do."""
    blocked = [change for change in plan.changes if not is_writable(change.path)]
    done = replace(plan, changes=tuple(change for change in plan.changes if change not in blocked))
    apply(done)
    if plan.changes:
        with suppress(MorrowError, sqlite3.Error):  # A damaged journal must not hinder removal.
            note_host(context, plan.host, "connected")
    steps = [
        _by_hand(context, change, remove=remove) for change in blocked if change.path.name != RECORD_FILE
    ]
    return replace(done, todo=(*steps, *plan.todo))


def _by_hand(context: Context, change: FileChange, *, remove: bool) -> str:
    """Print what to paste into a read-only file, and return the step that is left to the owner."""
    path = contract_homes(str(change.path), context.environment.user_home)
    if remove or not (text := text_to_paste(change)):
        return f"{path} is read-only, so do this there yourself: {change.summary}"
    say(f"\n{path} is read-only. Add this to it, or to what makes it:", fg="yellow")
    say(text)
    return f"Paste the settings above into {path}."


def _plan(
    context: Context, host: str, *, remove: bool = False, native_memory_off: bool = False
) -> WiringPlan:
    environment = context.environment
    return wiring.plan(
        host,
        environment.variables,
        environment.user_home,
        command=_own_command(),
        morrow_home=_moved_home(context),
        remove=remove,
        native_memory_off=native_memory_off,
    )


def _moved_home(context: Context) -> Path | None:
    environment = context.environment
    return None if environment.base == environment.default_home else environment.base


def _print_settings(context: Context) -> None:
    program, *arguments = Launcher(_own_command(), _moved_home(context)).words("mcp")
    server = {"command": program, "args": arguments}
    click.echo(json.dumps({"mcpServers": {SERVER: server}}, indent=2, ensure_ascii=False))
    for hint in (
        "For any MCP client that setup does not connect, such as Claude Desktop (claude_desktop_config.json).",
        "These clients can search and read; what they save waits for your review.",
    ):
        line(styled(hint, dim=True), err=True)


def _own_command() -> list[str]:
    """The command that starts Morrow, by its absolute path: a host started from a desktop has another PATH."""
    if os.path.splitext(os.path.basename(sys.argv[0]))[0] == "morrow" and (ran := shutil.which(sys.argv[0])):
        return [os.path.abspath(ran)]
    installed = shutil.which("morrow", path=sysconfig.get_path("scripts"))
    return [installed] if installed else morrow_command()


def _show(context: Context, plans: Sequence[WiringPlan], remove: bool) -> None:
    for plan in plans:
        settled = "" if plan.changes else "  not connected" if remove else "  already connected"
        caveat = "" if remove or HOSTS[plan.host].was_run else f"  ({NOT_RUN})"
        line(styled(HOSTS[plan.host].title, bold=True), styled(settled + caveat, dim=True))
        for change in plan.changes:
            path = contract_homes(str(change.path), context.environment.user_home)
            line(styled(f"  {path}", fg="cyan"), styled(f"  {change.summary}"))
        if remove and plan.changes and traits_of(plan.host).takes_notes:
            say("  Its own memory is given the notes that only Morrow has.")


def _join(
    context: Context, drives: OpenDrives, hosts: Sequence[str], *, only: Sequence[str], yes: bool
) -> None:
    """Bring in what the hosts hold, or `only` those hosts, and offer what is optional."""
    if not context.settings.enabled:
        output.warn("Morrow is turned off. `morrow config enabled true` turns it on.")
        return
    open_drive(context)  # Now, so that the first session need not wait for it.
    with ThreadPoolExecutor() as pool:
        # The first text that may hold a secret compiles the rules, which would hold up a hook for seconds.
        pool.submit(context.scanner.find, "curl -u")
        with output.progress("Looking for notes and sessions"):
            found = survey(context, drives)
        found = found.of_kinds(only) if only else found
        joining.show_survey(context, found)
    joining.offer_import(context, drives, found, hosts, yes=yes)
    if model_name(context) != NO_MODEL and not installed_model(context):
        say("Fetching the embedding model. Notes are embedded in the background.", dim=True)
        fetch_model(context)
    embed_soon(context)
    ask = not yes and sys.stdin.isatty()
    for host in hosts:
        _arrange(context, drives, host, ask=ask)
    if ask:
        offer_dreaming(context)
        offer_history(context)
    joining.show_example(context, drives, found)


def _arrange(context: Context, drives: OpenDrives, host: str, *, ask: bool) -> None:
    """Recommend that a host's own memory stays on. It is turned off only if every note there is delivered."""
    environment, title = context.environment, HOSTS[host].title
    connection = wiring.inspect(host, environment.variables, environment.user_home, command=_own_command())
    if not (connection.wired and connection.native_memory_on) or host in declined_hosts(context):
        return
    say(f"\n{title}'s own memory is on. Every agent gets what it saves there, and it is given no note twice.")
    # Where something keeps the hooks from running, Morrow would deliver nothing in its place.
    if not ask or connection.problems or confirm("Keep it on (recommended)?", default=True):
        return
    if held_up := survey(context, drives).of_kinds([host]).undelivered():
        places = some_of([contract_homes(str(place.path), environment.user_home) for place in held_up])
        output.warn(
            f"It stays on: Morrow would not deliver all that is in {places}."
            f" Import or review what is named above, then run `morrow setup {host}` again."
        )
        return
    done = _carry_out(context, _plan(context, host, native_memory_off=True))
    if done.changes:
        say("Turned off. `morrow setup --remove` turns it on again, with the new notes.", dim=True)
