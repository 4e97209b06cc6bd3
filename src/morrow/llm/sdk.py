"""What the Anthropic and OpenAI SDKs share: the same errors, and no limit on a request's whole time."""

import asyncio
import json
import re
from collections.abc import Coroutine
from types import ModuleType
from typing import Any, TypeVar

from morrow.llm.failures import Failures
from morrow.model.errors import InvalidInput

Response = TypeVar("Response")

_URL = re.compile(r"https?://([^/\s@]+@)?([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?(/\S*)?")


def checked_url(base_url: str) -> str:
    if not _URL.fullmatch(base_url):
        raise InvalidInput(
            "The model's base URL is not a URL.", hint="Write it as http://localhost:11434/v1."
        )
    return base_url


def send(
    request: Coroutine[Any, Any, Response], sdk: ModuleType, failures: Failures, timeout: float
) -> Response:
    """The response, or ModelFailed. An SDK's own time-out restarts with every byte that a server trickles."""
    try:
        return asyncio.run(asyncio.wait_for(request, timeout))
    except (TimeoutError, sdk.APITimeoutError):
        raise failures.timeout() from None
    except sdk.APIError as error:
        raise failures.reported(error.message, getattr(error, "status_code", None)) from None
    except json.JSONDecodeError:
        raise failures.not_this_api() from None
