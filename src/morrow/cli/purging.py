"""The command that erases for good."""

from collections.abc import Sequence

import click

from morrow.cli import output
from morrow.cli.common import command, complete_name, confirm, scope_option, text_of, yes_option
from morrow.cli.host_copies import offer_removal_of_purged
from morrow.cli.output import say, styled
from morrow.cli.ticker import ticking
from morrow.model.errors import MorrowError
from morrow.model.words import counted, some_of
from morrow.service.base.context import Context
from morrow.service.sharing.purge.plan import plan_note_purge, plan_text_purge
from morrow.service.sharing.purge.run import purge_here
from morrow.service.sharing.purge.survey import Match
from morrow.service.sharing.sync.run import send_purge

_MOST_SHOWN = 500
_NEVER_REACHED = "the hosts' own transcripts and memory files, and any backup or export"


@command("purge")
@click.argument("name", required=False, shell_complete=complete_name)
@click.option(
    "--text", metavar="STRING", help="Erase this string wherever it stands; `-` reads standard input."
)
@click.option("--inside-words", is_flag=True, help="Also erase the string where it is part of a longer word.")
@scope_option
@yes_option
def purge(
    context: Context, name: str | None, text: str | None, inside_words: bool, scope: str | None, yes: bool
) -> None:
    """Erase a note or a string for good, history included."""
    if (name is None) == (text is None):
        raise click.UsageError("Give either NAME or --text.")
    if text is not None and scope:
        raise click.UsageError("--text erases in every scope, so it does not go with --scope.")
    with ticking("Searching"):
        if name is not None:
            plan, what = plan_note_purge(context, name, scope), f"every version of {name}"
            if plan.copies:
                what += f" and of {some_of(plan.copies, 10)}, which came from it"
        else:
            plan = plan_text_purge(context, text_of([text or ""]).strip(), inside_words=inside_words)
            what = f"that string ({counted(len(plan.matches), 'place')})"
    if not yes:
        _show(context, plan.matches)
    if plan.rules_changed:
        output.warn(
            f"It is in the rule of {some_of(plan.rules_changed, 10)}, which will no longer match as it did."
        )
    if not yes and not confirm(f"Erase {what} from all files, history and machines? This cannot be undone."):
        raise MorrowError("Nothing was erased.")
    with ticking("Erasing"):
        not_reached = purge_here(context, plan)
    if not output.wants_json():
        say(f"Erased {what} from files, history, journal and caches on this machine.")
    with ticking("Erasing on the remote"):
        not_reached = list(dict.fromkeys([*not_reached, *send_purge(context), _NEVER_REACHED]))
    if not output.emitted({"status": "purged", "id": plan.purge.id, "not_reached": not_reached}):
        say("Not reached:")
        for place in not_reached:
            say(f"  - {place}", fg="yellow")
    offer_removal_of_purged(context, ask=not yes)


def _show(context: Context, matches: Sequence[Match]) -> None:
    for where, before, text, after in matches[:_MOST_SHOWN]:
        line = before + text + after
        masked = context.scanner.mask(line)
        shown = styled(before) + styled(text, fg="red", bold=True) + styled(after)
        output.line(styled(f"{where}: ", dim=True), shown if masked == line else styled(masked))
    if more := matches[_MOST_SHOWN:]:
        say(f"and {len(more):,} more", dim=True)
