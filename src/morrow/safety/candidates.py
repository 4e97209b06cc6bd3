"""Reading the value that follows a label, and how much doubt each kind of place can bear."""

import re
from typing import NamedTuple

from morrow.safety import values

LONGEST_JUDGED = 256

_QUOTED = r"(\*\*|[\"'`“‘«])(?!\s|(?<=\")[,:}\]])((?:[^\n\"]|(?<=\w)\"(?=\w)){1,256}?)(?:\1|[”’»])(?!\w)"
# Chinese, Japanese and Korean text goes on without a space.
_BARE = r"(?:[^\s\"'`\u3000-\u9fff\uac00-\ud7a3\uff00-\uffef]|(?<=\w)['`\"](?=\w\w))"
# As ODBC quotes. Braces around a plain name are a template's.
_BRACED = r"(?<==)\{(?=[^}]{0,80}\d)([^\s{}\"]{6,80})\}(?=;|\"|$)"
_NEXT_FIELD = r"</|[;&][A-Za-z_]{2,20}="
_CAMEL_CASE = r"[A-Za-z]+\d{0,3}(?:[A-Z][a-z]{2,}\d{0,3})+"
_SLUG = r"[a-z0-9]+(?:[-_./:][a-z0-9]+)+"
_COMMIT_TICKET_OR_NUMBER = (
    r"[0-9a-f]{7,12}|[0-9a-f]{40}|[A-Z]+-\d+|v?\d+(?:\.\w+)+|[#~<>≥]?[\d.,]+\w{0,3}|\W+"
)
_LINK_OR_ASSIGNMENT = r"\]\(|\[\[|^(?:[A-Z\d_]{3,}|[a-z_-]{3,})="


class Suspect(NamedTuple):
    """`text` is as much of the value as is judged; `start` and `end` span all of it."""

    text: str
    start: int
    end: int
    quote: str = ""
    ends_sentence: bool = False


def read(text: str, start: int, ends_at: str) -> Suspect:
    """The quoted or bare value at `start`, without the punctuation of the sentence or code around it."""
    if quoted := re.compile(_QUOTED).match(text, start):
        inner = quoted[2].strip("`")
        start = text.index(inner, quoted.start(2))
        return Suspect(inner, start, start + len(inner), quoted[1])
    if braced := re.compile(_BRACED).match(text, start):
        return Suspect(braced[1], *braced.span(1), "{")
    bare = re.compile(f"{_BARE}{{0,{LONGEST_JUDGED}}}+").match(text, start)
    word = bare[0] if bare else ""
    if ends_at == "@":
        word = word[: word.rfind("@", 0, (word + "/").find("/", word.find("@")))]
    else:
        word = re.split(_NEXT_FIELD + (f"|{ends_at}" if ends_at else ""), word, maxsplit=1)[0]
        word = word if len(word) == LONGEST_JUDGED else word.rstrip(".,;:)]}?\\")
    end = start + len(word)
    ends_sentence = re.match(r'[.;]?(?:$|[\n"])|[.;] ', text[end : end + 2]) is not None
    return Suspect(word, start, end, ends_sentence=ends_sentence)


def in_cell(written: str, start: int) -> Suspect:
    """All of a table's cell or of a line, without the marks around it and a remark after it."""
    written = re.sub(r" \([^()]*\)$", "", written[: LONGEST_JUDGED * 2])
    wrapped = re.match(r"((?:\*\*|[`\"'“]){1,3})(.+?)(?:\*\*|[`\"'”]){1,3}(?:[,}\]].*)?$", written)
    opening, text = wrapped.groups() if wrapped else ("", written)
    # The line may be the last of a JSON string, whose quote must stay.
    text = re.split(r'(?<!\w)"|"(?!\w)|</', text, maxsplit=1)[0]
    start += len(opening)
    return Suspect(text, start, start + len(text), opening[:1], ends_sentence=True)


