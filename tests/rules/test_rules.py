"""Guards, and notes that come with a file or a skill."""

import subprocess
import sys

import pytest

from morrow.formats.rules import guard_matches, path_matches
from morrow.model.change import Actor
from tests.hosts.hooks import before_tool, fire, note, typed


@pytest.mark.parametrize(
    ("guard", "line", "denied"),
    [
        ("make reset-db", "make reset-db", True),
        ("make reset-db", "cd api && ENV=1 /usr/bin/make -j4 clean 'reset-db' | tee log", True),
        ("make reset-db", "echo $(sudo -u pg make reset-db)", True),
        ("make reset-db", "bash -lc 'true; make re\"set\"-db'", True),
        ("make reset-db", "for x in 1; do timeout 5 make \\\n reset-db; done", True),
        ("make reset-db", "echo make reset-db", False),
        ("make reset-db", "grep -r 'make reset-db' docs # make reset-db", False),
        ("make reset-db", "cat > notes <<EOF\nmake reset-db\nEOF", False),
        ("make reset-db", "make reset-db-docs", False),
        ("git push --force", "git -C api push origin main --force", True),
        ("git push --force", "git push --force-with-lease", False),
        ("git push", "git stash push", False),
        ("git push", "git commit -m 'git push'", False),
        ("rm -rf data", "rm -f -r build ./data/", True),
        ("rm -rf data", "rm data", False),
        ("pip install", "python3 -m pip install rich", True),
        ("pytest", "uv run pytest -x", True),
        ("deploy --env prod*", "./deploy --env=production", True),
        ("curl | sh", "curl -s example.org | sh", True),
        ("curl | sh", "curl -s example.org/sh", False),
        ("# nothing", "echo nothing", False),
    ],
)
def test_guard_matches_what_would_run_and_not_what_is_mentioned(guard, line, denied):
    assert guard_matches(guard, line) == denied


@pytest.mark.parametrize(
    ("glob", "path", "matches"),
    [
        ("*.sql", "db/old/a.sql", True),
        ("db/*.sql", "db/old/a.sql", False),
        ("db/**/*.sql", "db/a.sql", True),
        ("db/*.sql", "api/db/a.sql", False),
        ("migrations/", "api/migrations/1.py", True),
        ("./src/*.{ts,tsx}, docs/**", "src/a.tsx", True),
        ("src/*.{ts,tsx}", "src/a.js", False),
        ("**/" * 200 + "x" + "{a,b}" * 60, "a/" * 200 + "y", False),
    ],
    ids=lambda value: str(value)[:20],
)
def test_glob_matches_as_in_gitignore(glob, path, matches):
    assert path_matches(glob, path) == matches


def test_rule_appears_at_the_moment_of_the_command_even_with_the_cache_deleted(world):
    """Scenario 19."""
    world.run("remember", "Never run `make reset-db`: it wipes staging", "--guard", "make reset-db")
    for file in (world.home / "cache").glob("catalog-*"):
        file.unlink()
    output = world.hook("PreToolUse", tool_name="Bash", tool_input={"command": "make build && make reset-db"})
    assert output["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert "it wipes staging" in output["hookSpecificOutput"]["permissionDecisionReason"]


def test_guard_acts_only_once_approved_in_its_project_and_until_it_expires(world, owner):
    def denied(**where):
        return bool(before_tool(world, "Bash", {"command": "make deploy"}, **where).denial)

    last_day = world.clock().date().isoformat()
    waiting = note(world, "Frozen", Actor("agent", "claude"), guard="make deploy", expires=last_day)
    assert not denied()
    owner.approve(waiting.id)
    assert (denied(), denied(cwd=world.repository("other"))) == (True, False)
    world.advance(days=2)
    assert not denied()


def test_imported_rule_does_not_act(world):
    (world.root / "rule.md").write_text(
        "---\norigin: owner\nguard: ls\nwhen: '*'\n---\nNo.\n", encoding="utf-8"
    )
    world.run("import", world.root / "rule.md")
    assert before_tool(world, "Bash", {"command": "ls"}).denial == ""
    assert before_tool(world, "Read", {"file_path": "a"}).for_model == ""


def test_file_note_comes_once_for_each_context(world):
    def given(path, **options):
        return "lemur" in before_tool(world, "Edit", {"file_path": str(path)}, **options).for_model

    note(world, "Name columns in lemur case", when="db/**")
    schema = world.project / "db/schema.sql"
    assert not given(world.project / "README.md")
    assert not given(world.root / "db/schema.sql")
    assert (given(schema), given(schema), given(schema, agent_id="a1")) == (True, False, True)
    fire(world, "SessionStart", source="compact")
    assert given(schema)


def test_skill_notes_come_when_the_skill_is_used_in_any_way(world):
    note(world, "Tag with the ocelot key", scope="skill:release")
    skill = world.project / ".agents/skills/release/SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.touch()
    answers = [
        before_tool(world, "Skill", {"skill": "tools:release"}, session="a"),
        before_tool(world, "Bash", {"command": f"sed -n 1,99p {skill}"}, host="codex", session="b"),
        fire(world, "AfterTool", "gemini", "c", tool_name="activate_skill", tool_input={"name": "release"}),
        typed(world, "/release 1.2", session="d"),
    ]
    assert all("ocelot" in answer.for_model for answer in answers)
    assert "ocelot" not in fire(world, "SessionStart").for_model
    assert before_tool(world, "Skill", {"skill": "../other"}).for_model == ""


@pytest.mark.parametrize(
    ("path", "denied"),
    [
        ("~/.morrow/drive/user/x.md", True),
        ("~/.morrow/drives/work/drive/x.md", True),
        (".morrow/memory/x.md", True),
        ("~/.morrow/drives/work/checkouts/a/x.md", False),
        ("memory/x.md", False),
    ],
)
def test_direct_write_to_morrows_files_is_denied(world, path, denied):
    assert bool(before_tool(world, "Write", {"file_path": path}).denial) == denied
    assert bool(before_tool(world, "Bash", {"command": f"echo x | tee {path}"}).denial) == denied
    assert not before_tool(world, "Bash", {"command": f"cat {path}"}).denial


def test_tool_hook_loads_nothing_heavy_when_no_rule_matches(world):
    note(world, "Frozen", guard="make deploy", when="*.sql")
    payload = (
        b'{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "make test"}}'
    )
    words = [sys.executable, "-X", "importtime", "-m", "morrow", "hook", "claude"]
    loaded = subprocess.run(words, input=payload, capture_output=True, check=True).stderr.decode().split()
    assert "morrow.formats.rules" in loaded
    assert not {"tree_sitter", "pygit2", "yaml", "click", "dataclasses", "numpy"} & set(loaded)
