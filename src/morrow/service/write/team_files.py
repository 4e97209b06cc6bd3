"""Writing team notes into the project's repository. Morrow writes the files and never commits them."""

from collections.abc import Iterable, Mapping

from morrow.config.checkout import user_name
from morrow.drive.worktree import WorkTree
from morrow.formats import frontmatter
from morrow.formats.note import parse_note, revise
from morrow.journal import state
from morrow.model.errors import Damaged, NotAllowed
from morrow.model.history import Touch
from morrow.model.layout import MOUNT_PARENT, folder_of, is_external, name_of
from morrow.model.note import revision_of
from morrow.service.base.context import Context
from morrow.service.base.team_folder import TEAM_FOLDER, team_root, written_key

# Keeps each version that Morrow wrote or replaced, for undo. It is never pushed.
VERSIONS_REFERENCE = "refs/morrow/team"
_PRIVATE_KEYS = ("sources", "imported_from", "prominence")


def as_shared(context: Context, files: dict[str, str | None]) -> dict[str, str | None]:
    """The files, with each team note naming its author and approver, and carrying nothing of a private session."""
    return {
        path: _signed(context, path, text) if text and is_external(path) else text
        for path, text in files.items()
    }


def without_private_keys(text: str) -> str:
    return revise(text, dict.fromkeys(_PRIVATE_KEYS))


def versions(context: Context, files: Mapping[str, bytes | None]) -> tuple[str, ...]:
    """What the commit that writes these files says of them, for the owner's other machines."""
    texts = ((context.storage.catalog.text(path), data and data.decode()) for path, data in files.items())
    return tuple("..".join(revision_of(text) if text else "" for text in pair) for pair in texts)


def refuse_unwritable(context: Context, paths: Iterable[str]) -> None:
    for path in filter(is_external, paths):
        if path.startswith(MOUNT_PARENT):
            raise NotAllowed(f"{name_of(path)} is in a mounted repository, which is read-only.")
        if folder_of(path) != context.project.team_folder:
            raise NotAllowed(f"{name_of(path)} is a team note of another checkout.", hint="Run this there.")


def write(context: Context, files: Mapping[str, bytes | None], *, deleting: bool) -> list[Touch]:
    """Write the files that have text, or with `deleting` remove the others."""
    refuse_unwritable(context, files)
    return [_replace(context, path, data) for path, data in files.items() if (data is None) == deleting]


def _replace(context: Context, path: str, data: bytes | None) -> Touch:
    from morrow.drive.repository import Stamp

    root, relative = team_root(context), path.split("/", 2)[2]
    if root is None:
        raise Damaged(f"{TEAM_FOLDER} is a link, which Morrow does not follow.")
    files = WorkTree(root)
    repository = context.storage.repository
    old, known = files.read(relative), context.storage.catalog.text(path)
    if old is None and known:
        old = known.encode()  # It was shared from another clone, and its file has not arrived.
    if old is not None and known is None:
        raise NotAllowed(
            f"{root / relative} exists, and is not trusted or cannot be read.", hint="Choose another name."
        )
    before, after = repository.store({"before": old, "after": data}).values()
    kept = {blob: blob for blob in (before, after) if blob}
    stamp = Stamp("Versions of team notes\n", "morrow", context.clock())
    repository.snapshot(VERSIONS_REFERENCE, repository.reference(VERSIONS_REFERENCE), kept, stamp)
    state.put(context.storage.journal, written_key(path, after), "yes")
    files.write(relative, data)
    return Touch(path, before, after)


def _signed(context: Context, path: str, text: str) -> str:
    note, person = parse_note(path, text), user_name(context.project.root, context.environment.user_home)
    writer = person if note.origin == "owner" or not note.sources else f"{note.sources[0].host} agent"
    author = frontmatter.split(text).text("author") or writer
    approver = person if context.is_owner else None
    return revise(without_private_keys(text), {"author": author, "approver": approver})
