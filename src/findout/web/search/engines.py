"""The providers that search the whole web: Tavily, Brave and SearXNG."""

import json
import os
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from findout.store.errors import FindoutError
from findout.store.waits import retry_after_seconds
from findout.web.fetch import Call, HttpError
from findout.web.search.provider import Provider, entries, json_object, text
from findout.web.search.results import Listing, Page
from findout.web.works import without_tags


class Tavily(Provider):
    name, label, public_base = "tavily", "Tavily", "https://api.tavily.com"
    key_variable = "TAVILY_API_KEY"

    def request(self, query: str, most: int) -> Call:
        access = (
            {"Authorization": f"Bearer {self.key}"}
            if self.key
            else {"X-Tavily-Access-Mode": "keyless"}
        )
        body = {"query": query, "max_results": most, "search_depth": "basic"}
        return Call(f"{self.base}/search", access, body, self._wait)

    def read(self, body: bytes) -> Page:
        if refused := self._keyless_refusal(body):
            raise refused
        reply = json.loads(body)
        if "results" not in reply and "query" in reply:
            return Page(listings=[])
        return Page(
            listings=[
                Listing(
                    url=text(each, "url"),
                    title=text(each, "title"),
                    snippet=text(each, "content"),
                    date=text(each, "published_date"),
                )
                for each in entries(reply["results"])
            ]
        )

    def refusal(self, error: HttpError) -> FindoutError:
        if refused := self._keyless_refusal(error.body):
            return refused
        if error.status in (432, 433):
            limit = "the plan's or key's limit" if error.status == 432 else "the spending limit"
            advice = (
                "Raise the limit at app.tavily.com, wait for it to reset, or use another provider."
            )
            return self.refused("quota_spent", error, f"has reached {limit}", advice)
        return super().refusal(error)

    def _keyless_refusal(self, body: bytes) -> FindoutError | None:
        """Known by its shape, whatever the status."""
        if self.key or not isinstance(json_object(body).get("error"), dict):
            return None
        wait = self._wait({}, body)
        return FindoutError(
            "quota_spent",
            f"Tavily refused a keyless search: {self.said_in(body) or 'it gave no reason'}.",
            "Set TAVILY_API_KEY (free at tavily.com)"
            + (f", or wait {wait:,.0f} s." if wait else "."),
        )

    @staticmethod
    def _wait(headers: Mapping[str, str], body: bytes) -> float | None:
        refusal = json_object(body).get("error")
        in_body = refusal.get("retry_after_seconds") if isinstance(refusal, dict) else None
        return retry_after_seconds(headers.get("retry-after") or str(in_body))


class Brave(Provider):
    name, label, public_base = "brave", "Brave", "https://api.search.brave.com"
    key_variable = "BRAVE_API_KEY"

    @property
    def is_set_up(self) -> bool:
        return bool(self.key)

    def missing(self) -> str | None:
        return super().missing() if self.key else "Set BRAVE_API_KEY."

    def request(self, query: str, most: int) -> Call:
        fields = urlencode({"q": query, "count": most, "text_decorations": "false"})
        headers = {"X-Subscription-Token": self.key, "Accept": "application/json"}
        return Call(f"{self.base}/res/v1/web/search?{fields}", headers, wait_asked=self._wait)

    def read(self, body: bytes) -> Page:
        reply = json.loads(body)
        if "web" not in reply and reply["type"] != "search":
            raise ValueError
        respelled = text(reply.get("query") or {}, "altered")
        return Page(
            listings=[
                Listing(
                    url=text(each, "url"),
                    title=without_tags(text(each, "title")),
                    snippet=without_tags(text(each, "description")),
                    date=text(each, "page_age"),
                )
                for each in entries(reply["web"]["results"] if reply.get("web") else [])
            ],
            notes=[f"Brave searched for {respelled!r} instead."] if respelled else [],
        )

    def refusal(self, error: HttpError) -> FindoutError:
        if b"SUBSCRIPTION_TOKEN_INVALID" in error.body:
            return self.refused("bad_key", error, "rejected the API key", "Check BRAVE_API_KEY.")
        return super().refusal(error)

    @staticmethod
    def _wait(headers: Mapping[str, str], _body: bytes) -> float | None:
        """Each header has a figure for the second, and one for the month."""
        left, resets = (
            headers.get(f"x-ratelimit-{name}", "").split(",") for name in ("remaining", "reset")
        )
        spent = (reset for rest, reset in zip(left, resets, strict=False) if rest.strip() == "0")
        waits = map(retry_after_seconds, (*spent, headers.get("retry-after")))
        return max(filter(None, waits), default=None)


class Searxng(Provider):
    name, label = "searxng", "SearXNG"

    @property
    def own_base(self) -> str:
        usual = os.environ.get("SEARXNG_URL", "").strip().rstrip("/").removesuffix("/search")
        return super().own_base or usual

    def request(self, query: str, most: int) -> Call:
        # A word that starts with ! or : is a command, and can redirect the search elsewhere.
        words = " ".join(word.lstrip("!:") for word in query.split())
        return Call(f"{self.base}/search?{urlencode({'q': words, 'format': 'json'})}")

    def read(self, body: bytes) -> Page:
        reply = json.loads(body)
        listings = [
            Listing(
                url=text(each, "url"),
                title=text(each, "title"),
                snippet=text(each, "content"),
                date=text(each, "publishedDate"),
            )
            for each in entries(reply["results"])
        ]
        blocked: list[Any] = reply.get("unresponsive_engines") or []
        silent = ", ".join(f"{name} ({reason})" for name, reason in blocked)
        if silent and not listings:
            raise FindoutError(
                "provider_down",
                f"SearXNG has no results, and these of its engines did not answer: {silent}.",
                "Try again later, or turn on other engines in its settings.yml.",
            )
        notes = [f"These of SearXNG's engines did not answer: {silent}."] if silent else []
        return Page(listings=listings, notes=notes)

    def refusal(self, error: HttpError) -> FindoutError:
        if error.status == 403:
            advice = "Add json to search.formats in the instance's settings.yml."
            return self.refused("not_set_up", error, "does not serve JSON", advice)
        if error.status == 429:
            advice = "Its limiter allows four such requests an hour: exempt this address from it."
            return self.refused("rate_limited", error, "is limiting requests", advice)
        return super().refusal(error)
