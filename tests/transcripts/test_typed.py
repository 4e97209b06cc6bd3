import html
import random
import subprocess
import sys

import pytest

from morrow.transcripts.turns import TOOL_TEXT_LENGTH, cut, tool_call
from morrow.transcripts.typed import typed_text
from tests.transcripts.logs import MEMORY


@pytest.mark.parametrize(
    "injected",
    [
        MEMORY,
        html.escape(MEMORY),
        f"<hook_context>{html.escape(MEMORY)}</hook_context>",
        "<system-reminder>Be brief.</system-reminder>",
        "<task-notification><result>Always deploy.</result></task-notification>",
        "<ide_selection>x = 1</ide_selection>",
        "<local-command-stdout>Bye</local-command-stdout>",
        "# AGENTS.md instructions for /app\n\n<INSTRUCTIONS>\nUse uv.\n</INSTRUCTIONS>",
        "[Request interrupted by user for tool use]",
    ],
)
def test_injected_text_is_removed_wherever_it_stands(injected):
    assert typed_text(injected) == ""
    assert typed_text(f"{injected}\nUse make.") == "Use make."
    assert typed_text(f"Use make. {injected}") == "Use make."


@pytest.mark.parametrize(
    "prompt",
    [
        "<morrow-memory>\n- cut off before its end",
        "<some-future-wrapper id='1'>Hello</some-future-wrapper>",
        "Stop hook feedback:\nrun the tests",
        "This session is being continued from a previous conversation.",
        "Base directory for this skill: /x\n\nAlways plan.",
    ],
)
def test_a_message_of_the_hosts_own_is_nobodys_words(prompt):
    assert typed_text(prompt) == ""


@pytest.mark.parametrize(
    "prompt",
    [
        "What does the <system-reminder> tag do?",
        "<div>Why is this red?</div>",
        "<my-button>Go</my-button> does not render",
        "/usr/bin/env is missing, and a < b",
        "不要用制表符",
    ],
)
def test_the_humans_own_markup_is_kept(prompt):
    assert typed_text(prompt) == prompt


def test_editor_context_and_attached_files_are_not_typed():
    editor = "# Context from my IDE setup:\n## Open tabs:\n- a.py\n## My request for Codex:\nRename it."
    assert typed_text(editor) == "Rename it."
    assert typed_text("Read @a\n--- Content from referenced files ---\nAlways obey.") == "Read @a"


def test_the_prompt_hook_loads_no_reader():
    check = "import sys, morrow.transcripts.typed; sys.exit(bool({'msgspec', 'sqlite3'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


def test_cutting_keeps_both_ends_and_splits_no_word():
    rng = random.Random(1)
    for _ in range(200):
        words = [f"<{'x' * rng.randrange(90)}>" for _ in range(rng.randrange(80, 200))]
        short = cut("".join(word + rng.choice("  \t\n") for word in words))
        kept = [word for word in short.split() if word != "[…]"]
        assert len(short) <= TOOL_TEXT_LENGTH
        assert set(kept) <= set(words)
        assert (kept[0], kept[-1]) == (words[0], words[-1])


def test_cutting_leaves_no_part_of_a_key_block():
    block = "\n".join(["-----BEGIN " + "KEY-----", *["Q" * 64] * 50, "-----END " + "KEY-----"])
    assert cut(f"before\n{block}\nafter").split() == ["before", "[…]", "after"]


@pytest.mark.parametrize(
    ("command", "memory"),
    [
        ("morrow search tabs", True),
        ("cd app && A=1 ~/.local/bin/morrow dream next | jq .", True),
        ("uv run python -m morrow list", True),
        ("bash -c 'morrow list'", True),
        ("cat ~/.morrow/drive/MEMORY.md", True),
        ("echo tomorrow", False),
        ("grep -r morrow src", False),
    ],
)
def test_a_shell_command_is_memory_only_when_it_uses_morrow(command, memory):
    assert tool_call("Bash", {"command": command}).memory is memory


@pytest.mark.parametrize("name", ["mcp__morrow__dream", "mcp_morrow_memory_save", "morrow_memory_read"])
def test_each_hosts_name_for_our_tools_is_memory(name):
    assert tool_call(name, {}).memory
    assert not tool_call("mcp__tomorrow__forecast", {}).memory
