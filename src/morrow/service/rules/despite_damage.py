"""Guards at a tool call that Morrow could not otherwise answer, because one of its files is damaged."""

from contextlib import closing
from pathlib import Path

from morrow.config.drives import DRIVES_FOLDER, home_for
from morrow.config.identity import recorded_project
from morrow.config.project import read_registry
from morrow.formats.shell import Shell
from morrow.model.errors import InvalidInput
from morrow.service.base.context import Context
from morrow.service.base.storage import Storage
from morrow.service.rules.at_tool_call import as_given
from morrow.service.rules.guards import DENIED, broken_in_drive, owner_turned_off


def denial_despite_damage(context: Context, line: str, shell: Shell, cwd: Path) -> str:
    """As `denial`, for a context whose drive and project are not known. No project is registered."""
    folders = dict.fromkeys([context.environment.cwd, cwd]) if line else {}
    return next(filter(None, (_denial_in(context, folder, line, shell, cwd) for folder in folders)), "")


def _denial_in(context: Context, folder: Path, line: str, shell: Shell, cwd: Path) -> str:
    """Each drive that the folder may use has its say. Only one that it surely uses shows its note."""
    homes = _possible_homes(context, folder)
    environments = [context.environment._replace(home=home, cwd=folder) for home in homes]
    projects = {environment.home: recorded_project(environment) for environment in environments}
    used = [home for home in homes if len(homes) == 1 or projects[home].key in read_registry(home)]
    reason = ""
    for environment in environments:
        with closing(Storage(environment.home)) as storage:
            there = Context(storage, environment, context.actor).in_project(projects[storage.home])
            if (notes := broken_in_drive(there, line, shell, cwd)) and not owner_turned_off(there):
                if used == [storage.home]:
                    return as_given(there, DENIED, notes, recorded=False)
                reason = DENIED
    return reason


def _possible_homes(context: Context, folder: Path) -> list[Path]:
    environment = context.environment
    base = environment.base
    if environment.home != base:
        return [environment.home]
    try:
        return [home_for(base, folder, environment.user_home)]
    except InvalidInput:
        return [base, *sorted(base.glob(f"{DRIVES_FOLDER}/*/"))]
