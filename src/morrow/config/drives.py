"""Named drives, such as work and personal. Each is a whole home of its own, so they cannot mix."""

import json
import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from morrow.config.checkout import Checkout, checkouts_above, find_checkout
from morrow.config.marks import Mark, Marks
from morrow.config.remotes import remote_now, sources, usual_spelling
from morrow.files import replace_file
from morrow.model.errors import InvalidInput

DRIVES_FILE = "drives.json"
DRIVES_FOLDER = "drives"
DEFAULT_DRIVE = "default"
PROJECTS_LOCK = "projects.lock"
# In a mark, before a drive that the clone has only stayed in. Unlike the owner's choice, it gives way to any rule.
_STAYED_IN = "stayed in "


class DriveRule(NamedTuple):
    """Which projects use a drive: those with a matching remote, or inside one of the folders."""

    remotes: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()


def base_of(home: Path) -> Path:
    """The top home, for a named drive's home or for itself."""
    top = home.parent.parent
    named = home.parent.name == DRIVES_FOLDER and any(
        os.path.lexists(top / name) for name in (DRIVES_FILE, PROJECTS_LOCK)
    )
    return top if named else home


def home_of(base: Path, drive: str) -> Path:
    return base if drive == DEFAULT_DRIVE else base / DRIVES_FOLDER / drive


def home_for(home: Path, cwd: Path, user_home: Path) -> Path:
    """The home of the drive that the working folder uses. It writes nothing."""
    base = base_of(home)
    rules = read_rules(base)
    if not rules:
        return base
    checkout, marks = find_checkout(cwd, user_home), Marks(base)
    if checkout is None:
        return home_of(base, _drive_by_folder(rules, [cwd]) or DEFAULT_DRIVE)
    as_before = ""
    for kin in _with_kin(checkout, user_home, marks):
        if drive := _drive_of(kin, cwd, rules, marks):
            return home_of(base, drive)
        as_before = as_before or _last_drive(marks.of(kin.common_folder), rules)
    return home_of(base, as_before or DEFAULT_DRIVE)


def drive_to_mark(base: Path, old: Mark, new: Mark) -> str:
    """What a clone's `new` mark says of its drive, so that a rename or a move never drops work into the default."""
    if old.drive and not old.drive.startswith(_STAYED_IN):
        return old.drive
    rules = read_rules(base)
    last = "" if _drive_by_rule(rules, new.remote, [Path(new.path)]) else _last_drive(old, rules)
    return last and _STAYED_IN + last


def read_rules(base: Path) -> dict[str, DriveRule]:
    """Raises while a rule is lost or damaged, since falling back to the default drive would mix them."""
    rules = _stored_rules(base)
    if lost := [name for name, rule in rules.items() if rule is None]:
        raise InvalidInput(
            f"{base / DRIVES_FILE} was lost, and with it which projects use: {', '.join(lost)}.",
            hint="Run `morrow drive add NAME` for each, with its --remote and --folder; or `morrow restore` a backup.",
        )
    return {name: rule for name, rule in rules.items() if rule is not None}


def has_lost_rules(base: Path) -> bool:
    return None in _stored_rules(base).values()


def rule_of(base: Path, drive: str) -> DriveRule:
    return _stored_rules(base).get(drive) or DriveRule()


def write_rules(base: Path, rules: dict[str, DriveRule]) -> None:
    """Set these drives' rules. Every other drive's stays, or stays lost."""
    stored = {name: rule and rule._asdict() for name, rule in (_stored_rules(base) | rules).items()}
    replace_file(base / DRIVES_FILE, json.dumps(stored, indent=1).encode())


def _stored_rules(base: Path) -> dict[str, DriveRule | None]:
    """None stands for a rule that is lost."""
    path = base / DRIVES_FILE
    if not os.path.lexists(path):
        # Every hook asks, so the usual case is spared the compiling of a pattern.
        homes = base.glob(f"{DRIVES_FOLDER}/*/") if os.path.isdir(base / DRIVES_FOLDER) else ()
        return dict.fromkeys(sorted(home.name for home in homes))
    try:
        stored = json.loads(path.read_bytes())
        return {name: None if rule is None else _checked(DriveRule(**rule)) for name, rule in stored.items()}
    except (OSError, ValueError, TypeError, AttributeError, RecursionError):
        raise InvalidInput(
            f"{path} is damaged.", hint="Mend it, or delete it and add the drives again."
        ) from None


def _checked(rule: DriveRule) -> DriveRule:
    if not all(
        isinstance(texts, list | tuple) and all(isinstance(text, str) for text in texts) for texts in rule
    ):
        raise TypeError("A rule holds lists of strings.")
    return rule


def _with_kin(checkout: Checkout, user_home: Path, marks: Marks) -> Iterator[Checkout]:
    """The checkout; then, should no rule fit it, those that it was cloned from here and those that it lies in."""
    yield checkout
    yield from (
        source for source, _ in sources(remote_now(checkout.common_folder, marks.of(checkout.common_folder)))
    )
    yield from checkouts_above(checkout.root, user_home)


def _drive_of(checkout: Checkout, cwd: Path, rules: dict[str, DriveRule], marks: Marks) -> str:
    """The owner's choice for this clone, else the drive of the longest rule that fits, remotes before folders."""
    mark = marks.of(checkout.common_folder)
    if mark and (mark.drive in rules or mark.drive == DEFAULT_DRIVE):
        return mark.drive
    remote = remote_now(checkout.common_folder, mark)
    return _drive_by_rule(rules, remote, [cwd, checkout.root, checkout.common_folder])


def _last_drive(mark: Mark | None, rules: dict[str, DriveRule]) -> str:
    """The named drive that the clone used when its mark was written, unless by the owner's choice."""
    if mark is None:
        return ""
    stayed_in = mark.drive.removeprefix(_STAYED_IN)
    return _drive_by_rule(rules, mark.remote, [Path(mark.path)]) or (stayed_in if stayed_in in rules else "")


def _drive_by_rule(rules: dict[str, DriveRule], remote: str, places: list[Path]) -> str:
    fitting = [(len(p), name) for name, rule in rules.items() for p in rule.remotes if _fits(remote, p)]
    return max(fitting)[1] if fitting else _drive_by_folder(rules, places)


def _drive_by_folder(rules: dict[str, DriveRule], places: list[Path]) -> str:
    fitting = [
        (len(folder), name)
        for name, rule in rules.items()
        for folder in rule.folders
        if any(place.is_relative_to(folder) for place in places)
    ]
    return max(fitting)[1] if fitting else ""


def _fits(remote: str, pattern: str) -> bool:
    spellings = [(remote, pattern), (usual_spelling(remote), usual_spelling(f"{pattern}/").rstrip("/"))]
    return bool(remote) and any(fnmatchcase(f"{one}/", f"{wanted}/*") for one, wanted in spellings)
