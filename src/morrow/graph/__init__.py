"""Entities and the relations between them, derived from the notes."""
