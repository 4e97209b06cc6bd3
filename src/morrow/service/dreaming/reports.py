"""Dreams' reports as JSON values."""

from contextlib import suppress

from morrow.formats.note import one_line
from morrow.journal import dreams, notices, proposals
from morrow.model.errors import Busy, InvalidInput, NotFound
from morrow.model.json import Json
from morrow.model.words import counted, some_of
from morrow.service.base.context import Context
from morrow.service.dreaming.state import Report, only_dream
from morrow.service.write.use_case import reading

SUCCESS = ("done", "stopped")
_FOR_AGENTS = ("id", "state", "model", "started", "finished", "summary")


@reading
def list_reports(context: Context, *, limit: int = 20) -> list[Json]:
    """Newest first, of all projects."""
    context.require_owner("read dreams' reports")
    running_dream(context)
    found = dreams.reports(context.storage.journal, limit=limit)
    return [report_view(context, report) for report in found]


@reading
def read_report(context: Context, dream_id: str) -> Json:
    context.require_owner("read dreams' reports")
    running_dream(context)
    return report_view(context, _named(context, dream_id))


@reading
def running_dream(context: Context) -> Json | None:
    """The report so far of a dream that some process is running; `doing` says where it is."""
    if not (running := dreams.reports(context.storage.journal, states=["running"], limit=1)):
        return None
    with suppress(Busy), only_dream(context, seconds=0):
        return None
    return report_view(context, running[0])


@reading
def last_success(context: Context) -> Json | None:
    """The last dream that did not fail. It may be of other projects, so an agent gets only its time and summary."""
    for report in dreams.reports(context.storage.journal, states=SUCCESS):
        if not report["dry_run"]:
            view = report_view(context, report)
            return view if context.is_owner else {key: view[key] for key in _FOR_AGENTS}
    return None


def report_view(context: Context, stored: Json) -> Json:
    """A report with each proposal's status as of now. An agent is not told what waits or was dropped, only how much."""
    journal = context.storage.journal
    report = vars(Report(**stored))
    proposed = []
    for entry in report["proposed"]:
        found = proposals.starting_with(journal, entry["id"]) if entry["id"] else []
        shown = entry if context.is_owner else {"action": entry["action"]}
        proposed.append(shown | {"status": found[0].status if found else ""})
    statuses = {entry["status"] for entry in proposed}
    standing, made = (
        dreams.standing_changes(journal, report["id"]) if proposed or report["applied"] else (0, 0)
    )
    can_undo = bool(standing or statuses.intersection(proposals.UNDECIDED))
    is_undone = (
        not can_undo and bool(made or "undone" in statuses) and report["state"] not in ("running", "waiting")
    )
    view = report | {
        "state": "undone" if is_undone else report["state"],
        "can_undo": can_undo,
        "proposed": proposed,
        "applied": [entry | {"status": "undone"} if is_undone else entry for entry in report["applied"]],
        "dropped_proposals": report["dropped_proposals"] if context.is_owner else [],
    }
    return view | {"summary": summary(view)}


def summary(view: Json) -> str:
    held = sum(entry["status"] == "held" for entry in view["proposed"])
    left = [
        (view["sessions_left"], "session"),
        (view["notes_left"], "note"),
        (view["commits_left"], "commit"),
    ]
    backlog = " and ".join(counted(number, noun) for number, noun in left if number)
    dropped = list(
        dict.fromkeys(one_line(name) for entry in view["dropped_proposals"] for name in entry["names"])
    )
    named = f" ({some_of(dropped)})" if dropped else ""
    parts = [
        counted(len(view["proposed"]), "proposal") + (f" ({held} held back)" if held else ""),
        f"{counted(len(view['applied']), 'change')} applied" if view["applied"] else "",
        f"{sum(view['dropped'].values())} dropped{named}" if view["dropped"] else "",
        counted(len(view["failed"]), "failure") if view["failed"] else "",
        f"{backlog} left for a model" if backlog else "",
    ]
    return ("taken back: " if view["state"] == "undone" else "") + ", ".join(filter(None, parts))


def tell_owner(context: Context, report: Report) -> None:
    """Tell the owner of a dream that they did not watch, unless it changed nothing and did not fail."""
    if not report.dry_run and (report.proposed or report.applied or report.failed):
        view = report_view(context, vars(report)) | {"dropped_proposals": report.dropped_proposals}
        text = f"A dream ended with {summary(view)}"
        cause = f": {report.failed[-1]}" if report.failed else ""
        notices.add(context.storage.journal, report.id, f"{text}{cause} · morrow dream log {report.id}")


def _named(context: Context, dream_id: str) -> Json:
    is_id = dream_id.isascii() and bool(dream_id)
    found = dreams.reports(context.storage.journal, prefix=dream_id, limit=2) if is_id else []
    if len(found) > 1:
        raise InvalidInput(f"Several dreams start with {dream_id}.", hint="Give more of the id.")
    if not found:
        raise NotFound(f"There is no dream {dream_id[:40]!r}.", hint="`morrow dream log` lists them.")
    return found[0]
