"""One lasting memory for coding agents."""
