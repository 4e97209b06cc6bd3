"""Checking what a note says about code against a checkout."""
