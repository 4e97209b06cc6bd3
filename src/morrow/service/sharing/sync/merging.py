"""Bringing a remote's notes into the drive. The caller holds the lock."""

from contextlib import suppress
from functools import partial

from morrow.drive.repository import Repository
from morrow.drive.worktree import FORMAT_FILE, FORMAT_VERSION, refuse_newer_format
from morrow.formats.commit_message import read_message
from morrow.journal import state
from morrow.model.errors import Damaged
from morrow.model.history import Touch
from morrow.model.layout import is_note
from morrow.service.base.context import Context
from morrow.service.sharing.sync.incoming import Incoming
from morrow.service.sharing.sync.three_way import Commits, ThreeWay
from morrow.service.write.commit import commit, committed_text, refuse_overwriting
from morrow.service.write.door import Trusted
from morrow.service.write.intake import take_in
from morrow.service.write.outside_edits import as_unknown_author, commit_intake
from morrow.service.write.settle import settle


def merge_remote(context: Context, theirs: str) -> int:
    """Make the drive contain `theirs`. Return how many notes changed here."""
    repository = context.storage.repository
    before = head_of(context)
    if repository.contains(before, theirs):
        return 0
    vouched = _last_vouched(repository, theirs)
    if not repository.contains(before, vouched):
        _merge_vouched(context, vouched)
    if vouched != theirs:
        _take_in_foreign(context, repository.merge_base(head_of(context), theirs), theirs)
    return sum(is_note(touch.path) for touch in repository.differences(before, head_of(context)))


def refuse_newer_remote(repository: Repository, theirs: str) -> None:
    if version := repository.blob_id(_last_vouched(repository, theirs), FORMAT_FILE):
        refuse_newer_format(repository.blob(version), "The remote")


def is_first_format(repository: Repository, tip: str) -> bool:
    """Whether Morrow 0.1.0 wrote this history, and so recorded its purges in the shared state alone."""
    return repository.text(repository.blob_id(tip, FORMAT_FILE)) == "1\n"


def raise_format(context: Context) -> None:
    """Have older Morrows that share the remote ask for an upgrade: they merge and purge by other rules."""
    current = f"{FORMAT_VERSION}\n"
    if committed_text(context.storage, FORMAT_FILE) != current:
        commit(context, "sync", f"Use format {FORMAT_VERSION}", Trusted("sync", {FORMAT_FILE: current}))


def head_of(context: Context) -> str:
    return state.get(context.storage.journal, state.HEAD)


def _last_vouched(repository: Repository, tip: str) -> str:
    """The last commit of Morrow's, which vouches for its whole tree. What came after it has no known author."""
    commits = repository.newest(tip) if tip else ()
    return next((found.id for found in commits if read_message(found.message, "", "")), "")


def _merge_vouched(context: Context, theirs: str) -> None:
    repository = context.storage.repository
    ours = head_of(context)
    base = repository.merge_base(ours, theirs)
    touches = _touches_to_take(context, base, theirs)
    incoming = Incoming(context, theirs, touches)
    arrived: dict[str, str | None] = {}
    for touch in touches:
        if touch.path not in incoming.binary:
            with suppress(Damaged):
                _, arrived[touch.path] = incoming.read(touch)
    if base == ours and not incoming.masked and not incoming.left_out:
        repository.move_head(theirs)
        settle(context)
    else:
        files = ThreeWay(context, Commits(base, ours, theirs), arrived).merge()
        merge = Trusted("sync", {**files, **incoming.binary})
        commit(context, "sync", "Merge the remote's changes", merge, merged=theirs)
    incoming.tell()


def _take_in_foreign(context: Context, base: str, theirs: str) -> None:
    context = as_unknown_author(context, "remote")
    touches = _touches_to_take(context, base, theirs)
    incoming = Incoming(context, theirs, touches)
    texts = (touch for touch in touches if touch.path not in incoming.binary)
    readers = {touch.path: partial(incoming.read, touch) for touch in texts}
    intake = take_in(context, readers, "edited on the remote by another tool")
    incoming.left_out |= intake.problems
    commit_intake(
        context, intake, "on the remote", Trusted("sync", incoming.binary), even_if_empty=True, merged=theirs
    )
    incoming.tell()


def _touches_to_take(context: Context, base: str, theirs: str) -> list[Touch]:
    """What the remote changed. Raises if that would overwrite an edit which could not be committed."""
    changed = context.storage.repository.differences(base, theirs)
    touches = [touch for touch in changed if touch.path != FORMAT_FILE]
    refuse_overwriting(context.storage, [touch.path for touch in touches])
    return touches
