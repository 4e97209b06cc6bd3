"""Commands that carry a job from one session to another."""

import click

from morrow.cli import output
from morrow.cli.common import command, confirm, text_of, yes_option
from morrow.cli.output import say
from morrow.formats.handoff import handoff_text
from morrow.formats.note import shorten
from morrow.model.errors import MorrowError, NotFound
from morrow.model.handoff import Packet
from morrow.model.times import local_minute
from morrow.service.base.context import Context
from morrow.service.delivery import handoff as handoffs

_session_argument = click.argument("session", default="")


@command("resume")
@_session_argument
@yes_option
def resume(context: Context, session: str, yes: bool) -> None:
    """Pass the last session's job to the next session, in any host.

    Shows the handoff and asks first. SESSION is the start of an id from `morrow handoff list`.
    """
    packet = handoffs.find_packet(context, session)
    say(handoff_text(packet))
    if not yes and not confirm("Give this to the next session that starts in this project?", default=True):
        raise MorrowError("Nothing was passed on.")
    handoffs.offer(context, packet)
    say("The next session that starts here within a day will get it.", fg="green")
    output.emitted(_view(packet))


@click.group("handoff")
def handoff() -> None:
    """List, show or add to sessions' handoffs."""


@command("list", handoff)
def list_handoffs(context: Context) -> None:
    """List this project's latest handoffs."""
    found = handoffs.packets(context)
    if output.emitted(list(map(_view, found))):
        return
    if not found:
        say("No handoffs in this project yet.")
        return
    rows = [(p.session, p.host, local_minute(p.time), shorten(p.items[0].text, 100)) for p in found]
    output.table(("session", "host", "time", "goal"), rows)


@command("show", handoff)
@_session_argument
def show(context: Context, session: str) -> None:
    """Show the latest handoff, or SESSION's. An agent is shown only its own."""
    own = not (context.is_owner or session)
    packet = handoffs.own_packet(context) if own else handoffs.find_packet(context, session)
    if packet is None:
        raise NotFound("This session has no handoff.")
    if not output.emitted(_view(packet)):
        say(handoff_text(packet))


@command("add", handoff)
@click.argument("text", nargs=-1, required=True)
def add(context: Context, text: tuple[str, ...]) -> None:
    """For agents: add a decision or next step to this session's handoff."""
    receipt = handoffs.add_to_handoff(context, text_of(text))
    if not output.emitted({"receipt": receipt}):
        say(receipt, dim=True)


def _view(packet: Packet) -> dict[str, object]:
    return packet._asdict() | {"items": [item._asdict() for item in packet.items]}
