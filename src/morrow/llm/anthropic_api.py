"""Asks a model through Anthropic's API. Needs the `anthropic` extra."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import anthropic
from anthropic.types import Message

from morrow.llm.answer_format import INSTRUCTIONS
from morrow.llm.backend import Reply
from morrow.llm.failures import Failures
from morrow.llm.sdk import checked_url, send

MAX_OUTPUT_TOKENS = 16_000


class AnthropicApi:
    def __init__(
        self, model: str, environ: Mapping[str, str], base_url: str, scanner_cache: Path | None
    ) -> None:
        self._model = model
        self._key = environ.get("ANTHROPIC_API_KEY", "").strip()
        self._url = checked_url(base_url or environ.get("ANTHROPIC_BASE_URL") or "https://api.anthropic.com")
        self._failures = Failures("The Anthropic API", "Set ANTHROPIC_API_KEY.", environ, scanner_cache)

    def ask(self, prompt: str, schema: dict[str, Any], *, timeout: float) -> Reply:
        if not (self._key and self._key.isascii()):
            raise self._failures.login()
        message = send(self._request(prompt, schema, timeout), anthropic, self._failures, timeout)
        if not isinstance(message, Message) or message.content is None:
            raise self._failures.not_this_api()
        if message.stop_reason in ("max_tokens", "model_context_window_exceeded"):
            raise self._failures.bad_answer("was cut off")
        text = "".join(block.text for block in message.content if block.type == "text")
        usage = message.usage
        return self._failures.unless_empty(text, usage.input_tokens + usage.output_tokens if usage else 0)

    async def _request(self, prompt: str, schema: dict[str, Any], timeout: float) -> Message:
        client = anthropic.AsyncAnthropic(
            api_key=self._key, base_url=self._url, timeout=timeout, max_retries=0
        )
        async with client:
            return await client.messages.create(
                model=self._model,
                max_tokens=MAX_OUTPUT_TOKENS,
                system=INSTRUCTIONS,
                messages=[{"role": "user", "content": prompt}],
                output_config={
                    "format": {"type": "json_schema", "schema": anthropic.transform_schema(schema)}
                },
            )
