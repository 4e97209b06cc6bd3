"""Each host's session logs, in one shape."""
