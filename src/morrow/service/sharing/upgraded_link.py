"""Completing a link that Morrow 0.1.0 wrote, which does not say what the remote held."""

from morrow.drive.remote import fetched_reference
from morrow.drive.rewriting import operation_of
from morrow.service.base.storage import Storage
from morrow.service.base.sync_link import RemoteLink, read_link, write_link


def upgraded_link(storage: Storage) -> RemoteLink | None:
    """The drive's link. Git knows the remote's last commit only until the next fetch or purge, so it is kept now."""
    link = read_link(storage.home)
    if link is None or link.tip or not link.last_success:
        return link
    repository = storage.repository
    fetched = repository.reference(fetched_reference(link.branch))
    if repository.has(fetched) and (shared := repository.merge_base(storage.worktree.head(), fetched)):
        operations = filter(None, map(operation_of, repository.newest(shared)))
        link = link._replace(tip=shared, tip_operation=next(operations, ""))
        write_link(storage.home, link)
    return link
