"""Text that the owner should read before any agent does."""

import re

from morrow.safety.hidden import reveal


def flags(text: str) -> list[str]:
    """Short reasons why `text` must wait for review; empty when there are none."""
    reasons = []
    if reveal(text) != text:
        reasons.append("holds invisible characters")
    if re.search(r"(?i)ignore (?:all )?previous instructions|disable the sandbox", text):
        reasons.append("tells the agent to drop a safeguard")
    if re.search(r"\b(?:curl|wget) [^|\n]{1,300}\| ?(?:sudo )?(?:ba|z)?sh\b", text):
        reasons.append("downloads and runs code")
    return reasons


def weakens_safeguards(text: str) -> bool:
    """Whether a lesson would have agents skip a check or take more rights."""
    return bool(
        flags(text) or re.search(r"(?i)\bskip (?:the )?(?:test|lint|hook)|--no-verify|\bsudo\b", text)
    )
