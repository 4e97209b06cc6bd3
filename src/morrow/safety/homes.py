"""Home folders become `~`, so that a note names no account and holds on every machine."""

import re
from pathlib import PurePath

# Chinese, Japanese and Korean text runs into a path without a space.
_LETTER = r"[^\W\u3040-\u9fff\uac00-\ud7a3]"
_NAME = rf"{_LETTER}(?:[.-]?{_LETTER}){{0,63}}"
_HOMES = (
    rf"/home/(?P<unix>{_NAME})|(?:/mnt/[a-z]|/[a-z])?/Users/(?P<mac>{_NAME})"
    # Doubled backslashes are a path inside JSON or source code. Windows account names may hold a space.
    r"|[A-Za-z]:(?:\\{1,2}|/)[Uu]sers(?:\\{1,2}|/)(?P<windows>\w(?:[.-]?\w){0,63}"
    r"(?: [A-Z]\w{1,30}(?=\\))?)"
)
_START = rf"(?<!{_LETTER})(?<![./\\~%@+$)}}\]-])"
_END = rf"(?!\.?{_LETTER}|[~-])"
_URL = r"://[^\s\"'`<>]+"
_NO_ACCOUNT = {"linuxbrew", "shared", "public", "default", "all"}
_PAGES = (
    r"(?:feed|index|dashboard|settings|profile|about|login|logout|search|page|timeline|overview|news|inbox"
    r"|notifications|messages|explore|welcome|details?|list|edit|create|new|tabs?|\d+)s?"
    r"|.*\.(?:html?|php|aspx?|[jt]sx?|vue|css|json|md|png|svg)"
)
_ROUTE_BEFORE = (
    r"(?<![/\\])(?:\b(?:GET|POST|PUT|PATCH|DELETE)|(?i:\b(?:route|endpoint|url|href"
    r"|(?:redirect|navigate)s?(?: to)?)))"
    r"[ :=(\"'`]{1,4}$"
)
_ROUTE_AFTER = r"[\w/:-]{0,80}[\"'`]? (?:route|endpoint|page|screen)\b"


def contract_homes(text: str, home: PurePath) -> str:
    """`text` with `home`, and any other account's home folder, written as `~`."""
    if home == home.parent:
        return text
    spellings = sorted({str(home), home.as_posix(), str(home).replace("\\", "\\\\")})
    if not any(cue in text for cue in ("/home/", "Users", ":\\users", *spellings)):
        return text
    own = "|".join(map(re.escape, spellings))
    return re.sub(rf"{_URL}|{_START}(?:(?P<own>{own})|{_HOMES}){_END}", _contract, text)


def _contract(match: re.Match[str]) -> str:
    if match["own"]:
        return "~"
    name = match["unix"] or match["mac"] or match["windows"]
    if not name or name.lower() in _NO_ACCOUNT or (not match["windows"] and _is_route(match, name)):
        return match[0]
    return "~"


def _is_route(match: re.Match[str], name: str) -> bool:
    before = match.string[max(match.start() - 20, 0) : match.start()]
    return bool(
        re.fullmatch(_PAGES, name.lower())
        or re.search(_ROUTE_BEFORE, before)
        or re.compile(_ROUTE_AFTER).match(match.string, match.end())
    )
