"""The places where a secret stands, as patterns, and the phrases that they share.

Every repeat is bounded or consumes what it passes, which keeps the time linear.
"""

from collections.abc import Callable
from typing import NamedTuple

from morrow.safety.candidates import Suspect


class SecretPattern(NamedTuple):
    """`lead` matches up to where a value starts, in lower-case text unless the rule is `cased`.

    A rule that is `in_line` reads only the lines of its cues, which pays where those are common words.
    """

    cues: tuple[str, ...]
    lead: str
    accepts: Callable[[Suspect], bool]
    cased: bool = False
    ends_at: str = ""
    in_line: bool = False


SETS = r"[\"'`*\]]{0,3}[ \t]{0,20}(?::=|=>|[:=：](?![=:]))(?:\*\*(?= ))?[ \t]{0,20}"
OF = (
    r"(?: (?:for|of|on|to|in|at|used|we|i|you)(?: \S{0,40}[^\s.,;:]){1,7}?"
    r"| \([^()\n]{1,40}\)|, [^,.\n]{1,40},)"
)
IS = (
    r"(?:(?: (?:has been |was |is |got )?(?:set|reset|changed|rotated|updated) to|'s"
    r"| (?:is|was|are|remains|stays|becomes|equals|(?:will|should|must) be))"
    r"(?: (?:now|still|just|always|currently|simply|actually))?:?| (?:->|→|—|–|-))\s{1,4}"
)
USER = r"[\"'`]?[\w.@+\\-]{0,64}"
