"""What each host's module provides."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar, NamedTuple

from morrow.hosts.wiring.commands import Launcher
from morrow.hosts.wiring.hook_entries import HookEntries
from morrow.hosts.wiring.server_entry import ServerEntry
from morrow.hosts.wiring.settings_file import SettingsFile


class Switch(NamedTuple):
    file: SettingsFile
    keys: tuple[str, ...]
    default: bool

    def is_on(self) -> bool:
        return bool(self.file.get(*self.keys, like=self.default))


class HostSettings(ABC):
    """A host's settings files, read once. The methods edit them in memory only."""

    title: ClassVar[str]
    files: list[SettingsFile]
    hooks: HookEntries
    server: ServerEntry
    memory_switch: Switch

    @abstractmethod
    def __init__(self, environ: Mapping[str, str], home: Path, launcher: Launcher) -> None: ...

    @staticmethod
    @abstractmethod
    def folder(environ: Mapping[str, str], home: Path) -> Path: ...

    @abstractmethod
    def connect(self) -> None: ...

    @abstractmethod
    def disconnect(self) -> list[str]:
        """Take Morrow out, and return what the owner must do because of it."""

    @abstractmethod
    def obstacles(self) -> list[str]:
        """What only the owner can change, and keeps a connected host from using Morrow."""

    def hooks_trusted(self) -> bool | None:
        return None

    def native_memory_on(self) -> bool:
        return self.memory_switch.is_on()
