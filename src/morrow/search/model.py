"""Where an embedding model's files are."""

from pathlib import Path
from typing import NamedTuple

from morrow.model.errors import NotFound

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"


class ModelFiles(NamedTuple):
    name: str
    folder: Path


def find_model(name_or_folder: str, cache_folder: Path) -> ModelFiles | None:
    return None


def fetch_model(name: str, cache_folder: Path) -> ModelFiles:
    raise NotFound("Embedding models are not supported yet.", hint="Search works by keyword.")
