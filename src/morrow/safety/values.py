"""Judging a value by its looks: a stand-in, something generated, or something a person chose."""

import re

_STAND_IN = (
    r"^(?:\$[{(]|\$(?![a-z]*\d+[a-z]+\d)\w+(?:$|[/:.\\-])|\$env:|%\w+%|%[s(]|[#@]\{"
    r"|\{[{%]|<[\w /|.:-]+(?:>|$)"
    r"|\{[\w.]*(?:\}|$)|\[[a-z_ -]*(?:\]|$)|\([a-z_ -]*(?:\)|$)|enc\[|![a-z]+$|\\[ksw]|\(?\.[*+]|\(?\[\^)"
    r"|…|\.\.\.|\*\*\*|•••|xxxx|^x+$|\$\{|(?<![a-z])your|change[_-]?(?:me|it|this)|replace[_-]?me"
    r"|example|placeholder|redacted|dummy|[_-]here$|abcdefgh|12345678901|00000000"
)
_CODE = (
    r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$"  # The name of a variable.
    r"|[A-Za-z_][A-Za-z_]*\d{0,3}(?:(?:\??\.|::|->)[A-Za-z_]+\d{0,3})*"
    r"!?[(\[<][\w.,:()\[\]<>|?*&=+-]*$"  # A call or a type.
    r"|[&*@]?[A-Za-z_]+(?:(?:\??\.|::|->)[A-Za-z_]+(?:\d|32|64|256)?)+!?$"
    r"|[a-z][a-z0-9+]*://|arn:|vault:|SHA256:|(?:~|\.\.?|[A-Z]:)[/\\]|/?"
    r"(?:[a-z_.][a-z0-9_.-]*/)+[a-z0-9_.-]*$|/[a-z]+/"
    r"|[\w./-]+\.(?:[a-z]{2,4}|yaml)(?::[\d-]+)?$|[\w.+-]+@[\w.-]+\.[a-z]{2,}$|--?[a-z][a-z-]*(?:=|$)"
)
# What examples and local defaults use, which guards nothing.
_STOCK = (
    r"(?:my|the|some|new|old|db|test|dev|user|admin|root|app|wrong|fake)?[_-]?"
    r"(?:pass(?:word|wd|phrase)?|pwd?|secret|token|key)s?"
    r"|postgres|mysql|redis|root|admin|guest|test|user(?:name)?|dev|foo|bar|true|false|null|none|nil|yes"
    r"|string|boolean|varchar|integer|object|buffer|prompt|credentials"
)
_NO_WORDS = r"(?!SHA256:|\w+://)(?=.*\d)(?=.*[A-Z])(?=.*[a-z]).{10}"
_INTERLEAVED = (
    r"(?:\d[A-Za-z]{1,8}){4}|[0-9a-f]{16}|^[a-z]*(?:\d++[a-z]++){2,}\d*$|^[A-Z]*(?:\d++[A-Z]++){2,}\d*$"
)
_JARGON = (
    r"(?:sha|md|aes|rsa|argon|pbkdf|base|utf|oauth|ntlm|x|hs|rs|es|ed|u?int|i|u|v|tls"
    r"|http|rfc|iso|cve|fido|wpa"
    r"|scram-sha|hmac-sha|chacha|auth|k|s|ec|e|python)v?-?\d+(?:id|i|d|s|e|url)?(?:[-.]\w+)*"
    r"|\d+\+?-?(?:char|digit|byte|bit|word|day|hour|min|sec|month|factor)[a-z-]*"
    r"|1password.*|[\d-]{10}t?[\d:z]*"
    r"|#\d+|l\d+(?:-l?\d+)?"
)
_STATE = (
    r"(?:\w+-)?(?:\w+(?:ed|ing|ly|[ai]ble|al|ive|[ae]nt|ory|ous|less|ic|where|thing"
    r"|tion|ary)|correct|incorrect"
    r"|invalid|valid|secure|insecure|unsafe|strong|stronger|weaker|longer|shorter"
    r"|unique|random|hidden|unknown"
    r"|known|unset|reset|empty|blank|wrong|stale|plain|text|plaintext|cleartext|simple|complex|common|private"
    r"|enough|default|bcrypt|scrypt|forgotten|stolen|broken|written|chosen|given"
    r"|shown|obsolete|unclear|better"
    r"|below|above|behind|inside|only|user|side|safe|once|time|use|free|specific|undefined|vault|keychain"
    r"|keyring|bitwarden|lastpass|keepass|itself|theirs|yours|always|never|memory|config|login|server|number)"
    r"|(?:.*-)?(?:not|in|of|to|the|per|as|by|and|for|on|at)-.*"
)


