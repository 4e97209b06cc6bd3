"""Errors a caller can act on. No message ever holds a secret."""


class MorrowError(Exception):
    """A refusal or failure: the message gives the cause and `hint` the next step."""

    code = "failed"

    def __init__(self, message: str, *, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message} {self.hint}".strip()


class InvalidInput(MorrowError):
    code = "invalid_input"


class NotFound(MorrowError):
    code = "not_found"


class NameTaken(MorrowError):
    code = "name_taken"


class Stale(MorrowError):
    """The note changed since the writer read it, and the two edits overlap."""

    code = "stale"


class SecretRefused(MorrowError):
    code = "secret"


class NotAllowed(MorrowError):
    """The actor or the settings rule this out."""

    code = "not_allowed"


class Damaged(MorrowError):
    """Stored data cannot be read."""

    code = "damaged"


class NewerFormat(MorrowError):
    code = "newer_format"
