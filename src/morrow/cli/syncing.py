"""Commands that keep one memory on many machines and sessions, and several memories apart."""

import sys
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from morrow.cli import output
from morrow.cli.common import command, open_context
from morrow.cli.output import say, warn
from morrow.config.drives import has_lost_rules
from morrow.model.errors import MorrowError
from morrow.model.layout import name_of
from morrow.model.words import counted, some_of
from morrow.service.base.context import Context
from morrow.service.sharing import checkouts, drives
from morrow.service.sharing.sync.run import leave_remote, sync

_with_notes_option = click.option(
    "--with-notes", is_flag=True, help="Copy a project's notes from the drive that it leaves."
)


@command("sync")
@click.option("--remote", metavar="URL", help="Join the drive to this git remote. Keep it private.")
@click.option("--leave", is_flag=True, help="Stop syncing. The notes stay, here and on the remote.")
def sync_command(context: Context, remote: str | None, leave: bool) -> None:
    """Sync with the remote; in a checkout, save its edits."""
    if leave:
        leave_remote(context)
        if not output.emitted({"remote": None}):
            say("This drive no longer syncs.", dim=True)
    elif (root := context.environment.session_checkout) and remote is None:
        _save_checkout(context, root)
    else:
        if sys.stderr.isatty():
            # A whole line, and no ticker: git may ask for a password under it.
            output.line(output.styled("Syncing…", dim=True), err=True)
        report = sync(context, remote)
        context.request.was_settled = True
        if not output.emitted(asdict(report)):
            happened = {
                f"received changes to {counted(report.received, 'note')}": report.received,
                "sent your changes": report.pushed,
                "carried out a purge": report.purges,
            }
            parts = [what for what, did in happened.items() if did]
            waiting = f" · {report.waiting} waiting: morrow review" if report.waiting else ""
            say(f"Synced with {report.remote}: {', '.join(parts) or 'no note changed'}{waiting}", dim=True)
        for place in dict.fromkeys(report.not_reached):
            warn(f"The purge did not reach {place}")
        if report.purges or report.learnt_purge:
            from morrow.cli.host_copies import offer_removal_of_purged

            # Anew, since the sync may have joined this folder to another project.
            offer_removal_of_purged(open_context(), ask=not output.wants_json())


@command("checkout")
@click.option("--done", is_flag=True, help="Save the checkout that you are in, and remove it.")
def checkout(context: Context, done: bool) -> None:
    """Print the path of a new git checkout of the notes.

    Edit its files, then run `morrow sync` in it. A saved checkout is removed after a day without use.
    """
    root = context.environment.session_checkout
    if not done:
        root = checkouts.open_checkout(context)
        if not output.emitted({"path": str(root)}):
            say(str(root))
    elif root is None:
        raise click.UsageError("Run this inside a checkout.")
    else:
        _save_checkout(context, root)
        if unsaved := checkouts.close_checkout(root):
            raise MorrowError(
                f"The checkout is kept, for its unsaved edits: {some_of(unsaved)}.",
                hint="Move that text into a note, or delete it, and run this again.",
            )


@click.group("drive", invoke_without_command=True)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
@click.pass_context
def drive(here: click.Context, as_json: bool) -> None:
    """List named drives, such as work and personal."""
    if here.invoked_subcommand:
        return
    here.meta[output.JSON] = as_json or here.find_root().params["as_json"]
    context = open_context()
    views: list[dict[str, Any]] = [
        {"name": name, "home": str(home), "current": home == context.storage.home, **rule._asdict()}
        for name, (home, rule) in drives.drive_homes(context).items()
    ]
    if not output.emitted(views):
        rows = [
            (f"{v['name']}{' *' * v['current']}", ", ".join([*v["remotes"], *v["folders"]]), v["home"])
            for v in views
        ]
        output.table(("drive", "used for", "home"), rows)


@command("add", drive, mends_drives=True)
@click.argument("name")
@click.option("--remote", "remotes", multiple=True, metavar="PATTERN", help="Such as github.com/acme.")
@click.option("--folder", "folders", multiple=True, type=click.Path(path_type=Path), help="Such as ~/work.")
@_with_notes_option
def add(
    context: Context, name: str, remotes: tuple[str, ...], folders: tuple[Path, ...], with_notes: bool
) -> None:
    """Make a drive for projects with these remotes or folders."""
    from morrow.cli.changing_drives import following_projects

    base = context.environment.base
    # With the rules lost, no project has a drive to leave.
    with nullcontext() if has_lost_rules(base) else following_projects(context, with_notes=with_notes):
        drives.add_drive(context, name, remotes, folders)
        if has_lost_rules(base):
            output.warn("Another drive's rule is still lost; `morrow drive` names it.")
        if not output.emitted({"name": name}):
            say(
                f"Drive {name} is ready. `morrow drive use {name}` chooses it for one more project.", dim=True
            )


@command("use", drive)
@click.argument("name")
@_with_notes_option
def use(context: Context, name: str, with_notes: bool) -> None:
    """Have this project use a drive."""
    from morrow.cli.changing_drives import following_projects

    with following_projects(context, with_notes=with_notes, also_here=True):
        drives.use_drive(context, name)
        if not output.emitted({"name": name}):
            say(f"This project now uses the drive {name}. Restart its open sessions.", dim=True)


def _save_checkout(context: Context, root: Path) -> None:
    saving = checkouts.save_checkout(context, root)
    if not output.emitted(
        saving._asdict() | {"proposed": [outcome._asdict() for outcome in saving.proposed]}
    ):
        saved = f"Saved {some_of([name_of(path) for path in saving.saved])}; the" if saving.saved else "The"
        say(f"{saved} checkout is up to date", dim=True)
        for outcome in saving.proposed:
            say(outcome.receipt, dim=True)
    for path, reason in saving.refused.items():
        warn(context.scanner.mask(f"Not saved: {path}, because {reason}."))
    if saving.refused:
        sys.exit(1)
