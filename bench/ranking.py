"""Quality and speed of ranking, through the index's own interface.

Usage: python bench/ranking.py DATA_FOLDER [--model NAME_OR_FOLDER_OR_none] [--keep FOLDER]

DATA_FOLDER holds notes/PROJECT/*.md and recall.jsonl, and may hold locomo.json.
"""

import argparse
import json
import re
import statistics
import tempfile
from collections import defaultdict
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path

from common import MODELS, cpu_seconds, read_lines, read_notes, seconds, share

from morrow.search.document import Document
from morrow.search.index import Index
from morrow.search.model import DEFAULT_MODEL, fetch_model

SIZES = (1_000, 10_000)


def read_documents(data: Path) -> list[Document]:
    return [
        Document(
            f"{note.project}/{note.name}.md",
            note.project,
            "",
            note.name,
            note.description,
            note.body,
            note.type,
        )
        for note in read_notes(data)
    ]


def load(index: Index, documents: list[Document]) -> None:
    index.update(documents, index.revisions().keys() - {document.key for document in documents}, "")
    index.embed_pending()


def report_recall(index: Index, prompts: list[dict]) -> None:
    outcomes = defaultdict(lambda: defaultdict(list))
    for prompt in prompts:
        hits = index.search(prompt["prompt"], [prompt["folder"]])
        needed = {f"{prompt['folder']}/{name}" for name in prompt["needs"]}
        delivered = [hit.key for hit in hits if hit.fits][:3]
        for row in ("all prompts", f"style {prompt['style']}", f"in {prompt['folder']}"):
            if needed:
                outcomes[row]["top 3"].append(needed <= {hit.key for hit in hits[:3]})
                outcomes[row]["delivered"].append(needed <= set(delivered))
            else:
                outcomes[row]["quiet"].append(not delivered)
    for row, measures in sorted(outcomes.items()):
        print(f"{row}:", ", ".join(f"{name} {share(values)}" for name, values in measures.items()))


def report_locomo(index: Index, conversations: list[dict]) -> None:
    """One document a session: its date is the description, and its turns are the body."""
    documents = []
    for sample in conversations:
        group, parts = sample["sample_id"], sample["conversation"]
        for name in filter(re.compile(r"session_\d+").fullmatch, parts):
            body = "\n".join(f"{turn['speaker']}: {turn['text']}" for turn in parts[name])
            documents.append(Document(f"{group}/{name}", group, "", "", parts[f"{name}_date_time"], body))
    load(index, documents)
    recalls = []
    for sample in conversations:
        group = sample["sample_id"]
        for question in sample["qa"]:
            needed = {f"{group}/session_{n}" for n in re.findall(r"D(\d+):", " ".join(question["evidence"]))}
            keys = {hit.key for hit in index.search(question["question"], [group])}
            recalls.append(len(needed & keys) / len(needed) if needed else 1.0)
    print("LoCoMo, evidence sessions in the top 10:", share(recalls))


def report_speed(index: Index, notes: list[Document], prompts: list[dict], size: int) -> None:
    """The notes are repeated to reach the size, so their vectors are computed only once."""
    copies = [note._replace(key=str(n), group="all") for n, note in enumerate(islice(cycle(notes), size))]
    rate = size / cpu_seconds(index.update, copies, [], "")
    index.search("warm up", ["all"])
    times = [1000 * seconds(index.search, prompt["prompt"], ["all"]) for prompt in prompts]
    slow = statistics.quantiles(times, n=20)[-1]
    print(
        f"{size:,} notes: {rate:,.0f} indexed a second; warm search {statistics.median(times):.1f} ms median,"
        f" {statistics.mean(times):.1f} mean, {slow:.1f} at the 95th percentile"
    )
    index.update([], [copy.key for copy in copies], "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument(
        "--keep", type=Path, help="keep the indexes here, so that the next run embeds nothing"
    )
    arguments = parser.parse_args()
    model = None if arguments.model == "none" else fetch_model(arguments.model, MODELS)
    notes, locomo = read_documents(arguments.data), arguments.data / "locomo.json"
    prompts = read_lines(arguments.data / "recall.jsonl")
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        with closing(Index(folder / "notes", model)) as index:
            load(index, notes)
            report_recall(index, prompts)
            for size in SIZES:
                report_speed(index, notes, prompts, size)
        if locomo.exists():
            with closing(Index(folder / "sessions", model)) as index:
                report_locomo(index, json.loads(locomo.read_bytes()))


if __name__ == "__main__":
    main()
