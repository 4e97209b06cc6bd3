"""Frozen values and errors."""
