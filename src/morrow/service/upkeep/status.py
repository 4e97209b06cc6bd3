"""What this installation holds and how it is set, for `status` and the page."""

from morrow.journal import proposals
from morrow.model.json import Json
from morrow.model.layout import is_external, scope_of
from morrow.model.times import age
from morrow.service.base.context import Context
from morrow.service.base.embedding import installed_model
from morrow.service.base.sync_link import read_link
from morrow.service.base.team_folder import is_trusted
from morrow.service.dreaming.reports import last_success
from morrow.service.notes.search import notes_index
from morrow.service.sharing.team import team_file_names
from morrow.service.write.use_case import reading


@reading
def status(context: Context) -> Json:
    storage, settings = context.storage, context.settings
    counts = storage.catalog.counts()
    model = installed_model(context)
    problems = storage.catalog.problems() if context.is_owner else {}
    return {
        "enabled": True,
        "home": str(storage.home),
        "project": context.project.key,
        "notes": {
            scope_of(folder): counts.get(folder, 0)
            for folder in context.folders()
            if counts.get(folder) or not is_external(folder)
        },
        "waiting": proposals.count(storage.journal, proposals.WAITING, context.project.key),
        "untrusted_team_notes": _untrusted_team_notes(context),
        "review": settings.review,
        "auto": settings.auto,
        "scope": settings.scope,
        "search": "hybrid" if model else "keyword",
        "model": model.name if model else None,
        "not_embedded": notes_index(context).pending(),
        "sync": sync_line(context),
        "dream": _dream_line(context),
        "problems": {context.scanner.mask(path): reason for path, reason in problems.items()},
    }


def _untrusted_team_notes(context: Context) -> int:
    if not context.is_owner or is_trusted(context):
        return 0
    delivered = {note.name for note in context.storage.catalog.listings([context.project.team_folder])}
    return sum(name not in delivered for name in team_file_names(context))


def sync_line(context: Context) -> str | None:
    if not (link := read_link(context.storage.home)):
        return None
    last = f"last synced {age(link.last_success, context.clock())}" if link.last_success else "never synced"
    return f"{link.remote}, {last}" + (f"; failing: {link.failure}" if link.failure else "")


def _dream_line(context: Context) -> str | None:
    report = last_success(context)
    return f"last success {report['finished']}: {report['summary']}" if report else None
