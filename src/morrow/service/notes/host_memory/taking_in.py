"""One followed folder's changes, made with an agent's rights and shown to the owner as receipts."""

from morrow.journal import notices
from morrow.journal.imports import ImportedStore
from morrow.model.change import Actor
from morrow.model.history import new_id
from morrow.model.hosts import HOSTS
from morrow.model.words import counted, some_of
from morrow.service.base.context import Context
from morrow.service.notes.host_memory.reconciling import Reconciler
from morrow.service.notes.host_memory.report import PURGED, ImportReport
from morrow.service.write.commit import commit
from morrow.service.write.receipts import keep_receipt
from morrow.service.write.use_case import writing
from morrow.stores.files import EMPTY
from morrow.stores.kinds import SKILL, WORKING_FILE

_NOT_WORTH_TELLING = (EMPTY, PURGED, SKILL, WORKING_FILE)


@writing
def take_in_changes(context: Context, store: ImportedStore) -> None:
    session = context.actor.session if context.actor.via == store.host else ""
    context = context.acting_as(Actor("agent", store.host, session))
    reconciler = Reconciler(context, writer="agent")
    reconciler.read(store)
    report = reconciler.report
    memory = f"{HOSTS[store.host].title}'s memory"
    if reconciler.applied:
        names = some_of([*report.imported, *report.removed])
        report.id = commit(context, "import", f"Follow {memory}: {names}", *reconciler.applied.values()).id
    reconciler.record()
    for line in _receipts(report, memory):
        keep_receipt(context, new_id(), line)
    for file, reason in report.skipped:
        if file.endswith(".md") and reason not in _NOT_WORTH_TELLING:
            text = f"Other agents do not get {file}: {reason}"
            notices.add(
                context.storage.journal, f"skipped {file} {reason}", text, project=context.project.key
            )


def _receipts(report: ImportReport, memory: str) -> list[str]:
    undo = f"morrow undo {report.id}"
    waiting = [*report.waiting, *report.conflicts]
    told = [
        (report.imported, f"Saved {some_of(report.imported)} from {memory} · {undo}"),
        (report.removed, f"Forgot {some_of(report.removed)}, no longer a note in {memory} · {undo}"),
        (waiting, f"Waiting for review, from {memory}: {some_of(waiting)} · morrow review"),
        (report.masked, f"Masked a secret in {some_of(report.masked)}; {memory} still holds it."),
        (report.kept, f"Kept {counted(len(report.kept), 'note')} that left {memory} all at once."),
    ]
    return [line for names, line in told if names]
