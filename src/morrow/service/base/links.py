"""Which note a link means. The page, the graph, `doctor`, renames, dreams and agents all ask here."""

from collections.abc import Iterable, Sequence

from morrow.formats.links import aliases_meant, link_targets
from morrow.journal import operations
from morrow.model.layout import USER_FOLDER, folder_of, name_of, scope_of
from morrow.model.note import PROJECT_SCOPES
from morrow.service.base.context import Context
from morrow.service.base.lookup import renamed_from
from morrow.service.base.places import Places

_DRIVE_ROOTS = ("user/", "projects/", "workspaces/", "skills/")


class Links:
    """Resolves links against the notes as they are now, so make a new one after a write.

    It finds only what can be seen from the request's project, unless it looks `everywhere`.
    """

    def __init__(self, context: Context, *, everywhere: bool = False, through_renames: bool = True) -> None:
        self._context = context
        self._through_renames = through_renames
        self._catalog = context.storage.catalog
        self._places = Places(context)
        self._here = context.folders()
        self._visible = list(dict.fromkeys([*self._here, *(self._catalog.counts() if everywhere else ())]))
        self._around: dict[str, list[str]] = {}

    def resolve(self, target: str, source: str = "") -> str | None:
        """The path of the note that `target` means in the note at `source`, or with none, in this project.

        An exact name wins, then one that differs in case or separators, then a note's original or replaced
        name, then one without its type, then one from before a rename. Nearer scopes come first. Two that fit
        equally well mean neither.
        """
        target = target.strip().removeprefix("./").removesuffix(".md")
        if "/" in target:
            path = f"{target}.md"
            if folder_of(path) in self._visible and self._catalog.listing(path):
                return path
            # A path into the drive outlives its note's move. Any other is a repository's file, or a title.
            target = name_of(path) if target.startswith(_DRIVE_ROOTS) else target
        if not source:
            return self._among(target, [[folder] for folder in self._here])
        found = self._among(target, [[folder] for folder in self._folders_around(source)])
        if found is None and _holds_everywhere(folder_of(source)):
            return self._among(target, [self._visible])
        return found

    def of(self, source: str, text: str) -> dict[str, str | None]:
        """Each target in `text`, which the note at `source` holds, with its note's path or None."""
        return {target: self.resolve(target, source) for target in dict.fromkeys(link_targets(text))}

    def dead(self, source: str, text: str) -> list[str]:
        """The `[[targets]]` in `text` that mean no note. A Markdown link may mean a repository's file."""
        targets = dict.fromkeys(link_targets(text, wiki_only=True))
        return [target for target in targets if self.resolve(target, source) is None]

    def _among(self, target: str, tiers: Sequence[Sequence[str]]) -> str | None:
        """The one note that `target` means. `tiers` are groups of folders, the nearest first."""
        folders = [folder for tier in tiers for folder in tier]
        exact = self._catalog.named(target, folders)
        for tier in tiers:
            if paths := {note.path for note in exact if note.folder in tier}:
                return _only(paths)
        for alias in aliases_meant(target):
            known = self._catalog.known_as(alias)
            for tier in tiers if known else ():
                if paths := {path for path in known if folder_of(path) in tier}:
                    return _only(paths)
        # A host's own memory keeps the old name, so its agent goes on writing it.
        return renamed_from(self._context, target, folders) if self._through_renames else None

    def _folders_around(self, source: str) -> list[str]:
        """Where a note's links are looked up, nearest first."""
        folder = folder_of(source)
        if folder not in self._around:
            self._around[folder] = self._seen([folder, *self._beside(folder), USER_FOLDER])
        if not _holds_everywhere(folder):
            return self._around[folder]
        # A note that was moved out of a project still means what it meant there.
        history = operations.lineage(self._context.storage.journal, source)
        former = [folder_of(touch.path) for _, touch in history if folder_of(touch.path) != folder]
        return self._seen([*former, *self._around[folder]])

    def _beside(self, folder: str) -> list[str]:
        """The folders that a session sees together with `folder`."""
        if folder in self._here:
            return self._here
        project = self._places.of(folder).project
        teams = [
            other
            for other in self._visible
            if scope_of(other) == "team" and self._places.of(other).project == project
        ]
        return [f"projects/{project}", *teams, *filter(_holds_everywhere, self._here)]

    def _seen(self, folders: Iterable[str]) -> list[str]:
        return [folder for folder in dict.fromkeys(folders) if folder in self._visible]


def _holds_everywhere(folder: str) -> bool:
    """Whether the folder belongs to no one project, so that its notes may link into any."""
    return scope_of(folder) not in PROJECT_SCOPES


def _only(paths: set[str]) -> str | None:
    return next(iter(paths)) if len(paths) == 1 else None
