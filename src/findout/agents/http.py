"""Retries and error messages for model APIs.

The SDKs' own retries are off, because one of them sleeps for as long as a server says.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from findout.store.errors import FindoutError
from findout.store.text import one_line, shorten
from findout.store.waits import retry_after_seconds

Result = TypeVar("Result")

_ATTEMPTS = 3
_LONGEST_WAIT_SECONDS = 60
_PASSING = (408, 409, 429)


@dataclass
class Refused(Exception):
    """`status` is None if there was no HTTP reply."""

    status: int | None
    detail: str
    retry_after: str | None = None
    timed_out: bool = False


@dataclass(frozen=True)
class Service:
    name: str
    key: str
    if_unauthorised: str
    if_not_found: str
    if_unreachable: str

    def call(self, request: Callable[[], Result]) -> Result:
        attempt = 1
        while True:
            try:
                return request()
            except Refused as refused:
                asked = retry_after_seconds(refused.retry_after)
                wait = 2.0 ** (attempt - 2) if asked is None else asked
                if attempt == _ATTEMPTS or wait > _LONGEST_WAIT_SECONDS or not _may_pass(refused):
                    raise self._error(refused, asked) from None
                time.sleep(wait)
                attempt += 1

    def _error(self, refused: Refused, wait: float | None) -> FindoutError:
        detail = refused.detail.replace(self.key, "[key]") if self.key else refused.detail
        detail = shorten(one_line(detail), 300).rstrip(".")
        if refused.timed_out:
            return FindoutError(
                "backend_failed",
                f"{self.name} timed out.",
                "Raise research_backend_timeout_seconds, or use a faster model.",
            )
        if refused.status is None:
            return FindoutError(
                "backend_failed", f"{self.name} cannot be reached: {detail}.", self.if_unreachable
            )
        message = f"{self.name} answered {refused.status}: {detail}."
        if refused.status in (401, 403):
            return FindoutError("backend_auth", message, self.if_unauthorised)
        if refused.status == 429:
            advice = (
                f"It asks for a wait of {wait:,.0f} s." if wait else "Wait, or check your quota."
            )
            return FindoutError("backend_rate_limit", message, advice)
        advice = "Try later, or choose another --backend."
        return FindoutError(
            "backend_failed", message, self.if_not_found if refused.status == 404 else advice
        )


def _may_pass(refused: Refused) -> bool:
    if refused.timed_out or "insufficient_quota" in refused.detail:
        return False
    return refused.status is None or refused.status in _PASSING or refused.status >= 500
