"""Morrow's entries in the `hooks` table that three hosts share. Other hooks keep their order."""

import copy
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from morrow.hosts.wiring.commands import Launcher, Shell, command_line, words_of
from morrow.hosts.wiring.settings_file import SettingsFile, Table


class Need(NamedTuple):
    """An event's entry: the tools or triggers that it is for, and a timeout in the host's unit."""

    matcher: str | None = None
    timeout: int = 30


# In verified mode, the owner's checks run at the end of a turn.
TURN_END_SECONDS = 3_600


class Hook(NamedTuple):
    event: str
    group_index: int
    position: int
    group: Table
    handler: Table

    @property
    def words(self) -> list[str]:
        command = self.handler.get("command")
        return words_of(command) if isinstance(command, str) else []


def tool_matcher(*tools: str) -> str:
    return f"^({'|'.join(tools)})$"


@dataclass(frozen=True)
class HookEntries:
    file: SettingsFile
    host: str
    launcher: Launcher
    needs: Mapping[str, Need]
    shell_on_windows: Shell

    def every(self) -> Iterator[Hook]:
        for event in self.file.get("hooks", like={}):
            yield from _hooks_in(event, self._groups(event))

    def is_ours(self, hook: Hook) -> bool:
        words = hook.words
        return words[-2:] == ["hook", self.host] and self.launcher.started_by(words[:-2])

    def ours(self) -> list[Hook]:
        return list(filter(self.is_ours, self.every()))

    def complete(self) -> bool:
        return {hook.event for hook in self.ours()} >= self.needs.keys()

    def add(self) -> None:
        """Append a hook for each event, or update ours where it stands: Codex trusts a hook by its place."""
        shell = self.shell_on_windows if sys.platform == "win32" else "posix"
        command = command_line(self.launcher.words("hook", self.host), shell)
        edit = "update Morrow's hooks" if self.ours() else f"add Morrow's hooks for {len(self.needs)} events"
        for event, (matcher, timeout) in self.needs.items():
            groups = copy.deepcopy(self.file.get("hooks", event, like=[]))
            for_tools = {"matcher": matcher} if matcher else {}
            ours = list(filter(self.is_ours, _hooks_in(event, groups)))
            for hook in ours:
                hook.handler["command"] = command
                if len(hook.group["hooks"]) == 1:
                    hook.group.update(for_tools)
            if not ours:
                handler = {"type": "command", "command": command, "timeout": timeout}
                groups.append({**for_tools, "hooks": [handler]})
            self.file.put("hooks", event, value=groups, edit=edit)

    def remove(self) -> None:
        # Last first, so that the places of the others stay true.
        for hook in reversed(self.ours()):
            groups = copy.deepcopy(self._groups(hook.event))
            del groups[hook.group_index]["hooks"][hook.position]
            if not groups[hook.group_index]["hooks"]:
                del groups[hook.group_index]
            self.file.put("hooks", hook.event, value=groups, edit="remove Morrow's hooks")

    def _groups(self, event: str) -> list[Table]:
        groups = self.file.data["hooks"][event]
        return groups if isinstance(groups, list) else []


def _hooks_in(event: str, groups: list[Table]) -> Iterator[Hook]:
    for group_index, group in enumerate(groups):
        handlers = group.get("hooks") if isinstance(group, dict) else None
        for position, handler in enumerate(handlers if isinstance(handlers, list) else []):
            if isinstance(handler, dict):
                yield Hook(event, group_index, position, group, handler)
