"""Commands that dream."""

import copy
import shutil
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from morrow.cli import output
from morrow.cli.common import command, options
from morrow.cli.output import say
from morrow.llm.models import NO_MODEL, PROGRAMS
from morrow.model.json import Json
from morrow.model.times import local_minute
from morrow.model.words import counted, some_of
from morrow.service.base.context import Context

FEWEST_COMMITS_TO_OFFER = 2
_HISTORY = click.option("--history", is_flag=True, help="Also read the repository's commits, newest first.")


class _DreamGroup(click.Group):
    """Options with no command after them belong to the dream itself."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args[:1] == ["--json"] and args[1:2] and args[1] in self.commands:
            args = [*args[1:], "--json"]
        is_bare = not args or (args[0].startswith("-") and args[0] not in ctx.help_option_names)
        return super().parse_args(ctx, ["run", *args] if is_bare else args)


@click.group("dream", cls=_DreamGroup)
def dream() -> None:
    """Learn from past sessions and tidy the notes.

    With no command, this is `dream run`, and takes its --model, --dry-run, --all, --history and --sessions. What
    a dream proposes waits for `morrow review`.
    """


consolidate = copy.copy(dream)
consolidate.name, consolidate.short_help = "consolidate", "The same as dream."


@command("run", dream)
@options(
    click.option(
        "--model", help="claude, codex, anthropic:MODEL, openai:MODEL or none.  [default: dream_model]"
    ),
    click.option("--dry-run", is_flag=True, help="Show what would be proposed, and change nothing."),
    click.option("--all", "everywhere", is_flag=True, help="Every project, not only this one."),
    _HISTORY,
    click.option("--sessions", "folders", type=Path, multiple=True, metavar="FOLDER", help="Read these too."),
)
def run(context: Context, **choices: Any) -> None:
    """Dream now, and print the report."""
    from rich.console import Console

    from morrow.service.dreaming.run import run_dream

    with Console(stderr=True, quiet=not sys.stderr.isatty()).status("Dreaming") as status:
        report = run_dream(context, progress=status.update, **choices)
    if not output.emitted(report):
        _show(report)
        if not (choices["model"] or context.settings.dream_model):
            say(
                "No model is chosen: try `morrow dream --model claude`, or ask your agent to consolidate.",
                dim=True,
            )
    for failure in report["failed"]:
        output.warn(failure)
    if report["failed"]:
        sys.exit(1)


@command("next", dream)
@_HISTORY
def next_command(context: Context, history: bool) -> None:
    """Print the next question, for you or your agent."""
    from morrow.service.dreaming.conversation import next_question

    _show_step(next_question(context, history))


@command("answer", dream)
@click.argument("question_id", metavar="ID")
def answer(context: Context, question_id: str) -> None:
    """Answer a question with JSON on standard input."""
    from morrow.planning.questions import MAX_ANSWER_BYTES
    from morrow.service.dreaming.conversation import answer_question

    text = sys.stdin.buffer.read(MAX_ANSWER_BYTES + 1).decode("utf-8-sig", "surrogateescape")
    _show_step(answer_question(context, question_id, text))


@command("log", dream)
@click.argument("dream_id", metavar="[ID]", required=False)
@click.option(
    "--limit", "-n", type=click.IntRange(1, 10**9), default=20, show_default=True, help="Most dreams."
)
def log(context: Context, dream_id: str | None, limit: int) -> None:
    """List the dreams, newest first, or show one's report."""
    from morrow.service.dreaming.reports import list_reports, read_report

    if dream_id:
        if not output.emitted(report := read_report(context, dream_id)):
            _show(report, failures=True)
    elif not output.emitted(reports := list_reports(context, limit=limit)):
        rows = [
            (r["id"], local_minute(r["started"]), r["model"], _state(r), r["doing"] or _result(r))
            for r in reports
        ]
        if rows:
            output.table(("id", "when", "model", "state", "result"), rows)
        else:
            say("No dreams yet.", dim=True)


@command("schedule", dream)
@click.option("--remove", is_flag=True, help="Take the timer away.")
def schedule(context: Context, remove: bool) -> None:
    """Install an hourly timer that dreams whatever is due."""
    from morrow.service.dreaming.timer import install_timer, remove_timer

    if remove:
        remove_timer(context)
    files = [] if remove else [str(path) for path in install_timer(context).files]
    if not output.emitted({"scheduled": not remove, "files": files}):
        say("There is no timer now." if remove else "Each hour, a timer will dream whatever is due.")
        for path in files:
            say(f"  {path}", dim=True)


