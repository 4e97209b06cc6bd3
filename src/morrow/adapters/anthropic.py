"""Anthropic's memory tool (`memory_20250818`), with Morrow's screen, history and review behind it."""

from collections.abc import Callable
from typing import Any

from anthropic.lib.tools import ToolError
from anthropic.tools.memory import BetaAbstractMemoryTool
from anthropic.types import beta

from morrow.adapters import files
from morrow.library import AgentMemory
from morrow.model.errors import MorrowError

_COMMANDS = ("view", "create", "str_replace", "insert", "delete", "rename")


class MorrowMemoryTool(BetaAbstractMemoryTool):
    """Files are written to `scope`. With none, to the default scope, and all of a session's notes are shown."""

    def __init__(
        self,
        memory: AgentMemory,
        *,
        scope: str | None = None,
        cache_control: beta.BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._memory = memory
        self._scope = scope

    def call(self, input: object) -> Any:  # noqa: A002
        if not isinstance(input, dict) or input.get("command") not in _COMMANDS:
            raise ToolError(f"command must be one of {', '.join(_COMMANDS)}.")
        return super().call(input)

    def view(self, command: beta.BetaMemoryTool20250818ViewCommand) -> str:
        lines = getattr(command, "view_range", None)
        if lines is not None and not (isinstance(lines, list) and list(map(type, lines)) == [int, int]):
            raise ToolError("view_range must be two line numbers.")
        return self._run(files.view, _given(command, "path"), lines)

    def create(self, command: beta.BetaMemoryTool20250818CreateCommand) -> str:
        return self._run(files.create, _given(command, "path"), _given(command, "file_text"))

    def str_replace(self, command: beta.BetaMemoryTool20250818StrReplaceCommand) -> str:
        """With no `new_str`, the old text is removed."""
        new = "" if getattr(command, "new_str", None) is None else _given(command, "new_str")
        return self._run(files.replace, _given(command, "path"), _given(command, "old_str"), new)

    def insert(self, command: beta.BetaMemoryTool20250818InsertCommand) -> str:
        line = _given(command, "insert_line", int)
        return self._run(files.insert, _given(command, "path"), line, _given(command, "insert_text"))

    def delete(self, command: beta.BetaMemoryTool20250818DeleteCommand) -> str:
        return self._run(files.delete, _given(command, "path"))

    def rename(self, command: beta.BetaMemoryTool20250818RenameCommand) -> str:
        return self._run(files.rename, _given(command, "old_path"), _given(command, "new_path"))

    def _run(self, action: Callable[..., str], *arguments: object) -> str:
        context = self._memory.context()
        try:
            return action(context, self._scope, *arguments)
        except MorrowError as error:
            message = str(error).replace(str(context.storage.home), "Morrow's folder")
            raise ToolError(context.scanner.mask(message)) from None


def _given(command: object, key: str, kind: type = str) -> object:
    """The SDK passes on whatever the model sent."""
    value = getattr(command, key, None)
    if type(value) is not kind:
        raise ToolError(f"{key} is required, as {'text' if kind is str else 'a whole number'}.")
    return value
