"""A reference: all that any format needs to name a source."""

import re

from findout.evidence.citations.names import names_in
from findout.library.readers.metadata import date_in
from findout.library.snapshots import Source
from findout.store.text import one_line, shorten
from findout.web.guard import without_secrets
from findout.web.identifiers import arxiv_id_of, doi_of, unversioned, url_of
from findout.web.publication import Publication, WorkType
from findout.web.sites import host_of

ASSERTED = "asserted, not read"


class Reference(Publication):
    """`standing` says how far the source was read. `url` is empty for a local file, which has a
    `path`. Dates are `2024-03-21`, `2024-03` or `2024`."""

    title: str
    date: str | None = None
    accessed: str | None = None
    url: str = ""
    path: str = ""
    doi: str | None = None
    arxiv: str | None = None
    standing: str

    @property
    def link(self) -> str:
        return f"https://doi.org/{self.doi}" if self.doi else self.url


def reference_of(
    source: Source,
    *,
    title: str | None = None,
    author: str | None = None,
    date: str | None = None,
    site_name: str | None = None,
) -> Reference:
    """What someone asserts fills only the gaps in what was read."""
    publication = source.publication or Publication(
        type="webpage" if source.read_as == "html" else "document"
    )
    is_untitled = not source.title or source.title in source.origin
    return _reference(
        source.origin,
        (title if is_untitled else None) or source.title,
        source.authors or (author or "",),
        source.date or date_in(date or ""),
        publication.model_copy(update={"container": publication.container or site_name or ""}),
        doi=source.doi,
        accessed=source.read_at[:10],
        standing=source.standing,
    )


def asserted_reference(
    url: str,
    title: str | None = None,
    author: str | None = None,
    date: str | None = None,
    site_name: str | None = None,
) -> Reference:
    """For a source that could not be read. Every format shows that."""
    return _reference(
        without_secrets(url.strip()),
        title or "",
        (author or "",),
        date_in(date or ""),
        Publication(container=site_name or ""),
        doi=None,
        accessed=None,
        standing=ASSERTED,
    )


def _reference(
    origin: str,
    title: str,
    bylines: tuple[str, ...],
    date: str | None,
    publication: Publication,
    *,
    doi: str | None,
    accessed: str | None,
    standing: str,
) -> Reference:
    url, arxiv = url_of(origin), arxiv_id_of(origin)
    host = host_of(url) if re.match("https?://", url, re.I) else None
    fields, container = dict(publication), publication.container
    if arxiv := arxiv if host else None:
        arxiv = unversioned(arxiv)
        fields, doi = {"type": "article", "publisher": "arXiv"}, f"10.48550/arXiv.{arxiv}"
    else:
        doi = doi_of(origin) or doi
        kind = fields["type"] = _kind(publication, is_page=bool(host) and not doi_of(origin))
        site = (host or "").removeprefix("www.") if not doi else ""
        if kind == "webpage":
            fields["container"] = container or site
        elif kind in ("article", "book", "document"):
            fields |= {"container": "", "publisher": publication.publisher or container or site}
    return Reference(
        **fields | {"names": publication.names or names_in(bylines, container)},
        title=_without_site(shorten(one_line(title), 500), container) or one_line(origin),
        date=date,
        accessed=accessed if host else None,
        url=url if host else "",
        path="" if host else one_line(origin),
        doi=doi,
        arxiv=arxiv,
        standing=standing,
    )


def _kind(publication: Publication, *, is_page: bool) -> WorkType:
    if publication.type in ("article-journal", "paper-conference", "chapter"):
        return publication.type if publication.container else "document"
    return "document" if publication.type == "webpage" and not is_page else publication.type


def _without_site(title: str, site: str) -> str:
    ending = rf" [-|\u2013\u2014\u00b7:]{{1,2}} {re.escape(site)}$"
    return re.sub(ending, "", title, flags=re.I) if site else title
