"""Putting a commit's files in the catalog."""

from morrow.catalog import Catalog
from morrow.formats import index
from morrow.formats.note import parse_note
from morrow.model.layout import is_index, is_note
from morrow.search.words import count_terms
from morrow.service.write.door import Files

_OPENING_CHARACTERS = 300
_MOST_OPENING_TERMS = 16


def catalog_files(catalog: Catalog, files: Files) -> None:
    for path, text in files.items():
        if isinstance(text, str) and is_note(path):
            note = parse_note(path, text)
            catalog.put(note, index.entry(note), opening_terms(note.body))
        elif isinstance(text, str) and is_index(path):
            catalog.put_index_frame(path, index.frame(text))
        else:
            catalog.remove(path)


def opening_terms(body: str) -> list[str]:
    """The first terms of a note, where it states its point."""
    return list(count_terms(body[:_OPENING_CHARACTERS]))[:_MOST_OPENING_TERMS]
