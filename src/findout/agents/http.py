"""Retries and error messages for model APIs.

The SDKs' own retries are off, because one of them sleeps for as long as a server says.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from findout.agents.refusals import Unavailable, advice, cause_of, without_keys
from findout.store.waits import retry_after_seconds

Result = TypeVar("Result")

_ATTEMPTS = 3
_LONGEST_WAIT_SECONDS = 60
_PASSING = ("rate_limit", "overload", "unreachable")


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

    def once(self, request: Callable[[], Result]) -> Result:
        try:
            return request()
        except Refused as refused:
            raise self._error(refused) from None

    def call(self, request: Callable[[], Result]) -> Result:
        """With retries, for work that does not go through the scheduler."""
        for attempt in range(_ATTEMPTS - 1):
            try:
                return self.once(request)
            except Unavailable as error:
                wait = 2.0 ** (attempt - 1) if error.wait is None else error.wait
                if wait > _LONGEST_WAIT_SECONDS or error.cause not in _PASSING:
                    raise
                time.sleep(wait)
        return self.once(request)

    def _error(self, refused: Refused) -> Unavailable:
        detail = without_keys(refused.detail, self.key)
        if refused.timed_out:
            return Unavailable(
                "timeout",
                f"{self.name} timed out.",
                "Raise research_backend_timeout_seconds, or use a faster model.",
            )
        if refused.status is None:
            return Unavailable(
                "unreachable", f"{self.name} cannot be reached: {detail}.", self.if_unreachable
            )
        cause = cause_of(refused.status, refused.detail)
        wait = retry_after_seconds(refused.retry_after)
        next_step = self.if_not_found if refused.status == 404 else advice(cause, wait)
        return Unavailable(
            cause,
            f"{self.name} answered {refused.status}: {detail}.",
            self.if_unauthorised if cause == "auth" else next_step,
            wait,
        )
