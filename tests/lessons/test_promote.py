"""Only the owner turns a note into an instruction or a skill."""

import pytest
import yaml

from tests.fakes import github_token
from tests.hosts.hooks import note, typed
from tests.world import AS_AGENT


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("AGENTS.md", None, b"- Use tabs\n"),
        ("CLAUDE.md", b"# Rules", b"# Rules\n\n- Use tabs\n"),
        (
            "GEMINI.md",
            b"\xef\xbb\xbfRules\r\n- Caf\xe9\r\n",
            b"\xef\xbb\xbfRules\r\n- Caf\xe9\r\n- Use tabs\r\n",
        ),
    ],
)
def test_text_is_appended_once_to_the_file_that_the_project_has(world, name, before, after):
    if before:
        (world.project / name).write_bytes(before)
    assert typed(world, "#--agents Use tabs").reply == f"Added to {name}"
    note(world, "Use tabs")
    assert "already" in world.run("promote", "use-tabs").stdout
    assert {path.name: path.read_bytes() for path in world.project.glob("*.md")} == {name: after}


def test_agent_a_secret_and_a_link_out_of_the_project_are_refused(world):
    note(world, "Use tabs")
    world.run("promote", "use-tabs", env=AS_AGENT, expect=1)
    assert "secret" in typed(world, f"/morrow --agents Use {github_token()}").reply
    (world.project / "AGENTS.md").symlink_to(world.user_home / ".bashrc")
    assert "out of the project" in world.run("promote", "use-tabs", expect=1).stderr
    assert not (world.user_home / ".bashrc").exists()


def test_procedure_becomes_a_skill_and_never_replaces_another(world):
    note(world, "1. Tag\n2. Push", name="Cut_Release", description='How: cut a "release" #1')
    world.run("promote", "cut_release", "--skill")
    skill = world.project / ".claude/skills/cut-release/SKILL.md"
    _, front, body = skill.read_text(encoding="utf-8").split("---\n")
    assert yaml.safe_load(front) == {"name": "cut-release", "description": 'How: cut a "release" #1'}
    assert body.strip() == "1. Tag\n2. Push"
    skill.write_text("Mine", encoding="utf-8")
    world.run("promote", "cut_release", "--skill", expect=1)
    assert skill.read_text(encoding="utf-8") == "Mine"
