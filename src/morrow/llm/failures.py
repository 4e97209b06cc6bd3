"""Puts a model's failure into words. What a provider said is masked first, as it may quote a key."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from morrow.llm.backend import FailureKind, ModelFailed, Reply
from morrow.safety.secrets import Scanner

DETAIL_CHARACTERS = 300
SHORTEST_KEY = 8

_KIND_BY_STATUS: dict[int, FailureKind] = {401: "login", 403: "login", 408: "timeout", 429: "rate_limit"}
_STATUS = re.compile(r"\bstatus:? (\d{3})\b")
_LOGIN = re.compile(r"(?i)\b(?:(?:log|logged|sign|signed) ?in|api[ _]key|unauthorized|authenticate)\b|_KEY\b")
_RATE_LIMIT = re.compile(r"(?i)\b(?:rate|usage|session|weekly)[ _]limit|\bhit your limit|\bquota\b")
_URL_SECRETS = re.compile(r"(?<=://)[^/\s@]*@|\?\S+")


@dataclass(frozen=True)
class Failures:
    """The errors of one provider."""

    provider: str
    login_hint: str
    environ: Mapping[str, str] = field(repr=False)
    scanner_cache: Path | None = None

    def login(self) -> ModelFailed:
        # No detail: a refusal often quotes part of the key, which no scanner would know.
        return ModelFailed(
            f"{self.provider} needs a login or a valid key.", kind="login", hint=self.login_hint
        )

    def timeout(self) -> ModelFailed:
        hint = "Try again, or choose a faster model."
        return ModelFailed(f"{self.provider} did not answer in time.", kind="timeout", hint=hint)

    def bad_answer(self, fault: str) -> ModelFailed:
        hint = "Try again, or choose a stronger model."
        return ModelFailed(f"{self.provider}'s answer {fault}.", kind="bad_answer", hint=hint)

    def unless_empty(self, text: str | None, tokens: int, cost_usd: float | None = None) -> Reply:
        if not (text and text.strip()):
            raise self.bad_answer("was empty")
        return Reply(text, tokens, cost_usd)

    def not_this_api(self) -> ModelFailed:
        hint = "Check the base URL; an OpenAI-compatible one usually ends in /v1."
        return ModelFailed(
            f"{self.provider} sent something that is no answer.", kind="unavailable", hint=hint
        )

    def reported(self, detail: str, status: int | None = None) -> ModelFailed:
        """The error for what the provider said, judged by its HTTP status or else by its words."""
        kind = _kind(detail, status)
        if kind == "login":
            return self.login()
        what, hint = (
            ("is over its rate or usage limit", "Try again later.")
            if kind == "rate_limit"
            else ("failed", "Check the model's name, and that it can be reached.")
        )
        return ModelFailed(f"{self.provider} {what}: {self._masked(detail)}.", kind=kind, hint=hint)

    def _masked(self, detail: str) -> str:
        keys = [
            value
            for name, value in self.environ.items()
            if name.endswith(("KEY", "TOKEN")) and len(value) >= SHORTEST_KEY
        ]
        masked = Scanner(known=keys, cache=self.scanner_cache).mask(_URL_SECRETS.sub("", detail))
        return " ".join(masked.split())[:DETAIL_CHARACTERS].rstrip(".") or "no reason given"


def _kind(detail: str, status: int | None) -> FailureKind:
    if status is None and (named := _STATUS.search(detail)):
        status = int(named[1])
    if status is not None:
        return _KIND_BY_STATUS.get(status, "unavailable")
    if _RATE_LIMIT.search(detail):
        return "rate_limit"
    return "login" if _LOGIN.search(detail) else "unavailable"
