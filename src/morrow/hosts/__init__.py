"""Hooks and set-up for each agent program."""
