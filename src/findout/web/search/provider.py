"""What every provider does: fit the query, make one call, and explain a refusal."""

import json
import logging
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, ClassVar
from urllib.parse import quote_plus, urlsplit

from findout.store.errors import FindoutError
from findout.store.search_config import Search
from findout.store.text import count, one_line, shorten
from findout.web.fetch import Call, Fetcher, HttpError
from findout.web.guard import without_credentials
from findout.web.search.results import Listing, Page
from findout.web.works import MALFORMED

_LONGEST_QUERY, _MOST_WORDS = 400, 50
_LONGEST_TITLE, _LONGEST_SNIPPET, _LONGEST_URL = 300, 600, 2000
_ENDPOINT = re.compile(r"(/res/v1(/web/search)?|/search|/w/api\.php|/api(/query)?|/works)?/?$")
_NOT_SHOWN = "[key]"


class Provider(ABC):
    name: ClassVar[str]
    label: ClassVar[str]
    public_base: ClassVar[str] = ""
    key_variable: ClassVar[str | None] = None

    def __init__(self, config: Search) -> None:
        self.config = config
        self.key = os.environ.get(self.key_variable or "", "").strip()

    @property
    def own_base(self) -> str:
        """Set by the user, and so theirs to trust."""
        given = os.environ.get(f"FINDOUT_{self.name.upper()}_URL", "")
        return _ENDPOINT.sub("", given.strip(), count=1)

    @property
    def base(self) -> str:
        return self.own_base or self.public_base

    @property
    def is_set_up(self) -> bool:
        """By the user. An engine that is not is left out of a search that names no provider."""
        return bool(self.key or self.own_base)

    def missing(self) -> str | None:
        """What the user has to do before it can be asked."""
        if not re.fullmatch(r"[!-~]*", self.key):
            return f"Copy {self.key_variable} again: it holds a space or a non-ASCII character."
        if not re.fullmatch(r"https?://[^/@\[\]\s]+(/.*)?|https?://\[[\da-f:]+\].*", self.base):
            return f"Set FINDOUT_{self.name.upper()}_URL to an http(s) URL without credentials."
        return None

    @abstractmethod
    def request(self, query: str, most: int) -> Call: ...

    @abstractmethod
    def read(self, body: bytes) -> Page: ...

    def search(self, fetcher: Fetcher, query: str, most: int) -> Page:
        if fix := self.missing():
            raise FindoutError("not_set_up", f"{self.label} is not set up.", fix)
        fitted = _fitted(query)
        try:
            page = self._answer(fetcher, fitted, most)
        except FindoutError as error:
            message, advice = self.keyless(error.message), self.keyless(error.next)
            raise FindoutError(error.code, shorten(one_line(message), 500), advice) from None
        cut = [f"The query was cut to its first {count(len(fitted), 'character')}."]
        return Page(
            listings=[self._tidy(each) for each in page.listings if _is_web(each.url)][:most],
            notes=[shorten(one_line(self.keyless(note)), 300) for note in page.notes]
            + cut * (fitted != query),
        )

    def keyless(self, text: str) -> str:
        """A service may echo the key, whole or encoded."""
        for form in filter(None, (self.key, quote_plus(self.key))):
            text = text.replace(form, _NOT_SHOWN)
        return text

    def refusal(self, error: HttpError) -> FindoutError:
        """For the statuses that mean the same everywhere."""
        if error.status == 429:
            wait = f" for {_duration(error.wait)}" if error.wait else ""
            raised = f", or set {self.key_variable}" if self.key_variable and not self.key else ""
            advice = f"Wait{wait} and search again{raised}."
            return self.refused("rate_limited", error, f"is limiting requests{wait}", advice)
        if error.status in (401, 403) and self.key:
            advice = f"Check {self.key_variable}."
            return self.refused("bad_key", error, "rejected the API key", advice)
        if error.status >= 500:
            return self.refused("provider_down", error, "is failing", "Try again later.")
        if error.status == 401 and self.key_variable:
            return self.refused("bad_key", error, "wants an API key", f"Set {self.key_variable}.")
        advice = "Reword the query, or check the provider's base URL."
        return self.refused("provider_refused", error, "refused the search", advice)

    def refused(self, code: str, error: HttpError, what: str, next: str) -> FindoutError:
        said = f": {said}" if (said := self.said_in(error.body)) else ""
        return FindoutError(code, f"{self.label} {what} (HTTP {error.status}{said}).", next)

    def said_in(self, body: bytes) -> str:
        said: Any = json_object(body)
        while isinstance(said, Mapping):
            keys = ("detail", "message", "error", "info")
            said = next((said[key] for key in keys if said.get(key)), None)
        return self.keyless(said).rstrip(". ") if isinstance(said, str) else ""

    def _answer(self, fetcher: Fetcher, query: str, most: int) -> Page:
        trusted = [urlsplit(self.own_base).netloc] if self.own_base else []
        try:
            body = fetcher.call(self.request(query, most), trusted=trusted).content
        except HttpError as error:
            raise self.refusal(error) from None
        except FindoutError as error:
            if error.code == "too_large":
                raise self._malformed("is far too large") from None
            message = f"{self.label} gave no answer: {error.message}"
            raise FindoutError("provider_unreachable", message, error.next) from None
        try:
            page = self.read(body)
        except (*MALFORMED, RecursionError):
            cause = "is not in its documented form" if body.strip() else "is empty"
            raise self._malformed(cause) from None
        if page.listings and not any(_is_web(each.url) for each in page.listings):
            raise self._malformed("lists no usable address")
        return page

    def _malformed(self, cause: str) -> FindoutError:
        return FindoutError(
            "bad_reply",
            f"{self.label}'s reply {cause}.",
            "Try again later. If it goes on, check the provider's base URL and any proxy.",
        )

    def _tidy(self, listing: Listing) -> Listing:
        day = re.match(r"\d{4}-\d\d-\d\d", listing.date or "")
        url = self.keyless(without_credentials(listing.url))
        return listing.model_copy(
            update={
                "url": url,
                "title": shorten(one_line(self.keyless(listing.title)) or url, _LONGEST_TITLE),
                "snippet": shorten(one_line(self.keyless(listing.snippet)), _LONGEST_SNIPPET),
                "date": day[0] if day else None,
            }
        )