def true_end(candidate: Suspect, text: str) -> int:
    """Where a value ends that was too long to judge whole."""
    rest = len(candidate.text) == LONGEST_JUDGED and re.compile(f"{_BARE}++").match(text, candidate.end)
    return rest.end() if rest else candidate.end


def anything(candidate: Suspect) -> bool:
    """Where nothing but a secret can stand, as after `PGPASSWORD=`."""
    return len(candidate.text) > 3 and values.is_literal(candidate.text)


def chosen(candidate: Suspect) -> bool:
    return " " not in candidate.text and values.looks_chosen(candidate.text)


def clearly_chosen(candidate: Suspect) -> bool:
    """Where any word could follow, so terms such as "2FA-enabled" and "feature-12" must pass."""
    return chosen(candidate) and not re.fullmatch(r"\w+-[a-z]{4,}|[a-z-]+-\d+|[A-Z]+\d+", candidate.text)


def unmistakable(candidate: Suspect) -> bool:
    """Whether it is a secret even far from its label, where a version, a commit or a name could stand as well."""
    text = candidate.text
    is_other = re.fullmatch(f"{_SLUG}|{_COMMIT_TICKET_OR_NUMBER}", text) or re.search(
        _LINK_OR_ASSIGNMENT, text
    )
    return not is_other and clearly_chosen(candidate)


def alone(candidate: Suspect) -> bool:
    """A whole cell or value under the name of a password. Several words joined by dashes are a passphrase."""
    is_passphrase = re.fullmatch(r"[a-z]{3,}(?:-[a-z]{3,}){3,}|\d{6,}", candidate.text)
    is_word = candidate.text.islower() and values.is_odd_word(candidate.text)
    return chosen(candidate) or is_word or bool(is_passphrase and values.could_be_chosen(candidate.text))


def word_or_chosen(candidate: Suspect) -> bool:
    """Where the words on both sides say that a password stands between them, so a plain word counts too."""
    return values.is_odd_word(candidate.text) or clearly_chosen(candidate)


def strong(candidate: Suspect) -> bool:
    """Where nothing says "password", so it must have all that a sign-up form asks for."""
    has_all = all(re.search(kind, candidate.text) for kind in ("[a-z]", "[A-Z]", r"\d", "[!#$%&*@^]"))
    return has_all and unmistakable(candidate)


def stated(candidate: Suspect) -> bool:
    """After "the password is": plain words count too, when they are quoted or the sentence ends."""
    text = candidate.text
    if candidate.quote or candidate.ends_sentence or text.isdigit() or text.count("-") > 1:
        return values.could_be_chosen(text)
    return chosen(candidate)


def assigned(candidate: Suspect) -> bool:
    """After `password =`: as stated, but a label with spaces or a variable in camel case is not one."""
    text = candidate.text
    is_plain = candidate.quote in {'"', "'"} or text.isdigit() or (text.islower() and not candidate.quote)
    return " " not in text and (stated(candidate) if is_plain else chosen(candidate))


def argument(candidate: Suspect) -> bool:
    """After a program's option for a password, where the command may go on."""
    return assigned(candidate) or (candidate.text.islower() and values.is_odd_word(candidate.text))


def number(candidate: Suspect) -> bool:
    return candidate.text.isdigit() and len(candidate.text) > 3


def generated(candidate: Suspect) -> bool:
    return values.looks_random(candidate.text)


def generated_and_no_identifier(candidate: Suspect) -> bool:
    return generated(candidate) and not values.is_identifier(candidate.text)


def generated_or_chosen(candidate: Suspect) -> bool:
    """After `CLIENT_SECRET=`: also a shorter or made-up value, unless it reads as the name of something."""
    text = candidate.text
    is_name = re.fullmatch(f"{_CAMEL_CASE}|{_SLUG}", text)
    return generated(candidate) or (len(text) > 9 and not is_name and chosen(candidate))


def encoded(candidate: Suspect) -> bool:
    return generated(candidate) or (candidate.text.endswith("=") and chosen(candidate))
