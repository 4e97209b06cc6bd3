"""Which tool wrote a store, told from its files and its place."""

import re
from pathlib import Path

from morrow.model.layout import INDEX_NAME
from morrow.stores.files import CODEX_SUMMARY, GEMINI_FILE, Page
from morrow.stores.kinds import traits_of
from morrow.stores.store import Kind

_CODEX_FILES = (CODEX_SUMMARY, "raw_memories.md", "rollout_summaries", "extensions/ad_hoc")
_TASK_GROUP = re.compile(r"^# Task Group:", re.MULTILINE)
_INDEX_HEADING = re.compile(r"^## Index\s*?$", re.MULTILINE)
_OUR_ORIGIN = re.compile(r'^origin: "?(?:owner|approved|agent)\b', re.MULTILINE)
_CHANTO_LINE = re.compile(r"- [\w-]+\.md: .* \[\w+\]\r?$", re.MULTILINE)
_KIND_BY_FOLDER: dict[str, Kind] = {
    ".claude": "claude",
    ".chanto": "chanto",
    ".dynamo": "dynamo",
    "dynamo": "dynamo",
    ".gemini": "gemini",
}


def kind_of(root: Path, pages: list[Page]) -> Kind:
    index = next((page.text for page in pages if page.path == INDEX_NAME), "")
    if _TASK_GROUP.search(index) or any((root / name).exists() for name in _CODEX_FILES):
        return "codex"
    notes = [page.text for page in pages if page.file.name != INDEX_NAME]
    if notes and 2 * sum(bool(_OUR_ORIGIN.search(text, 0, 2000)) for text in notes) > len(notes):
        return "morrow"
    if _INDEX_HEADING.search(index) and ("[[" in index or ".md)" not in index):
        return "amr"
    for part in reversed(root.parts[-4:]):
        if part in _KIND_BY_FOLDER:
            return _KIND_BY_FOLDER[part]
    if _CHANTO_LINE.match(index):
        return "chanto"
    if any(page.path == GEMINI_FILE for page in pages):
        return "gemini"
    return "claude" if index or any("originSessionId:" in text for text in notes) else "markdown"


def reason_to_leave(kind: Kind, path: str) -> str:
    """Why a readable file is still not memory; "" when it is."""
    return next((reason for start, reason in traits_of(kind).not_memory if re.match(start, path)), "")
