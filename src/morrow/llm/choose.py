"""From the owner's `model` setting to a way of asking that model."""

import importlib.util
from collections.abc import Mapping
from pathlib import Path

from morrow.llm.backend import Backend, ModelFailed
from morrow.llm.claude import ClaudeProgram
from morrow.llm.codex import CodexProgram
from morrow.model.errors import InvalidInput


def backend_for(
    model: str, environ: Mapping[str, str], base_url: str = "", scanner_cache: Path | None = None
) -> Backend:
    """The backend for `claude[:MODEL]`, `codex[:MODEL]`, `anthropic:MODEL` or `openai:MODEL`.

    `base_url` points the last two at another server. Nothing is run or sent until the first question.
    """
    provider, _, name = model.partition(":")
    if provider == "claude":
        return ClaudeProgram(name, environ, scanner_cache)
    if provider == "codex":
        return CodexProgram(name, environ, scanner_cache)
    if provider == "anthropic" and name:
        _require_extra(provider)
        from morrow.llm.anthropic_api import AnthropicApi

        return AnthropicApi(name, environ, base_url, scanner_cache)
    if provider == "openai" and name:
        _require_extra(provider)
        from morrow.llm.openai_api import OpenAiApi

        return OpenAiApi(name, environ, base_url, scanner_cache)
    raise InvalidInput(
        "That is not a model that Morrow can ask.",
        hint="Use claude, claude:MODEL, codex, codex:MODEL, anthropic:MODEL or openai:MODEL.",
    )


def _require_extra(extra: str) -> None:
    if importlib.util.find_spec(extra) is None:
        raise ModelFailed(
            f"The {extra} package is not installed.",
            kind="unavailable",
            hint=f"In Morrow's clone, install it again with the extra: uv tool install '.[{extra}]'",
        )
