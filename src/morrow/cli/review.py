"""The inbox in a terminal."""

import sys
from collections.abc import Callable, Sequence

import click

from morrow.cli import output
from morrow.cli.common import command, completing, options
from morrow.cli.editor import edit_and_save
from morrow.cli.output import line, say, styled
from morrow.cli.reading import source_text
from morrow.model.change import Outcome, Proposal
from morrow.model.errors import MorrowError
from morrow.model.times import local_minute
from morrow.model.words import counted
from morrow.service.base.context import Context
from morrow.service.review import inbox as review
from morrow.service.review.views import change_lines, proposal_view
from morrow.service.write.receipts import subject_of

_INBOX_DIFF_LINES = 24
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}

_everywhere_option = click.option("--all", "everywhere", is_flag=True, help="Include other projects.")
_chosen_proposals = options(
    click.argument("ids", nargs=-1, shell_complete=completing(lambda c: [p.id for p in review.inbox(c)])),
    click.option("--all", "everything", is_flag=True, help="Every proposal that `morrow inbox` shows."),
)


@command("inbox")
@_everywhere_option
def inbox(context: Context, everywhere: bool) -> None:
    """Show the changes that wait for your review."""
    if not context.is_owner:
        waiting = review.waiting_count(context)
        if not output.emitted({"waiting": waiting}):
            say(f"{counted(waiting, 'proposal')} waiting. Only the owner can read them.")
        return
    proposals = review.inbox(context, everywhere=everywhere)
    if output.emitted([proposal_view(proposal) for proposal in proposals]):
        return
    for proposal in proposals:
        _show(proposal, most_lines=_INBOX_DIFF_LINES)
    steps = "`morrow review` goes through them; or `morrow approve ID`, `morrow reject ID`."
    say(
        f"{counted(len(proposals), 'proposal')}. {steps}" if proposals else "Nothing waits for review.",
        dim=True,
    )
    if elsewhere := review.waiting_count(context, everywhere=True) - len(proposals):
        say(f"{elsewhere} more in other projects: `morrow inbox --all`.", dim=True)


@command("review")
@_everywhere_option
def review_command(context: Context, everywhere: bool) -> None:
    """Go through the inbox, one key for each decision."""
    ids = [proposal.id for proposal in review.inbox(context, everywhere=everywhere)]
    outcomes = []
    for number, proposal_id in enumerate(ids, start=1):
        # Each decision can change what the next proposal would do.
        if not (proposal := review.waiting_proposal(context, proposal_id)):
            continue
        say(f"{number} of {len(ids)}", dim=True)
        _show(proposal)
        try:
            outcome = _ask(context, proposal)
        except EOFError:
            break
        say(f"{_receipt(outcome) if outcome else 'Skipped'}\n", dim=True)
        outcomes += [outcome._asdict()] if outcome else []
    left = review.waiting_count(context, everywhere=everywhere)
    if not output.emitted(outcomes):
        say(f"{counted(left, 'proposal')} still waiting." if left else "Nothing waits for review.", dim=True)


@command("approve")
@_chosen_proposals
def approve(context: Context, ids: Sequence[str], everything: bool) -> None:
    """Apply proposals."""
    _decide_each(context, review.approve, ids, everything)


@command("reject")
@_chosen_proposals
def reject(context: Context, ids: Sequence[str], everything: bool) -> None:
    """Turn proposals down, or withdraw approved ones."""
    _decide_each(context, review.reject, ids, everything)


def _decide_each(
    context: Context, decide: Callable[[Context, str], Outcome], ids: Sequence[str], everything: bool
) -> None:
    """Decide on each proposal. One that fails does not stop the others."""
    if everything == bool(ids):
        raise click.UsageError("Give either ids or --all.")
    context.require_owner("decide on proposals")
    results, failed = [], False
    for proposal_id in ids or [proposal.id for proposal in review.inbox(context)]:
        try:
            outcome = decide(context, proposal_id)
        except MorrowError as error:
            output.complain(error)
            results.append({"status": error.code, "error": error.message})
            failed = True
        else:
            results.append(outcome._asdict())
            if not output.wants_json():
                say(_receipt(outcome), dim=True)
    output.emitted(results)
    if failed:
        sys.exit(1)


def _receipt(outcome: Outcome) -> str:
    """The receipt with the id to undo: a bare `undo` takes back changes to notes, and a rejection may make none."""
    return f"{outcome.receipt} · morrow undo {outcome.id}"


def _ask(context: Context, proposal: Proposal) -> Outcome | None:
    """The outcome, or None for a skip. Raises EOFError when the owner quits."""
    while True:
        say("[a]pprove  [r]eject  [e]dit  [s]kip  [q]uit", bold=True)
        key = ""
        while not key or key not in "aresq":
            key = (click.getchar() if sys.stdin.isatty() else sys.stdin.read(1) or "q").lower()
            if key.strip() and key not in "aresq":
                say("Press a, r, e, s or q.", dim=True)
        if key == "q":
            raise EOFError
        if key == "s":
            return None
        try:
            if key != "e":
                return (review.approve if key == "a" else review.reject)(context, proposal.id)
            text = subject_of(proposal.change).text
            if outcome := edit_and_save(
                text, lambda edited: review.approve(context, proposal.id, text=edited)
            ):
                return outcome
            say("Not changed.", dim=True)
        except MorrowError as error:
            output.complain(error)


def _show(proposal: Proposal, most_lines: int = sys.maxsize) -> None:
    view = proposal_view(proposal)
    marks = [f"{view['scope']} scope"]
    if view["repeats"] > 1:
        marks.append(f"proposed {view['repeats']} times")
    line(
        styled(f"{view['id']}  ", fg="yellow"),
        styled(f"{view['action']} {', '.join(view['names'])}", bold=True),
        styled(f"  {' · '.join(marks)}", fg="cyan"),
        styled("  stale: the note has changed since" if view["status"] == "stale" else "", fg="red"),
    )
    sources = [source_text(source) for source in view["sources"]] or [local_minute(view["created"])]
    trail = [("  Why", view["reason"]), ("  By", f"{proposal.actor} in {view['project']}")]
    output.fields(trail + [("  From", source) for source in sources[:5]])
    lines = change_lines(proposal.change)
    for diff_line in lines[:most_lines]:
        say(f"  {diff_line}", fg=_DIFF_COLOURS.get(diff_line.mark))
    if len(lines) > most_lines:
        say(f"  … {len(lines) - most_lines} more lines; `morrow review` shows all", dim=True)
    say()
