"""Notes as a folder of text files under /memories. Messages name only those paths, never a real one."""

from collections import Counter

from morrow.model.change import Outcome
from morrow.model.errors import InvalidInput, NameTaken, NotFound
from morrow.service.base.context import Context
from morrow.service.base.lookup import load_notes
from morrow.service.base.screen import storable
from morrow.service.notes import addressed
from morrow.service.notes.addressed import Stored
from morrow.service.notes.citations import warnings
from morrow.service.notes.reading import list_notes, record_delivery
from morrow.service.write.use_case import reading, writing

ROOT = "/memories"
_LISTED_DEPTH = 2
_MAX_LISTED = 500


@reading
def view(context: Context, scope: str | None, path: str, view_range: list[int] | None) -> str:
    path = _checked(path)
    files = _files(context, scope, path)
    if path not in files:
        return _listing(path, files if path == ROOT else _existing(files, path))
    note = files[path].note
    rows = files[path].text.split("\n")
    first, last = view_range or (1, -1)
    if not 1 <= first <= len(rows) or (last < first and last != -1):
        raise InvalidInput(f"view_range must be within lines 1 to {len(rows)}, or end with -1.")
    record_delivery(context, "read", [note])
    warning = warnings(context, [note])[note.path]
    shown = enumerate(rows[first - 1 : None if last == -1 else last], first)
    heading = f"{path}, with line numbers" + (f" ({warning}):" if warning else ":")
    return "\n".join([heading, *(f"{number:6}\t{row}" for number, row in shown)])


@writing
def create(context: Context, scope: str | None, path: str, text: str) -> str:
    path = _checked(path)
    _refuse_taken(context, scope, path)
    return _write(context, scope, path, text, None, "Created")


@writing
def replace(context: Context, scope: str | None, path: str, old: str, new: str) -> str:
    path, file = _file(context, scope, path)
    text = file.text
    if not old or old not in text:
        raise InvalidInput(f"Nothing was replaced: old_str does not appear in {path}.", hint="Json the file.")
    first, last = text.find(old), text.rfind(old)
    if first != last:
        lines = " and ".join(str(text.count("\n", 0, start) + 1) for start in (first, last))
        raise InvalidInput(
            f"Nothing was replaced: old_str appears more than once in {path}, as at lines {lines}.",
            hint="Include more of the text around it.",
        )
    return _write(context, scope, path, text.replace(old, new), file, "Edited")


@writing
def insert(context: Context, scope: str | None, path: str, line: int, text: str) -> str:
    path, file = _file(context, scope, path)
    rows = file.text.removesuffix("\n").split("\n") if file.text else []
    if not 0 <= line <= len(rows):
        raise InvalidInput(f"insert_line must be from 0 to {len(rows)}.")
    rows.insert(line, text.removesuffix("\n"))
    return _write(context, scope, path, "\n".join(rows) + "\n", file, "Edited")


@writing
def delete(context: Context, scope: str | None, path: str) -> str:
    path = _below_root(path, "deleted")
    return _told(
        addressed.remove(context, _existing(_files(context, scope, path), path).values()), f"Deleted {path}"
    )


@writing
def rename(context: Context, scope: str | None, old: str, new: str) -> str:
    old, new = _below_root(old, "renamed"), _checked(new)
    files = _existing(_files(context, scope, old), old)
    if new.startswith(f"{old}/"):
        raise InvalidInput(f"{old} cannot be moved into itself.")
    _refuse_taken(context, scope, new)
    moves = {new + path.removeprefix(old): file for path, file in files.items()}
    return _told(addressed.readdress(context, moves), f"Renamed {old} to {new}")


def _write(context: Context, scope: str | None, path: str, text: str, over: Stored | None, verb: str) -> str:
    outcome = addressed.store(context, path, text, scope, over=over)
    return _told(
        outcome, f"{verb} {path}" + ("" if storable(context, text) == text else ", with home folders as ~")
    )


def _told(outcome: Outcome, done: str) -> str:
    if outcome.status == "saved":
        return f"{done}."
    return (
        f"Not applied yet: this change waits for the user's review as proposal {outcome.id}."
        " Until it is approved, the files read as before. Do not repeat it."
    )


def _files(context: Context, scope: str | None, path: str) -> dict[str, Stored]:
    """The file at `path`, or those below it. A note saved some other way is the file NAME.md at the top."""
    listed = list_notes(context, scope=scope) if path == ROOT or path.count("/") == 2 else []
    wanted = [listing for listing in listed if path in (ROOT, f"{ROOT}/{listing.name}.md")]
    notes = load_notes(context.storage.catalog, reversed(wanted))
    files = {f"{ROOT}/{note.name}.md": Stored(note) for note in notes if not note.address}
    files |= addressed.stored_under(context, path, scope)
    return {name: file for name, file in files.items() if name == path or name.startswith(f"{path}/")}


def _file(context: Context, scope: str | None, path: str) -> tuple[str, Stored]:
    path = _checked(path)
    files = _existing(_files(context, scope, path), path)
    if path not in files:
        raise InvalidInput(f"{path} is a folder, not a file.")
    return path, files[path]


def _existing(files: dict[str, Stored], path: str) -> dict[str, Stored]:
    if not files:
        raise NotFound(
            f"{path} does not exist.", hint="A write that waits for review is not there until approved."
        )
    return files


def _refuse_taken(context: Context, scope: str | None, path: str) -> None:
    beside = {} if path == ROOT else _files(context, scope, "/".join(path.split("/")[:3]))
    if path == ROOT or any(f"{name}/".startswith(f"{path}/") for name in beside):
        raise NameTaken(f"{path} already exists.", hint="Edit it, or choose another path.")
    if parent := next((name for name in beside if path.startswith(f"{name}/")), None):
        raise InvalidInput(f"{parent} is a file, not a folder.")


def _listing(folder: str, files: dict[str, Stored]) -> str:
    sizes = Counter({folder: 0})
    for path, file in files.items():
        parts, size = path.removeprefix(folder).split("/")[1:], len(file.text.encode("utf-8"))
        for depth in range(min(len(parts), _LISTED_DEPTH) + 1):
            sizes["/".join([folder, *parts[:depth]]) + "/" * (0 < depth < len(parts))] += size
    rows = [f"{size}B\t{path}" for path, size in sorted(sizes.items())]
    rest = [f"and {len(rows) - _MAX_LISTED:,} more"] if len(rows) > _MAX_LISTED else []
    return "\n".join([f"Files in {folder}, {_LISTED_DEPTH} levels deep:", *rows[:_MAX_LISTED], *rest])


def _below_root(path: str, done: str) -> str:
    if (path := _checked(path)) == ROOT:
        raise InvalidInput(f"{ROOT} itself cannot be {done}.", hint="Name a file or folder in it.")
    return path


def _checked(path: str) -> str:
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if (
        not (path.startswith("/") and parts[:1] == [ROOT[1:]])
        or ".." in parts
        or "\\" in path
        or not path.isprintable()
    ):
        raise InvalidInput(f"A path must be inside {ROOT}.", hint=f"Write it as {ROOT}/notes.md.")
    return "/" + "/".join(parts)
