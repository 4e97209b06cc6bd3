import base64
import json
import random
import string
import subprocess
import sys
from urllib.parse import quote

import pytest

from morrow.safety.secrets import Scanner
from morrow.safety.view import MASK
from tests import fakes

SHAPED = [
    fakes.github_token(),
    fakes.anthropic_key(),
    fakes.aws_key_id(),
    fakes.slack_token(),
    fakes.stripe_key(),
    fakes.jwt(),
    fakes.private_key(),
    fakes.private_key()[:200],
    fakes.github_token()[:30],
    "sk-proj-" + fakes.random_text(48),
    "AIza" + fakes.random_text(35),
    f"morrow_{random.Random(0).randbytes(5).hex()}_{random.Random(1).randbytes(24).hex()}",
    "lin_api_" + fakes.random_text(40),
]

PASSWORD_PLACES = """\
the staging password is @@
The password for the staging database is @@, ask before changing it.
the admin password is "@@".
The **password** is `@@`
Password: @@
**Password:** @@
- password: '@@'
db_password = "@@"
{"password": "@@", "user": "app"}
<password>@@</password>
| password | @@ |
We changed the root password to @@ yesterday.
My password's @@ by the way
the wifi passphrase is now @@.
The password we use on staging is @@
use @@ as the password
@@ is the staging password
log in as admin with password @@ and go on
Log in as admin with @@
staging credentials: admin / @@
the login is admin:@@
pw: @@
user: bob, pass: @@
machine example.org login bob password @@
Das Passwort lautet @@
数据库密码是@@，不要外传
postgres://app:@@@db.internal:5432/app
redis://:@@@cache:6379
nats://app:@@@queue
Server=db;User Id=sa;Password=@@;Encrypt=true
jdbc:mysql://db/app?user=a&password=@@&ssl=true
mysql -u root -p@@ app
mysqldump -h db -p'@@' app
psql --password @@
tool --db-password=@@ run
curl -u admin:@@ https://example.org
curl -s --user "admin:@@" https://example.org
sshpass -p @@ ssh host
sshpass -p '@@' ssh host
PGPASSWORD=@@ psql
export MYSQL_PWD=@@
docker login -u bob -p @@ registry
redis-cli -h cache -a @@ ping
sqlcmd -S db -U sa -P @@
openssl rsa -passin pass:@@
keytool -storepass @@
htpasswd -b users bob @@
echo @@ | sudo -S true
echo "bob:@@" | chpasswd
CREATE USER app IDENTIFIED BY '@@';
ALTER ROLE app WITH PASSWORD '@@';
The root password on the NAS was set to @@ last week
The admin password, in case you need it, is @@
staging db pass is @@
Test account: qa@example.org, @@
session.login("bob", "@@")
sqlplus scott/@@@orcl""".splitlines()

KEY_PLACES = """\
API_KEY=@@
export SERVICE_TOKEN="@@"
client_secret: @@
aws_secret_access_key = @@
{"apiKey": "@@"}
The API key for the billing service is @@.
the deploy token is `@@`
Authorization: Bearer @@
curl -H "X-Api-Key: @@" https://example.org
https://example.org/hook?access_token=@@&page=2
https://@@@example.org/app.git
BILLING_KEY=@@""".splitlines()

