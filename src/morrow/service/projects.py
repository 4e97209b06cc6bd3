"""Showing and correcting which project a folder belongs to."""

from morrow.config.checkout import find_checkout
from morrow.config.linking import look_alikes, register
from morrow.config.project import Project, read_registry
from morrow.model.errors import NotFound
from morrow.service.context import Context
from morrow.service.use_case import reading


@reading
def note_counts(context: Context) -> dict[str, int]:
    """Each known project's key, with its number of notes."""
    context.require_owner("list other projects")
    counts = dict.fromkeys(read_registry(context.storage.home), 0)
    for folder, count in context.storage.catalog.counts().items():
        if folder.startswith("projects/"):
            counts[folder.removeprefix("projects/")] = count
    return counts


@reading
def relink_candidates(context: Context) -> list[str]:
    """Projects with notes that this one, having none, may really be."""
    with_notes = context.storage.catalog.folders("projects/")
    if context.project.folder in with_notes or not with_notes:
        return []
    return [
        key for key in look_alikes(context.environment, context.project) if f"projects/{key}" in with_notes
    ]


@reading
def relink(context: Context, key: str | None) -> Project:
    """Join this folder to the project `key`, or with None give it a project of its own."""
    context.require_owner("relink a project")
    if key is not None and key not in note_counts(context):
        raise NotFound(f"There is no project {key[:100]!r}.", hint="`morrow project --list` shows them.")
    environment = context.environment
    context.project = register(environment, find_checkout(environment.cwd, environment.user_home), key or "")
    return context.project
