"""Why a back end gave no reply, told apart so that the scheduler can do the right thing."""

import os
import re
from typing import Literal

from findout.agents.backend import Reply
from findout.store.errors import FindoutError
from findout.store.text import one_line, shorten

Cause = Literal["rate_limit", "usage_limit", "overload", "auth", "unreachable", "timeout", "failed"]

IN_WORDS: dict[Cause, str] = {
    "rate_limit": "is rate-limited",
    "usage_limit": "has reached its usage limit",
    "overload": "is overloaded",
    "auth": "is not logged in, or its key was refused",
    "unreachable": "cannot be reached",
    "timeout": "timed out",
    "failed": "failed",
}
_CODES = {
    "rate_limit": "backend_rate_limit",
    "usage_limit": "backend_rate_limit",
    "auth": "backend_auth",
}
_SIGNS: dict[Cause, str] = {
    "usage_limit": r"usage.limit|insufficient_quota|daily quota|your current quota|credit balance"
    r"|plan and billing|(out of|insufficient) credits|spend cap",
    "rate_limit": r"rate.?limit|too many requests|resource.exhausted|quota",
    "auth": r"unauthori[sz]ed|not logged in|no_credential|(invalid|incorrect|missing).{0,3}api.key"
    r"|api.key (is )?(not valid|missing)|(log|sign) ?in again|missing environment variable",
    "overload": r"overloaded|at capacity|capacity (is )?unavailable|high demand|service unavailable"
    r"|stream disconnected(?!.*(Incomplete response|error sending request))",
    "unreachable": r"ECONNREFUSED|ENOTFOUND|fetch failed|(unable to|cannot) connect"
    r"|connection (error|refused|failed)|error sending request",
}
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
# Keys are also kept in the CLIs' own files, where findout does not see them.
_LIKE_A_KEY = re.compile(r"\b(?:sk-|AIza|eyJ)[\w.*-]{8,}|\b(?=\w*\d)(?=\w*[A-Za-z])[^\W_]{24,}")


class Unavailable(FindoutError):
    """`wait` is how long the service asked to be left alone. `used` is what the call still cost."""

    def __init__(
        self,
        cause: Cause,
        message: str,
        next: str,
        wait: float | None = None,
        used: Reply | None = None,
    ) -> None:
        super().__init__(_CODES.get(cause, "backend_failed"), message, next)
        self.cause, self.wait, self.used = cause, wait, used


def cause_of(status: int | None, text: str) -> Cause:
    """Give it only an error's text, never a model's: an answer may well speak of rate limits."""
    signs = [cause for cause, sign in _SIGNS.items() if re.search(sign, text, re.IGNORECASE)]
    if status in (401, 403) and "usage_limit" not in signs:
        return "auth"
    if status == 402:
        return "usage_limit"
    if status == 429:
        return "usage_limit" if "usage_limit" in signs else "rate_limit"
    if status and (status in (408, 409) or status >= 500):
        return "overload"
    if status:  # some services answer a bad key or an empty account with 400
        signs = [cause for cause in signs if cause in ("auth", "usage_limit")]
    return signs[0] if signs else "failed"


def advice(cause: Cause, wait: float | None) -> str:
    if cause in ("rate_limit", "usage_limit"):
        return f"It asks for a wait of {wait:,.0f} s." if wait else "Wait, or check your quota."
    return "Try later, or choose another --backend."


def without_keys(text: str, *keys: str) -> str:
    """A service's or a program's own words, fit for an error message."""
    named = (value.strip() for name, value in os.environ.items() if _SECRET_NAME.search(name))
    for key in (*filter(None, keys), *(value for value in named if len(value) >= 8)):
        text = text.replace(key, "[key]")
    return shorten(one_line(_LIKE_A_KEY.sub("[key]", text[:2000])), 300).rstrip(".")
