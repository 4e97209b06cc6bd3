"""Commands that read notes."""

import shutil
import textwrap

import click

from morrow.citations.verdict import Finding
from morrow.cli import output
from morrow.cli.common import command, name_argument, scope_option, text_of, type_option
from morrow.cli.output import line, say, styled
from morrow.formats.note import one_line
from morrow.model.json import Json
from morrow.model.note import RULE_FIELDS, Listing
from morrow.model.times import has_expired, local_minute
from morrow.service.base.context import Context
from morrow.service.notes.reading import list_notes, read_named_or_linked, read_note
from morrow.service.review.views import found_views, listing_view, note_view


@command("list")
@scope_option
@type_option
def list_command(context: Context, scope: str | None, kind: str | None) -> None:
    """List the notes seen from this folder."""
    notes = list_notes(context, scope=scope, kind=kind)
    if output.emitted([listing_view(note) for note in notes]):
        return
    if not notes:
        say("No notes yet. Save one with `morrow remember TEXT`, or run `morrow import`.", dim=True)
        return
    rows = [(note.name, note.scope, note.type, note.origin, _described(note)) for note in notes]
    output.table(("name", "scope", "type", "origin", "description"), rows)


@command("search")
@click.argument("query", nargs=-1, required=True)
@click.option(
    "--limit", "-n", type=click.IntRange(min=1), default=10, show_default=True, help="Most results."
)
@scope_option
@type_option
@click.option("--explain", is_flag=True, help="Show the parts of each score.")
def search_command(
    context: Context, query: tuple[str, ...], limit: int, scope: str | None, kind: str | None, explain: bool
) -> None:
    """Find notes by words and meaning, best first."""
    from morrow.service.notes.search import search

    found = search(context, text_of(query), limit=limit, scope=scope, kind=kind)
    views = found_views(context, found, explain=explain)
    if output.emitted(views):
        return
    if not views:
        say("No note matches.", dim=True)
    for view in views:
        trust = "verified" if view["verified"] else "unverified"
        labels = dict.fromkeys([view["scope"], view["type"], trust, view["age"]])
        line(styled(view["name"], bold=True), styled(f"  {' · '.join(labels)}", fg="cyan"))
        if view["warning"]:
            say(indented(view["warning"]), fg="yellow")
        if view["description"].rstrip("…") not in one_line(view["passage"]):
            say(indented(view["description"]))
        say(indented(view["passage"]), dim=True)
        if explain:
            say(indented(_explained(view)), fg="yellow")


@command("show")
@name_argument
@scope_option
def show(context: Context, name: str, scope: str | None) -> None:
    """Show a note, where it came from and where it went."""
    # A bare name stays exact, since scripts ask with it whether a note exists.
    read = read_named_or_linked if name.startswith("[[") else read_note
    view = note_view(context, read(context, name, scope=scope))
    if output.emitted(view):
        return
    line(styled(view["name"], bold=True), styled(f"  {view['description']}"))
    labels = [f"{view['scope']} scope", f"type {view['type']}", f"origin {view['origin']}"]
    if view["pinned"]:
        labels.append("pinned")
    if view["expires"]:
        labels.append(
            f"{'expired' if has_expired(view['expires'], context.clock()) else 'expires'} {view['expires']}"
        )
    labels += [f"{key} {view[key]}" for key in ("topic", "revision") if view[key]]
    say(" · ".join([*labels, local_minute(view["updated"])]), fg="cyan")
    if view["warning"]:
        say(view["warning"], fg="yellow")
    say(f"\n{view['body']}")
    trail = [("Cites", f"{Finding(**cited).described} ({cited['state']})") for cited in view["citations"]]
    trail += [(key.title(), view[key]) for key in RULE_FIELDS if view[key]]
    trail += [("Relation", relation) for relation in view["relations"]]
    trail += [("Cue", f"{kind}={cue}") for kind, cues in view["cues"].items() for cue in cues]
    trail += [("From", source_text(source)) for source in view["sources"]]
    trail += [("Reached", f"{source_text(reached)} ({reached['channel']})") for reached in view["reached"]]
    if trail:
        say()
        output.fields(trail)


def source_text(source: Json) -> str:
    quote = f"“{one_line(source['quote'])}”" if source.get("quote") else ""
    return " ".join(filter(None, [source["host"], source["session"], local_minute(source["time"]), quote]))


def indented(text: str) -> str:
    width = min(shutil.get_terminal_size((110, 24)).columns, 110)
    return textwrap.fill(
        one_line(text), width, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False
    )


def _described(note: Listing) -> str:
    return f"[pinned] {note.description}" if note.pinned else note.description


def _explained(view: Json) -> str:
    parts = dict(view["explain"])
    terms, fits = parts.pop("terms"), parts.pop("fits_a_prompt")
    scores = ", ".join(f"{part} {value:g}" for part, value in parts.items())
    recalled = "would be recalled with this prompt" if fits else "too weak to be recalled unasked"
    return f"score {view['score']:g} ({scores}); words: {', '.join(terms) or 'none'}; {recalled}"