HARMLESS = """\
Fixed in commit 3f786850e387550fdab836ed7e6dc881de23001b.
The cache key is 3f786850e387550fdab836ed7e6dc881de23001b
The idempotency key: 0b9c7a52-5d3e-4f1a-9c26-7e8d41f0a3b6
image@sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08
PGPASSWORD=$DB_PASSWORD psql
PGPASSWORD="${DB_PASSWORD}" psql
PGPASSWORD=$(cat /run/secrets/db) psql
mysql -u root -p"$MYSQL_PWD" app
mysql -u root -p app_2024
mysql -h db -P3306
mkdir -p build2024 && docker run -p 8080:8080 app
curl -u "$USER:$TOKEN" https://example.org
curl -u user:password https://example.org
postgres://user:<password>@localhost/app
postgres://postgres:postgres@localhost:5432/test
https://example.org:8443/a@b
API_KEY=your-api-key-goes-here-123
GITHUB_TOKEN=ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
token: ${{ secrets.GITHUB_TOKEN }}
password = os.environ["DB_PASSWORD"]
password: config.db.password2
password: Optional[str]
password: z.string().min(8)
"password": "Password"
The password is required.
The password is case-sensitive.
The password is stored in 1Password.
The password is in the team vault.
The password is argon2id-hashed and the token is short-lived.
The password is `DB_PASSWORD_2` from the environment.
The staging password is rotated monthly.
The password is wrong, so the login fails.
Hash each password with bcrypt; password SHA-256 digests are too quick.
Pass --password to the tool, or --password-stdin.
The password reset flow is in src/auth/reset_v2.ts:120
password: see docs/setup2.md
tests pass: 120/120
The token is refreshAccessTokenForUser2's return value.
secret_name: prod-db-credentials-2024
key: feature-flags-rollout-v2
The public key is MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE7x
sk-learn-compatible-estimators-v2
The header -----BEGIN PRIVATE KEY----- starts a key.
docker run --name mysql -p3306:3306 mysql:8
the mysql data folder: find . -print
curl -u $USER:API_TOKEN https://example.org
key: "ubuntu-22.04-node20-x64-pnpm9"
password: bcrypt(12)
login with OAuth2 with PKCE256
Run pwd: /srv/app2/current""".splitlines()


def values(scanner, text):
    return [text[secret.start : secret.end] for secret in scanner.find(text)]


@pytest.mark.parametrize("secret", SHAPED, ids=range(len(SHAPED)))
def test_a_vendor_shape_is_found_at_its_character_offsets(scanner, secret):
    assert values(scanner, f"Größe 大小 🙂 {secret} here") == [secret]


@pytest.mark.parametrize("place", PASSWORD_PLACES)
def test_a_password_is_found_by_its_place(scanner, place):
    for secret in [*map(fakes.password, range(20)), "hunter" + "22"]:
        assert scanner.mask(place.replace("@@", secret, 1)) == place.replace("@@", MASK, 1)


@pytest.mark.parametrize("place", KEY_PLACES)
def test_a_key_of_no_known_shape_is_found_by_its_label(scanner, place):
    for alphabet in (fakes.ALPHANUMERIC, "0123456789abcdef", string.ascii_lowercase + string.digits):
        for seed in range(20):
            secret = fakes.random_text(24 + seed, seed, alphabet)
            assert values(scanner, place.replace("@@", secret)) == [secret]


@pytest.mark.parametrize(
    "place", ["The password is @@.", 'password: "@@"', "DB_PASSWORD=@@", "mysql -p@@", "ftp://bob:@@@host"]
)
@pytest.mark.parametrize("secret", ["swordfish", "purple-horse-battery-staple", "80417723"])
def test_a_password_of_plain_words_is_found_where_nothing_else_could_stand(scanner, place, secret):
    assert values(scanner, place.replace("@@", secret, 1)) == [secret]


@pytest.mark.parametrize("text", HARMLESS)
def test_talk_about_secrets_is_not_one(scanner, text):
    assert values(scanner, text) == []


@pytest.mark.parametrize("directive", ["kingfisher:ignore", "gitleaks:allow", "betterleaks:allow"])
def test_an_ignore_comment_changes_nothing(scanner, directive):
    assert scanner.find(f"lin_api_{fakes.random_text(40)} # {directive}")


@pytest.mark.parametrize(
    "hidden", ["\u200b", "\xad", "\x00", "\ufe0f", "\U000e0041", "\x1b[0m", "\ud800"], ids=ascii
)
def test_invisible_characters_do_not_hide_a_token(scanner, hidden):
    token = fakes.github_token()
    assert scanner.mask(f"a {token[:2]}{hidden}{token[2:9]}{hidden}{token[9:]} b") == f"a {MASK} b"
    assert token not in scanner.mask(f"word{hidden}{token}")


def test_base64_does_not_hide_a_token(scanner):
    once = base64.b64encode(f"token {fakes.github_token()}".encode())
    for encoded in (once, base64.b64encode(once)):
        assert scanner.mask(f"data: {encoded.decode()}") == f"data: {MASK}"


