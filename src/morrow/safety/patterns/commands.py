"""Passwords at the place that a URL, a credentials file or a command has for one."""

from morrow.safety import candidates
from morrow.safety.patterns import USER, SecretPattern

URLS = (
    SecretPattern(
        ("://",),
        r"://[^\s:/@\"']{0,128}(?:@[a-z.-]{1,64}(?=:[^\s/@]{1,255}@))?:(?!\d{1,5}[/?#])(?=[^\s\"]{1,255}@[\w\[/])",
        candidates.anything,
        ends_at="@",
    ),
    SecretPattern(("://",), r"://(?=[\w-]{20,255}@)", candidates.generated, ends_at="@"),
)

FILES = (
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

# Groups are atomic, not possessive: Python before 3.11.5 repeats a possessive group wrongly.
_GAP = r"(?>(?: |\\\n)+)"
_WORD = rf"(?:{_GAP}[^\s|;&-]\S{{0,80}}+)"
_OPTIONS = rf"{_WORD}{{0,2}}(?:{_GAP}-\S{{1,80}}+{_WORD}?){{0,12}}?{_GAP}"
COMMANDS = (
    SecretPattern(
        ("mysql", "mariadb", "7z "),
        rf"(?:mysql|mariadb|7z)[\w-]{{0,10}}{_OPTIONS}-p(?!ort\b|\d+:\d)",
        candidates.anything,
        cased=True,
    ),
    SecretPattern(("sshpass",), r"sshpass +-p ?", candidates.anything),
    SecretPattern(
        ("curl",),
        rf"curl\b(?:[^\n|;&]|(?<=\\)\n){{0,200}}?\s(?:-[a-z]{{0,4}}u|--(?:proxy-)?user)[ =]?{USER}:",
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
        rf"htpasswd -\w{{0,3}}b\w{{0,3}} \S{{1,80}} \S{{1,40}} |smbclient{_OPTIONS}-u {USER}%",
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
    SecretPattern(("chpasswd",), rf"echo {USER}:(?=\S{{1,80}} ?\| ?(?:sudo )?chpasswd)", candidates.anything),
    SecretPattern(
        ("sudo -s", "-stdin"),
        r"echo (?=\S{1,80} ?\|(?: ?sudo -S|[^\n|]{1,80}password-stdin))",
        candidates.anything,
        cased=True,
    ),
)
