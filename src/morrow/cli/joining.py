"""The part of `morrow setup` that is about the notes and sessions which the hosts hold already."""

import sqlite3
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from morrow.cli import output
from morrow.cli.common import confirm
from morrow.cli.host_copies import offer_removal
from morrow.cli.output import line, say, styled, warn
from morrow.cli.transfer import show_report
from morrow.formats.note import shorten
from morrow.model.errors import MorrowError
from morrow.model.hosts import HOSTS
from morrow.model.words import counted, some_of
from morrow.safety.homes import contract_homes
from morrow.service.base.context import Context
from morrow.service.base.open_drives import OpenDrives
from morrow.service.notes.host_memory.following import follow_hosts
from morrow.service.notes.host_memory.handing_back import hand_back, kept_by, out_of_force
from morrow.service.notes.host_memory.known_stores import set_following
from morrow.service.upkeep import joining
from morrow.service.upkeep.survey import Survey, known_roots

_MOST_ROWS = 15
_EXAMPLE_WIDTH = 100


def show_survey(context: Context, found: Survey) -> None:
    """A row for each project, the fullest first."""
    counts = found.notes_by_root()
    roots = sorted({*counts, *found.sessions}, key=lambda r: (-counts[r], -len(found.sessions.get(r, ())), r))
    rows = [_row(_short(context, root), found, root) for root in roots[:_MOST_ROWS]]
    if any(store.place.scope == "user" for store in found.stores):
        rows.append(_row("(every project)", found, None))
    if rows:
        say()
        output.table(["project", "notes", "sessions"], rows)
        say(_totals(found, len(roots)), dim=True)
    for store in found.stores:
        if store.is_homeless and store.new:
            path = _short(context, store.place.path)
            warn(
                f"No project folder was found for the {counted(store.new, 'note')} in {path}."
                f" In that project, run: morrow import {path}"
            )


def offer_import(
    context: Context, drives: OpenDrives, found: Survey, hosts: Sequence[str], *, yes: bool
) -> None:
    """One question for all of it. The answer also says whether the hosts' folders are followed."""
    new = sum(store.new for store in found.stores if not store.is_homeless)
    if new and not yes:
        question = "\nBring these in, and from now on what agents save there? The files stay as they are."
        try:
            agreed = confirm(question, default=True)
        except MorrowError:
            if sys.stdin.isatty():
                raise
            say("Not imported, for want of an answer. `morrow setup --yes` brings them in.")
            return
        if not agreed:
            set_following(context, hosts, follow=False)
            say("They stay apart from Morrow. `morrow setup` asks again.", dim=True)
            return
    set_following(context, hosts, follow=True)
    with output.progress("Importing") as progress:
        report = joining.bring_in(context, drives, found, progress)
    if new or report.id:
        show_report(report, everywhere=True)


def show_example(context: Context, drives: OpenDrives, found: Survey) -> None:
    if example := joining.example_recall(context, drives, found):
        occasion = "you asked" if example.was_typed else "ask about"
        say(f"\nIn {_short(context, example.root)}, {occasion}: {example.prompt}")
        say("Any agent is now given:")
        for note in example.notes:
            description = shorten(note.description, max(20, _EXAMPLE_WIDTH - len(note.name)))
            line(styled(f"  {note.name}", bold=True), styled(f"  {description}"))


def leave_notes(context: Context, drives: OpenDrives, hosts: Sequence[str], *, ask: bool) -> None:
    """Give each disconnected host the notes that it lacks, or say that it cannot have them.

    A failure in one project hinders no other.
    """
    if not hosts:
        return
    lapsed: list[str] = []
    # By host and note's path: in how many projects the host has the note.
    kept: dict[str, Counter[str]] = {host: Counter() for host in hosts}
    for root in known_roots(context):
        try:
            there = drives.context(context.actor, root)
            if not there.settings.enabled:
                continue
            follow_hosts(there, patient=True)
            offer_removal(there, ask=ask)
            for folder, count in filter(None, (hand_back(there, host) for host in hosts)):
                say(f"Left {counted(count, 'note')} in {_short(context, folder)}", dim=True)
            for host in hosts:
                kept[host].update(kept_by(there, host))
            lapsed += out_of_force(there)
        except (MorrowError, OSError, sqlite3.Error) as error:
            warn(f"The notes of {_short(context, root)} were not left with the host: {error}")
    if names := list(dict.fromkeys(lapsed)):
        warn(f"Rules, and workspace, skill and team notes, do not work without Morrow: {some_of(names, 10)}")
    for host, notes in kept.items():
        if lost := list(notes.values()).count(0):
            warn(
                f"{HOSTS[host].title} no longer gets {counted(lost, 'note')}: it loads no memory folder that could"
                " take them. `morrow export FOLDER` copies a project's notes as plain files."
            )
    set_following(context, hosts, follow=False)


def _totals(found: Survey, projects: int) -> str:
    stores = [store for store in found.stores if not store.is_homeless]
    in_index = sum(store.in_index for store in stores)
    notes = counted(sum(store.notes for store in stores) - in_index, "note")
    if in_index:
        notes += f", {counted(in_index, 'more fact')} in their indexes"
    sessions = counted(sum(map(len, found.sessions.values())), "session")
    return f"{notes} and {sessions}, in {counted(projects, 'project')}"


def _row(label: str, found: Survey, root: Path | None) -> list[str]:
    notes: Counter[str] = Counter()
    for store in found.stores:
        if store.root == root and not store.is_homeless:
            notes[store.place.kind] += store.notes - store.in_index
    sessions = Counter(session.host for session in (found.sessions.get(root, []) if root else []))
    return [label, _by_tool(notes), _by_tool(sessions)]


def _by_tool(counts: Counter[str]) -> str:
    return (
        ", ".join(f"{n:,} {HOSTS[tool].title if tool in HOSTS else tool}" for tool, n in counts.most_common())
        or "-"
    )


def _short(context: Context, path: Path) -> str:
    return contract_homes(str(path), context.environment.user_home)
