"""The JSON-RPC API: one method table, for standard input and HTTP alike."""
