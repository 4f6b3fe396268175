"""What arXiv, Crossref and OpenAlex know of a paper, and where its text may be."""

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

_BASES = {
    "arxiv": "https://export.arxiv.org",
    "crossref": "https://api.crossref.org",
    "openalex": "https://api.openalex.org",
    "doi": "https://doi.org",
}
_ATOM = {"a": "http://www.w3.org/2005/Atom", "x": "http://arxiv.org/schemas/atom"}


@dataclass(frozen=True)
class Work:
    """`retracted` is None where that was not checked."""

    title: str = ""
    authors: tuple[str, ...] = ()
    date: str | None = None
    doi: str | None = None
    abstract: str = ""
    retracted: bool | None = None
    text_urls: list[str] = field(default_factory=list)


def base_url(service: str) -> str:
    given = os.environ.get(f"FINDOUT_{service.upper()}_URL", "").strip()
    return re.sub(r"(/api/query|/api|/works)?/?$", "", given, count=1) or _BASES[service]


def get(fetcher: Fetcher, url: str) -> Fetched:
    """A base URL that the user has set is theirs to trust."""
    bases = (base_url(service) for service in _BASES)
    own = [urlsplit(base).netloc for base in bases if base not in _BASES.values()]
    return fetcher.get(url, trusted=own)


def arxiv_work(fetcher: Fetcher, arxiv_id: str) -> Work:
    base = base_url("arxiv")
    feed = get(fetcher, f"{base}/api/query?id_list={quote(arxiv_id)}").content
    with _understood("arXiv"):
        root = etree.fromstring(feed, etree.XMLParser(resolve_entities=False))
        if not root.tag.endswith("feed"):
            raise ValueError
        entry = root.find("a:entry", _ATOM)

        def text(path: str) -> str:
            found = None if entry is None else entry.find(path, _ATOM)
            return "" if found is None else " ".join((found.text or "").split())

        if entry is None or "/abs/" not in text("a:id") or not text("a:title"):
            raise FindoutError("not_found", f"arXiv has no paper {arxiv_id}.", "Check the id.")
        return Work(
            title=text("a:title"),
            authors=tuple(name.text or "" for name in entry.findall("a:author/a:name", _ATOM)),
            date=text("a:published")[:10] or None,
            doi=text("x:doi").lower() or f"10.48550/arxiv.{re.sub(r'v[0-9]+$', '', arxiv_id)}",
            abstract=text("a:summary"),
            text_urls=[f"{base}/pdf/{text('a:id').partition('/abs/')[2]}"],
        )


def crossref_work(fetcher: Fetcher, doi: str) -> Work | None:
    """None does not show that the DOI is false: other agencies' DOIs are not in Crossref."""
    with _understood("Crossref"):
        reply = _json_or_none(fetcher, f"{base_url('crossref')}/works/{quote(doi)}")
        if reply is None:
            return None
        record = reply["message"]
        parts = (record.get("issued", {}).get("date-parts") or [[]])[0]
        names = (
            author.get("name") or f"{author.get('given', '')} {author.get('family', '')}".strip()
            for author in record.get("author", [])
        )
        pdfs = [
            link["URL"]
            for link in record.get("link", [])
            if link.get("content-type") == "application/pdf"
        ]
        landing = record.get("resource", {}).get("primary", {}).get("URL")
        return Work(
            title=_plain((record.get("title") or [""])[0]),
            authors=tuple(filter(None, names)),
            date="-".join(f"{part:02}" for part in parts if part) or None,
            doi=doi,
            abstract=_plain(record.get("abstract", "")),
            retracted=any(
                notice.get("type") in ("retraction", "withdrawal", "removal")
                for notice in record.get("updated-by", [])
            ),
            text_urls=[
                *pdfs[:1],
                *(
                    [landing]
                    if landing and "FINDOUT_DOI_URL" not in os.environ
                    else [resolver_url(doi)]
                ),
            ],
        )


def openalex_work(fetcher: Fetcher, doi: str) -> Work | None:
    fields = "title,open_access,abstract_inverted_index"
    with _understood("OpenAlex"):
        record = _json_or_none(
            fetcher, f"{base_url('openalex')}/works/doi:{quote(doi)}?select={fields}"
        )
        if record is None:
            return None
        open_copy = (record.get("open_access") or {}).get("oa_url")
        return Work(
            title=_plain(record.get("title") or ""),
            abstract=openalex_abstract(record),
            text_urls=[open_copy] if open_copy else [],
        )


def openalex_abstract(record: dict[str, Any]) -> str:
    positions = record.get("abstract_inverted_index") or {}
    words = sorted((at, word) for word, places in positions.items() for at in places)
    return " ".join(word for _, word in words)


def resolver_url(doi: str) -> str:
    return f"{base_url('doi')}/{quote(doi)}"


def _json_or_none(fetcher: Fetcher, url: str) -> Any:
    try:
        return json.loads(get(fetcher, url).content)
    except HttpError as error:
        if error.status == 404:
            return None
        raise


def _plain(markup: str) -> str:
    spaced = re.sub(r"</(?:jats:)?(?:p|title|sec)>", " ", markup)
    return " ".join(html.unescape(re.sub(r"</?[a-zA-Z][^<>]*>", "", spaced)).split())


@contextmanager
def _understood(service: str) -> Iterator[None]:
    try:
        yield
    except (etree.XMLSyntaxError, ValueError, LookupError, TypeError, AttributeError):
        raise FindoutError(
            "fetch_failed", f"{service}'s reply is not in its documented form.", "Try again later."
        ) from None
