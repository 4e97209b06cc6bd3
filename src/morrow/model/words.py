"""Small helpers for text that every layer shares."""

from collections.abc import Sequence


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def some_of(names: Sequence[str], most: int = 3) -> str:
    rest = len(names) - most
    return ", ".join(names[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def dotted_words(text: str) -> str:
    """Only the words with a dot or a slash in them. Splitting is several times as fast as a search for paths."""
    return " ".join([word for word in text.split() if "." in word or "/" in word])


def well_formed(text: str) -> str:
    """`text` without halves of surrogate pairs, which JSON and file names can carry and SQLite refuses."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode("utf-8")
