"""What checking a note found. Hooks load this."""

from typing import Literal, NamedTuple

State = Literal["holds", "moved", "changed", "gone"]


class Finding(NamedTuple):
    """`now` is where moved code is, or the file that changed code was renamed to."""

    cited: str
    state: State
    now: str = ""

    @property
    def holds(self) -> bool:
        return self.state in ("holds", "moved")

    @property
    def described(self) -> str:
        return f"{self.cited}, now {self.now}" if self.now else self.cited


class Verdict(NamedTuple):
    findings: tuple[Finding, ...] = ()
    # The branch that the note was learned on, if this checkout lacks its work.
    branch: str = ""

    @property
    def stale(self) -> bool:
        return not self.branch and not all(finding.holds for finding in self.findings)

    @property
    def warning(self) -> str:
        """A few words to deliver with the note; "" when it needs none."""
        if self.branch:
            return f"learned on unmerged branch {_short(self.branch)}"
        broken = [finding for finding in self.findings if not finding.holds]
        if not broken:
            return ""
        what = "is gone" if broken[0].state == "gone" else "has changed"
        more = f" and {len(broken) - 1} more" if broken[1:] else ""
        return f"stale: {_short(broken[0].cited)} {what}{more}"


def _short(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 70 else f"…{text[-69:]}"
