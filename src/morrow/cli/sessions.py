"""Commands about past sessions."""

import json
from collections.abc import Iterable, Mapping
from itertools import chain, islice
from typing import Any

import click

from morrow.cli import output
from morrow.cli.common import command, text_of
from morrow.cli.output import line, say, styled
from morrow.formats.note import one_line
from morrow.model.json import Json
from morrow.model.times import local_minute
from morrow.service.base.context import Context

_COLOURS = {"human": "green", "agent": "cyan", "tool": "yellow"}


@click.group("sessions")
def sessions() -> None:
    """List, read and search your agents' past sessions."""


@command("list", sessions)
@click.option("--all", "everywhere", is_flag=True, help="Of every project.")
def list_command(context: Context, everywhere: bool) -> None:
    """List this project's sessions, newest first."""
    from morrow.service.sessions.reading import list_sessions

    found = list_sessions(context, everywhere=everywhere)
    if output.emitted(found):
        return
    if found:
        rows = [(s["id"], s["host"], local_minute(s["modified"]), f"{s['size']:,}", s["cwd"]) for s in found]
        output.table(("id", "host", "last active", "bytes", "folder"), rows)
    else:
        say("No sessions found.", dim=True)


@command("show", sessions)
@click.argument("wanted", metavar="FILE|ID")
def show(context: Context, wanted: str) -> None:
    """Print a session as Morrow reads it, with secrets masked."""
    from morrow.service.sessions.reading import find_session, session_view, turn_views
    from morrow.transcripts.session import Skipped

    session = find_session(context, wanted, files=True)
    skipped = Skipped()
    turns = turn_views(context, session, skipped)
    first = list(islice(turns, 1))
    if not first:
        output.warn("The file is not empty, but no turn could be read from it.")
    write = _stream_json if output.wants_json() else _print_turns
    write(session_view(session), chain(first, turns), skipped)


@command("search", sessions)
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", "-n", type=int, default=10, show_default=True, help="Most sessions.")
@click.option(
    "--wait", is_flag=True, help="First embed all that is new, rather than find it by keywords for now."
)
def search(context: Context, query: tuple[str, ...], limit: int, wait: bool) -> None:
    """Search this project's sessions, best first."""
    from morrow.service.sessions.search import embed_sessions, search_sessions

    if wait:
        with output.progress("Embedding sessions") as progress:
            embed_sessions(context, progress)
    found = search_sessions(context, text_of(query), limit=limit)
    if output.emitted(found):
        return
    for session in found:
        line(
            styled(session["id"], bold=True),
            styled(f"  {session['host']}  {local_minute(session['started'])}  unverified", dim=True),
        )
        say(f"  {one_line(session['passage'])}")
    if any(session["partial"] for session in found):
        say("Other sessions are still being indexed; --wait searches them all.", dim=True)
    if not found:
        say("No session matches.", dim=True)


def _stream_json(session: Json, turns: Iterable[Json], skipped: Mapping[Any, int]) -> None:
    """One JSON value, written a turn at a time so that memory stays flat."""
    click.echo(json.dumps(session).removesuffix("}") + ', "turns": [', nl=False)
    for number, turn in enumerate(turns):
        click.echo((", " if number else "") + json.dumps(turn, ensure_ascii=False), nl=False)
    click.echo(f'], "skipped": {json.dumps(skipped)}}}')


def _print_turns(session: Json, turns: Iterable[Json], skipped: Mapping[Any, int]) -> None:
    say(f"{session['host']} session {session['id']}  {local_minute(session['started'])}", bold=True)
    for turn in turns:
        detail = " ".join(
            filter(None, [turn.get("tool"), turn.get("command"), "(failed)" if "failed" in turn else ""])
        )
        line(styled(f"\n{turn['role']} ", fg=_COLOURS[turn["role"]], bold=True), styled(detail, dim=True))
        say(turn["text"])
    if skipped:
        say(f"\nSkipped: {', '.join(f'{reason} ({n:,})' for reason, n in skipped.items())}", dim=True)
