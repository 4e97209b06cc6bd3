"""Commands that move notes in and out."""

from dataclasses import asdict
from pathlib import Path

import click

from morrow.cli import output
from morrow.cli.common import command, confirm, scope_option, yes_option
from morrow.cli.output import say, warn
from morrow.model.errors import NotFound
from morrow.model.words import counted, some_of
from morrow.safety.homes import contract_homes
from morrow.service.base.context import Context
from morrow.service.upkeep import transfer
from morrow.service.upkeep.transfer import ImportReport
from morrow.stores.store import FoundStore

_FEW = 3


@command("import")
@click.argument("path", required=False, type=click.Path(path_type=Path))
@scope_option
@yes_option
def import_command(context: Context, path: Path | None, scope: str | None, yes: bool) -> None:
    """Bring in another tool's memory. The originals stay as they are.

    PATH is a memory folder or a Markdown file. Without it, Morrow looks for this project's and yours.
    A host's own folder is followed from then on.
    """
    context.require_owner("import")
    if path and path.name == "lessons.json":
        from morrow.cli.lessons import import_lessons

        import_lessons(context, path)
        return
    if path:
        stores = [(path, scope)]
    else:
        found = transfer.stores_here(context)
        if not found:
            say("Found no other tool's memory for this project. `morrow import PATH` takes any folder.")
        stores = [
            (s.path, scope or s.scope) for s in found if yes or confirm(f"Import {_offer(s)}?", default=True)
        ]
    report = transfer.import_stores(context, stores)
    if stores:
        show_report(report)
    output.emitted(asdict(report))
    if path and not report.has_read_any:
        raise NotFound("No note could be read there.", hint="Notes are UTF-8 Markdown files that end in .md.")


@command("export")
@click.argument("folder", type=click.Path(path_type=Path))
@scope_option
@click.option("--all", "everything", is_flag=True, help="Include every project.")
def export(context: Context, folder: Path, scope: str | None, everything: bool) -> None:
    """Copy the notes seen from here to a plain folder."""
    count = transfer.export(context, folder, scope=scope, everything=everything)
    if not output.emitted({"exported": count, "path": str(folder)}):
        say(f"Exported {counted(count, 'note')} to {folder}", dim=True)


def show_report(report: ImportReport, *, everywhere: bool = False) -> None:
    """Say what became of an import. One from `everywhere` names only the first few of each outcome."""
    review = "morrow review --all" if everywhere else "morrow review"
    shown = report.skipped[:_FEW] if everywhere else report.skipped
    for file, reason in shown:
        warn(f"Skipped {contract_homes(file, Path.home())}: {reason}")
    if more := len(report.skipped) - len(shown):
        warn(f"Skipped {more:,} more; `morrow import` in a project lists its own.")
    if report.masked:
        warn(f"Masked a secret in {', '.join(report.masked)}; the original still holds it.")
    if report.waiting:
        warn(
            f"In the inbox, for your review: {some_of(report.waiting, _FEW if everywhere else 10)} · {review}"
        )
    if report.conflicts:
        warn(f"In the inbox, because Morrow has another version: {some_of(report.conflicts)} · {review}")
    if report.forgotten:
        warn(f"Left out, because you forgot them: {some_of(report.forgotten)} · morrow undo NAME")
    if report.removed:
        warn(f"Forgot what is no longer a note there: {some_of(report.removed)}")
    if not output.wants_json():
        parts = [f"Imported {counted(len(report.imported), 'note')}"]
        parts += [f"{len(report.unchanged):,} unchanged"] if report.unchanged else []
        say(" · ".join(parts + ([f"morrow undo {report.id}"] if report.id else [])), dim=True)


def _offer(store: FoundStore) -> str:
    return f"{counted(store.count, 'note')} from {store.path} ({store.kind}) to {store.scope} scope"
