"""Commands that keep everything safe."""

from pathlib import Path

import click

from morrow.cli import output
from morrow.cli.common import command, confirm, yes_option
from morrow.cli.output import say, warn
from morrow.cli.purging import purge as purge
from morrow.config.drives import read_rules
from morrow.model.errors import MorrowError
from morrow.model.words import some_of
from morrow.service.base.context import Context
from morrow.service.upkeep import backup
from morrow.service.upkeep.restore import restore as restore_backup


@command("backup")
@click.argument("file", required=False, type=click.Path(path_type=Path))
def backup_command(context: Context, file: Path | None) -> None:
    """Write the drive, journal and settings to one file."""
    file = file or context.environment.user_home / f"morrow-{context.now().replace(':', '')}.tar.gz"
    backup.back_up(context, file)
    if not output.emitted({"path": str(file)}):
        say(f"Backed up to {file}", dim=True)


@command("restore", mends_drives=True)
@click.argument("file", type=click.Path(path_type=Path))
@yes_option
def restore(context: Context, file: Path, yes: bool) -> None:
    """Put a backup in place, keeping aside what is there."""
    context.require_owner("restore a backup")
    replaces = file.is_file() and context.storage.worktree.head()
    if (
        replaces
        and not yes
        and not confirm(f"Replace the memory in {context.storage.home} with this backup?")
    ):
        raise MorrowError("Nothing was changed.")
    kept = restore_backup(context, file)
    if not output.emitted({"kept": kept and str(kept)}):
        say(f"Restored from {file}" + (f" · what was there is in {kept}" if kept else ""), dim=True)
    _warn_of_missing_folders(context)


def _warn_of_missing_folders(context: Context) -> None:
    """A backup from another machine names that machine's folders."""
    for name, rule in read_rules(context.environment.base).items():
        if missing := [folder for folder in rule.folders if not Path(folder).is_dir()]:
            warn(
                f"The drive {name} is for {some_of(missing)}, which this machine lacks. The same projects in"
                f" another folder would use the default drive · morrow drive add {name} --folder FOLDER"
            )
