"""arXiv's feed, and what it knows of a paper."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from lxml import etree

from findout.store.errors import FindoutError
from findout.web.fetch import Fetcher
from findout.web.identifiers import unversioned
from findout.web.works import Work, base_url, get, understood

_ATOM = {"a": "http://www.w3.org/2005/Atom", "x": "http://arxiv.org/schemas/atom"}
# arXiv's API has no field for it. "Withdrawn from" a conference says nothing against a paper.
_WITHDRAWN = re.compile(
    r"(?:^\W*|\b(?:this|the) (?:paper|article|submission|manuscript|preprint|work) "
    r"(?:has been|is|was) )withdrawn\b(?! from (?!arxiv))|withdrawn by arxiv",
    re.I,
)


@dataclass(frozen=True)
class Entry:
    """A paper, or an error that has the shape of one."""

    id: str
    title: str
    summary: str
    published: str
    doi: str
    comment: str
    authors: tuple[str, ...]

    @property
    def retracted(self) -> bool | None:
        """Never False, since nothing was checked but its own words."""
        return is_withdrawn(self.comment, self.summary) or None


def entries_of(feed: bytes) -> list[Entry]:
    root = etree.fromstring(feed, etree.XMLParser(resolve_entities=False))
    if root.tag != f"{{{_ATOM['a']}}}feed":
        raise ValueError
    paths = ("a:id", "a:title", "a:summary", "a:published", "x:doi", "x:comment")
    return [
        Entry(
            **{path[2:]: " ".join(entry.findtext(path, "", _ATOM).split()) for path in paths},
            authors=tuple(name.text or "" for name in entry.findall("a:author/a:name", _ATOM)),
        )
        for entry in root.findall("a:entry", _ATOM)
    ]


def arxiv_work(fetcher: Fetcher, arxiv_id: str) -> Work:
    base = base_url("arxiv")
    feed = get(fetcher, f"{base}/api/query?id_list={quote(arxiv_id)}").content
    with understood("arXiv"):
        entry = next(iter(entries_of(feed)), None)
    if entry is None or "/abs/" not in entry.id or not entry.title:
        raise FindoutError("not_found", f"arXiv has no paper {arxiv_id}.", "Check the id.")
    return Work(
        title=entry.title,
        authors=entry.authors,
        date=entry.published[:10] or None,
        doi=entry.doi.lower() or f"10.48550/arxiv.{unversioned(arxiv_id)}",
        abstract=entry.summary,
        retracted=entry.retracted,
        text_urls=[f"{base}/pdf/{entry.id.partition('/abs/')[2]}"],
    )


def is_withdrawn(comment: str, abstract: str) -> bool:
    """Of an arXiv paper. An abstract counts only by its start, since it may be about others."""
    comment, abstract = (" ".join(each.split()) for each in (comment, abstract))
    opens_so = re.match("th", abstract, re.I) and _WITHDRAWN.match(abstract)
    return bool(opens_so or _WITHDRAWN.search(comment))
