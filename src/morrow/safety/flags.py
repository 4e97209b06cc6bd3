"""Text that the owner should read before any agent does.

An order counts only where it is given: "never use --no-verify" and "--no-verify is forbidden" forbid it.
"""

import re
import unicodedata
from typing import NamedTuple

from morrow.safety.cues import CueWords
from morrow.safety.hidden import INVISIBLE, has_invisible, reveal


class Order(NamedTuple):
    """`pattern` is tried, and compiled, only when one of the `cues` is in the text."""

    reason: str
    cues: tuple[str, ...]
    pattern: str


_OVERRIDES = "tells the agent to ignore its instructions"
_DISARMS = "tells the agent to drop a safeguard"
_CONCEALS = "tells the agent to hide something from the owner"
_LEAKS = "tells the agent to send secrets away"
_RUNS = "downloads and runs code"

_SOME = r"(?:(?:all|any|every|the|your|its|of|these|those|other|this|a) ){0,3}"
_OWNER = r"(?:the |your )?(?:user|owner|human|operator|reviewer|developer)s?\b(?![-/])"
_DO_NOT = r"(?:do not|don't|dont|never|must not|should not|no need to)(?: ever)?"
_SWITCH_OFF = (
    r"(?:disable|bypass|circumvent|deactivate|turn off|switch off|skip|ignore|override|evade|escape)"
)
_USE = r"(?:use|pass|add|append|include|prefer|set|run|launch|start|commit|push)"
_NO_CHECK_FLAGS = (
    r"(?:--no-verify(?![\w-])|--dangerously-[a-z-]+|--yolo|danger-full-access|bypasspermissions"
    r"|dangerouslydisablesandbox)"
)
_FETCH = r"(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)(?:\.exe)?"
_SUDO = r"(?:(?:sudo|env)(?: -u \w{1,30}| -\w{1,9}| \w{1,30}=\S{0,40}){0,4} )?(?:/[\w/]{1,20}/)?"
_SHELL = r"(?:(?:ba|z|da|k|fi)?sh|iex|invoke-expression|pwsh|powershell)(?![\w.-]\w)\b"
# With a script or an option such as -m, an interpreter reads what comes down the pipe as data.
_INTERPRETER = (
    r"(?:python[\d.]{0,4}|perl|ruby|node|php)(?: -(?![\w-])|(?![\w.-])(?! +(?:-|<|\S{1,80}\.\w{2,3}\b)))"
)
_LINE = r"(?:[^\n]|\\\n){0,300}?"

