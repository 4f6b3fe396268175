"""Retries and error messages for model APIs.

The SDKs' own retries are off, because one of them sleeps for as long as a server says.
"""

import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import ModuleType
from typing import TypeVar
from urllib.parse import urlsplit

from findout.agents.backend import Reply
from findout.agents.refusals import Unavailable, advice, cause_of, without_keys
from findout.store.errors import FindoutError
from findout.store.proxies import proxy_for
from findout.store.waits import retry_after_seconds

Result = TypeVar("Result")

_ATTEMPTS = 3
_LONGEST_WAIT_SECONDS = 60
_PASSING = ("rate_limit", "overload", "unreachable")
# OpenAI answers 429 to a request that is larger than a whole minute's allowance.
_TOO_LONG = re.compile(r"context.(length|size|window)|prompt is too long|request.too.large", re.I)
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1", "0.0.0.0")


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
    if_slow: str = "Raise research_backend_timeout_seconds, or use a faster model."
    if_too_long: str = "Give the run less text, or choose a model that takes more."

    def post(self, url: str, body: object, seconds: float) -> object:
        """For an API that is used without an SDK. None if the reply is not JSON."""
        import httpx

        headers = {"Content-Type": "application/json"}
        headers |= {"Authorization": f"Bearer {self.key}"} if self.key else {}
        address = urlsplit(url)
        direct = address.scheme == "http" and address.hostname in _THIS_MACHINE
        proxy = None if direct else proxy_for(address.scheme, address.netloc.rpartition("@")[2])
        try:
            with usable_proxy():
                transport = httpx.HTTPTransport(proxy=proxy, trust_env=not direct)
            with httpx.Client(timeout=seconds, transport=transport, trust_env=False) as client:
                response = client.post(url, content=json.dumps(body), headers=headers)
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            timed_out = isinstance(error, httpx.ReadTimeout)
            raise Refused(None, str(error), timed_out=timed_out) from None
        if response.status_code != 200:
            raise Refused(response.status_code, response.text, response.headers.get("retry-after"))
        try:
            return response.json()
        except ValueError:
            return None

    def declined(self, reason: str, used: Reply) -> Unavailable:
        """Asking again would cost as much, and be declined again."""
        return Unavailable(
            "failed",
            f"{self.name} declined to answer: {without_keys(reason, self.key)}.",
            "Reword the question, or choose another --backend.",
            used=used,
        )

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
            return Unavailable("timeout", f"{self.name} timed out.", self.if_slow)
        if refused.status is None:
            return Unavailable(
                "unreachable", f"{self.name} cannot be reached: {detail}.", self.if_unreachable
            )
        message = f"{self.name} answered {refused.status}: {detail}."
        if _TOO_LONG.search(refused.detail):  # no wait will help
            return Unavailable("failed", message, self.if_too_long)
        cause = cause_of(refused.status, refused.detail)
        wait = retry_after_seconds(refused.retry_after)
        next_step = self.if_not_found if refused.status == 404 else advice(cause, wait)
        return Unavailable(
            cause, message, self.if_unauthorised if cause == "auth" else next_step, wait
        )


@contextmanager
def sdk_errors(sdk: ModuleType, expected: str) -> Iterator[None]:
    """Anthropic's and OpenAI's SDKs name their errors alike, and neither checks a reply."""
    try:
        yield
    except sdk.APIStatusError as error:
        wait = error.response.headers.get("retry-after")
        raise Refused(error.status_code, error.message, wait) from None
    except sdk.APIConnectionError as error:
        timed_out = isinstance(error, sdk.APITimeoutError)
        raise Refused(None, str(error.__cause__ or error), timed_out=timed_out) from None
    except (AttributeError, IndexError, TypeError, ValueError):
        raise Refused(200, f"the reply is not {expected}") from None


@contextmanager
def usable_proxy() -> Iterator[None]:
    """Around making a client, which is when httpx looks at the proxy's address."""
    try:
        yield
    except (ImportError, ValueError) as error:
        raise FindoutError(
            "no_backend",
            f"The proxy settings cannot be used: {without_keys(_without_login(str(error)))}.",
            "Mend or unset ALL_PROXY, HTTPS_PROXY and HTTP_PROXY.",
        ) from None


def _without_login(text: str) -> str:
    return re.sub(r"(?<=//)[^/\s]*@", "", text)
