"""Asks a model through OpenAI's API or a compatible server such as Ollama. Needs the `openai` extra."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import openai
from openai.types.chat import ChatCompletion

from morrow.llm.answer_format import instructions_with, is_strict
from morrow.llm.backend import Reply
from morrow.llm.failures import Failures
from morrow.llm.sdk import checked_url, send


class OpenAiApi:
    def __init__(
        self, model: str, environ: Mapping[str, str], base_url: str, scanner_cache: Path | None
    ) -> None:
        server = base_url or environ.get("OPENAI_BASE_URL")
        self._model = model
        self._url = checked_url(server or "https://api.openai.com/v1")
        # Local servers take any key, but the SDK insists on having one.
        self._key = environ.get("OPENAI_API_KEY", "").strip() or ("none" if server else "")
        self._failures = Failures(
            "The model server" if server else "The OpenAI API", "Set OPENAI_API_KEY.", environ, scanner_cache
        )

    def ask(self, prompt: str, schema: dict[str, Any], *, timeout: float) -> Reply:
        if not (self._key and self._key.isascii()):
            raise self._failures.login()
        completion = send(self._request(prompt, schema, timeout), openai, self._failures, timeout)
        if not isinstance(completion, ChatCompletion) or not completion.choices:
            raise self._failures.not_this_api()
        choice, usage = completion.choices[0], completion.usage
        if choice.finish_reason == "length":
            raise self._failures.bad_answer("was cut off")
        text = choice.message.content or choice.message.refusal
        return self._failures.unless_empty(text, usage.total_tokens if usage else 0)

    async def _request(self, prompt: str, schema: dict[str, Any], timeout: float) -> ChatCompletion:
        client = openai.AsyncOpenAI(api_key=self._key, base_url=self._url, timeout=timeout, max_retries=0)
        async with client:
            return await client.chat.completions.create(
                model=self._model,
                messages=[
                    {"role": "system", "content": instructions_with(schema)},
                    {"role": "user", "content": prompt},
                ],
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": "answer", "schema": schema, "strict": is_strict(schema)},
                },
            )
