"""The git repository of notes."""
