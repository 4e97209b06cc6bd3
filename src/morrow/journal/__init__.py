"""The lasting record: events, proposals and deliveries."""
