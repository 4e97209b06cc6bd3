"""What all commands share: a context to act in, `--json`, and common arguments."""

import sys
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

import click

from morrow.cli import output, ticker
from morrow.config.drives import has_lost_rules
from morrow.config.environment import given_environment, read_environment
from morrow.model.errors import InvalidInput, MorrowError
from morrow.model.note import MAX_NOTE_BYTES, NOTE_TYPES
from morrow.service.base.context import Context
from morrow.service.base.storage import Storage
from morrow.service.delivery.live_session import take_notices
from morrow.service.sharing.purge.resume import finish_interrupted_purge

Decorator = Callable[[Callable[..., Any]], Any]


def open_context(
    *, long_lived: bool = False, root: click.Context | None = None, mends_drives: bool = False
) -> Context:
    """A command that `mends_drives` opens the home as it is given, while the drives' rules are lost."""
    root = (root or click.get_current_context()).find_root()
    environment = given_environment(root.params.get("home"), None)
    if not (mends_drives and has_lost_rules(environment.base)):
        environment = read_environment(root.params.get("home"))
    storage = Storage(environment.home, long_lived=long_lived)
    root.call_on_close(storage.close)
    return Context(storage, environment, environment.shell_actor("cli"))


def command(
    name: str, group: click.Group | None = None, *, mends_drives: bool = False, **settings: Any
) -> Decorator:
    """A command that is handed a `Context`, takes `--json`, and ends by telling the owner what is new."""

    def decorate(function: Callable[..., None]) -> click.Command:
        @wraps(function)
        def run(as_json: bool, **options: Any) -> None:
            here = click.get_current_context()
            here.meta[output.JSON] = as_json or here.find_root().params["as_json"]
            context = open_context(mends_drives=mends_drives)
            with ticker.ticking("Finishing a purge"):
                finish_interrupted_purge(context)
            try:
                with ticker.ticking(ticker.DOING.get(name, "")):
                    function(context, **options)
            finally:
                if context.is_owner and context.request.was_settled:
                    for line in take_notices(context):
                        output.warn(line)

        made = (group or click).command(name, **settings)(run)
        made.params.append(click.Option(["--json", "as_json"], is_flag=True, help="Print one JSON value."))
        return made

    return decorate


def options(*decorators: Decorator) -> Decorator:
    def decorate(function: Callable[..., Any]) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def text_of(words: Iterable[str]) -> str:
    """The text that was typed, or for `-` what comes on standard input."""
    typed = " ".join(words)
    if typed != "-":
        return typed.strip()
    data = sys.stdin.buffer.read(MAX_NOTE_BYTES + 1)
    if len(data) > MAX_NOTE_BYTES:
        raise InvalidInput(f"The text is over the limit of {MAX_NOTE_BYTES // 1024} KB.", hint="Split it up.")
    return data.decode("utf-8-sig", "surrogateescape")


def confirm(question: str, *, default: bool = False) -> bool:
    try:
        with ticker.paused():
            return click.confirm(question, default=default, err=True)
    except click.Abort:
        click.echo(err=True)
        raise MorrowError(
            "No answer, so nothing was changed.", hint="Pass --yes to go ahead unasked."
        ) from None


def completing(candidates: Callable[[Context], Iterable[str]]) -> Callable[..., list[str]]:
    def complete(here: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
        try:
            return [word for word in candidates(open_context(root=here)) if word.startswith(typed)]
        except MorrowError:
            return []

    return complete


def _note_names(context: Context) -> list[str]:
    from morrow.service.notes.reading import list_notes

    return [note.name for note in list_notes(context)]


complete_name = completing(_note_names)
complete_scope = completing(lambda _: ["user", "project", "workspace", "team", "skill:"])

name_argument = click.argument("name", shell_complete=complete_name)
scope_option = click.option(
    "--scope",
    metavar="SCOPE",
    shell_complete=complete_scope,
    help="user, project, workspace, team or skill:NAME.",
)
type_option = click.option("--type", "kind", type=click.Choice(NOTE_TYPES), help="The note's type.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask.")
