"""Commands about the past."""

import click

from morrow.cli import output
from morrow.cli.common import command, complete_name, scope_option
from morrow.cli.output import line, say, styled
from morrow.model.json import Json
from morrow.model.times import local_minute
from morrow.model.words import some_of
from morrow.service.base.context import Context
from morrow.service.delivery import feedback
from morrow.service.review import history
from morrow.service.review.views import delivery_view, event_view, log_view

_limit_option = click.option(
    "--limit", "-n", type=click.IntRange(1, 10**9), help="Most lines.  [default: 50]"
)
_DEFAULT_LIMIT = 50
_undo_option = click.option("--undo", is_flag=True, help="Take that back.")
_MOMENTS = {"prompt": "at the prompt", "call": "before a tool call", "failure": "after a failed call"}


@command("undo")
@click.argument("target", metavar="[ID|NAME]", required=False, shell_complete=complete_name)
@scope_option
def undo_command(context: Context, target: str | None, scope: str | None) -> None:
    """Take back the last change; again for the one before.

    ID is that of a change, a proposal or a dream. With NAME, only the last change to that note is undone.
    """
    from morrow.service.review.undo import undo

    output.receipt(undo(context, target, scope=scope))


@command("log")
@click.argument("name", required=False, shell_complete=complete_name)
@scope_option
@_limit_option
def log(context: Context, name: str | None, scope: str | None, limit: int | None) -> None:
    """List the changes, newest first."""
    entries = history.log(context, name, scope=scope, limit=limit or _DEFAULT_LIMIT)
    if output.emitted([log_view(entry) for entry in entries]):
        return
    if not entries:
        say("No changes yet.", dim=True)
        return
    rows = [
        (
            o.id,
            local_minute(o.time),
            str(o.actor),
            ", ".join(scopes),
            o.summary + (" (undone)" if undone else ""),
        )
        for o, _, scopes, undone in entries
    ]
    output.table(("id", "when", "by", "scope", "change"), rows)


@command("events")
@_limit_option
@click.option(
    "--after", type=click.IntRange(0, 2**62), default=0, metavar="N", help="Only events numbered above N."
)
def events(context: Context, limit: int | None, after: int) -> None:
    """List changes and review decisions in all projects."""
    found = history.list_events(context, limit=limit or _DEFAULT_LIMIT, after=after)
    if not output.emitted([event_view(event) for event in found]):
        rows = [
            (str(e.number), local_minute(e.time), e.type, str(e.actor), e.subject, some_of(e.names))
            for e in found
        ]
        output.table(("n", "when", "event", "by", "id", "notes"), rows)


@command("why")
@click.argument("session", required=False)
def why(context: Context, session: str | None) -> None:
    """Show what a session was given and why, and what was left out.

    SESSION is the start of its id; by default, the last session in this project.
    """
    views = [delivery_view(delivery) for delivery in history.session_deliveries(context, session)]
    first = views[0]
    if output.emitted({"session": first["session"], "host": first["host"], "deliveries": views}):
        return
    say(f"Session {first['session']} in {first['host']}", bold=True)
    for view in views:
        nothing = "" if view["given"] else "  nothing given"
        line(
            styled(f"\n{local_minute(view['time'])}  "),
            styled(view["channel"], fg="cyan"),
            styled(_occasion(view)),
            styled(nothing, dim=True),
        )
        for given in view["given"]:
            line(
                styled(f"  + {given['name']}", fg="green"),
                styled(f"  {reason}" if (reason := view["reasons"].get(given["path"])) else ""),
                styled(f"  revision {given['revision']}", dim=True),
            )
        for left in view["left_out"]:
            say(f"  - {left['name']}: {left['reason']}", dim=True)
    if any(view["given"] and view["moment"] for view in views):
        say(
            "\nA recall that was no help: morrow wrong NAME. A note that never is: morrow mute NAME.",
            dim=True,
        )


@command("wrong")
@click.argument("name", required=False, shell_complete=complete_name)
@scope_option
@_undo_option
def wrong(context: Context, name: str | None, scope: str | None, undo: bool) -> None:
    """Say that the last recall was wrong, so that it takes a stronger match next time.

    With NAME, it is the last recall of that note.
    """
    _confirm((feedback.unmark_wrong if undo else feedback.mark_wrong)(context, name, scope=scope))


@command("mute")
@click.argument("name", shell_complete=complete_name)
@scope_option
@_undo_option
def mute(context: Context, name: str, scope: str | None, undo: bool) -> None:
    """Keep a note out of briefs and recalls. Search still finds it, and its guard still holds."""
    _confirm((feedback.unmute if undo else feedback.mute)(context, name, scope=scope))


def _confirm(receipt: str) -> None:
    if not output.emitted({"receipt": receipt}):
        say(receipt)


def _occasion(view: Json) -> str:
    if not view["moment"]:
        return ""
    return f" {_MOMENTS[view['moment']]}" + (f", turn {view['turn']}" if view["turn"] else "")