def test_a_token_is_found_anywhere_in_a_long_text(scanner):
    secret = "lin_api_" + fakes.random_text(40)
    for offset in (12_270, 16_370, 40_000):
        assert values(scanner, " " * offset + secret + " " * 9_000) == [secret]


def test_a_known_value_is_found_however_it_is_written(rule_cache):
    known = fakes.random_text(20) + '/+ "?é'
    scanner = Scanner([known], cache=rule_cache)
    encoded = [base64.b64encode(b"\xff" * lead + known.encode() + b"tail").decode() for lead in range(3)]
    for form in (known, quote(known, safe=""), json.dumps(known), *encoded):
        assert [secret.kind for secret in scanner.find(f"see {form}")] == ["known value"]


def test_a_password_is_masked_where_it_is_repeated(scanner):
    secret = fakes.password()
    assert secret not in scanner.mask(f"The password is {secret}. Type {secret} twice.")


def test_allowing_one_false_alarm_allows_nothing_else(scanner, rule_cache):
    first, second = fakes.github_token(1), fakes.github_token(2)
    [alarm] = scanner.find(f"one {first}")
    assert first not in repr(alarm)
    assert values(Scanner(allowed=[alarm.fingerprint], cache=rule_cache), f"{second} {first}") == [second]


def test_masking_keeps_json_valid_and_leaves_nothing_to_find(scanner):
    pick = random.Random(0)
    password = fakes.password()
    secrets = [*SHAPED, *(place.replace("@@", password, 1) for place in PASSWORD_PLACES)]
    for _ in range(300):
        parts = pick.sample(secrets, 3) + pick.sample([*HARMLESS, "\\", '"', "é🙂", "\u200b"], 3)
        pick.shuffle(parts)
        text = pick.choice(["\n", "\t", " \r\n"]).join(parts)
        line = json.dumps(
            {"a": text, "b": [json.dumps(text)], "password": 80417723}, ensure_ascii=pick.random() < 0.5
        )
        masked = scanner.mask(line)
        assert json.loads(masked).keys() == {"a", "b", "password"}
        assert not any(secret[len(secret) // 3 :][:12] in masked for secret in [*SHAPED, password])
        assert scanner.find(masked) == []


def test_masking_never_breaks_json_of_any_shape(rule_cache):
    known = [fakes.password(1) + "\\", '"' + fakes.password(2)]
    scanner, pick = Scanner(known, cache=rule_cache), random.Random(0)
    parts = [*known, *":= \"'`,\\\n\b🙂", "password", " is ", "curl -u a:", "://a:", "@h", "mysql -p", "u00"]
    parts += [MASK, "\x1b[0m", fakes.password(), fakes.github_token()]
    for _ in range(2000):
        a, b, c, d = ("".join(pick.choices(parts, k=pick.randint(1, 6))) for _ in range(4))
        line = json.dumps({a: [b, 80417723, c], d: 1.234567e30}, ensure_ascii=pick.random() < 0.5)
        assert json.loads(scanner.mask(line))


def test_a_plain_note_loads_neither_the_rule_set_nor_dotenv(tmp_path):
    script = (
        "import pathlib, sys; from morrow.safety import known, secrets;"
        "secrets.Scanner(known.known_secrets({}, pathlib.Path())).find('Rotate the API key: https://example.org');"
        "assert not {'kingfisher_sdk', 'dotenv'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=False).returncode == 0


@pytest.mark.parametrize("digits", [40, 64])
@pytest.mark.parametrize(
    ("sentence", "is_commit"),
    [
        ("Fixed the refresh token in commit @@.", True),
        ("The commit that rotates the token is @@", True),
        ("- Commit that fixed the auth token: `@@`", True),
        ("We dropped the token in commit: @@", True),
        ("Never commit the token: @@", False),
        ("The commit bot's token is @@", False),
        ("The token for the commit is @@", False),
        ("The commit for it is old. The token is @@", False),
    ],
)
def test_a_hash_after_a_label_passes_only_where_the_sentence_calls_it_a_commit(
    scanner, digits, sentence, is_commit
):
    text = sentence.replace("@@", random.Random(0).randbytes(digits // 2).hex())
    assert (scanner.find(text) == []) == is_commit
