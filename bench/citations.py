"""How often citations are judged wrongly on a real history, and what checking them costs a prompt hook.

Usage: python bench/citations.py REPOSITORY [--pairs 20] [--gap 1]

Spans of 1 to 10 lines are cited at one commit and checked `gap` commits later, in a clone.
What became of each span is taken from `git blame -w -M -C`, which shares no code with the check.
"""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from morrow import Memory
from morrow.citations.check import Check
from morrow.citations.code import Code
from morrow.citations.lines import Lines
from morrow.formats.citation import Anchor, Citation
from morrow.formats.note import parse_note, revise

SPANS_A_PAIR = 150
Place = tuple[str, int]


def git(folder: Path, *words: str) -> str:
    done = subprocess.run(
        ["git", "-c", "core.quotePath=false", *words], cwd=folder, capture_output=True, check=True
    )
    return done.stdout.decode("utf-8", "replace")


def changed_files(clone: Path, old: str, new: str) -> dict[str, Lines]:
    """The text files that differ, as they are in the work tree."""
    code = Code(clone)
    paths = git(clone, "diff", "--name-only", "--no-renames", old, new).splitlines()
    return {path: Lines(data) for path in paths if (data := code.read(path)).strip() and b"\0" not in data}


def destinations(clone: Path, old: str, new: str) -> dict[Place, set[Place]]:
    """For each old line that survives, its files and its positions among their lines that are not blank."""
    found: dict[Place, set[Place]] = {}
    for path, lines in changed_files(clone, old, new).items():
        positions = {number: position for position, number in enumerate(lines.numbers)}
        blame = git(clone, "blame", "-w", "-M", "-C", "--line-porcelain", f"{old}..{new}", "--", path)
        for commit, was, now, source in re.findall(
            r"(?ms)^([0-9a-f]{40}) (\d+) (\d+).*?^filename ([^\n]*)", blame
        ):
            if commit == old and int(now) in positions:
                found.setdefault((source, int(was)), set()).add((path, positions[int(now)]))
    return found


def fate(path: str, numbers: list[int], went: dict[Place, set[Place]], now: dict[str, Lines]) -> str:
    for target, start in sorted(went.get((path, numbers[0]), ()), key=lambda place: place[0] != path):
        if all((target, start + step) in went.get((path, number), ()) for step, number in enumerate(numbers)):
            if target != path:
                return "moved to another file"
            return "in place" if now[path].numbers[start] == numbers[0] else "moved in its file"
    return "changed or gone"


def judge_pair(clone: Path, old: str, new: str, chance: random.Random) -> Counter:
    git(clone, "checkout", "-q", old)
    before = changed_files(clone, old, new)
    git(clone, "checkout", "-q", new)
    after, went, code, counts = (
        changed_files(clone, old, new),
        destinations(clone, old, new),
        Code(clone),
        Counter(),
    )
    starts = [(path, start) for path, lines in before.items() for start in range(len(lines.numbers))]
    for path, start in chance.sample(starts, min(SPANS_A_PAIR, len(starts))):
        numbers = before[path].numbers[start : start + chance.choice([1, 1, 2, 3, 5, 10])]
        span = numbers[0], numbers[-1]
        cited = Citation(path, *span, str(before[path].fingerprint(*span)))
        text = revise("", {"cite": [str(cited)], **Anchor((), commit=old).values()}, body="A fact")
        verdict = Check(code, parse_note("projects/p/n.md", text)).verdict("")
        counts[fate(path, numbers, went, after), verdict.stale] += 1
    return counts


def report_verdicts(clone: Path, pairs: int, gap: int) -> None:
    commits, chance = git(clone, "rev-list", "--first-parent", "--reverse", "HEAD").split(), random.Random(0)
    starts = sorted(chance.sample(range(len(commits) - gap), min(pairs, len(commits) - gap)))
    counts = sum((judge_pair(clone, commits[n], commits[n + gap], chance) for n in starts), Counter())
    for name in sorted({name for name, _ in counts}):
        stale, total = counts[name, True], counts[name, True] + counts[name, False]
        print(f"{name}: {stale} of {total} called stale ({stale / total:.1%})")


def report_hook(clone: Path, home: Path) -> None:
    """Three notes, each citing the longest of the files."""
    path = max(
        git(clone, "ls-files", "*.py", "*.[jt]s", "*.go", "*.rs", ":!*.min.js").splitlines(),
        key=lambda p: (clone / p).stat().st_size,
    )
    numbers = Lines((clone / path).read_bytes()).numbers
    with Memory(clone, home=home) as memory:
        for number in numbers[:3]:
            memory.remember(f"The staging deploy timeout is {number} minutes", cite=[f"{path}:{number}"])
    for label, edits in (("files unchanged", False), ("cited file just edited", True)):
        times = []
        for run in range(9):
            if edits:
                (clone / path).write_bytes(b"\n" + (clone / path).read_bytes())
            payload = {
                "hook_event_name": "UserPromptSubmit",
                "session_id": f"{edits}{run}",
                "cwd": str(clone),
            }
            done = subprocess.run(
                [sys.executable, "-m", "morrow", "hook", "claude"],
                input=json.dumps(payload | {"prompt": "what is the staging deploy timeout?"}),
                env=os.environ | {"MORROW_HOME": str(home), "MORROW_TIMING": "1"},
                capture_output=True, text=True, check=True,
            )  # fmt: skip
            times.append(float(re.search(r"citations ([\d.]+)", done.stderr)[1]))
        print(
            f"prompt hook, {label} ({len(numbers):,} lines): checking takes {statistics.median(times):.1f} ms median,"
            f" {min(times):.1f} at best"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--pairs", type=int, default=20)
    parser.add_argument("--gap", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        clone = Path(scratch) / "clone"
        git(Path(scratch), "clone", "-q", str(arguments.repository.resolve()), str(clone))
        report_verdicts(clone, arguments.pairs, arguments.gap)
        report_hook(clone, Path(scratch) / "home")


if __name__ == "__main__":
    main()
