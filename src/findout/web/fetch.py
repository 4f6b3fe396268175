"""Fetching one URL: guarded at every hop, bounded in size and time, and polite."""

import os
import ssl
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from http.client import responses
from importlib.metadata import version
from typing import TYPE_CHECKING
from urllib.parse import urljoin

from findout.store.errors import FindoutError
from findout.store.proxies import proxy_for
from findout.store.waits import retry_after_seconds
from findout.web import guard
from findout.web.guard import Resolver, Target
from findout.web.pacing import SERVICE_PACES, Pace

if TYPE_CHECKING:
    import httpx  # slow to import, and many commands that could fetch do not

_REDIRECTS = (301, 302, 303, 307, 308)
_PASSING = (408, 425, 429, 500, 502, 503, 504)
_SUPPLY = "Save the page from your browser, and ingest the file with --origin URL."


@dataclass(frozen=True)
class FetchLimits:
    bytes: int = 50_000_000
    seconds: float = 30
    redirects: int = 10  # from doi.org to a publisher's page can take five
    attempts: int = 3
    longest_wait: float = 30
    seconds_apart: float = 0.25


@dataclass(frozen=True)
class Fetched:
    """`url` is where the redirects ended."""

    url: str
    content: bytes
    content_type: str


def _retry_after(headers: Mapping[str, str], _body: bytes) -> float | None:
    return retry_after_seconds(headers.get("retry-after"))


@dataclass(frozen=True, repr=False)  # it may hold a key
class Call:
    """A request to a service. With `json`, it is a POST. `wait_asked` reads a refusal."""

    url: str
    headers: Mapping[str, str] = field(default_factory=dict)
    json: object = None
    wait_asked: Callable[[Mapping[str, str], bytes], float | None] = _retry_after


class HttpError(FindoutError):
    """`body` is read only for a `Call`."""

    def __init__(self, status: int, host: str, wait: float | None, body: bytes = b"") -> None:
        message = f"{host} answered {status} {responses.get(status, '')}".rstrip()
        advice = "Try again later." if status in _PASSING else "Check the address."
        if status in (401, 402, 403):
            message, advice = f"{message}: a login wall, paywall or bot check", _SUPPLY
        elif wait:
            message += f", and asks for a wait of {wait:,.0f} s"
        super().__init__("fetch_failed", f"{message}.", advice)
        self.status, self.wait, self.body = status, wait, body


class _ConnectionLost(FindoutError):
    """Worth another try, unlike a time-out or a bad certificate."""


