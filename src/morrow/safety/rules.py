"""Morrow's own rules: secrets that are given away by what stands next to them, or by a well-known prefix.

A rule runs, and is compiled, only when one of its cues is in the text.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from morrow.safety import candidates, values
from morrow.safety.candidates import Suspect
from morrow.safety.connections import before_hosts
from morrow.safety.cues import CuedText, CueWords
from morrow.safety.labels import LABELS, labelled_lines
from morrow.safety.patterns import SecretPattern
from morrow.safety.patterns.commands import COMMANDS, FILES, URLS
from morrow.safety.patterns.keys import KEYS
from morrow.safety.patterns.passwords import PASSPHRASE, PASSWORDS


class SecretSpan(NamedTuple):
    start: int
    end: int
    kind: str


_RULES = {
    "password in a URL": URLS,
    "password in a command": COMMANDS,
    "password": PASSWORDS,
    "password in a credentials file": FILES,
    "key or token": KEYS,
}

# The rule set insists on each vendor's exact length, and on a partner for some keys. A key that was cut
# short, or whose format has moved on, is still a secret.
_PREFIXES = (
    *("sk-", "sk_", "rk_live_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox"),
    *("xapp-", "AKIA", "ASIA", "AIza", "hf_", "npm_", "pypi-", "whsec_", "gsk_", "xai-", "ya29.", "SG."),
    *("dop_v1_", "eyJ"),
)
_CUES = CueWords(
    [
        *map(str.lower, _PREFIXES),
        *LABELS,
        *(cue for rules in _RULES.values() for rule in rules for cue in rule.cues),
    ]
)
# .htpasswd and /etc/shadow. A hash can be cracked at leisure.
_PASSWORD_HASH = r":(\$(?:apr1|[156y]|2[aby])\$[\w./$]{24,}+|\{SHA\}[\w+/]{27}=)"
_OWN_TOKEN = r"morrow_[0-9a-f]{10}_[0-9a-f]{16,}+"
# "Never commit the token: …" and "the commit bot's token is …" name no commit.
_NAMES_COMMIT = (
    r"(?:^|[\n.;] ?|- )(?:the )?(?:commit|revision) (?:that|which|where|for) (?:[\w'-]+ ){1,8}?"
    r"(?:token|secret|key)(?: is| was|:) `?$|(?:in|by|at|of) (?:the )?commit: `?$"
)
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----\s*+(?:[\w-]{1,20}: [^\n\"]{1,80}\s++){0,4}"
    r"[A-Za-z0-9+/]{20,}+=*+(?>(?:[\s>]++(?:[A-Za-z0-9+/=]{20,}+|[A-Za-z0-9+/=]++(?=\s++[-=])))*)"
    r"(?:\s*+-----END [A-Z0-9 ]{1,50}-----|\n[A-Za-z0-9+/]{8,})?"
)


def find_by_rules(text: str) -> Iterator[SecretSpan]:
    """Every secret that a rule sees in `text`; hits may overlap."""
    # Offsets must hold, and the dotted capital I is the one letter that grows in lower case.
    lowered = text.replace("İ", "i").lower()
    places = CuedText(_CUES, lowered)
    cued = places.words
    for kind, rules in _RULES.items():
        for rule in rules:
            if not cued.isdisjoint(rule.cues):
                lead = re.compile(rule.lead)
                searched = text if rule.cased else lowered
                spans = (places.lines_around if rule.in_line else places.spans_around)(rule.cues)
                leads = (m for span in spans for m in lead.finditer(searched, *span))
                yield from (SecretSpan(*span, kind) for span in _apply(rule, text, leads))
    for span in places.lines_around(("passw", "passphrase")):
        phrases = re.compile(PASSPHRASE).finditer(lowered, *span)
        yield from (
            SecretSpan(*m.span(1), "passphrase") for m in phrases if values.are_odd_words(m[1].split())
        )
    if "@" in text:
        yield from (SecretSpan(*span, "password in a connection string") for span in before_hosts(text))
    if ":$" in text or ":{SHA}" in text:
        yield from (
            SecretSpan(*match.span(1), "password hash") for match in re.finditer(_PASSWORD_HASH, text)
        )
    if lines := labelled_lines(lowered, cued.intersection(LABELS)):
        yield from _labelled_elsewhere(text, lowered, lines)
    for prefix in _PREFIXES:
        if prefix.lower() in cued:
            yield from _prefixed(prefix, text)
    if "morrow_" in text:
        yield from (SecretSpan(*match.span(), "Morrow token") for match in re.finditer(_OWN_TOKEN, text))
    if "PRIVATE KEY" in text:
        yield from (SecretSpan(*match.span(), "private key") for match in re.finditer(_PRIVATE_KEY, text))


def _apply(rule: SecretPattern, text: str, leads: Iterable[re.Match[str]]) -> Iterator[tuple[int, int]]:
    covered = 0
    for lead in leads:
        if lead.end() < covered:
            continue
        candidate = candidates.read(text, lead.end(), rule.ends_at)
        if rule.accepts(candidate) and not _is_commit(candidate, text):
            covered = candidates.true_end(candidate, text)
            yield candidate.start, covered


def _labelled_elsewhere(text: str, lowered: str, lines: list[tuple[int, int]]) -> Iterator[SecretSpan]:
    from morrow.safety import nearby, tables

    found = [
        *tables.in_tables(text, lines),
        *nearby.on_other_lines(text, lines),
        *nearby.in_pairs(text, lines),
    ]
    if "<tr" in lowered:
        found += tables.in_html_tables(text)
    if "insert " in lowered:
        found += tables.in_inserts(text)
    for value in found:
        is_code = value.text.endswith(("(", "[", "{"))
        if not is_code and not _is_commit(value, text):
            yield SecretSpan(value.start, candidates.true_end(value, text), "labelled password or key")


def _is_commit(candidate: Suspect, text: str) -> bool:
    """A full hash that its sentence calls a commit, as in "the commit that fixed the token is …"."""
    if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", candidate.text):
        return False
    return re.search(_NAMES_COMMIT, text[max(candidate.start - 120, 0) : candidate.start].lower()) is not None


def _prefixed(prefix: str, text: str) -> Iterator[SecretSpan]:
    start = re.escape(prefix)
    parts = r"(?>(?:\.[\w-]{8,}+){0,2})" if prefix in {"eyJ", "SG."} else ""
    for match in re.finditer(rf"{start}(?<![A-Za-z0-9]{start})([\w-]{{16,}}+{parts})", text, re.ASCII):
        # Any JSON in base64 starts as a JSON Web Token does; only the latter has three parts.
        if prefix == "eyJ" and match[0].count(".") < 2:
            continue
        body = match[1][: candidates.LONGEST_JUDGED]
        is_aws_id = prefix in {"AKIA", "ASIA"} and re.fullmatch("[A-Z0-9]{16}", body)
        if values.looks_random(body) or (is_aws_id and not values.is_stand_in(body)):
            yield SecretSpan(*match.span(), "key or token")
