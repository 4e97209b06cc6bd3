"""Passwords as people write them in a note or a prompt."""

import pytest

# Each mark stands for the plainest password that is found there.
PASSWORDS = {
    "§": ["Tr0ub" + "4dor&3x"],
    "¶": ["hunter" + "2", "Summer" + "2024"],
    "¤": ["sword" + "fish", "marma" + "lade"],
    "¥": ["Sword" + "fish"],
    "‡": ["correct horse " + "battery staple"],
}
SENTENCES = r"""the password is ¤
The password is ¤ for now, change it later
password is ¤, username is admin
the wifi password is ¤ and the ssid is Office
db password: ¤
Password: ¥
pw: ¤
pass: ¤
pwd is ¤
the pass is ¤
my password's ¤
password = ¤
password ¶
use password ¤ for the staging db
log in with user admin and password ¤
username admin password ¤
user: deploy, pass: ¤
user=deploy pass=¤
login with admin / ¤
login with admin/¤
Log in as admin with ¶
log in as ada@example.org with password ¤
login: admin / ¶
sign in with ada@example.org / §
sign in using ada@example.org and §
creds: deploy:¤
creds: deploy:¶
creds are deploy/¤
credentials: deploy / ¤
The credentials are admin and ¶
Grafana is at grafana.internal (admin / ¶)
Grafana: admin/§
use admin:¶ for basic auth
basic auth is deploy:§
test account: qa@example.org / ¶
qa@example.org / §
qa@example.org:§
deploy:§
u: deploy p: ¶
u/p: deploy/¶
l/p deploy/§
mysql -p¤
mysql -u root -p¤ shop
mysql -uroot -p'¤'
mysqldump -h db -u app --password ¤ shop
sshpass -p ¤ ssh db
docker login -u me -p ¤ registry.example.org
redis-cli -a ¤ ping
mongosh -u app -p ¤
psql "host=db user=app password=¤"
ssh in as deploy, the password's ¤
sudo password is ¤ if it asks
when it asks for a password, type ¶
when prompted for the password enter ¤
enter § when prompted for the password
¤ is the password
¶ is the root password
use § as password
I changed the password to ¤
I set the admin password to ¤ yesterday
the passphrase is ‡
passphrase: ‡
The vault password is "‡"
password -> ¤
the zip is protected with §
unlock the keystore with §
the password for staging is ¤ btw
Staging DB password ¶ (rotated monthly)
p/w: ¶
passwd: ¤
pasword is ¶
the root pw ¶
connect as app with password ¤
The login is admin, ¶
authenticate with deploy / §
new password: ¥
the password, ¶, is in use on staging
admin / ¤ is the login
user deploy / password ¤
Username: deploy\nPassword: ¥
**Password:** `¤`
| user | password |\n|---|---|\n| admin | ¤ |
What's the password?\n¶
DB_PASSWORD=¤
ADMIN_PASS: ¤
ssh root@10.0.0.4, password ¤
you can log in with demo/¤ to see the dashboard
try password ¤ instead
it'll prompt for a password, which is ¤
the pdf opens with the password ¤
Use ¤ for the password.
The BIOS password was changed to ¤ last week
- host: db2\n- user: report\n- pass: ¤
§ should work as the password
smtp auth: mailer / ¶""".splitlines()
HARMLESS = r"""The password is different for each environment.
The password is required, and the email is optional.
If the password is incorrect, show an error.
The password is lowercase for historical reasons.
The password is stored encrypted inside the vault.
password: minimum twelve characters long
Users log in with password and TOTP.
Sign in with password instead, if the link fails.
Use password managers for everything.
Use password authentication for the replica.
Login with Google / GitHub is supported.
login with email/password
login with user/password
Credentials: keychain / keyring
credentials: username / password
After login: admin/dashboard
The second pass: cleanup
the pass is complete
The pass is linear, and the layout is not.
Set the password to expire.
Sign in with password fallback.
Login: test/fixtures
First pass: parsing, second pass: codegen
Security is the password's job.
What is the password?
Forgotten is the password.
Changed the password to something stronger.
I changed the password to contain a symbol.
npm run test:e2e and deploy:Prod2
git@github.com:Acme2/App.git and ada@example.org:8080
scp app.tgz ada@example.org:Backup2.tgz
The archive is encrypted with AES-256-GCM
Password: Required
Password: Bitwarden
| field | password |\n|---|---|\n| type | textbox |
Use bcrypt12 for password hashing
user enters password incorrectly, so it locks
log in as admin with password protection on
docker login -u me -p password registry.example.org
creds: environment / profile
a file containing username and password entries (both optional)""".splitlines()


@pytest.mark.parametrize("mark", PASSWORDS)
def test_the_password_and_nothing_else_is_masked(scanner, mark):
    sentences = [sentence.replace(r"\n", "\n") for sentence in SENTENCES if mark in sentence]
    for password in PASSWORDS[mark]:
        masked = [scanner.mask(sentence.replace(mark, password)) for sentence in sentences]
        assert masked == [sentence.replace(mark, "[secret removed]") for sentence in sentences]


def test_talk_about_passwords_passes(scanner):
    assert [text for text in HARMLESS if scanner.find(text.replace(r"\n", "\n"))] == []
