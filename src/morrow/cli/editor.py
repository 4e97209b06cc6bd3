"""Editing a note in the owner's editor, without losing what they typed to a refusal."""

import sys
import tempfile
from collections.abc import Callable

import click

from morrow.cli import output
from morrow.model.change import Outcome
from morrow.model.errors import InvalidInput, MorrowError, SecretRefused, Stale


def edit_and_save(text: str, save: Callable[[str], Outcome]) -> Outcome | None:
    """None if the editor was left without a change."""
    edited = text
    while True:
        try:
            result = click.edit(edited.encode("utf-8"), require_save=False, extension=".md")
        except click.ClickException as error:
            raise MorrowError(f"{error.message}.", hint="Nothing was changed. Check $EDITOR.") from None
        edited = (result or b"").decode("utf-8", "surrogateescape")
        if edited == text:
            return None
        try:
            return save(edited)
        except (InvalidInput, SecretRefused) as error:
            if not sys.stdin.isatty() or not _is_text(edited):
                raise
            output.complain(error)
            click.confirm("Edit it again?", default=True, abort=True, err=True)
        except Stale as error:
            with tempfile.NamedTemporaryFile(prefix="morrow-", suffix=".md", delete=False) as kept:
                kept.write(edited.encode("utf-8"))
            raise Stale(error.message, hint=f"Your version is kept in {kept.name}.") from None


def _is_text(text: str) -> bool:
    return not any("\ud800" <= character <= "\udfff" for character in text)
