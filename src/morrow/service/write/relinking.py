"""Pointing the links to a note at its new name or scope."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial

from morrow.formats.links import relink
from morrow.model.change import Edit
from morrow.model.layout import MOUNT_PARENT, folder_of, is_external, name_of
from morrow.service.base.context import Context
from morrow.service.base.links import Links


class Relinker:
    """Goes by the committed notes, so it is used before the rename lands."""

    def __init__(self, context: Context) -> None:
        self._links = Links(context, everywhere=True)
        self._visible = context.folders()
        # Whoever edits the drive itself is in no one project.
        self._sees_all = context.is_owner or context.actor.via in ("outside", "remote")

    def edits(self, old_path: str, new_path: str, texts: Iterable[tuple[str, str]]) -> list[Edit]:
        """`texts` are the paths and texts that may hold a link to `old_path`."""

        def new_target(source: str, target: str) -> str | None:
            if self._links.resolve(target, source) != old_path:
                return None
            by_path = "/" in target and not is_external(new_path)
            return new_path.removesuffix(".md") if by_path else name_of(new_path)

        edits = (
            Edit(path, text, relink(text, partial(new_target, path)))
            for path, text in texts
            if path not in (old_path, new_path) and self._may_change(path)
        )
        return [edit for edit in edits if edit.after != edit.before]

    def sources(self, texts: Iterable[tuple[str, str]]) -> dict[str | None, list[str]]:
        """By a note's path, the paths of the `texts` that link to it."""
        found = defaultdict(list)
        for path, text in texts:
            for target in set(self._links.of(path, text).values()):
                found[target].append(path)
        return found

    def _may_change(self, path: str) -> bool:
        if path.startswith(MOUNT_PARENT):
            return False
        return folder_of(path) in self._visible or (self._sees_all and not is_external(path))
