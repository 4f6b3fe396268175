"""A page's title, authors, date, DOI and place of publication, from what it declares.

trafilatura can also guess these, at half the cost of extraction again, and a guessed date would go
into citations.
"""

import html
import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin

from lxml.html import HtmlElement

from findout.library.readers.metadata import date_in
from findout.library.readers.reading import Reading
from findout.web.identifiers import doi_of
from findout.web.publication import Publication, WorkType

_TITLES = ("citation_title", "dc.title", "og:title", "ld:headline", "title", "h1")
_AUTHORS = ("citation_author", "dc.creator", "ld:author", "author", "article:author", "byl")
_DATES = (
    *(
        "citation_publication_date",
        "citation_date",
        "citation_online_date",
        "dc.date",
        "dcterms.issued",
    ),
    *("article:published_time", "ld:datepublished", "datepublished", "date", "pubdate", "time"),
)
_DOIS = ("citation_doi", "prism.doi", "dc.identifier")
_CONTAINERS: dict[WorkType, tuple[str, ...]] = {
    "paper-conference": ("citation_conference_title", "citation_conference"),
    "chapter": ("citation_inbook_title", "citation_book_title"),
    "article-journal": ("citation_journal_title",),
    "webpage": ("og:site_name", "ld:publisher", "application-name"),
}


def add_metadata(reading: Reading, tree: HtmlElement, base: str) -> None:
    declared: dict[str, list[str]] = defaultdict(list)
    for name, value in _declarations(tree):
        if text := " ".join(value.split()):
            declared[name.lower()].append(text)

    def values(names: tuple[str, ...]) -> Iterator[str]:
        return (value for name in names for value in declared[name])

    people = ([value for value in declared[name] if "://" not in value] for name in _AUTHORS)
    reading.title = next(values(_TITLES), "")
    reading.authors = tuple(
        dict.fromkeys(name.removeprefix("By ") for name in next(filter(None, people), []))
    )
    reading.date = next(filter(None, map(date_in, values(_DATES))), None)
    reading.doi = next(filter(None, map(doi_of, values(_DOIS))), None)
    reading.publication = _publication(declared, tree.get("lang", ""))
    with suppress(ValueError):
        reading.pdf_url = next((urljoin(base, url) for url in declared["citation_pdf_url"]), None)


def _publication(declared: dict[str, list[str]], language: str) -> Publication:
    def first(*names: str) -> str:
        values = (value for name in names for value in declared[name])
        return next((value for value in values if "://" not in value and value[0] != "@"), "")

    kind: WorkType = next((kind for kind, names in _CONTAINERS.items() if first(*names)), "webpage")
    container = first(*_CONTAINERS[kind])
    language = first("citation_language") or language
    if kind == "webpage":
        return Publication(container=container, language=language)
    if container.lower().endswith("rxiv"):  # preprint servers declare themselves as journals
        return Publication(type="article", publisher=container, language=language)
    ends = (
        first("citation_firstpage", "prism.startingpage"),
        first("citation_lastpage", "prism.endingpage"),
    )
    return Publication(
        type=kind,
        container=container,
        publisher=first("citation_publisher", "dc.publisher"),
        volume=first("citation_volume", "prism.volume"),
        issue=first("citation_issue", "prism.number"),
        pages="-".join(dict.fromkeys(filter(None, ends))),
        language=language,
    )


def _declarations(tree: HtmlElement) -> Iterator[tuple[str, str]]:
    for element in tree.iter("meta", "title", "h1", "time", "script"):
        if element.tag == "meta":
            name = element.get("name") or element.get("property") or element.get("itemprop")
            yield name or "", element.get("content") or ""
        elif element.tag == "time":
            yield "time", element.get("datetime") or ""
        elif element.tag != "script":
            yield element.tag, element.text_content()
        elif element.get("type") == "application/ld+json":
            with suppress(ValueError, RecursionError):
                yield from _linked_data(json.loads(element.text or "", strict=False))


def _linked_data(value: Any) -> Iterator[tuple[str, str]]:
    for item in value if isinstance(value, list) else [value]:
        if not isinstance(item, dict):
            continue
        yield from _linked_data(item.get("@graph"))
        for key in ("headline", "author", "datePublished", "publisher"):
            given = item.get(key)
            for each in given if isinstance(given, list) else [given]:
                text = each.get("name") if isinstance(each, dict) else each
                if isinstance(text, str):
                    yield f"ld:{key}", html.unescape(text)
