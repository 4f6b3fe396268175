"""The providers that need no key, and each search one collection: arXiv, OpenAlex, Wikipedia."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import quote, urlencode

from lxml import etree

from findout.store.errors import FindoutError
from findout.store.waits import retry_after_seconds
from findout.web.arxiv import entries_of
from findout.web.fetch import Call, HttpError
from findout.web.identifiers import arxiv_id_of, doi_of, unversioned
from findout.web.openalex import openalex_abstract
from findout.web.search.provider import Provider, entries, keep_keys_out_of_logs, text
from findout.web.search.results import Listing, Page
from findout.web.search.words import telling_words
from findout.web.works import PUBLIC_BASES, without_tags

_MOST_ARXIV_WORDS = 8
_OPENALEX_FIELDS = (
    "id,doi,title,publication_date,primary_location,is_retracted,abstract_inverted_index"
)


class Arxiv(Provider):
    name, label, public_base = "arxiv", "arXiv", PUBLIC_BASES["arxiv"]

    def request(self, query: str, most: int) -> Call:
        terms = " AND ".join(f"all:{word}" for word in telling_words(query)[:_MOST_ARXIV_WORDS])
        wanted = {"id_list": known} if (known := arxiv_id_of(query)) else {"search_query": terms}
        return Call(f"{self.base}/api/query?{urlencode({**wanted, 'max_results': most})}")

    def read(self, body: bytes) -> Page:
        listings = []
        for entry in entries_of(body):
            if "/api/errors" in entry.id:
                message = f"arXiv refused the search: {entry.summary}."
                raise FindoutError("provider_refused", message, "Reword the query.")
            paper = unversioned(arxiv_id_of(entry.id) or "")
            listings.append(
                Listing(
                    url=f"https://arxiv.org/abs/{paper}" if paper else "",
                    title=entry.title,
                    snippet=entry.summary,
                    date=entry.published,
                    doi=doi_of(entry.doi),
                    retracted=entry.retracted,
                )
            )
        return Page(listings=listings)

    def said_in(self, body: bytes) -> str:
        with suppress(etree.XMLSyntaxError, ValueError, IndexError):
            return entries_of(body)[0].summary
        return ""


class OpenAlex(Provider):
    name, label, public_base = "openalex", "OpenAlex", PUBLIC_BASES["openalex"]
    key_variable = "OPENALEX_API_KEY"

    def request(self, query: str, most: int) -> Call:
        keep_keys_out_of_logs()
        words = " ".join(telling_words(query))  # its search gives a meaning to ? * | and AND
        fields = {"search": words, "per_page": most, "select": _OPENALEX_FIELDS}
        fields |= {"api_key": self.key} if self.key else {}
        return Call(f"{self.base}/works?{urlencode(fields)}", wait_asked=self._wait)

    def read(self, body: bytes) -> Page:
        return Page(listings=[_work(each) for each in entries(json.loads(body)["results"])])

    @staticmethod
    def _wait(headers: Mapping[str, str], _body: bytes) -> float | None:
        spent = headers.get("x-ratelimit-remaining") == "0"
        reset = headers.get("x-ratelimit-reset") if spent else None
        return retry_after_seconds(headers.get("retry-after") or reset)


def _work(record: dict[str, Any]) -> Listing:
    doi = doi_of(text(record, "doi"))
    landing = text(record.get("primary_location") or {}, "landing_page_url")
    return Listing(
        url=f"https://doi.org/{doi}" if doi else landing or text(record, "id"),
        title=without_tags(text(record, "title")),
        snippet=openalex_abstract(record),
        date=text(record, "publication_date"),
        doi=doi,
        retracted=True if record.get("is_retracted") is True else None,
    )


class Wikipedia(Provider):
    name, label = "wikipedia", "Wikipedia"

    @property
    def base(self) -> str:
        return self.own_base or f"https://{self.config.language}.wikipedia.org"

    def request(self, query: str, most: int) -> Call:
        words = " ".join(telling_words(query))[:300]
        fields = {"action": "query", "format": "json", "list": "search", "srsearch": words}
        return Call(f"{self.base}/w/api.php?{urlencode({**fields, 'srlimit': most})}")

    def read(self, body: bytes) -> Page:
        reply = json.loads(body)
        if "error" in reply:
            message = f"Wikipedia refused the search: {self.said_in(body)}."
            raise FindoutError("provider_refused", message, "Reword the query, or try again later.")
        return Page(
            listings=[
                Listing(
                    url=self._address(text(each, "title")),
                    title=text(each, "title"),
                    snippet=without_tags(text(each, "snippet")),
                )
                for each in entries(reply["query"]["search"])
            ]
        )

    def refusal(self, error: HttpError) -> FindoutError:
        if error.status in (403, 429) and not os.environ.get("FINDOUT_CONTACT", "").strip():
            advice = "Set FINDOUT_CONTACT to your email address: it allows few searches without."
            return self.refused("rate_limited", error, "is limiting requests", advice)
        return super().refusal(error)

    def _address(self, title: str) -> str:
        return title and f"{self.base}/wiki/{quote(title.replace(' ', '_'), safe='():,/')}"
