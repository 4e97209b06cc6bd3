import os

import pytest

from morrow.safety.known import known_secrets
from tests import fakes

KEY = fakes.random_text(32)


def test_only_random_values_of_secret_names_are_known(tmp_path):
    environ = {
        "BILLING_API_KEY": KEY,
        "DB_PASSWORD": fakes.password(1),
        "DATABASE_URL": f"postgres://app:{fakes.password(2)}@db/app",
        "POSTGRES_PASSWORD": "postgres",
        "SESSION_ID": fakes.random_text(32, 1),
        "STRIPE_PUBLIC_KEY": fakes.random_text(32, 2),
        "TOKENIZERS_PARALLELISM": "false",
        "SECRET_KEY": "local-development-only",
        "SSH_AUTH_SOCK": "/tmp/ssh-Xk3j9Qz7Lw/agent.4121",
        "GOOGLE_APPLICATION_CREDENTIALS": "/etc/keys/app-3f786850e387550f.json",
        "PWD": "/work/app2",
    }
    assert known_secrets(environ, tmp_path) == {KEY, fakes.password(1), fakes.password(2)}


@pytest.mark.parametrize("name", [".env", ".env.local", ".envrc"])
def test_env_files_are_read_as_written(tmp_path, name):
    literal = KEY[::-1] + "$HOME"
    lines = f"\ufeffexport A_TOKEN='{KEY}' # live\r\nnot a line\r\nB_TOKEN={literal}\r\n"
    (tmp_path / name).write_bytes(lines.encode() + b"CITY=K\xf6ln\n")
    assert known_secrets({}, tmp_path) == {KEY, literal}


def test_a_template_holds_no_secrets(tmp_path):
    (tmp_path / ".env.example").write_text(f"A_TOKEN={KEY}", encoding="utf-8")
    assert known_secrets({}, tmp_path) == frozenset()


def test_a_file_that_cannot_be_used_costs_nothing(tmp_path, capsys, caplog):
    (tmp_path / ".env").mkdir()
    (tmp_path / ".env.binary").write_bytes(bytes(range(256)) * 50)
    (tmp_path / ".env.huge").write_bytes(b"A=1\n" * 100_000)
    if os.name == "posix":
        os.mkfifo(tmp_path / ".env.pipe")
        (tmp_path / ".env.loop").symlink_to(".env.loop")
    (tmp_path / ".env.local").write_text(f"A_TOKEN={KEY}", encoding="utf-8")
    assert known_secrets({}, tmp_path) == {KEY}
    assert known_secrets({}, tmp_path / "missing") == frozenset()
    assert capsys.readouterr().err + caplog.text == ""
