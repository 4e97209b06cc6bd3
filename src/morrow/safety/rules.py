"""Morrow's own rules: secrets that are given away by what stands next to them, or by a well-known prefix.

A rule runs, and is compiled, only when one of its cues is in the text. Every repeat is bounded or consumes
what it passes, which keeps the time linear.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from morrow.safety import candidates, values
from morrow.safety.candidates import Suspect
from morrow.safety.connections import before_hosts
from morrow.safety.cues import CuedText, CueWords
from morrow.safety.labels import KINDS_OF_KEY, LABELS, NAMED_KEYS, STAGES, TRANSLATIONS, labelled_lines


class SecretSpan(NamedTuple):
    start: int
    end: int
    kind: str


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


_SETS = r"[\"'`*\]]{0,3}[ \t]{0,20}(?::=|=>|[:=：](?![=:]))(?:\*\*(?= ))?[ \t]{0,20}"
_OF = (
    r"(?: (?:for|of|on|to|in|at|used|we|i|you)(?: \S{0,40}[^\s.,;:]){1,7}?"
    r"| \([^()\n]{1,40}\)|, [^,.\n]{1,40},)"
)
_IS = (
    r"(?:(?: (?:has been |was |is |got )?(?:set|reset|changed|rotated|updated) to|'s"
    r"| (?:is|was|are|remains|stays|becomes|equals|(?:will|should|must) be))"
    r"(?: (?:now|still|just|always|currently|simply|actually))?:?| (?:->|→|—|–|-))\s{1,4}"
)
_USER = r"[\"'`]?[\w.@+\\-]{0,64}"

_PASSWORD_CUES = ("passw", "passphrase", "passcode", "pw", "_pass", "pass:", "pass=", "pass is")
_PASSWORD = r"p(?:assw(?:or)?d|assphrase|asscode|(?<![a-z$]p)wd?|(?<=_p)ass)"
_PASSWORDS = (
    SecretPattern(_PASSWORD_CUES, rf"{_PASSWORD}[`*]{{0,2}}{_OF}??{_IS}", candidates.stated),
    SecretPattern(_PASSWORD_CUES, rf"{_PASSWORD}(?:[_.-]?(?:{STAGES}))?(?!:-){_SETS}", candidates.assigned),
    SecretPattern(
        _PASSWORD_CUES,
        rf"{_PASSWORD}(?: {{0,20}}\| {{1,20}}|>(?=[^<\s]{{1,80}}</)|:\n\s*|{_OF}(?::| =) |\((?=[\"'])|\** )"
        r"|pass(?<![a-z]pass)(?:[:=]| is) ?",
        candidates.clearly_chosen,
    ),
    SecretPattern(
        ("password",),
        rf"(?:set|changed?|rotated?|updated?) (?:\S{{1,30}} ){{0,4}}password{_OF}?? (?:to|as) ",
        candidates.chosen,
    ),
    SecretPattern(("password ",), r"password (?:to |of )?(?=[\"'])", candidates.assigned),
    SecretPattern(
        ("pass", "_pwd="), r"(?:PASS(?:WORD|WD|PHRASE)|_PASS|SSHPASS|_PWD)=", candidates.anything, cased=True
    ),
    SecretPattern(
        (" password", " passphrase"),
        r"(?<!\S)(?=\S{6,64} (?:as|is|for) (?:the|my|our|your|its|a) (?:[\w-]{1,20} ){0,2}"
        r"pass(?:word|phrase)\b(?! [a-z]{4}))",
        candidates.clearly_chosen,
    ),
    SecretPattern(
        TRANSLATIONS,
        rf"(?:{'|'.join(TRANSLATIONS)})"
        r"(?:(?: \S{1,30}){0,4}? (?:ist|lautet|est|es|é|is|—|-) "
        r"| (?:für|pour|para|voor|для|de|von)(?: \S{1,30}){1,3}? ?: | ?[:：=是为為は는]{0,2} ?)",
        candidates.chosen,
    ),
    SecretPattern(
        ("cred", "login", "log in", "sign in", "account", "user/pass"),
        rf"(?:creds|credentials|log ?in|sign in|account|user/pass(?:word)?){_OF}??"
        rf"(?::| is| are| with| as| using)[ *]{{1,4}}{_USER}[\"'`]?"
        r"(?: / |:| with |(?:/| and |, )(?=[^\s/]{0,40}[!#$%\d][^\s/]{0,40}(?!\S)))",
        candidates.clearly_chosen,
    ),
    SecretPattern(
        ("login(", "auth=", "auth =", "basicauth("),
        r"(?:login|auth ?= ?|basicauth)\([\"'][^\s\"']{1,64}[\"'], ?(?=[\"'])",
        candidates.chosen,
    ),
    SecretPattern(
        ("pin ", "pin:", "passcode"),
        rf"(?:PIN(?: code)?|[Pp]asscode){_OF}??(?:{_IS}|: )",
        candidates.number,
        cased=True,
    ),
    SecretPattern(
        ("identified ", "requirepass"),
        r"identified (?:with \w{1,40} )?by (?=[\"'])|requirepass (?=\S{0,40}\d)",
        candidates.anything,
    ),
    SecretPattern(
        ("identified by", "masterauth", "bindpw", "rootpw", "psk", "pass ="),
        r"identified by |masterauth |(?:bind|root)pw |psk ?= ?|pass(?<![\w ]pass) = ",
        candidates.unmistakable,
    ),
    # A user and a password together.
    SecretPattern(
        ("creds", "credentials=", "auth=", "auth:", " pass ", "<pass>", " secret "),
        r"(?:creds|credentials|auth)[=:] ?[\"'`]?[a-z][\w.@-]{0,63}[:/](?!/)"
        r"|user(?:name)?:? \S{1,64} (?:pass|secret) |<pass>|enable secret ",
        candidates.unmistakable,
    ),
    SecretPattern(
        ("admin:", "root:", "admin / ", "root / "),
        r"(?<![^\s\"'`(*])(?:admin|root)(?::(?!:)| / )(?=[^\s:/@=]{7,80}(?!\S))",
        candidates.unmistakable,
    ),
    SecretPattern(
        ("login", "cred", "log in", "sign in"),
        r"(?<![^\s\"'`(*])[a-z][\w.@-]{0,63}(?::(?![:/])| / )(?=\S{6,80} (?:to (?:log|sign) in\b"
        r"|(?:is|are|as) (?:the|my|our) (?:[\w-]{1,20} )?(?:login|creds|credentials)\b(?! [a-z]{4})))",
        candidates.unmistakable,
    ),
    SecretPattern(
        ("secret",),
        rf"secret(?:_access)?(?:_?key)?{_SETS}(?=\S{{8,80}}(?:\r?\n|$))",
        candidates.generated_or_chosen,
    ),
    # In code: the argument after the name, a default, a typed variable, a nested value.
    SecretPattern(
        ("passw", "_pass", "_pw"),
        rf"{_PASSWORD}(?:[\"'](?:, ?| *\) ?(?:or|\|\||\?\?) )(?=[\"'][^\s\"']{{1,80}}[\"']\)?[);,\s])"
        r"| (?:\|\||\?\?|or) (?=[\"'])|:? \w{3,6} = (?=[\"'])|:-|[\"']: ?\{\s*[\"']value[\"']: ?)",
        candidates.unmistakable,
    ),
    SecretPattern(
        ("credential(", "getconnection(", "connect(", "pdo(", "mysqli(", "-securestring"),
        r"(?:credential\(|(?:getconnection|connect|pdo|mysqli)\([^,\n]{1,200}, ?)[\"'][^\s\"']{1,64}[\"'], ?(?=[\"'])"
        r"|convertto-securestring (?:-string )?(?=[\"'])",
        candidates.chosen,
    ),
)

# In a sentence, a plain word is a value only if its clause ends with it.
_ENDS_CLAUSE = (
    r"(?=[^\s,;)]{6,64}(?:[,;)]|(?<=\.) |\r?\n|$| [(—–-]| (?:and|but|so|for|on|if|now|btw|until|when"
    r"|to (?:log|sign|see|get|open|connect)|yesterday|today|last|again|instead|too)\b))"
)
_ACCOUNTS = (
    "admin",
    "root",
    "user",
    "test",
    "demo",
    "guest",
    "deploy",
    "dev",
    "qa",
    "app",
    "postgres",
    "ubuntu",
)
_EMAIL = r"[\w.+-]{1,64}@[\w.-]{1,64}\.[a-z]{2,12}"
_ACCOUNT = rf"[\"'`]?(?:(?:{'|'.join(_ACCOUNTS)})\w{{0,12}}|{_EMAIL})[\"'`]?"
_SHORT_LABEL = r"(?<![\w/-])(?:pass|pw|p/w|pasword|passwrod)"
_STARTS_WORD = r"(?<![^\s\"'`(*])"
_IN_SENTENCES = (
    SecretPattern(
        ("passw", "passphrase", "pw "),
        rf"(?:pass(?:word|wd|phrase)|(?<!\w)pw)(?:{_OF}??{_IS}|:\*\* |\*\*: )(?!`\w*_){_ENDS_CLAUSE}"
        rf"|(?:set|changed?|rotated?|updated?) (?:\S{{1,30}} ){{0,4}}password{_OF}?? to {_ENDS_CLAUSE}"
        r"|(?:(?:use|try|with(?: the)?) |@\S{1,64}, |(?:user(?:name)?|login|as):? (?!and |or )\S{1,64},? "
        rf"(?:and |/ |with )?)password {_ENDS_CLAUSE}"
        rf"|password,? (?:just )?(?:type|enter|it's|which is) (?:in )?{_ENDS_CLAUSE}"
        r"|use (?=\S{6,64} (?:as|for) the password(?! [a-z]{4}))"
        r"|(?:^|(?<=[\n:])|(?<=[.:,] ))(?=\S{6,64} is (?:the|my|our) (?:[\w-]{1,20} )?password(?:[.,\n]|$| for ))",
        candidates.word_or_chosen,
    ),
    SecretPattern(
        ("password:",),
        r"(?:Password|[a-z] password): (?=[A-Z][a-z]+\.?(?:\r?\n|$))",
        candidates.word_or_chosen,
        cased=True,
    ),
    SecretPattern(
        ("pass:", "pass=", "pass is", "p/w", "pasword", "passwrod"),
        rf"(?:(?m:^)[ *-]{{0,8}}|(?:user(?:name)?|login)[:=]? ?\S{{1,64}}\s{{1,3}}|(?:the|my|db|root|admin|wifi) )"
        rf"{_SHORT_LABEL}(?:: ?|=| is ){_ENDS_CLAUSE}",
        candidates.word_or_chosen,
    ),
    SecretPattern(
        ("password",),
        r"password, (?=\S{6,64},)|(?<!\S)(?=\S{6,64} (?:should |will )?works? (?:as|for) the password)"
        r"|(?:enter|type|use|try) (?=\S{6,64} (?:as|for|at|when|if) (?:[\w']{1,12} ){0,5}password\b(?! [a-z]{4}))",
        candidates.unmistakable,
    ),
    SecretPattern(
        ("creds", "credentials", "login", "log in", "sign in", "account:"),
        rf"(?:(?:creds|credentials|log ?in|sign in){_OF}??(?::| is| are| with| as| using)|account:)[ *]{{1,4}}"
        rf"{_ACCOUNT}(?: / |[/:]){_ENDS_CLAUSE}"
        rf"|(?:creds|credentials){_OF}??(?::| are) [\w.@-]{{1,64}}:{_ENDS_CLAUSE}"
        rf"|{_STARTS_WORD}{_ACCOUNT}(?: / |:)(?=\S{{6,64}} (?:is|are) (?:the|my|our) (?:login|creds|credentials)\b)",
        candidates.word_or_chosen,
    ),
    SecretPattern(
        ("basic auth", " auth: ", "authenticate ", "u/p", "l/p", " p:"),
        rf"(?: auth|authenticate|(?<!\w)[ul]/p){_OF}??(?::| is| with| as| using)? {_USER}(?: / |[/:])"
        r"|(?<!\w)u: ?\S{1,64} p: ?",
        candidates.unmistakable,
    ),
    SecretPattern(
        (
            "protected with",
            "encrypted with",
            "unlock",
            *(f"{name}{mark}" for name in _ACCOUNTS for mark in (":", "/", " / ")),
        ),
        rf"(?:(?:protected|encrypted) with |unlocks?(?: \S{{1,30}}){{0,4}} with |{_STARTS_WORD}{_ACCOUNT}(?: / |[/:]))"
        r"(?=[^\s/]{8,64}(?!\S))(?!\S{1,64}@[\w-]{1,64}[.:(])",
        candidates.strong,
    ),
    SecretPattern(
        tuple(
            f".{domain}{mark}"
            for domain in ("com", "org", "net", "io", "dev", "test", "local")
            for mark in (":", " / ")
        ),
        rf"{_STARTS_WORD}{_EMAIL}(?: / |:)(?=[^\s/]{{6,64}}(?!\S))",
        candidates.unmistakable,
    ),
)
_PASSPHRASE = (
    rf"pass(?:word|phrase){_OF}??(?:{_IS}|: )((?:[a-z]{{3,12}} ){{3,7}}[a-z]{{3,12}})(?=[.,;)\"]|\r?\n|$)"
)

_URLS = (
    SecretPattern(
        ("://",),
        r"://[^\s:/@\"']{0,128}(?:@[a-z.-]{1,64}(?=:[^\s/@]{1,255}@))?:(?!\d{1,5}[/?#])(?=[^\s\"]{1,255}@[\w\[/])",
        candidates.anything,
        ends_at="@",
    ),
    SecretPattern(("://",), r"://(?=[\w-]{20,255}@)", candidates.generated, ends_at="@"),
)

_FILES = (
    # .pgpass: host, port, database, user and password.
    SecretPattern(
        (":543", "432:", ":*:", "pgpass"),
        r":(?:\d{4,5}|\*):(?:[a-z_][\w-]{0,62}|\*):(?:[a-z_][\w.@-]{0,62}|\*):(?=\S{4,128}(?!\S))",
        candidates.anything,
    ),
    # PgBouncer's list of users.
    SecretPattern(
        ("userlist", "pgbouncer", "auth_file"), r'(?m)^[ \t]*"[\w.-]{1,64}" (?=")', candidates.chosen
    ),
    SecretPattern(
        ("cred", "login", "passw", "account"),
        r"(?:cred|login|passw|account)[^\n]{0,80}+\n(?:\s{0,8}```\w{0,20}\n)?\s{0,8}"
        r"(?:- )?`?[\w.@-]{1,64}(?::| / )(?=\S{6,80}\r?(?:\n|$|\"))",
        candidates.unmistakable,
    ),
)
# .htpasswd and /etc/shadow. A hash can be cracked at leisure.
_PASSWORD_HASH = r":(\$(?:apr1|[156y]|2[aby])\$[\w./$]{24,}+|\{SHA\}[\w+/]{27}=)"

# Groups are atomic, not possessive: Python before 3.11.5 repeats a possessive group wrongly.
_GAP = r"(?>(?: |\\\n)+)"
_WORD = rf"(?:{_GAP}[^\s|;&-]\S{{0,80}}+)"
_OPTIONS = rf"{_WORD}{{0,2}}(?:{_GAP}-\S{{1,80}}+{_WORD}?){{0,12}}?{_GAP}"
_COMMANDS = (
    SecretPattern(
        ("mysql", "mariadb", "7z "),
        rf"(?:mysql|mariadb|7z)[\w-]{{0,10}}{_OPTIONS}-p(?!ort\b|\d+:\d)",
        candidates.anything,
        cased=True,
    ),
    SecretPattern(("sshpass",), r"sshpass +-p ?", candidates.anything),
    SecretPattern(
        ("curl",),
        rf"curl\b(?:[^\n|;&]|(?<=\\)\n){{0,200}}?\s(?:-[a-z]{{0,4}}u|--(?:proxy-)?user)[ =]?{_USER}:",
        candidates.anything,
    ),
    SecretPattern(("-pass",), r"-pass(?:word|wd|phrase)?=|-pass(?:in|out)? pass:", candidates.anything),
    SecretPattern(
        ("-pass", "storepass", "keypass"), r"-(?:store|key|-)?pass(?:word|wd|phrase)? +", candidates.assigned
    ),
    SecretPattern(("--password ",), r"(?:-u|--user(?:name)?)[ =]?\S{1,64} --password +", candidates.argument),
    SecretPattern(
        (" login ", "mongo", "redis-cli", "sqlcmd", "ldap", "zip ", "mosquitto"),
        rf"(?:(?: login|mongo\w{{0,10}}){_OPTIONS}-p|redis-cli{_OPTIONS}-a"
        rf"|(?:sqlcmd|zip|mosquitto_\w{{3}}){_OPTIONS}-P|ldap\w{{1,10}}{_OPTIONS}-w) +",
        candidates.argument,
        cased=True,
    ),
    SecretPattern(
        ("htpasswd", "smbclient"),
        rf"htpasswd -\w{{0,3}}b\w{{0,3}} \S{{1,80}} \S{{1,40}} |smbclient{_OPTIONS}-u {_USER}%",
        candidates.assigned,
    ),
    SecretPattern(("sqlplus",), r"sqlplus (?:-\w )?\w{1,30}/(?![^\s@]{0,80}@)", candidates.chosen),
    SecretPattern(
        ("setuser", "rabbitmqctl", "net use", "redis-cli", "lftp", "http -a"),
        r"setuser [^\n>]{1,80}>|rabbitmqctl (?:add_user|change_password) \S{1,64} "
        r"|redis-cli [^\n]{0,80}?auth |lftp -u [\w.@-]{1,64},|http -a [\w.@-]{1,64}:"
        r"|net use [^\n]{0,200}?/user:\S{1,80} ",
        candidates.chosen,
    ),
    SecretPattern(
        ("chpasswd",), rf"echo {_USER}:(?=\S{{1,80}} ?\| ?(?:sudo )?chpasswd)", candidates.anything
    ),
    SecretPattern(
        ("sudo -s", "-stdin"),
        r"echo (?=\S{1,80} ?\|(?: ?sudo -S|[^\n|]{1,80}password-stdin))",
        candidates.anything,
        cased=True,
    ),
)


def _unless_harmless(word: str) -> str:
    """`word`, but not for the keys and tokens that page, sort or are meant to be seen."""
    kinds = ("public", "pub", "publishable", "site", "host", "cache", "idempotency", "page", "next", "sync")
    return word + "".join(f"(?<!{kind}{gap}{word})" for kind in kinds for gap in ("", "."))


_KEY_CUES = ("token", "secret", "credential", "_key=", *NAMED_KEYS)
_TOKEN = rf"{_unless_harmless('token')}|secret"
_KEY = _unless_harmless("key")
_API_KEY = rf"(?:{'|'.join(KINDS_OF_KEY)})[ _-]?key"
_STAGE = r"(?:_base|_prod|_staging|_dev|_\d)?"
_SAYS = rf"[`*]{{0,2}}{_OF}??(?:{_IS}|: )"
_KEYS = (
    SecretPattern(
        ("bearer ", "authorization"),
        r"bearer +|authorization[\"']?: *[\"']?(?:basic|token) +",
        candidates.encoded,
    ),
    SecretPattern(
        _KEY_CUES,
        rf"(?:{_TOKEN}|credentials?|{_API_KEY}){_STAGE}(?:{_SETS}|{_SAYS})|api[ _-]?key |_{_KEY}=",
        candidates.generated,
        ends_at="&",
        in_line=True,
    ),
    SecretPattern(
        _KEY_CUES,
        rf"(?:{_TOKEN}|{_API_KEY}){_STAGE}(?:=|{_SETS}(?=[\"']))",
        candidates.generated_or_chosen,
        ends_at="&",
        in_line=True,
    ),
    SecretPattern(
        ("key", "token", "secret"),
        rf"(?:{_KEY}|{_TOKEN})(?:{_SETS}|{_SAYS}| to | \| | |>)",
        candidates.generated_and_no_identifier,
        ends_at="&",
        in_line=True,
    ),
    SecretPattern(
        ("sig=", "signature=", "session=", "sessionid", *(f"auth{mark}" for mark in ":=： \t\"'`*]")),
        rf"sig(?:nature)?=|session(?:id)?=|auth{_SETS}",
        candidates.generated_and_no_identifier,
        ends_at="&",
        in_line=True,
    ),
    SecretPattern(("/webhooks/", ":aa"), r"/webhooks/\d{15,22}/|\d{8}:(?=aa[\w-]{33})", candidates.generated),
    SecretPattern(
        ("akia",), r"AKIA[A-Z0-9]{16}[^\w+]{1,8}?(?=[\w+][\w+/]{39}(?!\w))", candidates.generated, cased=True
    ),
)

_RULES = {
    "password in a URL": _URLS,
    "password in a command": _COMMANDS,
    "password": (*_PASSWORDS, *(rule._replace(in_line=True) for rule in _IN_SENTENCES)),
    "password in a credentials file": _FILES,
    "key or token": _KEYS,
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
        phrases = re.compile(_PASSPHRASE).finditer(lowered, *span)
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
