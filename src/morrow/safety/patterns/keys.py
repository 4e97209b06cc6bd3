"""Keys and tokens after a label."""

from morrow.safety import candidates
from morrow.safety.labels import KINDS_OF_KEY, NAMED_KEYS
from morrow.safety.patterns import IS, OF, SETS, SecretPattern


def _unless_harmless(word: str) -> str:
    """`word`, but not for the keys and tokens that page, sort or are meant to be seen."""
    kinds = ("public", "pub", "publishable", "site", "host", "cache", "idempotency", "page", "next", "sync")
    return word + "".join(f"(?<!{kind}{gap}{word})" for kind in kinds for gap in ("", "."))


_KEY_CUES = ("token", "secret", "credential", "_key=", *NAMED_KEYS)
_TOKEN = rf"{_unless_harmless('token')}|secret"
_KEY = _unless_harmless("key")
_API_KEY = rf"(?:{'|'.join(KINDS_OF_KEY)})[ _-]?key"
_STAGE = r"(?:_base|_prod|_staging|_dev|_\d)?"
_SAYS = rf"[`*]{{0,2}}{OF}??(?:{IS}|: )"
KEYS = (
    SecretPattern(
        ("bearer ", "authorization"),
        r"bearer +|authorization[\"']?: *[\"']?(?:basic|token) +",
        candidates.encoded,
    ),
    SecretPattern(
        _KEY_CUES,
        rf"(?:{_TOKEN}|credentials?|{_API_KEY}){_STAGE}(?:{SETS}|{_SAYS})|api[ _-]?key |_{_KEY}=",
        candidates.generated,
        ends_at="&",
        in_line=True,
    ),
    SecretPattern(
        _KEY_CUES,
        rf"(?:{_TOKEN}|{_API_KEY}){_STAGE}(?:=|{SETS}(?=[\"']))",
        candidates.generated_or_chosen,
        ends_at="&",
        in_line=True,
    ),
    SecretPattern(
        ("key", "token", "secret"),
        rf"(?:{_KEY}|{_TOKEN})(?:{SETS}|{_SAYS}| to | \| | |>)",
        candidates.generated_and_no_identifier,
        ends_at="&",
        in_line=True,
    ),
    SecretPattern(
        ("sig=", "signature=", "session=", "sessionid", *(f"auth{mark}" for mark in ":=： \t\"'`*]")),
        rf"sig(?:nature)?=|session(?:id)?=|auth{SETS}",
        candidates.generated_and_no_identifier,
        ends_at="&",
        in_line=True,
    ),
    SecretPattern(("/webhooks/", ":aa"), r"/webhooks/\d{15,22}/|\d{8}:(?=aa[\w-]{33})", candidates.generated),
    SecretPattern(
        ("akia",), r"AKIA[A-Z0-9]{16}[^\w+]{1,8}?(?=[\w+][\w+/]{39}(?!\w))", candidates.generated, cased=True
    ),
)
