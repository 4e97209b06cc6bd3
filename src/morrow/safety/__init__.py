"""The screen: secrets, home folders and flagged text."""
