"""The page, the API and the server. The web libraries load only when one of them runs."""

import json
import sys
from collections.abc import Sequence
from contextlib import closing

import click

from morrow.cli import output
from morrow.cli.common import command, open_context, options
from morrow.cli.output import say
from morrow.model.times import local_minute
from morrow.service.base.context import Context
from morrow.service.base.open_drives import OpenDrives
from morrow.service.base.places import checked_key
from morrow.web.tenants import open_tenant, server_folder
from morrow.web.tokens import TokenKind, Tokens, drive_name

_PORT = click.IntRange(0, 65_535)
_drive_options = options(
    click.argument("user"),
    click.option("--org", default="default", show_default=True, help="The user's organization."),
)


@command("ui")
@click.option("--port", type=_PORT, help="By default, the same as last time if it is free.")
@click.option("--no-open", is_flag=True, help="Only print the link.")
def ui(context: Context, port: int | None, no_open: bool) -> None:
    """Open the page to review, browse and edit memory."""
    context.require_owner("open the page")
    import threading
    import webbrowser

    from morrow.web.server import serve_page

    def announce(link: str, one_time_link: str) -> None:
        if not output.emitted({"url": link}):
            say(link)
            say("The link holds a token that lasts until you stop this with Ctrl-C.", dim=True)
        if not no_open:
            threading.Thread(target=webbrowser.open, args=[one_time_link], daemon=True).start()

    serve_page(open_context(long_lived=True), port, announce)


@click.command("serve")
@click.option("--host", "address", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=_PORT, default=8765, show_default=True)
@click.option("--allow-host", "names", metavar="NAME", multiple=True, help="A name that clients reach it by.")
@click.option(
    "--rate", type=click.IntRange(1), default=3_000, show_default=True, help="Calls a minute for each token."
)
@click.option(
    "--pull-every",
    "pull_seconds",
    metavar="SECONDS",
    type=click.FloatRange(0.1),
    default=30,
    show_default=True,
    help="How often an open drive fetches from its remote.",
)
@click.option(
    "--workers", type=click.IntRange(1, 64), help="Processes. By default one for each core, up to 4."
)
def serve(
    address: str, port: int, names: Sequence[str], rate: int, pull_seconds: float, workers: int | None
) -> None:
    """Serve the page, the API and MCP to many people."""
    context = open_context()
    context.require_owner("run a server")
    from morrow.web.server import serve_drives

    serve_drives(
        context, address, port, names=[*names, address], rate=rate, pull_seconds=pull_seconds, workers=workers
    )


@click.command("rpc")
@click.option("--events", is_flag=True, help="Also send each new event as a notification.")
@click.option("--schema", is_flag=True, help="Print the OpenRPC schema and exit.")
def rpc(events: bool, schema: bool) -> None:
    """Answer JSON-RPC 2.0 on standard input, a message a line."""
    from morrow.api.schema import open_rpc
    from morrow.api.stdio import serve_stdio

    if schema:
        click.echo(json.dumps(open_rpc(), indent=2))
        return
    actor = open_context().environment.shell_actor("rpc")
    with closing(OpenDrives(click.get_current_context().find_root().params.get("home"))) as drives:
        serve_stdio(lambda: drives.context(actor), sys.stdin.buffer, sys.stdout.buffer, events=events)


@click.group("token")
def token() -> None:
    """Create, list and revoke the server's tokens."""


@command("create", token)
@_drive_options
@click.option("--owner", "kind", flag_value="owner", help="It can approve, undo and use the page.")
@click.option("--agent", "kind", flag_value="agent", default=True, help="It can read and propose.  [default]")
@click.option("--project", metavar="KEY", help="Hold an agent's token to one project.")
def create(context: Context, user: str, org: str, kind: TokenKind, project: str | None) -> None:
    """Make a token for USER's drive. It is shown this once."""
    if project and kind == "owner":
        raise click.UsageError("Only an agent's token can be held to a project.")
    with closing(_tokens(context)) as tokens:
        grant, made = tokens.create(
            drive_name(org, user), kind, checked_key(project) if project else "", context.now()
        )
    if not output.emitted(grant._asdict() | {"token": made}):
        say(made)
        output.warn(f"Token {grant.id}: an {kind} of {grant.drive}. It is not stored, so copy it now.")


@command("list", token)
def list_tokens(context: Context) -> None:
    """Show what each token opens."""
    with closing(_tokens(context)) as tokens:
        grants = tokens.grants()
    if output.emitted([grant._asdict() for grant in grants]):
        return
    rows = [
        [g.id, g.drive, g.kind, g.project or "any", local_minute(g.created), local_minute(g.revoked)]
        for g in grants
    ]
    if rows:
        output.table(["id", "drive", "kind", "project", "created", "revoked"], rows)
    else:
        say("No tokens yet. `morrow token create USER --owner` makes one.", dim=True)


@command("revoke", token)
@click.argument("token_id", metavar="ID")
def revoke(context: Context, token_id: str) -> None:
    """Stop a token from working, at once."""
    with closing(_tokens(context)) as tokens:
        grant = tokens.revoke(token_id, context.now())
    if not output.emitted(grant._asdict()):
        say(f"Revoked {grant.id}, an {grant.kind} of {grant.drive}", dim=True)


@command("remote", token)
@_drive_options
@click.argument("url")
def remote(context: Context, user: str, org: str, url: str) -> None:
    """Join USER's drive to the git remote URL, and sync it now."""
    context.require_owner("set a drive's remote")
    from morrow.service.sharing.sync.run import sync

    drive = drive_name(org, user)
    tenant = open_tenant(context, drive)
    with closing(tenant.storage):
        sync(tenant, url)
    if not output.emitted({"drive": drive}):
        say(f"{drive} is in step with its remote", dim=True)


def _tokens(context: Context) -> Tokens:
    context.require_owner("manage tokens")
    return Tokens(server_folder(context))
