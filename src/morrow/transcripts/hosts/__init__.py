"""One reader for each way of keeping a session."""
