"""Moved."""

from morrow.formats.merge import merge_note

__all__ = ["merge_note"]
