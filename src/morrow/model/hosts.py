"""The agent programs that Morrow connects to, and the ways in which they differ.

Code asks a host's record what the host does, and never compares its name. The defaults are what most hosts do.
"""

from typing import Literal, NamedTuple

# The MCP tool that takes a host's events.
HOOK_TOOL = "hook"


class Host(NamedTuple):
    name: str
    title: str
    was_run: bool = True
    """False for a host that is supported from its documentation alone."""

    shell_marks: tuple[str, ...] = ()
    """Variables that only its agent's processes have."""
    shared_marks: tuple[str, ...] = ()
    """Variables that it also sets in a terminal that it opens for the human."""
    terminal_mark: str = ""
    """The variable that tells that terminal apart."""
    only_in_shell: str = ""
    """For a host that marks its hooks too: a variable that only its model's shell gets."""
    session_variable: str = ""
    """Where the model's shell finds the session's id."""

    dialect: Literal["claude", "copilot", "cursor", "vscode"] = "claude"
    """The form of its hooks' payloads and output."""
    runs_hooks_of: tuple[str, ...] = ()
    """The hosts whose hooks it loads beside its own."""
    refusal: Literal["block", "deny"] = "block"
    """Its word for stopping a prompt or the end of a turn."""
    keeps_blocked_prompt: bool = False
    """A blocked prompt stays in its input box, so it is better stopped."""
    briefs_with_prompt: bool = False
    """The brief must go with the first prompt, not with the session's start."""
    compacts_silently: bool = False
    """No event follows a compaction, so the brief comes back with the next prompt or tool call."""
    hides_automatic_compaction: bool = False
    """It announces one before every request, so only its transcript tells of a real one."""
    shows_messages: Literal["in the answer", "as progress", "never"] = "in the answer"
    """How a hook can show the owner a line."""
    takes_context_with_prompt: bool = True
    takes_context_before_tool: bool = True
    resumes_with_brief: bool = True
    """A resumed session still holds what its hooks gave it."""
    sends_hooks_to_server: bool = False
    """It can send an event to the session's MCP process, where the search model is already loaded."""
    hurries_session_end: bool = False
    """It gives the hook at a session's end three seconds."""
    chat_command: str = "/morrow"

    cwd_follows_shell: bool = False
    """An event's `cwd` is wherever the agent last went, not the session's folder."""
    folder_variable: str = ""
    """Where its hooks find the session's folder."""
    has_bash_on_windows: bool = False
    shares_one_transcript: bool = False
    """Its sessions are all in one database, which no event names."""
    names_transcript_by_id: bool = False
    """A transcript's file is named for its session's id, which is unique."""
    failed_output: str = ""
    """A pattern for the end of a failed command's output, if it has no event for that."""
    hides_exit_code: bool = False
    """A command's output comes with no sign that it failed."""


CLAUDE = Host(
    "claude",
    "Claude Code",
    shell_marks=("CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_EXECPATH", "CLAUDE_CODE_SESSION_ID"),
    shared_marks=("CLAUDECODE",),
    terminal_mark="CLAUDE_CODE_SSE_PORT",
    session_variable="CLAUDE_CODE_SESSION_ID",
    only_in_shell="CLAUDE_CODE_EXECPATH",
    keeps_blocked_prompt=True,
    sends_hooks_to_server=True,
    hurries_session_end=True,
    cwd_follows_shell=True,
    folder_variable="CLAUDE_PROJECT_DIR",
    has_bash_on_windows=True,
    names_transcript_by_id=True,
)
CODEX = Host(
    "codex",
    "Codex",
    shell_marks=("CODEX_SESSION_ID", "CODEX_THREAD_ID", "CODEX_SANDBOX"),
    session_variable="CODEX_SESSION_ID",
    sends_hooks_to_server=True,
    hurries_session_end=True,
    chat_command="$morrow",
    hides_exit_code=True,
)
GEMINI = Host(
    "gemini",
    "Gemini CLI",
    shell_marks=("GEMINI_CLI",),
    refusal="deny",
    # Context given at the start makes a resumed headless session lose its prompt.
    briefs_with_prompt=True,
    compacts_silently=True,
    hides_automatic_compaction=True,
    takes_context_before_tool=False,
    failed_output=r"(?m)^Exit Code: [1-9]",
)
OPENCODE = Host(
    "opencode",
    "OpenCode",
    shell_marks=("OPENCODE_SESSION_ID",),
    shared_marks=("OPENCODE", "OPENCODE_PID"),
    terminal_mark="OPENCODE_TERMINAL",
    session_variable="OPENCODE_SESSION_ID",
    only_in_shell="OPENCODE_SESSION_ID",
    shares_one_transcript=True,
    resumes_with_brief=False,
)
COPILOT = Host(
    "copilot",
    "GitHub Copilot CLI",
    shell_marks=("COPILOT_CLI", "COPILOT_AGENT_SESSION_ID"),
    only_in_shell="COPILOT_AGENT_SESSION_ID",
    session_variable="COPILOT_AGENT_SESSION_ID",
    dialect="copilot",
    runs_hooks_of=("vscode", "claude"),
    compacts_silently=True,
    shows_messages="as progress",
    resumes_with_brief=False,
    chat_command="$morrow",
    failed_output=r"with exit code [1-9]\d*>\s*$",
)
VSCODE = Host(
    "vscode",
    "VS Code",
    was_run=False,
    shell_marks=("COPILOT_AGENT",),
    dialect="vscode",
    runs_hooks_of=("copilot", "claude"),
    compacts_silently=True,
    takes_context_with_prompt=False,
    chat_command="$morrow",
    hides_exit_code=True,
)
CURSOR = Host(
    "cursor",
    "Cursor",
    was_run=False,
    shell_marks=("CURSOR_AGENT",),
    dialect="cursor",
    runs_hooks_of=("claude",),
    compacts_silently=True,
    shows_messages="never",
    takes_context_with_prompt=False,
    takes_context_before_tool=False,
    chat_command="$morrow",
)

HOSTS = {host.name: host for host in (CLAUDE, CODEX, GEMINI, OPENCODE, COPILOT, VSCODE, CURSOR)}
