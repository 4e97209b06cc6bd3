import hashlib

import pytest

from morrow.transcripts.find import find_sessions
from tests.transcripts.logs import (
    claude,
    codex_header,
    gemini,
    gemini_header,
    opencode,
    opencode_database,
    write,
)


@pytest.mark.parametrize("moved", [False, True])
def test_each_hosts_main_sessions_are_found_with_their_folder(tmp_path, moved):
    data = tmp_path / "elsewhere" if moved else tmp_path
    environ = {
        "CLAUDE_CONFIG_DIR": str(data / ".claude"),
        "CODEX_HOME": str(data / ".codex"),
        "GEMINI_CLI_HOME": str(data),
        "XDG_DATA_HOME": str(data / ".local/share"),
    }
    for name in ("s1", "agent-a1", "s1/subagents/agent-a2"):
        write(data / f".claude/projects/-app/{name}.jsonl", [{"type": "mode"}, claude("user", "Hi")])
    write(data / ".codex/sessions/2027/03/01/a.jsonl", [codex_header()])
    write(data / ".codex/sessions/2027/03/01/b.jsonl", [codex_header(source={"subagent": "review"})])
    write(data / ".codex/sessions/2027/03/01/c.jsonl", [codex_header(cwd="/home/a/.codex/memories")])
    write(data / ".gemini/projects.json", [{"projects": {"/app": "app"}}])
    write(data / ".gemini/tmp/app/chats/session-1.jsonl", [gemini_header(), gemini("1", "user", "Hi")])
    write(data / ".gemini/tmp/app/chats/session-2.jsonl", [gemini_header()])
    write(data / ".gemini/tmp/app/chats/g1/x.jsonl", [gemini_header(sessionId="x", kind="subagent")])
    opencode_database(data / ".local/share/opencode/opencode.db", [opencode("user", "Hi")])

    found = list(find_sessions(environ if moved else {}, tmp_path))

    assert [(s.host, s.id) for s in found] == [
        ("claude", "s1"),
        ("codex", "c1"),
        ("gemini", "g1"),
        ("opencode", "o1"),
    ]
    assert {(s.cwd, s.started) for s in found} == {("/app", "2027-03-01T10:00:00Z")}
    assert found[2].path.name == "session-1.jsonl"


def test_an_older_gemini_folder_is_traced_by_its_hash_or_marker(tmp_path):
    digest = hashlib.sha256(b"/app").hexdigest()
    write(tmp_path / ".gemini/projects.json", [{"projects": {"/app": "app"}}])
    for folder in (digest, "marked", "unknown"):
        write(tmp_path / f".gemini/tmp/{folder}/chats/s.json", [gemini_header(sessionId=folder, messages=[])])
    (tmp_path / ".gemini/tmp/marked/.project_root").write_text("/other\n", encoding="utf-8")
    assert {s.id: s.cwd for s in find_sessions({}, tmp_path)} == {
        digest: "/app",
        "marked": "/other",
        "unknown": "",
    }


def test_an_unreadable_file_is_reported_and_hides_no_other(tmp_path):
    database = write(tmp_path / ".local/share/opencode/opencode.db", ["broken"])
    report = write(tmp_path / "logs/report.jsonl", [{"proposals": 3}])
    write(tmp_path / "logs/deep/chat.jsonl", [{"role": "human", "text": "Hi"}])
    unreadable = []
    assert [s.id for s in find_sessions({}, tmp_path, [tmp_path / "logs"], unreadable)] == ["chat"]
    assert unreadable == [database, report]
