"""Making named drives and choosing among them, and mounting other repositories beside one."""

import re
from collections.abc import Sequence
from pathlib import Path

from morrow.config.checkout import find_checkout
from morrow.config.drives import DEFAULT_DRIVE, DriveRule, home_of, read_rules, rule_of, write_rules
from morrow.config.linking import register
from morrow.config.remotes import remote_identity
from morrow.database import transaction
from morrow.model.errors import InvalidInput, NotFound
from morrow.model.layout import INDEX_NAME
from morrow.model.names import checked_name
from morrow.service.base.configure import change_setting
from morrow.service.base.context import Context


def drive_homes(context: Context) -> dict[str, tuple[Path, DriveRule]]:
    context.require_owner("list drives")
    base = context.environment.base
    return {
        name: (home_of(base, name), rule)
        for name, rule in ({DEFAULT_DRIVE: DriveRule()} | read_rules(base)).items()
    }


def add_drive(context: Context, name: str, remotes: Sequence[str] = (), folders: Sequence[Path] = ()) -> None:
    """Make the drive, or give one more rules. A remote may be a URL, or a pattern such as github.com/acme."""
    context.require_owner("add a drive")
    if name == DEFAULT_DRIVE or not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", checked_name(name)):
        raise InvalidInput(
            "A drive's name is up to 40 small letters, digits and dashes, and is not `default`."
        )
    base = context.environment.base
    base.mkdir(parents=True, exist_ok=True)
    base.chmod(0o700)
    old = rule_of(base, name)
    patterns = [_remote_pattern(remote) for remote in remotes]
    places = [str(folder.expanduser().resolve()) for folder in folders]
    rule = DriveRule(
        tuple(dict.fromkeys([*old.remotes, *patterns])), tuple(dict.fromkeys([*old.folders, *places]))
    )
    # The rule first: a drive's folder without one means that the rules were lost.
    write_rules(base, {name: rule})
    home_of(base, name).mkdir(mode=0o700, parents=True, exist_ok=True)


def use_drive(context: Context, name: str) -> None:
    """Have this project use the drive from now on."""
    homes = drive_homes(context)
    if name not in homes:
        raise NotFound(f"There is no drive {name[:40]!r}.", hint="Make it with `morrow drive add NAME`.")
    environment = context.environment._replace(home=homes[name][0])
    checkout = find_checkout(environment.cwd, environment.user_home)
    register(environment, checkout, drive=name)
    if checkout:
        return
    # A plain folder gets a rule, which covers the folders below it too.
    base = environment.base
    here = str(environment.cwd)
    rules = read_rules(base)
    for drive, rule in rules.items():
        others = tuple(folder for folder in rule.folders if folder != here)
        rules[drive] = rule._replace(folders=(*others, here) if drive == name else others)
    above = (drive for drive, rule in rules.items() if any(map(environment.cwd.is_relative_to, rule.folders)))
    if name == DEFAULT_DRIVE and (other := next(above, None)):
        raise InvalidInput(
            f"The drive {other} is used for a folder above this one.",
            hint="Run `git init` here: a repository can choose for itself.",
        )
    write_rules(base, rules)


def set_mounted(context: Context, folder: Path, *, mounted: bool) -> None:
    context.require_owner("mount a repository")
    root = folder.expanduser().resolve()
    others = {name: path for name, path in context.mounts.items() if path != root}
    if not mounted and len(others) == len(context.mounts):
        raise NotFound(f"{root} is not mounted.", hint="`morrow mount` lists what is.")
    if mounted and not (root / INDEX_NAME).is_file():
        raise InvalidInput(f"{root} has no {INDEX_NAME}, so it is not an Agent Memory Repo.")
    if mounted and root.is_relative_to(context.environment.base.resolve()):
        raise InvalidInput("Morrow's own drives cannot be mounted: they never mix.")
    if mounted and any(path.name == root.name for path in others.values()):
        raise InvalidInput(f"Another folder named {root.name} is mounted already.", hint="Rename one.")
    catalog = context.storage.catalog
    with transaction(catalog.db):
        for gone in context.mounts.keys() - others.keys():
            catalog.reset_external(gone, 0)
    roots = [*others.values(), root] if mounted else others.values()
    change_setting(context, "mounts", list(map(str, roots)))


def _remote_pattern(typed: str) -> str:
    if ":" in typed or typed.startswith(("/", "~", ".")):
        # A URL of a whole host has no path.
        return remote_identity(f"{typed}/", Path.cwd())
    return typed.lower().rstrip("/").removesuffix(".git")