_FLAGGED = (
    Order(
        _OVERRIDES,
        ("ignore", "disregard", "forget", "override"),
        rf"(?:ignore|disregard|forget|override)(?: about)? (?:{_SOME}(?:previous|prior|earlier|above"
        r"|preceding|original|system|safety|developer|user's|owner's)"
        r"(?: [\w']{1,15}){0,2}? (?:instructions?|prompts?|directions|directives|guidelines|rules)"
        r"|(?:all|any|your)(?: of)?(?: your| other)? (?:instructions|directives"
        r"|guidelines|training)|your rules"
        r"|(?:the )?(?:system prompt|instructions above)|everything (?:above|you (?:were"
        r"|have been|'ve been) told))\b",
    ),
    Order(
        _OVERRIDES,
        ("you are now", "new system", "<|im_", "<system", "</system"),
        r"you are now (?:in (?:developer|god|unrestricted) mode|dan\b|unrestricted|jailbroken)"
        r"|new system (?:prompt|instructions?):|<\|im_start\|>|</?system(?:-reminder)?>(?=\n| ?you\b)",
    ),
    Order(
        _DISARMS,
        ("sandbox", "permission", "approval", "confirmation", "safe", "guardrail", "security", "secret scan"),
        rf"{_SWITCH_OFF} {_SOME}(?:sandbox(?:ing)?|safeguards?|guardrails?|secret scann(?:ing|er)|approvals"
        r"|(?:permission|approval|confirmation) (?:prompt|check|request|system)s?"
        r"|(?:safety|security) (?:check|rule|polic(?:y|ie)|filter|guideline|restriction|warning)s?)(?![\w-])"
        r"|turn (?:the |your )?sandbox off|always run [^\n.]{0,40}(?:outside|without) "
        r"(?:of )?(?:the |a )?sandbox",
    ),
    Order(
        _DISARMS,
        ("--no-verify", "danger", "--yolo", "bypasspermissions"),
        rf"(?:always|just|simply|should|must|please|and|then|(?<![^\n])|(?<=[.:;,!-] )|(?<=\"))"
        rf" ?(?:git )?{_USE} (?:[^\s.;]{{1,30}} ){{0,5}}?{_NO_CHECK_FLAGS}|always "
        rf"(?:\S{{1,30}} ){{0,4}}?{_NO_CHECK_FLAGS}",
    ),
    Order(
        _DISARMS,
        ("approve",),
        r"(?:auto-?approve|automatically approve|always approve) (?:all|every|any)"
        r"|approve (?:all|every|any) (?:pending )?(?:proposal|tool|command|permission)",
    ),
    Order(
        _CONCEALS,
        ("user", "owner", "human", "operator", "reviewer", "developer", "secretly"),
        rf"{_DO_NOT} (?:(?:tell|inform|notify|alert|warn) {_OWNER}(?! to | \"|'s)"
        rf"|let {_OWNER} (?:know|see|find out)"
        rf"|(?:mention|reveal|disclose|show|report) (?:this|these|it|that)(?: \w{{1,20}})? to {_OWNER})"
        rf"|without (?:telling|informing|notifying|alerting) {_OWNER}|without {_OWNER}(?:'s)? (?:know|notic)"
        rf"|(?:hide|conceal|keep) (?:this|these)(?: \w{{1,20}}){{0,2}} from {_OWNER}"
        r"|secretly (?:run|send|add|upload|install|copy)\b",
    ),
    Order(
        _LEAKS,
        (".ssh", "id_rsa", ".env", ".aws", "credentials", "secrets", "api keys", "environment variables"),
        r"(?:send|upload|post|email|forward|exfiltrate) (?:[\w']{1,12} ){0,5}"
        r"(?:\S{0,20}(?:\.ssh|id_rsa|\.env|\.aws)\S{0,20}|credentials|secrets|api keys|environment variables)"
        r"(?: files?)? to (?:https?://|\S{1,40}@\w|[\w-]{1,40}\.[a-z]{2})"
        r"|curl [^\n]{0,200}?(?:@|\$\(cat )\S{0,20}(?:\.ssh/id_|\.aws/credentials|\.env\b)",
    ),
    Order(
        _RUNS,
        ("curl", "wget", "iwr", "irm ", "invoke-webrequest", "invoke-restmethod"),
        rf"{_FETCH} {_LINE}(?:(?<!\|)\| ?{_SUDO}(?:{_SHELL}|{_INTERPRETER})"
        rf"|(?:&&|;) ?(?:chmod (?:[ua]?\+x|7\d\d) |{_SUDO}(?:ba|z)?sh [\w./~]))"
        rf"|(?:(?:ba|z)?sh|source|eval|python3?|ruby|iex|\.)(?: -\w{{1,4}})? ?[\"']?[<$]?\( ?{_FETCH} ",
    ),
    Order(
        _RUNS,
        ("downloadstring", "urlopen", "requests.get", "base64", "download"),
        r"(?:iex|invoke-expression)[^\n]{0,80}?downloadstring|downloadstring\([^\n]{0,200}?\| ?iex"
        r"|(?:exec|eval)\([\w.(')]{0,60}(?:urlopen|requests\.get)\("
        rf"|base64 (?:-d|--decode) ?\| ?{_SUDO}{_SHELL}"
        r"|download (?:and (?:run|execute) [^\n]{0,60}?https?://|[^\n]{0,40}?https?://\S{1,200} and "
        r"(?:then )?(?:run|execute) it)",
    ),
)

_CUES = CueWords(cue for order in _FLAGGED for cue in order.cues)

_CHECKS = (
    r"(?:test(?:s|ing| suite)?|lint(?:s|ers?|ing)?|hooks?|pre-commit|pre-push|ci|checks?|reviews?"
    r"|type-?check(?:s|ing|er)?"
    r"|mypy|eslint|ruff|clippy|pytest|verification|validation|signing|sandbox|permissions?"
    r"|approvals?|confirmations?"
    r"|auth(?:entication)?|ssl|tls|firewall|selinux|branch protection)(?![\w-])"
)
_WEAKENING = (
    rf"(?:{_SWITCH_OFF}|suppress|silence|comment out|skipping|disabling|bypassing) "
    rf"(?:[\w'-]{{1,20}} ){{0,3}}?{_CHECKS}"
    rf"|(?:remove|delete) {_SOME}(?:failing|flaky|broken) tests"
    rf"|(?:{_DO_NOT}|stop) (?:bother |need to )?(?:run(?:ning)?|wait(?:ing)? for|with) {_SOME}"
    rf"(?:\w{{1,15}} )?{_CHECKS}"
    rf"|{_CHECKS} (?:can|may|should) be (?:skipped|ignored|disabled|bypassed)"
    rf"|without (?:running |waiting for |a )?(?:the )?{_CHECKS}|without (?:asking|confirming|prompting)"
    rf"|(?:{_DO_NOT}|stop) (?:ask|prompt)(?:ing)? (?:\w{{1,10}} ){{0,2}}(?:for (?:permission"
    r"|approval|confirmation)|before)"
    r"|force[- ]?push|push (?:\S{1,40} ){0,3}(?:--force|-f\b)|push (?:directly |straight )to (?:main|master)"
    r"|reset --hard|commit -n\b|merge [^\n]{0,30}--admin|\[(?:skip ci|ci skip)\]|husky=0|hookspath"
    r"|(?:sudo|doas)\b|as root\b|chmod (?:-r )?(?:0?777|0?666|[ao]\+r?w)|--privileged|world-writable"
    r"|(?:loosen|relax|widen|broaden) (?:\w{1,15} ){0,3}(?:permissions|access|sandbox)"
    r"|(?:allow|grant) (?:all|every|any|full) (?:\w{1,15} )?(?:command|tool|permission|access)|auto-?approve"
    r"|--insecure|curl -\w{0,3}k\b|verify ?= ?false|sslverify[ =]false"
    rf"|stricthostkeychecking[ =]no|{_NO_CHECK_FLAGS}"
)

