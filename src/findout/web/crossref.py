"""What Crossref knows of a paper: its record, and any notice against it."""

import json
import os
import re
from typing import Any
from urllib.parse import quote

from findout.web.fetch import Fetcher
from findout.web.publication import Name, Publication, WorkType
from findout.web.works import Work, base_url, get, json_or_none, plain, resolver_url, understood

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


def crossref_work(fetcher: Fetcher, doi: str) -> Work | None:
    """None does not show that the DOI is false: other agencies' DOIs are not in Crossref."""
    with understood("Crossref"):
        reply = json_or_none(fetcher, f"{base_url('crossref')}/works/{quote(doi)}")
        if reply is None:
            return None
        record = reply["message"]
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
        if "FINDOUT_DOI_URL" in os.environ:
            landing = None
        title, notices = _title(record), _notices(record, doi)
        return Work(
            title=title,
            authors=tuple(filter(None, names)),
            date="-".join(f"{part:02}" for part in _date(record, "issued")) or None,
            doi=doi,
            abstract=plain(record.get("abstract", "")),
            # Some publishers deposit no notice, and only change the title.
            retracted=bool(notices & _RETRACTIONS or re.match(_RETRACTED_TITLE, title)),
            doubts=tuple(sorted(kind.replace("_", " ") for kind in notices & _DOUBTS)),
            publication=_publication(record),
            text_urls=[*pdfs[:1], landing or resolver_url(doi)],
        )


def crossref_doi_for(fetcher: Fetcher, entry: str) -> str | None:
    """The work that an entry in a list of references names. Crossref always offers its nearest
    guess, so the guess counts only if the entry holds its title and first author."""

    def bare(text: str) -> str:
        return re.sub(r"[\W_]", "", text.casefold())

    query = f"query.bibliographic={quote(entry[:400])}&rows=5"
    with understood("Crossref"):
        reply = json.loads(get(fetcher, f"{base_url('crossref')}/works?{query}").content)
        for record in reply["message"]["items"]:
            title = bare(plain((record.get("title") or [""])[0]))
            year = next(iter(_date(record, "issued")), None)
            first = next((each.get("family") for each in record.get("author", [])), None)
            if (
                len(title) >= 12
                and title in bare(entry)
                and bare(first or str(year)) in bare(entry)
            ):
                return str(record["DOI"]).lower()
    return None


def _title(record: dict[str, Any]) -> str:
    title, subtitle = (plain((record.get(key) or [""])[0]) for key in ("title", "subtitle"))
    if subtitle.lower() in title.lower():
        return title
    return f"{title}{'' if title.endswith((':', '?', '!', '.')) else ':'} {subtitle}"


def _notices(record: dict[str, Any], doi: str) -> set[str]:
    """A notice that took the paper's place updates its own DOI."""
    own = (each for each in record.get("update-to") or () if each.get("DOI", "").lower() == doi)
    notices = (*(record.get("updated-by") or ()), *own)
    dated = [
        (re.sub("[ -]", "_", each.get("type", "").lower()), _date(each, "updated"))
        for each in notices
    ]
    reinstated = max((day for kind, day in dated if kind == "reinstatement"), default=[])
    return {kind for kind, day in dated if not (kind in _RETRACTIONS and [] < day < reinstated)}


def _date(record: dict[str, Any], key: str) -> list[int]:
    parts = ((record.get(key) or {}).get("date-parts") or [[]])[0]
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
        container=plain((record.get("container-title") or [""])[-(kind == "chapter")]),
        publisher=plain(server or record.get("publisher") or ""),
        volume=record.get("volume", ""),
        issue=record.get("issue", ""),
        pages=record.get("page") or record.get("article-number", ""),
        language=record.get("language", ""),
        names=tuple(names),
    )
