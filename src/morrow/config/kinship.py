"""Which project a clone is kin to, going by its mark, its remote and its history. Nothing here changes a record."""

import os
from collections.abc import Iterator
from pathlib import Path

from morrow.config.checkout import Checkout
from morrow.config.fingerprint import fingerprint
from morrow.config.git_reader import commits_held
from morrow.config.ledger import Ledger
from morrow.config.marks import Mark, carried_mark, marked_folder
from morrow.config.project import RegisteredProject, is_inferred, may_be_left_behind
from morrow.config.remotes import addresses, is_local, remote_now, sources


def is_copy(ledger: Ledger, common_folder: Path, mark: Mark, remote: str) -> bool:
    """Whether the mark came with a copy of another folder. One folder can be mounted at two paths."""
    written_in = marked_folder(common_folder)
    if mark != carried_mark(common_folder) or written_in == fingerprint(common_folder):
        return False
    # The original is where the mark was written, or has been seen since in another place.
    for original in (Path(mark.path), *ledger.clones(mark.project)):
        there = carried_mark(original) if original != common_folder else None
        if there and (there.clone, there.path) == (mark.clone, str(original)):
            return not os.path.samefile(original, common_folder)
    # The original is out of sight. Only a remote that has stayed says that this is it, on another disk.
    is_in_doubt = remote != mark.remote or (
        not remote and ledger.marks.was_written_by_this_home(common_folder)
    )
    return is_in_doubt and bool(written_in)


def has_parted(ledger: Ledger, checkout: Checkout, mark: Mark, has_turned: bool) -> bool:
    """Whether an inferred clone's remote and its project's have come to differ, as with a template's clones."""
    known = ledger.registry.get(mark.project)
    if known is None or not (has_turned or may_be_left_behind(mark, known)):
        return False
    return mark.project not in projects_by_remote(ledger, checkout, mark.remote)


def projects_by_remote(ledger: Ledger, checkout: Checkout, remote: str) -> Iterator[str]:
    """The projects that this clone was made from, shares a source with, or is the source of."""
    for source, _ in sources(remote):
        mark = ledger.marks.of(source.common_folder)
        if mark and mark.path == str(source.common_folder):
            yield mark.project
    wanted = {*addresses(remote), str(checkout.root)}
    for key, known in list(ledger.registry.items()):
        shared = wanted & _addresses_in(ledger, key, checkout.common_folder)
        if any(is_same_repository(checkout, address, known) for address in shared):
            yield key


def _addresses_in(ledger: Ledger, key: str, besides: Path) -> set[str]:
    """Where a project's clones come from now. An inferred clone that has since moved on does not count."""
    clones = {clone: mark for clone, mark in ledger.clones(key).items() if clone != besides}
    known = ledger.registry[key]
    remotes = [known.remote] if known.kept_elsewhere or not clones else []
    for clone, mark in clones.items():
        remote = remote_now(clone, mark)
        if not is_inferred(mark, known) or (remote == mark.remote and not known.kept_elsewhere):
            remotes.append(remote)
    return {address for remote in remotes for address in addresses(remote)}


def is_same_repository(checkout: Checkout, address: str, known: RegisteredProject) -> bool:
    """Whether a shared address means one repository. Others can have had a path, so there the history must agree."""
    if not is_local(address) or not known.commit:
        return True
    holders = [checkout, *(source for source, _ in sources(address))]
    return any(commits_held(holder.common_folder, [known.commit]) for holder in holders)
