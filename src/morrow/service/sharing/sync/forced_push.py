"""Telling a forced push, whose removals a merge would put back, from a purge's rewriting of the remote."""

from morrow.drive.repository import Repository
from morrow.drive.rewriting import holds_all_changes, made_by
from morrow.model.errors import NotAllowed
from morrow.service.base.sync_link import RemoteLink


def has_only_grown(repository: Repository, link: RemoteLink, theirs: str) -> bool:
    """Whether the remote's history still holds the commit that it had at the last sync."""
    return not link.tip or (repository.has(link.tip) and repository.contains(theirs, link.tip))


def refuse_forced_push(
    repository: Repository, link: RemoteLink, ours: str, theirs: str, purges: set[str]
) -> None:
    """Raise unless new purges account for a rewritten remote. Both histories have had all of `purges`."""
    sent = made_by(repository, ours, link.tip_operation)
    if purges <= set(link.purges) or not holds_all_changes(repository, theirs, sent):
        raise NotAllowed(
            "The remote's history was rewritten since the last sync, and syncing would put back what was removed.",
            hint="Erase here what must stay gone, with `morrow purge`."
            f" Then `morrow sync --remote {link.remote}` sends the rest again.",
        )