def offer_dreaming(context: Context) -> None:
    """Ask which model may dream in the background. With no answer, none does."""
    from collections import Counter

    from morrow.model.hosts import HOSTS
    from morrow.service.base.configure import change_setting
    from morrow.transcripts.find import find_sessions

    if context.settings.dream_model:
        return
    environment = context.environment
    hosts = Counter(session.host for session in find_sessions(environment.variables, environment.user_home))
    found = (
        ", ".join(f"{number:,} of {HOSTS[host].title}" for host, number in hosts.most_common()) or "none yet"
    )
    models = [name for name in PROGRAMS if shutil.which(name, path=environment.variables.get("PATH"))]
    about = (
        "Morrow can dream daily: learn from past sessions and tidy the notes, for you to review. The model you"
        " choose sees your notes and, with secrets masked, excerpts of all your agents' sessions"
        f" in every project that uses Morrow (on this machine: {found}). `none` dreams with no"
        " model and sends nothing; `later` leaves daily dreams off."
    )
    output.line("\n" + textwrap.fill(about, min(shutil.get_terminal_size().columns, 110)), err=True)
    choice = click.prompt(
        "Dream with", type=click.Choice([*models, NO_MODEL, "later"]), default="later", err=True
    )
    if choice != "later":
        change_setting(context, "dream_model", choice)


def offer_history(context: Context) -> None:
    """Ask whether the first dream here should start from the repository's commits, which the owner may run at once."""
    from morrow.service.dreaming import commits

    context = context.anew()
    if not context.settings.auto or commits.was_ever_wished_for(context):
        return
    if (count := commits.count_commits(context)) < FEWEST_COMMITS_TO_OFFER:
        return
    if context.settings.dream_model in ("", NO_MODEL):
        say(
            "`morrow dream --history --model claude` would learn from this repository's commit messages.",
            dim=True,
        )
    elif click.confirm(
        f"Should the first dream here also read the messages of {count:,} commits, for decisions and traps?",
        err=True,
    ):
        commits.wish_for_history(context)
        say("It will. `morrow dream` runs it now.", dim=True)


def _show_step(step: Json) -> None:
    from morrow.service.dreaming.conversation import in_words

    if not output.emitted(step):
        say(in_words(step))


def _result(report: Json) -> str:
    """What came of a dream, in a few words. A dry run's plan is not kept."""
    return "nothing changed" if report["dry_run"] else str(report["summary"])


def _state(report: Json) -> str:
    return f"{report['state']} (dry run)" if report["dry_run"] else str(report["state"])


def _show(report: Json, *, failures: bool = False) -> None:
    say(f"Dream {report['id']} {_state(report)}: {report['summary']}", bold=True)
    output.fields([(label, value) for label, value in _facts(report, failures=failures) if value])
    for heading in ("applied", "proposed"):
        for entry in report[heading]:
            state = entry.get("status") or (f"would be {heading}" if report["dry_run"] else heading)
            words = [
                entry.get("id"),
                state,
                entry["action"],
                some_of(entry.get("names", [])),
                entry.get("reason"),
            ]
            say("  " + "  ".join(filter(None, words)))
            for line in entry.get("diff", []):
                say(f"    {line}", dim=True)
    for entry in report["dropped_proposals"]:
        say(
            "  "
            + "  ".join(filter(None, ["dropped", entry["action"], some_of(entry["names"]), entry["reason"]]))
        )
    if report["can_undo"]:
        say(
            f"`morrow review` goes through the proposals; `morrow undo {report['id']}` takes the dream back.",
            dim=True,
        )


def _facts(report: Json, *, failures: bool) -> Iterator[tuple[str, str]]:
    def tally(counts: dict[str, int]) -> str:
        return ", ".join(f"{reason} ({number:,})" for reason, number in counts.items())

    read = f"{report['sessions_read']:,} of {counted(report['sessions_found'], 'session')}"
    yield "Model", report["model"]
    yield "Read", f"{read} ({report['bytes_read']:,} bytes)"
    if report["calls"]:
        cost = f", ${report['cost_usd']:.2f}" if report["cost_usd"] else ""
        tokens = f", {counted(report['tokens'], 'token')}" if report["tokens"] else ""
        seen = {"session": "sessions_learnt_from", "commit": "commits_read", "note": "notes_read"}
        yield "Judged", ", ".join(counted(report[key], noun) for noun, key in seen.items() if report[key])
        yield "Cues", f"written for {counted(report['notes_cued'], 'note')}" if report["notes_cued"] else ""
        yield "Spent", f"{counted(report['calls'], 'question')}, {report['bytes_sent']:,} bytes{tokens}{cost}"
    empty = report["sessions_with_nothing_to_keep"]
    yield "Empty", f"{counted(empty, 'session')} with nothing to keep" if empty else ""
    yield "Skipped", tally(report["skipped"])
    yield "Dropped", tally(report["dropped"])
    yield "Stopped", report["stopped"]
    yield from (("Warning", warning) for warning in report["warnings"])
    yield from (("Failed", failure) for failure in report["failed"] if failures)
