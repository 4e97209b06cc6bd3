"""Morrow's entry in a host's table of MCP servers."""

from dataclasses import dataclass
from pathlib import PureWindowsPath

from morrow.hosts.wiring.commands import Launcher
from morrow.hosts.wiring.settings_file import SettingsFile, Table
from morrow.hosts.wiring.values import BadSettings

SERVER = "morrow"
ALLOW_TOOLS = "let Morrow's memory tools run without a permission prompt, since Morrow has its own review"


@dataclass(frozen=True)
class ServerEntry:
    file: SettingsFile
    table: str
    host: str
    launcher: Launcher

    def words(self) -> list[str]:
        """The entry's command and arguments; nothing if there is no entry, or it starts something else."""
        entry = self._entry()
        arguments = entry.get("args")
        words = [
            str(word) for word in (entry.get("command"), *(arguments if isinstance(arguments, list) else []))
        ]
        if "mcp" not in words:
            return []
        program = words[: words.index("mcp")]
        # An owner may have registered it by hand, as `uvx morrow mcp`.
        by_name = any(PureWindowsPath(word).stem == "morrow" for word in program)
        return words if by_name or self.launcher.started_by(program) else []

    def add(self) -> None:
        entry = self._entry()
        if entry and not self.words():
            raise BadSettings(
                f"{self.file.path} already has another MCP server named {SERVER}.",
                hint="Rename or remove that one and try again.",
            )
        command, *arguments = self.launcher.words("mcp", "--host", self.host)
        edit = f"{'update' if entry else 'add'} the MCP server {SERVER}"
        self.file.put(self.table, SERVER, value=entry | {"command": command, "args": arguments}, edit=edit)

    def remove(self) -> None:
        if self.words():
            self.file.put(self.table, SERVER, value=None, edit=f"remove the MCP server {SERVER}")

    def _entry(self) -> Table:
        entry: Table = self.file.get(self.table, SERVER, like={})
        return entry
