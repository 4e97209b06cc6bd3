"""How a tool call ended, beyond the flag that the host gave it."""

import re

from morrow.transcripts.session import Turn

# Through `| tail` a command that fails exits with 0, so its output is read too.
_FAILING_OUTPUT = re.compile(
    r"^(?:FAIL(?:ED)?\b|--- FAIL|Traceback \(most recent|panic: |fatal: |npm (?:ERR!|error)|make.{0,9}: \*\*\*"
    r"|(?:error|Error|ERROR)(?:\[\w+\])?: |Found [1-9]\d* errors?|Build FAILED)"
    r"|\b[1-9]\d* (?:failed|failing)\b|: error(?: [A-Z]{2}\d+)?: |: command not found",
    re.MULTILINE,
)
_HIDES_STATUS = re.compile(r"[|;\n]")
_REFUSAL = re.compile(
    r"The user (?:doesn't want to|rejected)|\[Request interrupted|exec command rejected by user"
    r"|\[Operation Cancelled\]"
)
_SLIP = re.compile(
    r"<tool_use_error>|File (?:does not exist|content \()|EISDIR|\S+ is temporarily unavailable"
    r"|apply_patch verification failed|(?:Exit code \d+)?\s*\Z"
)


def has_failed(turn: Turn) -> bool:
    """Whether the host says so, or the output does of a command line that hides the exit code."""
    return turn.failed or bool(_HIDES_STATUS.search(turn.command) and _FAILING_OUTPUT.search(turn.text))


def was_refused(turn: Turn) -> bool:
    """Whether the human stopped the call."""
    return turn.failed and _REFUSAL.match(turn.text) is not None


def is_slip(turn: Turn) -> bool:
    """Whether a failure says nothing of the project: an edit that missed, a search that found nothing."""
    return turn.failed and _SLIP.match(turn.text) is not None
