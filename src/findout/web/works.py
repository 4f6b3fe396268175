"""A paper as a registry knows it, and what asking arXiv, Crossref or OpenAlex has in common."""

import html
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, urlsplit

from lxml import etree

from findout.store.errors import FindoutError
from findout.web.fetch import Fetched, Fetcher, HttpError
from findout.web.publication import Publication

# What reading a reply raises, if it is not in its documented form.
MALFORMED = (etree.XMLSyntaxError, ValueError, LookupError, TypeError, AttributeError)
PUBLIC_BASES = {
    "arxiv": "https://export.arxiv.org",
    "crossref": "https://api.crossref.org",
    "openalex": "https://api.openalex.org",
    "doi": "https://doi.org",
}


@dataclass(frozen=True)
class Work:
    """`retracted` is None where that was not checked. `doubts` are notices short of that."""

    title: str = ""
    authors: tuple[str, ...] = ()
    date: str | None = None
    doi: str | None = None
    abstract: str = ""
    retracted: bool | None = None
    text_urls: list[str] = field(default_factory=list)
    publication: Publication | None = None
    doubts: tuple[str, ...] = ()


def base_url(service: str) -> str:
    given = os.environ.get(f"FINDOUT_{service.upper()}_URL", "").strip()
    return re.sub(r"(/api/query|/api|/works)?/?$", "", given, count=1) or PUBLIC_BASES[service]


def get(fetcher: Fetcher, url: str) -> Fetched:
    """A base URL that the user has set is theirs to trust."""
    bases = (base_url(service) for service in PUBLIC_BASES)
    own = [urlsplit(base).netloc for base in bases if base not in PUBLIC_BASES.values()]
    return fetcher.get(url, trusted=own)


def resolver_url(doi: str) -> str:
    return f"{base_url('doi')}/{quote(doi)}"


def json_or_none(fetcher: Fetcher, url: str) -> Any:
    try:
        return json.loads(get(fetcher, url).content)
    except HttpError as error:
        if error.status == 404:
            return None
        raise


def without_tags(markup: str) -> str:
    return html.unescape(re.sub(r"</?[a-zA-Z][^<>]*>", "", markup))


def plain(markup: str) -> str:
    spaced = re.sub(r"</(?:jats:)?(?:p|title|sec)>", " ", markup)
    return " ".join(without_tags(spaced).split())


@contextmanager
def understood(service: str) -> Iterator[None]:
    try:
        yield
    except MALFORMED:
        raise FindoutError(
            "fetch_failed", f"{service}'s reply is not in its documented form.", "Try again later."
        ) from None
