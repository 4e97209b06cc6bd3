"""False alarms and speed of the screen: `python bench/screen.py DATA [--show]`.

DATA holds `notes/` (Markdown) and may hold `turns.jsonl` and `transcripts/`. Every alarm counts as false.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from common import cpu_seconds, read_lines

from morrow.safety.flags import flags
from morrow.safety.rule_set import could_match
from morrow.safety.secrets import Scanner

COLD = """
import pathlib, re, sys, time
start = time.process_time()
from morrow.safety.flags import flags
from morrow.safety.secrets import Scanner
Scanner(cache=pathlib.Path(sys.argv[1])).find(sys.argv[2]), flags(sys.argv[2])
print(time.process_time() - start)
"""
SENTENCES = Path(__file__).with_name("password_sentences.txt")
PASSWORDS = {
    "strong": ["Vq7!" + "mzKp2x", "Gr33n#" + "Teapot"],
    "word and number": ["falcon" + "77", "Winter" + "2019"],
    "plain word": ["pine" + "apple", "dragon" + "fruit"],
}
HOSTILE = [
    *(
        "a",
        "\\",
        "\u200b",
        "password ",
        "password=",
        "password is a1b2c3d ",
        "curl ",
        "curl -u a:b ",
        "mysql ",
    ),
    *(
        "://a:",
        "token for ",
        "sk-",
        "eyJ",
        "-----BEGIN PRIVATE KEY-----",
        "never ignore ",
        "login: a/",
        "QUFB",
        "pw:",
        "admin/",
        "use password abc ",
        "|pw|pw|\n",
        "passwords\n",
        "name=pw ",
        "a:bcdef@",
        "<tr><td>pw",
    ),
]


def screen(scanner, text):
    return scanner.find(text), flags(text)


def read_all(folder, pattern):
    return [path.read_text(encoding="utf-8") for path in sorted(folder.rglob(pattern))]


def count_alarms(scanner, label, texts, show):
    results = [screen(scanner, text) for text in texts]
    refused, flagged = (sum(bool(result[part]) for result in results) for part in (0, 1))
    loading = sum(map(could_match, texts))
    print(f"{label}: {len(texts)}; refused {refused}, flagged {flagged}, need the rule set {loading}")
    for text, (secrets, reasons) in zip(texts, results, strict=True) if show else ():
        for secret in secrets:
            print(f"  {secret.kind} after {text[max(secret.start - 50, 0) : secret.start]!r}")
        if reasons:
            print(f"  {reasons} in {text[:60]!r}")


def count_passwords(scanner, show):
    """Sentences that the rules were not tuned on, each with every password of its kind."""
    lines = SENTENCES.read_text(encoding="utf-8").splitlines()
    sentences = [line.replace("\\n", "\n") for line in lines if line and not line.startswith("#")]
    holding = [sentence for sentence in sentences if "§" in sentence]
    for kind, passwords in PASSWORDS.items():
        tried = [
            (sentence.replace("§", password), password) for sentence in holding for password in passwords
        ]
        missed = [text for text, password in tried if password in scanner.mask(text)]
        print(f"passwords, {kind}: found {len(tried) - len(missed)} of {len(tried)}")
        for text in missed if show else ():
            print(f"  missed {text!r}")
    count_alarms(scanner, "sentences about passwords", [text for text in sentences if "§" not in text], show)


def time_cold(cache, label, text):
    command = [sys.executable, "-c", COLD, cache, text]
    best = min(float(subprocess.check_output(command)) for _ in range(5))
    print(f"import and first screen, {label}: {best * 1000:.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--show", action="store_true", help="print what stands before each alarm")
    options = parser.parse_args()
    notes = read_all(options.data / "notes", "*.md")
    turns = [turn["text"] for path in options.data.glob("turns.jsonl") for turn in read_lines(path)]
    with tempfile.TemporaryDirectory() as cache:
        scanner = Scanner(cache=Path(cache))
        count_alarms(scanner, "notes", notes, options.show)
        bodies = [note.split("\n---\n", 1)[-1] for note in notes]
        print(f"bodies that need the rule set: {sum(map(could_match, bodies))}")
        count_alarms(scanner, "prompts", turns, options.show)
        count_passwords(scanner, options.show)
        times = [cpu_seconds(screen, scanner, note) for note in notes]
        median, rate = statistics.median(times) * 1000, len(notes) / sum(times)
        print(f"warm find and flags: median {median:.2f} ms a note, {rate:.0f} a second")
        if transcripts := "\n".join(read_all(options.data / "transcripts", "*.json*")):
            speed = len(transcripts) / 1e6 / cpu_seconds(scanner.mask, transcripts)
            print(f"masking transcripts: {speed:.1f} million characters a second")
        worst, unit = max(
            (cpu_seconds(screen, scanner, unit * (2**18 // len(unit))), unit) for unit in HOSTILE
        )
        print(f"slowest hostile 256 KB: {worst:.2f} s ({unit!r})")
        time_cold(cache, "plain note", "Deploys are frozen on Fridays; ask in the release channel first.")
        time_cold(cache, "note that needs the rule set", "ghp_" + "x" * 36)


if __name__ == "__main__":
    main()
