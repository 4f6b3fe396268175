"""A page's title, authors, date and DOI, from what it declares.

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
    with suppress(ValueError):
        reading.pdf_url = next((urljoin(base, url) for url in declared["citation_pdf_url"]), None)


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
        for key in ("headline", "author", "datePublished"):
            given = item.get(key)
            for each in given if isinstance(given, list) else [given]:
                text = each.get("name") if isinstance(each, dict) else each
                if isinstance(text, str):
                    yield f"ld:{key}", html.unescape(text)
