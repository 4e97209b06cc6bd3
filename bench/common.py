"""What the benchmarks share: the data, larger sets of notes made from it, and output."""

import json
import random
import re
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from morrow.formats.note import parse_note

KEPT = Path(__file__).resolve().parents[1] / ".bench"
MODELS = KEPT / "models"

_SWAPPED_SHARE = 0.1
_PLAIN_WORD = re.compile(r"(?<= )[a-z]{4,}(?= )")


class Sample(NamedTuple):
    project: str
    name: str
    description: str
    type: str
    body: str

    @property
    def text(self) -> str:
        return f"{self.description}\n\n{self.body}"


def read_notes(data: Path) -> list[Sample]:
    samples = []
    for path in sorted(data.glob("notes/*/*.md")):
        if path.name != "MEMORY.md":
            note = parse_note(f"projects/any/{path.name}", path.read_text(encoding="utf-8"))
            samples.append(Sample(path.parent.name, path.stem, note.description, note.type, note.body))
    if not samples:
        raise SystemExit(f"{data} holds no notes/PROJECT/*.md.")
    return samples


def read_lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def varied(notes: Sequence[Sample], count: int, start: int = 0) -> list[Sample]:
    """Notes of real length: the real ones in a fixed shuffle, then copies with a tenth of their words swapped."""
    shuffled = random.Random(0).sample(notes, len(notes))
    words = [word for note in notes for word in _PLAIN_WORD.findall(note.body)]

    def copy(number: int) -> Sample:
        note, pick = shuffled[number % len(notes)], random.Random(number)
        swapped = _SWAPPED_SHARE if number >= len(notes) else 0
        description, body = (
            _PLAIN_WORD.sub(lambda word: pick.choice(words) if pick.random() < swapped else word[0], text)
            for text in (note.description, note.body)
        )
        return Sample("made", f"{note.name[:50]}-{number}", description, note.type, body)

    return [copy(number) for number in range(start, start + count)]


def write_notes(notes: Iterable[Sample], folder: Path) -> Path:
    """A memory folder as Claude Code keeps it."""
    folder.mkdir(parents=True)
    for note in notes:
        description = json.dumps(note.description, ensure_ascii=False)
        text = f"---\nname: {note.name}\ndescription: {description}\ntype: {note.type}\n---\n\n{note.body}\n"
        (folder / f"{note.name}.md").write_text(text, encoding="utf-8")
    return folder


def seconds(
    work: Callable[..., object], *arguments: object, clock: Callable[[], float] = time.perf_counter
) -> float:
    start = clock()
    work(*arguments)
    return clock() - start


def cpu_seconds(work: Callable[..., object], *arguments: object) -> float:
    return seconds(work, *arguments, clock=time.process_time)


def share(outcomes: Sequence[float]) -> str:
    return f"{statistics.mean(outcomes):.1%} of {len(outcomes)}" if outcomes else "none asked"


def milliseconds(elapsed: float) -> str:
    return f"{elapsed * 1000:,.{1 if elapsed < 0.1 else 0}f} ms"


def progress(text: str) -> None:
    print(f"{time.strftime('%H:%M:%S')} {text}", file=sys.stderr, flush=True)


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """The first row is the heading."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in (rows[0], ["-" * width for width in widths], *rows[1:]):
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)) + " |")