def entries(value: object) -> list[dict[str, Any]]:
    """One stray entry is no reason to lose the rest. It has no address, and goes with those."""
    if not isinstance(value, list):
        raise TypeError
    return [each if isinstance(each, dict) else {} for each in value]


def text(entry: Mapping[str, Any], key: str) -> str:
    value = entry.get(key)
    return value.encode("utf-8", "replace").decode().strip() if isinstance(value, str) else ""


def json_object(body: bytes) -> dict[str, Any]:
    """Of a refusal, whose body may be anything."""
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(body), dict):
            return value
    return {}


def _fitted(query: str) -> str:
    """Within the limits of Tavily and Brave. The others do no better with more."""
    fitted = " ".join(query.split()[:_MOST_WORDS])
    if len(fitted) > _LONGEST_QUERY:
        fitted = fitted[: _LONGEST_QUERY + 1].rpartition(" ")[0] or fitted[:_LONGEST_QUERY]
    return fitted


def _is_web(url: str) -> bool:
    with suppress(ValueError):
        return (
            bool(re.match(r"https?://", url, re.I) and urlsplit(url).hostname)
            and url.isprintable()
            and len(url) <= _LONGEST_URL
        )
    return False


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:,.0f} hours"


def _hide_key(record: logging.LogRecord) -> bool:
    """httpx logs each URL, and OpenAlex takes its key in the URL."""
    if "api_key=" in (message := record.getMessage()):
        record.msg, record.args = re.sub(r"(?<=api_key=)[^&\s]+", _NOT_SHOWN, message), ()
    return True


def keep_keys_out_of_logs() -> None:
    logging.getLogger("httpx").addFilter(_hide_key)
