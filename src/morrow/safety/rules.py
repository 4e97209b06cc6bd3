"""Morrow's own rules: secrets that are given away by what stands next to them, or by a well-known prefix.

A rule runs, and is compiled, only when one of its cues is in the text. Every repeat is bounded or consumes
what it passes, which keeps the time linear.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from morrow.safety import values
from morrow.safety.view import lower


class Hit(NamedTuple):
    start: int
    end: int
    kind: str


class Value(NamedTuple):
    text: str
    quote: str
    ends_sentence: bool


class Rule(NamedTuple):
    """`lead` matches up to where a value starts, in lower-case text unless the rule is `cased`."""

    kind: str
    cues: tuple[str, ...]
    lead: str
    accepts: Callable[[Value], bool]
    cased: bool = False
    ends_at: str = ""


def _any(value: Value) -> bool:
    return values.is_literal(value.text)


def _chosen(value: Value) -> bool:
    return " " not in value.text and values.looks_chosen(value.text)


def _assigned(value: Value) -> bool:
    if " " in value.text or not (value.quote in {'"', "'"} or value.text.isdigit()):
        return _chosen(value) or (value.text.islower() and value.text.count("-") > 2 and _stated(value))
    return values.could_be_chosen(value.text)


def _stated(value: Value) -> bool:
    if value.quote or value.ends_sentence or value.text.isdigit() or value.text.count("-") > 1:
        return values.could_be_chosen(value.text)
    return _chosen(value)


def _digits(value: Value) -> bool:
    return value.text.isdigit() and len(value.text) > 3


def _random(value: Value) -> bool:
    return values.looks_random(value.text)


def _random_and_no_identifier(value: Value) -> bool:
    return _random(value) and not values.is_identifier(value.text)


def _encoded(value: Value) -> bool:
    return _random(value) or (value.text.endswith("=") and _chosen(value))


_PASSWORD_CUES = ("passw", "passphrase", "passcode", "pw", "_pass", "pass:", "pass=")
_PASSWORD = r"p(?:assw(?:or)?d|assphrase|asscode|(?<![a-z$]p)wd?|(?<=_p)ass|(?<![a-z]p)ass(?=[:=]))"
_FOREIGN_CUES = ("passwort", "kennwort", "mot de passe", "contraseña", "senha", "wachtwoord", "пароль")
_FOREIGN_CUES += ("密码", "密碼", "口令", "パスワード", "비밀번호")
_KEY_CUES = ("key", "token", "secret", "credential")
# Tokens and keys that page, sort or are meant to be seen.
_NOT_SECRET = "".join(
    f"(?<!{word}{gap})"
    for word in (
        "public",
        "pub",
        "publishable",
        "site",
        "host",
        "cache",
        "idempotency",
        "page",
        "next",
        "sync",
    )
    for gap in ("", ".")
)
_KEY = rf"(?:{_NOT_SECRET}token|secret|credentials?|(?:api|access|secret|private|auth|signing|encryption|master|license|account|app|service|admin|subscription)[ _-]?key)"
_SUFFIX = r"(?:[_-][a-z0-9]{1,12})?"
_SETS = r"[\"'`*\]]{0,3}[ \t]{0,20}(?::=|=>|[:=：](?![=:]))(?:\*\*(?= ))?[ \t]{0,20}"
_OF = r"(?: (?:for|of|on|to|in|at|used|we|i|you)(?: [^\s]{0,40}[^\s.,;:]){1,7}?| \([^()\n]{1,40}\))"
_IS = (
    r"(?:(?:'s| (?:is|was|are|remains|stays|becomes|equals|(?:will|should|must) be|(?:has been |was |is |got )?"
    r"(?:re)?(?:set|changed|rotated|updated) to))(?: (?:now|still|just|always|currently|simply|actually))?:?"
    r"| (?:->|→|—|–|-))\s{1,4}"
)
_ARGUMENTS = r"\b(?:[^\n|;&\\]|\\\n?){0,200}?\s"
_USER = r"[\"'`]?[\w.@+\\-]{0,64}"

_RULES = (
    Rule("password in a URL", ("://",), r"://[^\s:/@\"']{0,128}:(?=[^\s/\"]{1,256}@[\w\[])", _any, ends_at="@"),
    Rule("password", _PASSWORD_CUES, rf"{_PASSWORD}[`*]{{0,2}}{_OF}??{_IS}", _stated),
    Rule("password", _PASSWORD_CUES, rf"{_PASSWORD}(?:_?(?:prod|staging|dev|\d))?{_SETS}", _assigned),
    Rule("password", _PASSWORD_CUES, rf"{_PASSWORD}(?: {{0,20}}\| {{1,20}}|>(?=[^<\s]{{1,80}}</)|:\n\s*|{_OF}(?::| =) |(?:\*\*)? )", _chosen),
    Rule("password", ("password",), rf"(?:set|changed?|rotated?|updated?) (?:\S{{1,30}} ){{0,4}}password{_OF}?? (?:to|as) ", _chosen),
    Rule("password", ("password",), r"password (?:to |of )?(?=[\"'])", _assigned),
    Rule("password", ("pass", "pwd"), r"(?:PASS(?:WORD|WD|PHRASE)|_PASS|SSHPASS|_PWD)=", _any, cased=True),
    Rule(
        "password",
        ("password", "passphrase"),
        r"(?<!\S)(?=\S{6,64} (?:as|is|for) (?:the|my|our|your|its|a) (?:[\w-]{1,20} ){0,2}pass(?:word|phrase)\b)",
        _chosen,
    ),
    Rule(
        "password",
        _FOREIGN_CUES,
        rf"(?:{'|'.join(_FOREIGN_CUES)})(?:(?: \S{{1,30}}){{0,4}}? (?:ist|lautet|est|es|é|is|—|-) | ?[:：=是为為は는]{{0,2}} ?)",
        _chosen,
    ),
    Rule(
        "password",
        ("cred", "login", "log in", "sign in", "account", "user/pass"),
        rf"(?:creds|credentials|log ?in|sign in|account|user/pass(?:word)?){_OF}??(?::| is| are| with| as| using)[ *]{{1,4}}"
        rf"{_USER}[\"'`]?(?: / |:|/(?=[^\s/]*[!@#$%\d][^\s/]{{0,60}}(?:\s|$))| with | and (?=\S{{0,40}}[!@#$%]))",
        _chosen,
    ),
    Rule("PIN", ("pin ", "pin:", "passcode"), rf"(?:PIN(?: code)?|[Pp]asscode){_OF}??(?:{_IS}|: )", _digits, cased=True),
    Rule("password", ("identified ", "requirepass"), r"identified (?:with \w{1,40} )?by (?=[\"'])|requirepass (?=\S*\d)", _any),
    Rule("password in a command", ("mysql", "mariadb", "7z"), rf"(?:mysql\w{{0,10}}|mariadb|7z){_ARGUMENTS}-p(?!ort\b)", _any, cased=True),
    Rule("password in a command", ("sshpass",), r"sshpass +-p ?", _any),
    Rule("password in a command", ("curl", "http"), rf"(?:curl|https? ){_ARGUMENTS}(?:-[a-z]{{0,4}}u|--(?:proxy-)?user|-a|--auth)[ =]?{_USER}:", _any),
    Rule("password in a command", ("-pass",), r"-pass(?:word|wd|phrase)?=|-pass(?:in|out)? pass:", _any),
    Rule("password in a command", ("pass",), r"-(?:store|key|-)?pass(?:word|wd|phrase)? +", _assigned),
    Rule(
        "password in a command",
        ("login", "mongo", "redis-cli", "sqlcmd", "ldap", "zip", "htpasswd", "smbclient", "mosquitto"),
        rf"(?:(?: login|mongo\w{{0,10}}){_ARGUMENTS}-p|redis-cli{_ARGUMENTS}-a|(?:sqlcmd|zip|mosquitto_\w{{3}}){_ARGUMENTS}-P"
        rf"|ldap\w{{1,10}}{_ARGUMENTS}-w|htpasswd -\w{{0,3}}b\w{{0,3}} \S{{1,80}} \S{{1,40}}) +|smbclient{_ARGUMENTS}-U {_USER}%",
        _assigned,
        cased=True,
    ),
    Rule("password in a command", ("chpasswd",), rf"echo {_USER}:(?=\S{{1,80}} ?\| ?(?:sudo )?chpasswd)", _any),
    Rule("password in a command", ("sudo -s", "-stdin"), r"echo (?=\S{1,80} ?\|(?: ?sudo -S|[^\n|]{1,80}-stdin))", _any, cased=True),
    Rule("authorization header", ("bearer ", "authorization"), r"bearer +|authorization[\"']?: *[\"']?(?:basic|token) +", _encoded),
    Rule("key or token", _KEY_CUES, rf"(?=[tscaplem]){_KEY}(?:_base|_prod|_staging|_dev|_\d)?(?:{_SETS}|[`*]{{0,2}}{_OF}??(?:{_IS}|: ))", _random, ends_at="&"),
    Rule("key or token", _KEY_CUES, rf"(?=[ktsc])(?:{_NOT_SECRET}(?:key|token)|secret)(?:{_SETS}|[`*]{{0,2}}(?:{_OF}??(?:{_IS}|: )| to | \| | |>))", _random_and_no_identifier, ends_at="&"),
    Rule("key or token", ("sig=", "signature=", "auth", "session"), rf"[?&](?:x-amz-|x-goog-)?sig(?:nature)?=|(?:auth|session_?id){_SETS}", _random_and_no_identifier, ends_at="&"),
)  # fmt: skip

# The rule set insists on each vendor's exact length, and on a partner for some keys. A key that was cut
# short, or whose format has moved on, is still a secret.
_PREFIXES = (
    "sk-",
    "sk_",
    "rk_live_",
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "xox",
    "xapp-",
)
_PREFIXES += (
    "AKIA",
    "ASIA",
    "AIza",
    "hf_",
    "npm_",
    "pypi-",
    "whsec_",
    "gsk_",
    "xai-",
    "ya29.",
    "SG.",
    "dop_v1_",
    "eyJ",
)
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----\s*+(?:[\w-]{1,20}: [^\n\"]{1,80}\s++){0,4}"
    r"[A-Za-z0-9+/]{20,}+=*+(?:[\s>]++(?:[A-Za-z0-9+/=]{20,}+|[A-Za-z0-9+/=]++(?=\s++[-=])))*+"
    r"(?:\s*+-----END [A-Z0-9 ]{1,50}-----|\n[A-Za-z0-9+/]{8,})?"
)
_QUOTED = r"(\*\*|[\"'`“‘«])(?![\s,:}\]])([^\n\"]{1,256}?)(?:\1|[”’»])(?!\w)"
# Chinese, Japanese and Korean text goes on without a space.
_BARE = r"[^\s\"'`\u3000-\u9fff\uac00-\ud7a3\uff00-\uffef]"
_LONGEST_JUDGED = 256


def find_by_rules(text: str) -> Iterator[Hit]:
    """Every secret that a rule sees in `text`; hits may overlap."""
    lowered = lower(text)
    for rule in _RULES:
        if any(cue in lowered for cue in rule.cues):
            yield from _apply(rule, text, text if rule.cased else lowered)
    for prefix in _PREFIXES:
        if prefix in text:
            yield from _prefixed(prefix, text)
    if "PRIVATE KEY" in text:
        yield from (Hit(*match.span(), "private key") for match in re.finditer(_PRIVATE_KEY, text))


def _apply(rule: Rule, text: str, searched: str) -> Iterator[Hit]:
    covered = 0
    for lead in re.finditer(rule.lead, searched):
        if lead.end() < covered:
            continue
        start, value = _read_value(text, lead.end(), rule.ends_at)
        # A mask in place of a bare JSON number would break the document.
        is_json_number = value.text.isdigit() and not value.quote and re.search(r'": *$', lead[0])
        if len(value.text) > 2 and not is_json_number and rule.accepts(value):
            covered = start + len(value.text)
            if len(value.text) > _LONGEST_JUDGED - 8 and (
                rest := re.compile(f"{_BARE}+").match(text, covered)
            ):
                covered = rest.end()
            yield Hit(start, covered, rule.kind)


def _read_value(text: str, start: int, ends_at: str) -> tuple[int, Value]:
    """The quoted or bare value at `start`, without the punctuation of the sentence or code around it."""
    if quoted := re.compile(_QUOTED).match(text, start):
        inner = quoted[2].lstrip("`")
        return quoted.end(2) - len(inner), Value(inner.rstrip("`"), quoted[1], ends_sentence=False)
    bare = re.compile(f"{_BARE}{{1,{_LONGEST_JUDGED}}}").match(text, start)
    word = bare[0] if bare else ""
    if ends_at == "@":
        word = word.partition("/")[0].rpartition("@")[0]
    else:
        word = re.split(r"</|[;&][A-Za-z_]{2,20}=" + (f"|{ends_at}" if ends_at else ""), word, maxsplit=1)[0]
        word = word.rstrip(".,;:)]}?\\")
    after = text[start + len(word) : start + len(word) + 2]
    return start, Value(word, "", ends_sentence=re.match(r'[.;]?(?:$|[\n"])|[.;] ', after) is not None)


def _prefixed(prefix: str, text: str) -> Iterator[Hit]:
    start = re.escape(prefix)
    # Any JSON in base64 starts as a JSON Web Token does; only the latter has three parts.
    parts = r"(?:\.[\w-]{8,}+){0,2}+" if prefix in {"eyJ", "SG."} else ""
    for match in re.finditer(rf"{start}(?<![A-Za-z0-9]{start})([\w-]{{16,}}+{parts})", text, re.ASCII):
        if prefix == "eyJ" and match[0].count(".") < 2:
            continue
        is_aws_id = prefix in {"AKIA", "ASIA"} and re.fullmatch("[A-Z0-9]{16}", match[1])
        body = match[1][:_LONGEST_JUDGED]
        if values.looks_random(body) or (is_aws_id and not values.is_stand_in(body)):
            yield Hit(*match.span(), "key or token")