# What stands beside the word "password" when it is the subject: ways to sign in, parts of a form, kinds of trouble.
_TOPIC = (
    r"(?:\w+(?:ment|ness|ity|ance|ence|case|name|ward|less|ful|ate|ete|ize|ise|trie|tie)"
    r"|linear|faster|slower|inline|expire|fallback|fixture|strength|google|github|gitlab|facebook|microsoft"
    r"|twitter|discord|passkey|doppler|email|address|field|input|textbox|prompt|dialog|screen|button|option|column"
    r"|header|helper|manager|method|policy|policies|rule|length|change|reset|recovery|expiry|check|error|failure|issue"
    r"|problem|attempt|support|value|variable|argument|parameter|setting|dashboard|hashe?|digest|cookie|session|secret"
    r"|profile|format|source|store|entry|second|minute|month|letter|digit|character|symbol|garbage|nonsense|overkill"
    r"|instead|either|neither|another|because|before|after|without|within|through|though|unless|except|please|should"
    r"|cannot|maybe|anyway|anymore|already|rather|almost|little|whatever|whichever|together"
    r"|storage|public|absent|unsure)s?"
)
_GRAMMAR = (
    r"the|and|but|not|for|per|via|from|with|into|onto|when|that|this|than|then|are|was|has|have|all|any|each|every"
    r"|too|very|now|just|also|same|set|kept|sent|read|held|long|must|can|will|you|our|its|their|over|under|out|see|ask"
)


def is_stand_in(value: str) -> bool:
    """A reference, a placeholder or a stock word: it shows where a secret goes and is not one."""
    folded = value.lower()
    return bool(len(set(value)) < 3 or re.search(_STAND_IN, folded) or re.fullmatch(_STOCK, folded))


def is_literal(value: str) -> bool:
    """Anything but a stand-in or a piece of code. Enough where only a secret can stand."""
    if is_stand_in(value):
        return False
    # One random value in a few hundred happens to read as a path or a call.
    return not re.match(_CODE, value) or bool(re.match(_NO_WORDS, value) and _word_share(value) < 0.3)


def looks_random(value: str) -> bool:
    """Long and generated, as keys and tokens are."""
    if len(value) < 16 or len(set(value)) < 8 or not re.fullmatch(r"[!-~]+", value):
        return False
    mixed = re.search(r"\d", value) or (value != value.lower() and value != value.upper())
    # Short parts joined by dashes are a name or a version; AAAA starts a public SSH key.
    if (
        not mixed
        or not re.search("[A-Za-z]", value)
        or re.match(r"(?:[a-z0-9]{1,8}(?:[-_./:]|$))+$|AAAA[B-E]", value)
    ):
        return False
    is_interleaved = re.search(_INTERLEAVED, value)
    return bool(is_interleaved or _word_share(value) < 0.6) and is_literal(value)


def looks_chosen(value: str) -> bool:
    """Like a password and unlike a word of the sentence around it."""
    if len(value) < 6 or re.fullmatch(_JARGON, value.lower()) or not is_literal(value):
        return False
    if re.search(r"[^\W\d_]", value) and re.search(r"\d|[!@#$%^&*+=~?]\w|[@#$%^&]", value):
        return True
    return len(re.findall(r"[a-z][A-Z]|[<>{}|;?]", value)) > 1 and _word_share(value) < 0.5


def could_be_chosen(value: str) -> bool:
    """Also plain words and numbers, unless they describe a password ("required", "case-sensitive")."""
    if len(value) < 6 or re.fullmatch(f"{_JARGON}|{_STATE}", value.lower()) or "passw" in value.lower():
        return looks_chosen(value)
    return looks_chosen(value) or (bool(re.fullmatch(r"[A-Za-z0-9 !-]+", value)) and is_literal(value))


def is_odd_word(value: str) -> bool:
    """A plain word that has no business in a sentence about passwords, and so is one."""
    is_word = re.fullmatch(r"[A-Za-z][a-z]+", value) and not re.fullmatch(_TOPIC, value.lower())
    return bool(is_word) and could_be_chosen(value)


def are_odd_words(words: list[str]) -> bool:
    """Words in a row that make no sentence, as a passphrase's do. The best-known one starts with "correct"."""
    is_prose = re.compile(f"{_GRAMMAR}|{_TOPIC}|{_STATE}").fullmatch
    return not any(is_prose(word) for word in words if word != "correct")


def is_identifier(value: str) -> bool:
    """A hash or a UUID, which names something unless its label says that it is a secret."""
    return re.fullmatch(r"(?:\w+[:-])?[0-9a-fA-F-]+", value) is not None


def _word_share(value: str) -> float:
    """How much of `value` is made of words and of numbers that stand alone."""
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", value)
    words = [piece for piece in pieces if _is_pronounceable(piece.lower())]
    numbers = re.findall(r"(?<![A-Za-z\d])v?\d{1,8}(?![A-Za-z\d])", value)
    return sum(map(len, words + numbers)) / max(sum(map(len, pieces)), 1)


def _is_pronounceable(piece: str) -> bool:
    vowels = sum(map(piece.count, "aeiouy"))
    return (
        len(piece) > 2
        and vowels * 5 >= len(piece)
        and not re.search("[^aeiouy]{5}|q[^ul]|[jvz][^aeiouys]", piece)
    )
