"""Claude Code: hooks and permissions in settings.json, the MCP server in .claude.json."""

import sys
from collections.abc import Mapping
from pathlib import Path

from morrow.hosts.wiring.commands import Launcher
from morrow.hosts.wiring.hook_entries import HookEntries, tool_matcher
from morrow.hosts.wiring.host_settings import HostSettings, Switch
from morrow.hosts.wiring.server_entry import ALLOW_TOOLS, SERVER, ServerEntry
from morrow.hosts.wiring.settings_file import SettingsFile

_MATCHERS = {
    "SessionStart": None,
    "UserPromptSubmit": None,
    "SubagentStart": None,
    "PreToolUse": tool_matcher("Bash", "PowerShell", "Write", "Edit", "MultiEdit", "NotebookEdit"),
    "PostToolUse": tool_matcher(),
    "Stop": None,
}
_RULES = [f"mcp__{SERVER}__memory_{verb}" for verb in ("save", "propose", "search", "list", "read", "delete")]


class ClaudeSettings(HostSettings):
    title = "Claude Code"

    def __init__(self, environ: Mapping[str, str], home: Path, launcher: Launcher) -> None:
        self._environ = environ
        self._settings = SettingsFile(self.folder(environ, home) / "settings.json")
        state = SettingsFile(Path(environ.get("CLAUDE_CONFIG_DIR") or home) / ".claude.json")
        self.files = [self._settings, state]
        self.hooks = HookEntries(self._settings, "claude", launcher, _MATCHERS)
        self.server = ServerEntry(state, "mcpServers", "claude", launcher)
        self.memory_switch = Switch(self._settings, ("autoMemoryEnabled",), default=True)

    @staticmethod
    def folder(environ: Mapping[str, str], home: Path) -> Path:
        return Path(environ.get("CLAUDE_CONFIG_DIR") or home / ".claude")

    def connect(self) -> None:
        self.hooks.add("git-bash" if sys.platform == "win32" else "posix")
        self.server.add()
        allowed = self._rules("allow")
        missing = [rule for rule in _RULES if rule not in allowed]
        self._settings.put("permissions", "allow", value=allowed + missing, edit=ALLOW_TOOLS)

    def disconnect(self) -> list[str]:
        self.hooks.remove()
        self.server.remove()
        if allowed := self._rules("allow"):
            others = [rule for rule in allowed if rule not in _RULES]
            self._settings.put("permissions", "allow", value=others, edit="remove its tools' permissions")
        return []

    def obstacles(self) -> list[str]:
        path, found = self._settings.path, []
        if self._settings.get("disableAllHooks", like=False):
            found.append(f"Claude Code runs no hooks: remove disableAllHooks from {path}.")
        for kind in ("deny", "ask"):
            if any(rule in (f"mcp__{SERVER}", f"mcp__{SERVER}__*", *_RULES) for rule in self._rules(kind)):
                found.append(f"A rule holds back Morrow's tools: see permissions.{kind} in {path}.")
        return found

    def native_memory_on(self) -> bool:
        variables = {**self._environ, **self._settings.get("env", like={})}
        turned_off = str(variables.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY")).lower() in ("1", "true")
        return self.memory_switch.is_on() and not turned_off

    def _rules(self, kind: str) -> list[str]:
        rules: list[str] = self._settings.get("permissions", kind, like=[])
        return rules
