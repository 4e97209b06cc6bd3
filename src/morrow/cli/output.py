"""Printing. Colour goes only to a terminal, and no note can send it an escape sequence."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click

from morrow.cli import ticker
from morrow.model.change import Outcome
from morrow.model.errors import MorrowError
from morrow.model.progress import OnProgress
from morrow.safety.hidden import reveal

JSON = "morrow.json"
_GAP = "  "
_WIDEST_COLUMN = 48


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get(JSON))


def emitted(value: object) -> bool:
    """Print `value` if JSON was asked for, and say whether it was."""
    ticker.stop()
    if wants_json():
        click.echo(json.dumps(value, ensure_ascii=False))
    return wants_json()


def styled(text: str, **style: Any) -> str:
    return click.style(reveal(text), **style) if style and text else reveal(text)


def line(*pieces: str, err: bool = False) -> None:
    """Print pieces that `styled` made. Under `--json`, standard output is kept for the JSON."""
    ticker.stop()
    here = click.get_current_context(silent=True)
    err = err or bool(here and wants_json())
    click.echo("".join(pieces), err=err, color=False if os.environ.get("NO_COLOR") else None)


def say(text: str = "", **style: Any) -> None:
    line(styled(text, **style))


def warn(text: str) -> None:
    line(styled(text, fg="yellow"), err=True)


def complain(error: Exception) -> None:
    cause, hint = (error.message, error.hint) if isinstance(error, MorrowError) else (str(error), "")
    line(styled("Error: ", fg="red", bold=True), styled(cause), err=True)
    if hint:
        line(styled(hint), err=True)


def receipt(outcome: Outcome, after: str = "") -> None:
    if not emitted(outcome._asdict()):
        say(outcome.receipt + after, dim=True)


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Aligned columns, the first one bold and the last one cut to the terminal's width."""
    import shutil

    from rich.cells import cell_len, set_cell_size

    cells = [[reveal(cell) for cell in row] for row in [headings, *rows]]
    widths = [min(max(map(cell_len, column)), _WIDEST_COLUMN) for column in zip(*cells, strict=True)]
    columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    lines = []
    for number, (*leading, last) in enumerate(cells):
        padded = [
            cell + " " * (width - cell_len(cell)) + _GAP for cell, width in zip(leading, widths, strict=False)
        ]
        room = max(20, columns - cell_len("".join(padded)))
        ending = last if cell_len(last) <= room else set_cell_size(last, room - 1) + "…"
        if number == 0:
            lines.append(styled("".join([*padded, ending]).upper(), dim=True))
        else:
            lines.append(styled(padded[0], bold=True) + styled("".join(padded[1:]), fg="cyan") + ending)
    line("\n".join(lines))


def fields(pairs: Sequence[tuple[str, str]]) -> None:
    width = max(len(label) for label, _ in pairs)
    for label, value in pairs:
        line(styled(f"{label:{width}}{_GAP}", dim=True), styled(value))


@contextmanager
def progress(label: str) -> Iterator[OnProgress]:
    """A bar on standard error, if that is a terminal. Call what it yields with (done, total)."""
    if not sys.stderr.isatty():
        yield lambda _done, _total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with ticker.paused(), Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
