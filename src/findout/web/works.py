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
from findout.web.publication import Name, Publication, WorkType

_BASES = {
    "arxiv": "https://export.arxiv.org",
    "crossref": "https://api.crossref.org",
    "openalex": "https://api.openalex.org",
    "doi": "https://doi.org",
}
_ATOM = {"a": "http://www.w3.org/2005/Atom", "x": "http://arxiv.org/schemas/atom"}
_TYPES: dict[str, WorkType] = {
    "journal-article": "article-journal",
    "posted-content": "article",
    "proceedings-article": "paper-conference",
    "book-chapter": "chapter",
    "book-section": "chapter",
    "reference-entry": "chapter",
    "book": "book",
    "monograph": "book",
    "edited-book": "book",
    "reference-book": "book",
}
_RETRACTIONS = {"retraction", "withdrawal", "removal"}
_RETRACTED_TITLE = r"(?:RETRACTED|WITHDRAWN)(?: ARTICLE| CHAPTER)?:"
_DOUBTS = {"partial_retraction", "expression_of_concern", "reinstatement"}
# arXiv's API has no field for it. "Withdrawn from" a conference says nothing against a paper.
_WITHDRAWN = re.compile(
    r"(?:^\W*|\b(?:this|the) (?:paper|article|submission|manuscript|preprint|work) "
    r"(?:has been|is|was) )withdrawn\b(?! from (?!arxiv))|withdrawn by arxiv",
    re.I,
)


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
            retracted=is_withdrawn(text("x:comment"), text("a:summary")) or None,
            text_urls=[f"{base}/pdf/{text('a:id').partition('/abs/')[2]}"],
        )


def is_withdrawn(comment: str, abstract: str) -> bool:
    """Of an arXiv paper. An abstract counts only by its start, since it may be about others."""
    comment, abstract = (" ".join(each.split()) for each in (comment, abstract))
    opens_so = re.match("th", abstract, re.I) and _WITHDRAWN.match(abstract)
    return bool(opens_so or _WITHDRAWN.search(comment))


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
        title, notices = _title(record), _notices(record, doi)
        return Work(
            title=title,
            authors=tuple(filter(None, names)),
            date="-".join(f"{part:02}" for part in parts if part) or None,
            doi=doi,
            abstract=_plain(record.get("abstract", "")),
            # Some publishers deposit no notice, and only change the title.
            retracted=bool(notices & _RETRACTIONS or re.match(_RETRACTED_TITLE, title)),
            doubts=tuple(sorted(kind.replace("_", " ") for kind in notices & _DOUBTS)),
            publication=_publication(record),
            text_urls=[
                *pdfs[:1],
                *(
                    [landing]
                    if landing and "FINDOUT_DOI_URL" not in os.environ
                    else [resolver_url(doi)]
                ),
            ],
        )


def crossref_doi_for(fetcher: Fetcher, entry: str) -> str | None:
    """The work that an entry in a list of references names. Crossref always offers its nearest
    guess, so the guess counts only if the entry holds its title and first author."""

    def bare(text: str) -> str:
        return re.sub(r"[\W_]", "", text.casefold())

    query = f"query.bibliographic={quote(entry[:400])}&rows=5"
    with _understood("Crossref"):
        reply = json.loads(get(fetcher, f"{base_url('crossref')}/works?{query}").content)
        for record in reply["message"]["items"]:
            title = bare(_plain((record.get("title") or [""])[0]))
            year = (record.get("issued", {}).get("date-parts") or [[None]])[0][0]
            first = next((each.get("family") for each in record.get("author", [])), None)
            if (
                len(title) >= 12
                and title in bare(entry)
                and bare(first or str(year)) in bare(entry)
            ):
                return str(record["DOI"]).lower()
    return None


def _title(record: dict[str, Any]) -> str:
    title, subtitle = (_plain((record.get(key) or [""])[0]) for key in ("title", "subtitle"))
    if subtitle.lower() in title.lower():
        return title
    return f"{title}{'' if title.endswith((':', '?', '!', '.')) else ':'} {subtitle}"


def _notices(record: dict[str, Any], doi: str) -> set[str]:
    """A notice that took the paper's place updates its own DOI."""
    own = (each for each in record.get("update-to") or () if each.get("DOI", "").lower() == doi)
    notices = (*(record.get("updated-by") or ()), *own)
    dated = [(re.sub("[ -]", "_", each.get("type", "").lower()), _day(each)) for each in notices]
    reinstated = max((day for kind, day in dated if kind == "reinstatement"), default=[])
    return {kind for kind, day in dated if not (kind in _RETRACTIONS and [] < day < reinstated)}


def _day(notice: dict[str, Any]) -> list[int]:
    parts = ((notice.get("updated") or {}).get("date-parts") or [[]])[0]
    return [part for part in parts if part]


def _publication(record: dict[str, Any]) -> Publication:
    kind = _TYPES.get(record.get("type", ""), "document")
    hosts = record.get("institution") if kind == "article" else None
    server = hosts[0].get("name") if hosts and isinstance(hosts, list) else None
    names = (
        Name(family=family, given=each.get("given"), suffix=each.get("suffix"))
        for each in record.get("author", [])[:200]
        if (family := each.get("family") or each.get("name"))
    )
    return Publication(
        type=kind,
        # A chapter's series comes before its book.
        container=_plain((record.get("container-title") or [""])[-(kind == "chapter")]),
        publisher=_plain(server or record.get("publisher") or ""),
        volume=record.get("volume", ""),
        issue=record.get("issue", ""),
        pages=record.get("page") or record.get("article-number", ""),
        language=record.get("language", ""),
        names=tuple(names),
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
