"""Passwords after a label, in code and in sentences."""

from morrow.safety import candidates
from morrow.safety.labels import STAGES, TRANSLATIONS
from morrow.safety.patterns import IS, OF, SETS, USER, SecretPattern

_PASSWORD_CUES = ("passw", "passphrase", "passcode", "pw", "_pass", "pass:", "pass=", "pass is")
_PASSWORD = r"p(?:assw(?:or)?d|assphrase|asscode|(?<![a-z$]p)wd?|(?<=_p)ass)"
_STARTS_WORD = r"(?<![^\s\"'`(*])"
_LABELLED = (
    SecretPattern(_PASSWORD_CUES, rf"{_PASSWORD}[`*]{{0,2}}{OF}??{IS}", candidates.stated),
    SecretPattern(_PASSWORD_CUES, rf"{_PASSWORD}(?:[_.-]?(?:{STAGES}))?(?!:-){SETS}", candidates.assigned),
    SecretPattern(
        _PASSWORD_CUES,
        rf"{_PASSWORD}(?: {{0,20}}\| {{1,20}}|>(?=[^<\s]{{1,80}}</)|:\n\s*|{OF}(?::| =) |\((?=[\"'])|\** )"
        r"|pass(?<![a-z]pass)(?:[:=]| is) ?",
        candidates.clearly_chosen,
    ),
    SecretPattern(
        ("password",),
        rf"(?:set|changed?|rotated?|updated?) (?:\S{{1,30}} ){{0,4}}password{OF}?? (?:to|as) ",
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
        rf"(?:creds|credentials|log ?in|sign in|account|user/pass(?:word)?){OF}??"
        rf"(?::| is| are| with| as| using)[ *]{{1,4}}{USER}[\"'`]?"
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
        rf"(?:PIN(?: code)?|[Pp]asscode){OF}??(?:{IS}|: )",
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
        rf"{_STARTS_WORD}(?:admin|root)(?::(?!:)| / )(?=[^\s:/@=]{{7,80}}(?!\S))",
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
        rf"secret(?:_access)?(?:_?key)?{SETS}(?=\S{{8,80}}(?:\r?\n|$))",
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
    *("admin", "root", "user", "test", "demo", "guest"),
    *("deploy", "dev", "qa", "app", "postgres", "ubuntu"),
)
_EMAIL = r"[\w.+-]{1,64}@[\w.-]{1,64}\.[a-z]{2,12}"
_ACCOUNT = rf"[\"'`]?(?:(?:{'|'.join(_ACCOUNTS)})\w{{0,12}}|{_EMAIL})[\"'`]?"
_SHORT_LABEL = r"(?<![\w/-])(?:pass|pw|p/w|pasword|passwrod)"
_IN_SENTENCES = (
    SecretPattern(
        ("passw", "passphrase", "pw "),
        rf"(?:pass(?:word|wd|phrase)|(?<!\w)pw)(?:{OF}??{IS}|:\*\* |\*\*: )(?!`\w*_){_ENDS_CLAUSE}"
        rf"|(?:set|changed?|rotated?|updated?) (?:\S{{1,30}} ){{0,4}}password{OF}?? to {_ENDS_CLAUSE}"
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
        rf"(?:(?:creds|credentials|log ?in|sign in){OF}??(?::| is| are| with| as| using)|account:)[ *]{{1,4}}"
        rf"{_ACCOUNT}(?: / |[/:]){_ENDS_CLAUSE}"
        rf"|(?:creds|credentials){OF}??(?::| are) [\w.@-]{{1,64}}:{_ENDS_CLAUSE}"
        rf"|{_STARTS_WORD}{_ACCOUNT}(?: / |:)(?=\S{{6,64}} (?:is|are) (?:the|my|our) (?:login|creds|credentials)\b)",
        candidates.word_or_chosen,
    ),
    SecretPattern(
        ("basic auth", " auth: ", "authenticate ", "u/p", "l/p", " p:"),
        rf"(?: auth|authenticate|(?<!\w)[ul]/p){OF}??(?::| is| with| as| using)? {USER}(?: / |[/:])"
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
PASSWORDS = (*_LABELLED, *(pattern._replace(in_line=True) for pattern in _IN_SENTENCES))
PASSPHRASE = (
    rf"pass(?:word|phrase){OF}??(?:{IS}|: )((?:[a-z]{{3,12}} ){{3,7}}[a-z]{{3,12}})(?=[.,;)\"]|\r?\n|$)"
)
