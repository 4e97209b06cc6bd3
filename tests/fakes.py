"""Made-up secrets, built at run time so that no file holds one. The same seed gives the same value."""

import base64
import json
import random
import string

ALPHANUMERIC = string.ascii_letters + string.digits


def random_text(length, seed=0, alphabet=ALPHANUMERIC):
    """A value with no vendor's shape: only its name or its place marks it as a secret."""
    return "".join(random.Random(f"{length} {seed}").choices(alphabet, k=length))


def github_token(seed=0):
    return "ghp_" + random_text(36, seed)


def anthropic_key(seed=0):
    return "sk-ant-api03-" + random_text(93, seed) + "AA"


def aws_key_id(seed=0):
    return "AKIA" + random_text(16, seed, string.ascii_uppercase + "234567")


def slack_token(seed=0):
    return "-".join(["xoxb", *(random_text(n, seed, string.digits) for n in (12, 13)), random_text(24, seed)])


def stripe_key(seed=0):
    return "sk_live_" + random_text(32, seed)


def jwt(seed=0):
    parts = [{"alg": "HS256", "typ": "JWT"}, {"sub": random_text(10, seed), "iat": 1700000000}]
    encoded = [base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in parts]
    return ".".join([*encoded, random_text(43, seed)])


def private_key(seed=0):
    body = base64.encodebytes(random.Random(seed).randbytes(600)).decode()
    label = "RSA PRIVATE KEY"
    return f"-----BEGIN {label}-----\n{body}-----END {label}-----"


def password(seed=0):
    """The sort a person makes up."""
    word = random_text(6, seed, string.ascii_lowercase).title()
    return f"{word}{random_text(2, seed, string.digits)}!{random_text(3, seed)}"
