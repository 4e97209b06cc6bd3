"""Where each scope's notes sit in the drive. Paths are relative and use forward slashes."""

INDEX_NAME = "MEMORY.md"
USER_FOLDER = "user"

_SCOPE_BY_PARENT = {"projects": "project", "workspaces": "workspace", "skills": "skill"}


def folder_of(path: str) -> str:
    """The scope folder that a file belongs to. Files outside the layout count as the user's."""
    parts = path.split("/")
    if len(parts) > 2 and parts[0] in _SCOPE_BY_PARENT:
        return f"{parts[0]}/{parts[1]}"
    return USER_FOLDER


def scope_of(folder: str) -> str:
    parent, _, key = folder.partition("/")
    scope = _SCOPE_BY_PARENT.get(parent, "user")
    return f"skill:{key}" if scope == "skill" else scope


def name_of(path: str) -> str:
    return path.rpartition("/")[2].removesuffix(".md")


def note_path(folder: str, name: str) -> str:
    return f"{folder}/{name}.md"


def index_path(folder: str) -> str:
    return f"{folder}/{INDEX_NAME}"


def is_index(path: str) -> bool:
    return path.rpartition("/")[2] == INDEX_NAME


def is_note(path: str) -> bool:
    return path.endswith(".md") and not is_index(path) and is_scanned(path)


def is_scratch(name: str) -> bool:
    """Hidden files and editors' backups, which git is told to ignore too."""
    return name.startswith(".") or name.endswith(("~", "#"))


def is_scanned(path: str) -> bool:
    return not any(map(is_scratch, path.split("/")))
