"""One ranking for notes and sessions."""
