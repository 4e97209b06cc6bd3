"""Morrow and its peers side by side: `python bench/run.py DATA`.

DATA holds notes/PROJECT/*.md and recall.jsonl. The first run installs the peers and embeds every set of notes,
which takes about half an hour; that work is kept in .bench/.
"""

import argparse
import os
import platform
import sys
import tempfile
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

from common import Sample, print_table, progress, read_lines, read_notes, varied
from contenders import CONTENDERS, Contender
from processes import Failed
from recall import measure_recall
from speed import SIZES, measure_speed, measures

PARTS = ("recall", "speed")


class Report:
    def __init__(self, kinds: list[type[Contender]]) -> None:
        self.kinds = kinds
        self.rows: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self.failures: dict[tuple[str, str], Failed] = {}

    def add(self, row: str, name: str, cell: str | Failed) -> None:
        if isinstance(cell, Failed):
            self.failures[name, row] = cell
        self.rows[row][name] = "failed" if isinstance(cell, Failed) else cell
        progress(f"{row}, {name}: {cell}")

    def show(self) -> None:
        names = [kind.name for kind in self.kinds]
        print_table(
            [["", *names], *([row, *(cells.get(n, "") for n in names)] for row, cells in self.rows.items())]
        )
        print(
            "\nMedians. A whole process also shows its multiple of `python -c pass` and its peak memory."
            " An empty cell means that the contender has no such call, or see below."
            f"\n{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}.\n"
        )
        for kind in self.kinds:
            print(f"- {kind.name}: {kind.caveats}")
        for (name, row), failure in self.failures.items():
            print(f"- **{name} failed** ({row}): {failure}")


def loaded(report: Report, stack: ExitStack, label: str, notes: list[Sample]) -> list[Contender]:
    contenders = []
    for kind in (kind for kind in report.kinds if len(notes) <= kind.most_notes):
        progress(f"Loading {len(notes):,} notes into {kind.name}")
        contender = stack.enter_context(kind(scratch_folder(stack), label, notes))
        try:
            contender.load()
            contenders.append(contender)
        except Failed as failure:
            report.add(f"Install and load {len(notes):,} notes", kind.name, failure)
    return contenders


def scratch_folder(stack: ExitStack) -> Path:
    return Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))).resolve()


def compare_recall(report: Report, notes: list[Sample], prompts: list[dict]) -> None:
    with ExitStack() as stack:
        for contender in loaded(report, stack, "real", notes):
            try:
                for row, cell in measure_recall(contender, prompts):
                    report.add(row, contender.name, cell)
            except Failed as failure:
                report.add("Recall", contender.name, failure)


def compare_speed(report: Report, notes: list[Sample], prompts: list[dict], size: int, rounds: int) -> None:
    with ExitStack() as stack:
        contenders, scratch = loaded(report, stack, str(size), varied(notes, size)), scratch_folder(stack)
        for measure in measures(notes, prompts, rounds, scratch):
            if size in measure.sizes:
                for name, cell in measure_speed(measure, contenders, rounds, scratch):
                    report.add(measure.title.format(f"{size:,}"), name, cell)


def main() -> int:
    names = {kind.name.split()[0].lower(): kind for kind in CONTENDERS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--quick", action="store_true", help="a fifth of the prompts, few rounds, 1,000 notes"
    )
    parser.add_argument(
        "--only", nargs="+", default=[], choices=[*PARTS, *names], help="parts and contenders"
    )
    options = parser.parse_args()
    notes, prompts = read_notes(options.data), read_lines(options.data / "recall.jsonl")
    parts = set(options.only) & set(PARTS) or PARTS
    report = Report([kind for name, kind in names.items() if name in options.only] or list(CONTENDERS))
    if "recall" in parts:
        compare_recall(report, notes, prompts[::5] if options.quick else prompts)
    if "speed" in parts:
        for size in SIZES[:1] if options.quick else SIZES:
            compare_speed(report, notes, prompts, size, rounds=3 if options.quick else 9)
    report.show()
    return 1 if report.failures else 0


if __name__ == "__main__":
    sys.exit(main())
