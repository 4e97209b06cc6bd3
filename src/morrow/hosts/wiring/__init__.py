"""Connects hosts to Morrow by editing their settings, and takes it all out again."""
