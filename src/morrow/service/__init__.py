"""Use cases, a file each, and the only write path."""
