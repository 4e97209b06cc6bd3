"""Claude Code: hooks and permissions in settings.json, the MCP server in .claude.json."""

from collections.abc import Mapping
from pathlib import Path

from morrow.hosts.hooks_file import hooks_file
from morrow.hosts.tools import PROMPTING_TOOLS
from morrow.hosts.wiring.commands import Launcher
from morrow.hosts.wiring.hook_entries import TURN_END_SECONDS, HookEntries, Need, tool_matcher
from morrow.hosts.wiring.hook_settings import HookSettings
from morrow.hosts.wiring.host_settings import Switch
from morrow.hosts.wiring.own_file import OwnFile, template
from morrow.hosts.wiring.server_entry import ALLOW_TOOLS, SERVER, ServerEntry
from morrow.hosts.wiring.settings_file import SettingsFile
from morrow.model.hosts import CLAUDE
from morrow.stores.folders import claude_folder
from morrow.stores.settings import turns_claude_memory_off

_OUR_TOOLS = "mcp__(plugin_morrow_)?morrow__.*"
_TOOLS = ("Bash", "PowerShell", "Read", "Write", "Edit", "MultiEdit", "NotebookEdit", "Skill")
NEEDS = {
    "SessionStart": Need(),
    "UserPromptSubmit": Need(server_fields=("prompt_id", "agent_id", "prompt")),
    "SubagentStart": Need(),
    "PreToolUse": Need(tool_matcher(*_TOOLS, *PROMPTING_TOOLS, _OUR_TOOLS)),
    "PostToolUse": Need(tool_matcher(_OUR_TOOLS)),
    "PostToolUseFailure": Need(
        tool_matcher(*_TOOLS),
        server_fields=(
            "prompt_id",
            "agent_id",
            "tool_name",
            "tool_input",
            "tool_use_id",
            "error",
            "is_interrupt",
        ),
        optional=True,
    ),
    "PreCompact": Need(),
    "Stop": Need(timeout=TURN_END_SECONDS),
    "SessionEnd": Need(timeout=3),
}
_RULES = [f"mcp__{SERVER}__memory_{verb}" for verb in ("save", "propose", "search", "list", "read", "delete")]


class ClaudeSettings(HookSettings):
    title = CLAUDE.title
    folder = staticmethod(claude_folder)

    def __init__(self, environ: Mapping[str, str], home: Path, launcher: Launcher) -> None:
        self._environ = environ
        self._settings = SettingsFile(hooks_file("claude", environ, home))
        state = SettingsFile(_state_file(environ, home))
        self.files = [self._settings, state]
        command = self.folder(environ, home) / "commands/morrow.md"
        self.own_files = [OwnFile(command, template("claude-command.md"), "the /morrow command")]
        self.hooks = HookEntries(self._settings, "claude", launcher, NEEDS, "git-bash")
        self.server = ServerEntry(state, "mcpServers", "claude", launcher)
        self.memory_switch = Switch(self._settings, ("autoMemoryEnabled",), default=True)

    def connect(self) -> None:
        super().connect()
        allowed = self._rules("allow")
        missing = [rule for rule in _RULES if rule not in allowed]
        self._settings.put("permissions", "allow", value=allowed + missing, edit=ALLOW_TOOLS)

    def disconnect(self) -> list[str]:
        if allowed := self._rules("allow"):
            others = [rule for rule in allowed if rule not in _RULES]
            self._settings.put("permissions", "allow", value=others, edit="remove its tools' permissions")
        return super().disconnect()

    def obstacles(self) -> list[str]:
        path = self._settings.path
        found = super().obstacles()
        if self._settings.get("disableAllHooks", like=False):
            found.append(f"Claude Code runs no hooks: remove disableAllHooks from {path}.")
        for kind in ("deny", "ask"):
            if any(rule in (f"mcp__{SERVER}", f"mcp__{SERVER}__*", *_RULES) for rule in self._rules(kind)):
                found.append(f"A rule holds back Morrow's tools: see permissions.{kind} in {path}.")
        if self._settings.get("enabledPlugins", like={}).get("morrow@morrow"):
            found.append("The plugin lists Morrow's tools a second time: `claude plugin uninstall morrow`.")
        return found

    def native_memory_on(self) -> bool:
        variables = {**self._environ, **self._settings.get("env", like={})}
        return super().native_memory_on() and not turns_claude_memory_off(variables)

    def _rules(self, kind: str) -> list[str]:
        rules: list[str] = self._settings.get("permissions", kind, like=[])
        return rules


def _state_file(environ: Mapping[str, str], home: Path) -> Path:
    """Where Claude Code keeps its MCP servers. While a file from its early releases is there, it uses that."""
    legacy = claude_folder(environ, home) / ".config.json"
    return legacy if legacy.is_file() else Path(environ.get("CLAUDE_CONFIG_DIR") or home) / ".claude.json"