class Fetcher:
    """One for a whole batch, and shared by its threads, so that each host is paced."""

    def __init__(self, limits: FetchLimits | None = None, resolve: Resolver | None = None) -> None:
        self._limits = limits or FetchLimits()
        self._resolve = resolve or guard.system_resolver
        self._paces = dict(SERVICE_PACES)

    def get(self, url: str, *, trusted: Iterable[str] = ()) -> Fetched:
        """`trusted` hosts are exempt from the guard: the user named them as a service's base."""
        for _ in range(self._limits.redirects + 1):
            target = self._checked(url, trusted)
            outcome = self._with_retries(target, None)
            if isinstance(outcome, Fetched):
                return outcome
            try:
                url = urljoin(target.url(), outcome)
            except ValueError:
                url = outcome  # which the guard will name as malformed
        raise FindoutError(
            "fetch_failed", f"It redirects more than {self._limits.redirects} times.", _SUPPLY
        )

    def call(self, call: Call, *, trusted: Iterable[str] = ()) -> Fetched:
        """It follows no redirect, which could take a key to another host."""
        target = self._checked(call.url, trusted)
        outcome = self._with_retries(target, call)
        if isinstance(outcome, Fetched):
            return outcome
        raise FindoutError(
            "fetch_failed",
            f"{target.host} redirects to {guard.without_credentials(outcome.partition('?')[0])}.",
            "If the service has moved, set its base URL to the new address.",
        )

    def _checked(self, url: str, trusted: Iterable[str]) -> Target:
        return guard.check_url(
            url, self._resolve, trusted=trusted, proxied=lambda t: bool(_proxy_for(t))
        )

    def _with_retries(self, target: Target, call: Call | None) -> Fetched | str:
        pace = self._paces.setdefault(target.authority(), Pace(self._limits.seconds_apart))
        attempt = 1
        while True:
            try:
                with pace.turn():
                    return self._request(target, call)
            except (HttpError, _ConnectionLost) as error:
                asked = error.wait if isinstance(error, HttpError) else None
                wait = 2.0 ** (attempt - 2) if asked is None else asked
                final = isinstance(error, HttpError) and error.status not in _PASSING
                if final or attempt == self._limits.attempts or wait > self._limits.longest_wait:
                    raise
                pace.back_off(wait)  # every thread does, not only this one
                attempt += 1

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        import httpx

        return httpx.create_ssl_context()

    def _request(self, target: Target, call: Call | None) -> Fetched | str:
        """The body, or where it redirects to."""
        import httpx

        seconds, proxy = self._limits.seconds, _proxy_for(target)
        deadline = time.monotonic() + seconds
        try:
            verify = self._tls if target.scheme == "https" or proxy else False
            with httpx.Client(proxy=proxy, verify=verify, trust_env=False) as client:
                # httpx times each read alone, so a server that drips bytes would never time out.
                watchdog = threading.Timer(seconds, client.close)
                watchdog.daemon = True
                watchdog.start()
                try:
                    return self._exchange(
                        client, target, [target.host] if proxy else target.addresses, call
                    )
                finally:
                    watchdog.cancel()
        except (httpx.HTTPError, httpx.InvalidURL, ImportError, RuntimeError, ValueError) as error:
            if isinstance(error, httpx.TimeoutException) or time.monotonic() >= deadline:
                raise FindoutError(
                    "fetch_failed",
                    f"{target.host} timed out after {seconds:g} s.",
                    "Try again later.",
                ) from None
            passing = isinstance(
                error, httpx.NetworkError | httpx.RemoteProtocolError
            ) and "CERTIFICATE" not in str(error)
            raise (_ConnectionLost if passing else FindoutError)(
                "fetch_failed",
                f"{target.host} could not be fetched: "
                f"{guard.without_credentials(str(error)).rstrip('.')}.",
                "Check the address, your connection and your proxy settings.",
            ) from None

    def _exchange(
        self, client: "httpx.Client", target: Target, addresses: Iterable[str], call: Call | None
    ) -> Fetched | str:
        import httpx

        *others, last = addresses
        for address in others:
            try:
                return self._exchange(client, target, [address], call)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                continue
        contact = os.environ.get("FINDOUT_CONTACT", "").strip()
        headers = {
            "Host": target.authority(),
            "User-Agent": f"findout/{version('findout')}"
            + (f" (mailto:{contact})" if contact else ""),
            "Accept-Encoding": "gzip, deflate",
            **(call.headers if call else {}),
        }
        with client.stream(
            "POST" if call and call.json else "GET",
            target.url(last),  # the address that was checked, so that the name cannot be rebound
            headers=headers,
            json=call.json if call else None,
            extensions={"sni_hostname": target.host},
            timeout=httpx.Timeout(self._limits.seconds, connect=min(10, self._limits.seconds)),
        ) as response:
            if response.status_code in _REDIRECTS and "location" in response.headers:
                return response.headers["location"]
            if response.status_code not in (200, 203):
                body = b""
                with suppress(FindoutError):  # the status says more than a broken body does
                    body = self._body(response) if call else b""
                wait = (call.wait_asked if call else _retry_after)(response.headers, body)
                raise HttpError(response.status_code, target.host, wait, body)
            return Fetched(
                target.url(), self._body(response), response.headers.get("content-type", "")
            )

    def _body(self, response: "httpx.Response") -> bytes:
        most = self._limits.bytes
        too_large = FindoutError(
            "too_large",
            f"It is over the size limit of {most / 1e6:g} MB.",
            "Download it, and ingest the file.",
        )
        declared = response.headers.get("content-length", "")
        if declared.isdigit() and int(declared) > most:
            raise too_large
        body = bytearray()
        for chunk in response.iter_raw():
            body += chunk
            if len(body) > most:
                raise too_large
        content = _decompressed(bytes(body), response.headers.get("content-encoding", ""), most + 1)
        if len(content) > most:
            raise too_large
        return content


def _decompressed(body: bytes, encoding: str, most: int) -> bytes:
    """Never makes more than `most` bytes, where httpx would unpack a bomb whole."""
    encoding = encoding.strip().lower()
    if encoding in ("", "identity"):
        return body
    for window in (
        (zlib.MAX_WBITS | 32, -zlib.MAX_WBITS) if encoding in ("gzip", "x-gzip", "deflate") else ()
    ):
        unpacker = zlib.decompressobj(window)
        try:
            content = unpacker.decompress(body, most)
        except zlib.error:
            continue
        if unpacker.eof or len(content) == most:
            return content
    raise FindoutError("fetch_failed", f"Its {encoding} encoding could not be unpacked.", _SUPPLY)


def _proxy_for(target: Target) -> str | None:
    return proxy_for(target.scheme, target.authority())
