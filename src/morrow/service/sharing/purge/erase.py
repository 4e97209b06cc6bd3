"""Carrying a purge out on this machine. The caller holds the lock, and may be killed and start again."""

from morrow.drive.erasure import Eraser, NoteEraser, eraser_for
from morrow.drive.purge_records import PurgeRecord, carried_purges
from morrow.drive.rewriting import operation_of, rewrite
from morrow.formats.note import parse_note
from morrow.formats.purge import Purge
from morrow.formats.values import reworded_path
from morrow.journal import dreams, events, operations, proposals, purges, state
from morrow.model.layout import index_path, is_index
from morrow.service.base.context import Context
from morrow.service.sharing.checkouts import remove_checkouts
from morrow.service.sharing.purge.remains import erase_remains
from morrow.service.sharing.purge.survey import PurgeSurvey
from morrow.service.write.commit import as_bytes, commit, committed_text, fresh_indexes
from morrow.service.write.door import Trusted, fingerprint_of
from morrow.service.write.hand_edits import refresh_copies
from morrow.service.write.settle import settle
from morrow.service.write.team_files import VERSIONS_REFERENCE


def record(context: Context, purge: Purge) -> None:
    """From here on the door keeps the text out, and any command finishes the purge."""
    journal = context.storage.journal
    if purges.add(journal, purge):
        events.add(journal, context.now(), "purged", context.actor, context.project.key, purge.id, [])


def erased_history(context: Context, purge: Purge, tip: str) -> tuple[str, Eraser]:
    """The commit that stands for `tip` without what is purged, and the eraser that has been through it."""
    repository = context.storage.repository
    if (done := context.request.erased.get((purge.id, tip))) and repository.has(done[0]):
        return done
    eraser = eraser_for(repository, purge)
    if purge.length:
        # Morrow 0.1.0 recorded one spelling. The others are known once that has been seen.
        PurgeSurvey(context.storage, eraser.text).everything().history(tip)
    done = context.request.erased[purge.id, tip] = rewrite(repository, tip, eraser.commit), eraser
    return done


def erase_here(context: Context, purge: Purge) -> list[str]:
    """Rid the journal, history, files and caches of it. Return what could not be reached."""
    storage = context.storage
    new_head, eraser = erased_history(context, purge, storage.worktree.head())
    # The journal goes first: the old history is what tells which of its rows are about a purged note.
    if isinstance(eraser, NoteEraser):
        _keep_dreams_off_sources(context, eraser)
    _erase_from_journal(context, eraser)
    if storage.repository.reference(VERSIONS_REFERENCE):
        operations.forget_team_changes(storage.journal)
        storage.repository.git.references.delete(VERSIONS_REFERENCE)
    replace_history(context, new_head)
    refresh_copies(context)
    not_reached = erase_remains(context)
    not_reached += [f"the checkout {path}, which has unsaved edits" for path in remove_checkouts(context, 0)]
    purges.set_stage(storage.journal, purge.id, purges.ERASED)
    return not_reached


def replace_history(context: Context, new_head: str) -> None:
    """Move the drive to a rewritten form of its history, and have journal, catalog and files follow."""
    journal, repository = context.storage.journal, context.storage.repository
    if (old_head := context.storage.worktree.head()) != new_head:
        kept = repository.merge_base(old_head, new_head)
        replaced = list(map(operation_of, repository.commits(old_head, kept)))
        state.put(journal, state.REPLACED, old_head)
        # Forgotten first: a journal that knew the old commits would take the new ones for an outside edit.
        operations.forget_since(journal, replaced, kept)
        repository.move_head(new_head)
    settle(context)


def commit_purges(context: Context) -> None:
    """Commit the record of each purge that the history has had and does not carry yet, and any outdated index."""
    storage, journal = context.storage, context.storage.journal
    head = storage.worktree.head()
    carried = {purge.id for purge in carried_purges(storage.repository, head).purges}
    new = [purge for purge in purges.every(journal) if purge.id not in carried]
    held = (touch.path for touch in storage.repository.differences("", head))
    paths = {*map(index_path, storage.catalog.folders()), *filter(is_index, held)}
    files = {path: committed_text(storage, path) for path in paths}
    fresh = fresh_indexes(storage, files)
    if new or any(as_bytes(fresh[path]) != as_bytes(files.get(path)) for path in fresh):
        trailer = PurgeRecord(new, dreams.marks_under(journal, dreams.purge_mark(""))).as_trailer()
        commit(context, "tidy", "Record a purge", Trusted("repair", files), purges=trailer)


def _erase_from_journal(context: Context, eraser: Eraser) -> None:
    journal = context.storage.journal
    listed = proposals.listed_paths(journal)
    for proposal in proposals.every(journal):
        if (left := eraser.proposal(proposal)) is None:
            proposals.delete(journal, proposal.id)
        elif left != proposal:
            path = reworded_path(listed[proposal.id], eraser.text.erase)
            proposals.reword(journal, left, path, fingerprint_of(left.change))
    is_note = isinstance(eraser, NoteEraser)
    if is_note:
        # A receipt shortens what it quotes, and has the note's name among other words.
        journal.execute("DELETE FROM notices WHERE receipt")
    purges.erase(journal, eraser.reword, eraser.reword_mirror, whole_rows=is_note)


def _keep_dreams_off_sources(context: Context, eraser: NoteEraser) -> None:
    """The note's sessions still say what it said, perhaps in other words."""
    journal, repository = context.storage.journal, context.storage.repository
    texts = [repository.text(blob) for _, blob in eraser.versions]
    texts += [p.change.subject.after for p in proposals.every(journal) if eraser.proposal(p) is None]
    sessions = {source.session for text in texts if text for source in parse_note("", text).sources}
    dreams.put_marks(journal, {dreams.purge_mark(session): context.now() for session in sessions - {""}})
