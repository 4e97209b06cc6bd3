"""Speed, memory and accuracy of the transcript readers.

Usage: python bench/transcripts.py TRANSCRIPTS_FOLDER [--samples FOLDER] [--large-mb N]
"""

import argparse
import json
import tempfile
import tracemalloc
from collections import defaultdict
from pathlib import Path

from common import cpu_seconds

from morrow.transcripts.read import open_session, read_turns
from morrow.transcripts.session import SessionFile, Skipped

ROUNDS = 5


def count_turns(session: SessionFile, skipped: Skipped) -> int:
    return sum(1 for _ in read_turns(session, skipped))


def report_speed(host: str, sessions: list[SessionFile]) -> None:
    skipped = Skipped()
    turns = sum(count_turns(session, skipped) for session in sessions)
    seconds = [
        sum(cpu_seconds(count_turns, session, Skipped()) for session in sessions) for _ in range(ROUNDS)
    ]
    megabytes = sum(session.size for session in sessions) / 1e6
    speed = megabytes / min(seconds)
    print(f"{host}: {len(sessions)} files, {megabytes:.2f} MB, {turns} turns, {speed:.0f} MB/s")
    print(f"  skipped: {dict(skipped.most_common())}")


def report_memory(session: SessionFile) -> None:
    tracemalloc.start()
    count_turns(session, Skipped())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"  {session.size / 1e6:.1f} MB file: {peak / 1e6:.2f} MB allocated at the peak")


def report_growth(session: SessionFile, megabytes: int) -> None:
    """Peak memory on a real file, then on the same file repeated until it is very large."""
    report_memory(session)
    content = session.path.read_bytes().rstrip() + b"\n"
    with tempfile.TemporaryDirectory() as folder:
        large = Path(folder, "large.jsonl")
        with large.open("wb") as file:
            file.writelines(content for _ in range(megabytes * 10**6 // len(content) + 1))
        report_memory(open_session(large))


def report_human_text(samples: Path) -> bool:
    wrong, total = [], 0
    for listing in sorted(samples.rglob("expected-human-text.json")):
        for name, expected in json.loads(listing.read_bytes()).items():
            turns = read_turns(open_session(listing.parent / name), Skipped())
            total += 1
            if [turn.text for turn in turns if turn.role == "human"] != expected:
                wrong.append(name)
    print(f"human text exact in {total - len(wrong)} of {total} samples", *wrong, sep="\n  wrong: ")
    return total > 0 and not wrong


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("transcripts", type=Path)
    parser.add_argument("--samples", type=Path, help="a folder that holds expected-human-text.json files")
    parser.add_argument("--large-mb", type=int, default=200)
    arguments = parser.parse_args()
    by_host = defaultdict(list)
    for path in sorted(arguments.transcripts.rglob("*.json*")):
        session = open_session(path)
        by_host[session.host].append(session)
    for host, sessions in by_host.items():
        report_speed(host, sessions)
        if streamed := [session for session in sessions if session.path.suffix == ".jsonl"]:
            report_growth(max(streamed, key=lambda session: session.size), arguments.large_mb)
    return 0 if arguments.samples is None or report_human_text(arguments.samples) else 1


if __name__ == "__main__":
    raise SystemExit(main())
