"""The memory loop in a throwaway home.

Morrow runs for real. This script stands in for the two hosts: it calls the MCP server and the hooks as they do.
"""

import asyncio
import json
import os
import secrets
import shlex
import shutil
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import click
from mcp import Client, StdioServerParameters

MORROW = [sys.executable, "-m", "morrow"]
SESSIONS = Path(__file__).resolve().parent / "sessions"


def step(text):
    click.secho(f"\n{text}", bold=True)


def shown(text, colour=None):
    click.secho(textwrap.indent(text.strip(), "    "), fg=colour)


def owner(*words):
    click.secho(f"  $ morrow {shlex.join(words)}", fg="cyan")
    done = subprocess.run([*MORROW, *words], capture_output=True, encoding="utf-8", check=True)
    shown(done.stdout + done.stderr)


def save(host, **arguments):
    async def call():
        server = StdioServerParameters(
            command=MORROW[0], args=[*MORROW[1:], "mcp", "--host", host], env=dict(os.environ)
        )
        async with Client(server) as client:
            return (await client.call_tool("memory_save", arguments)).content[0].text

    answer = asyncio.run(call())
    shown(answer.partition("\n")[0])
    return answer


def hook(host, event, **payload):
    """What the hook hands to the model."""
    payload |= {"hook_event_name": event, "session_id": f"{host}-{secrets.token_hex(4)}", "cwd": os.getcwd()}
    done = subprocess.run(
        [*MORROW, "hook", host], input=json.dumps(payload).encode(), capture_output=True, check=True
    )
    given = json.loads(done.stdout).get("hookSpecificOutput", {}).get("additionalContext", "")
    shown(
        "\n".join(line for line in given.split("\n") if line.startswith(("- ", "  "))) or "(nothing)", "green"
    )
    return given


def tour():
    step("1. Connect Claude Code and Codex")
    owner("setup", "claude", "codex", "--yes")

    step("2. Claude Code learns something, and saves it")
    save("claude", name="staging-branch", text="Staging is built from the release branch, never from main.")

    step("3. The next Codex session starts with it")
    assert "release branch" in hook("codex", "SessionStart", source="startup")

    step("4. Codex wants a rule for every project. That waits for you, and Claude Code does not get it")
    save("codex", name="short-answers", text="Keep answers short.", scope="user", type="feedback")
    assert "Keep answers short" not in hook("claude", "SessionStart", source="startup")

    step("5. You approve, and now it does")
    owner("inbox")
    owner("approve", "--all")
    assert "Keep answers short" in hook("claude", "SessionStart", source="startup")

    step('6. The prompt "why is my fix on main not on staging?" recalls a note; "write a haiku" does not')
    assert "release branch" in hook(
        "claude", "UserPromptSubmit", prompt="why is my fix on main not on staging?"
    )
    assert not hook("claude", "UserPromptSubmit", prompt="write a haiku")

    step("7. A secret is refused")
    assert "Refused" in save("claude", text=f"The deploy token is ghp_{secrets.token_hex(18)}")

    step("8. Anything can be undone")
    owner("forget", "staging-branch")
    owner("undo")

    step("9. A dream reads three past sessions. With no model, it proposes only what is certain")
    owner("dream", "--model", "none", "--sessions", "sessions")
    owner("inbox")


def main():
    with tempfile.TemporaryDirectory(prefix="morrow-demo-", ignore_cleanup_errors=True) as folder:
        kept = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
        os.environ.clear()
        os.environ.update(kept, HOME=folder, USERPROFILE=folder)
        project = Path(folder, "shop")
        subprocess.run(["git", "init", "--quiet", project], check=True)
        shutil.copytree(SESSIONS, project / "sessions")
        os.chdir(project)
        # Keyword search is enough for four notes, and needs no download.
        subprocess.run([*MORROW, "config", "embedding_model", "none"], capture_output=True, check=True)
        tour()
        os.chdir(SESSIONS)
    step(
        "Nothing outside a temporary folder was touched. The README says how to install Morrow for daily use."
    )


if __name__ == "__main__":
    main()