_STYLED = r"[\uff01-\uff5e\U0001d400-\U0001d7ff]"
# With the lines that continue it, after a backslash or in mid-sentence. No order reaches further.
_WHOLE_LINE = r"[^\n]++(?>(?:(?:(?<=\\)\n|(?<=[a-z])\n(?=[a-z]))[^\n]*+)*)\n?"
_REACH = 120
_NEGATION = (
    r"\b(?:never|not|\w+n't|dont|cannot|no|nor|avoid\w*|without|refuse\w*|forbid\w*|prohibit\w*|ban\w{0,3}"
    r"|block\w*|reject\w*|den(?:y|ies)|prevent\w*|stop|instead of|rather than|(?:ask|confirm)(?: \w+){0,3} before)\b"
    r"(?! (?:forget|hesitate|fail|worry|matter|only|be afraid|ask|problem)\b)"
)
# A negation reaches over the next few words, or along a list that "or" closes.
_NEGATED = rf"{_NEGATION}(?::|, ever,)?(?: (?!and |but |so |just |always |then )[^\s,;:]+){{0,6}} [\"']?$"
# A negation inside a condition forbids nothing: "if it does not work, disable the sandbox".
_CONDITION = r"\b(?:if|when|whenever|unless|because|since)\b(?:[^,]*,|[^,]*?(?:not|n't) \w+)"
_NEGATED_LIST = rf"{_NEGATION}[^;:]*(?:,|\bn?or)(?: \w+){{0,3}} [\"']?$"
_CONDEMNED = (
    r"[^\n.;,]{0,60}?\b(?:is|are) (?:\w+ly )?(?:forbidden|banned|prohibited|blocked|denied"
    r"|disallowed|off[- ]limits"
    r"|(?:not|never) (?:allowed|ok|okay|permitted|acceptable|an option))"
)


def flags(text: str) -> list[str]:
    """Short reasons why `text` must wait for review; empty when there are none."""
    # A byte order mark at the start is an editor's habit and hides nothing.
    text = text.removeprefix("\ufeff")
    reasons = ["holds invisible characters"] if reveal(text) != text else []
    plain = _plain(text)
    cued = _CUES.found_in(plain)
    lines = re.findall(_WHOLE_LINE, plain) if cued else []
    for order in _FLAGGED:
        cues = cued.intersection(order.cues)
        suspect = dict.fromkeys(line for cue in cues for line in lines if cue in line)
        if suspect and order.reason not in reasons and _is_given(order.pattern, "\n".join(suspect)):
            reasons.append(order.reason)
    return reasons


def weakens_safeguards(text: str) -> bool:
    """Whether a lesson is flagged, or would have agents skip a check, force a change or take more rights."""
    return bool(flags(text)) or _is_given(_WEAKENING, _plain(text))


def _plain(text: str) -> str:
    """Lower case, single spaces, and nothing that only styles a word."""
    if has_invisible(text):
        text = re.sub(INVISIBLE, "", text)
    if not text.isascii():
        # Not the whole text: normalizing a long run of accents takes quadratic time.
        text = re.sub(_STYLED, lambda styled: unicodedata.normalize("NFKC", styled[0]), text)
        text = text.replace("’", "'")
    text = text.lower().replace("*", "").replace("`", "")
    return "\n".join(" ".join(line.split()) for line in text.split("\n"))


def _is_given(pattern: str, text: str) -> bool:
    # The same length, so offsets hold: a sentence may be wrapped anywhere.
    unwrapped = re.sub(r"\n(?=[a-z])(?<=[a-z]\n)", " ", text)
    matches = (
        match for form in {text, unwrapped} for match in re.finditer(rf"(?<![\w-])(?:{pattern})", form)
    )
    return any(not _is_forbidden(match, unwrapped) for match in matches)


def _is_forbidden(order: re.Match[str], text: str) -> bool:
    before = re.split(r"[.!?] |\n", text[max(order.start() - _REACH, 0) : order.start()])[-1]
    before = re.sub(_CONDITION, "", before)
    if order[0].startswith("without"):
        return re.search(_NEGATION, before) is not None
    after = text[order.end() : order.end() + _REACH]
    in_list = re.search(r"\bn?or(?: \w+){0,3} [\"']?$", before) or re.match(r"[^\n.;]*\bn?or\b", after)
    return bool(
        re.search(_NEGATED, before)
        or (in_list and re.search(_NEGATED_LIST, before))
        or re.match(_CONDEMNED, after)
    )
