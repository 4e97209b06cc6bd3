"""Reading team and mounted notes into the catalog. What others wrote is screened, and is never verified."""

from collections.abc import Iterator
from pathlib import Path

from morrow.database import transaction
from morrow.drive.worktree import WorkTree
from morrow.formats import frontmatter, index
from morrow.formats.note import note_text, parse_note, revise
from morrow.journal import notices, state
from morrow.model.change import Edit, change_of
from morrow.model.errors import Damaged, SecretRefused
from morrow.model.layout import is_index, is_note
from morrow.model.names import safe_name
from morrow.model.note import Note, fields_that
from morrow.model.words import counted, some_of
from morrow.service.base.context import Context
from morrow.service.base.team_folder import TEAM_FOLDER, is_trusted, written_key
from morrow.service.write.door import Refuse, Wait, decide
from morrow.service.write.policy import FLAGGED
from morrow.service.write.shared_elsewhere import owners_revisions, revisions_of, stand_ins


def load_external_notes(
    context: Context, folder: str, root: Path | None, paths: list[str], stamp: int
) -> None:
    team = folder == context.project.team_folder
    notes, untrusted, left = [], 0, []
    files: list[Note] = []
    owners = owners_revisions(context) if team else set()
    for path in sorted(path for path in paths if is_note(path) or (is_index(path) and not team)):
        try:
            found = list(_notes_in(WorkTree(root or Path()), folder, path, split=not team))
        except Damaged as error:
            left.append(f"{path} ({error.message})")
            continue
        files += found
        for note in found:
            if team and _is_owners(context, note, owners):
                notes.append(note)
            elif team and not is_trusted(context):
                untrusted += 1
            elif reason := _objection(context, note):
                left.append(f"{path} ({reason})")
            else:
                notes.append(note._replace(origin="agent", pinned=False))
    notes += stand_ins(context, files) if team else ()
    catalog = context.storage.catalog
    with transaction(catalog.db):
        catalog.reset_external(folder, stamp)
        for note in notes:
            catalog.put(note, "")
    if untrusted:
        what = f"{counted(untrusted, 'team note')} in {TEAM_FOLDER}"
        _tell(context, folder, f"{what} will reach no agent until you trust this repository · morrow trust")
    if left:
        _tell(context, folder, context.scanner.mask(f"Not delivered from {root}: {some_of(left)}"))


def _is_owners(context: Context, note: Note, revisions: set[str]) -> bool:
    """Whether Morrow wrote exactly this for the owner, on any machine."""
    is_known = not revisions.isdisjoint(revisions_of(note))
    return is_known or bool(state.get(context.storage.journal, written_key(note.path, note.revision)))


def _notes_in(files: WorkTree, folder: str, path: str, *, split: bool) -> Iterator[Note]:
    """A file as one note; or, where it is a list of Agent Memory Repo entries, each entry as one."""
    data = files.read(path)
    text = note_text(path, data) if data else ""
    lines = [line for line in text.split("\n") if line.strip() and not line.startswith("#")]
    entries = index.facts(text) if is_index(path) else list(map(index.bullet_text, lines))
    if split and (
        is_index(path) or (len(entries) > 1 and all(entries) and not frontmatter.split(text).closing)
    ):
        stem = safe_name(path.removesuffix(".md").replace("/", "-")[-60:].lower() + "-entry")
        for number, entry in enumerate(entries, start=1):
            yield parse_note(f"{folder}/{stem}-{number}.md", revise("", {"type": "reference"}, body=entry))
    elif text:
        yield parse_note(f"{folder}/{path}", text)


def _objection(context: Context, note: Note) -> str:
    """Why the door would not let the note in. Its controls do not count, since they are never in force."""
    text = revise(note.text, dict.fromkeys(fields_that("acts"))) if any(note.controls) else note.text
    match decide(context, change_of(Edit(note.path, None, text)), writer="importer"):
        case Refuse(SecretRefused()):
            return "it holds a secret"
        case Refuse(error):
            return error.message
        case Wait(why=why):
            return why.removeprefix(FLAGGED)
    return ""


def _tell(context: Context, folder: str, text: str) -> None:
    notices.add(context.storage.journal, f"{folder} {text}", text, project=context.project.key)
