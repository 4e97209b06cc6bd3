"""Time of the tool hook when no rule matches, against an empty Python process.

Usage: python bench/tool_hook.py [NOTES]
"""

import json
import os
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

MORROW = str(Path(sysconfig.get_path("scripts")) / "morrow")
RUNS = 60
RULES = 10
CALLS = {
    "shell": ("Bash", {"command": "cd src && python -m pytest -q tests/test_cart.py | tail -5"}),
    "edit": ("Edit", {"file_path": "src/cart.py", "old_string": "a", "new_string": "b"}),
}


def main(notes: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        project, store = Path(folder, "shop"), Path(folder, "notes")
        env = {"HOME": folder, "PATH": os.defpath, "HF_HUB_OFFLINE": "1"}

        def seconds(*words: object, stdin: str = "") -> float:
            started = time.perf_counter()
            argv = list(map(str, words))
            subprocess.run(argv, input=stdin.encode(), env=env, cwd=project, capture_output=True, check=True)
            return time.perf_counter() - started

        project.mkdir()
        store.mkdir()
        seconds("git", "init")
        for number in range(notes):
            (store / f"note-{number}.md").write_text(f"Fact number {number}.\n", encoding="utf-8")
        seconds(MORROW, "import", store)
        for number in range(RULES):
            rule = ["--guard", f"make reset-{number}", "--when", f"db{number}/**/*.sql"]
            seconds(MORROW, "remember", f"Rule {number}", *rule)

        times: dict[str, list[float]] = {name: [] for name in ("python -c pass", *CALLS)}
        for _ in range(RUNS):
            times["python -c pass"].append(seconds(sys.executable, "-c", "pass"))
            for name, (tool, given) in CALLS.items():
                payload = {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": given}
                times[name].append(seconds(MORROW, "hook", "claude", stdin=json.dumps(payload)))
    print(f"{notes:,} notes, {RULES} guards, {RULES} globs, {RUNS} interleaved runs")
    for name, taken in times.items():
        least, median = min(taken), statistics.median(taken)
        ratio = least / min(times["python -c pass"])
        print(f"{name:15} least {least * 1000:5.1f} ms ({ratio:.1f}x)   median {median * 1000:5.1f} ms")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
