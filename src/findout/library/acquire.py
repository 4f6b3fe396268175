"""Getting the bytes of a file, a URL, an arXiv id or a DOI, and reading them."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from findout.lab.table.files import read_bytes
from findout.library.batch import Wanted
from findout.library.drafts import Draft, draft_from
from findout.library.readers.reading import Raw, Reading
from findout.library.snapshots import Extent
from findout.store.errors import FindoutError
from findout.web import works
from findout.web.fetch import Fetcher
from findout.web.identifiers import arxiv_id_of, doi_of
from findout.web.works import Work

# A landing page shorter than this is the abstract and some links, not the paper.
_SHORTEST_PAPER = 6000


def content_of(path: Path) -> bytes:
    if not path.is_file():  # a pipe or a device would never end
        raise FindoutError("unsupported", "It is not a regular file.", "Name a file or a folder.")
    return read_bytes(path)


class Acquirer:
    """`read` turns bytes into a draft, here or in another process."""

    def __init__(self, read: Callable[[Raw], Draft], fetcher: Fetcher) -> None:
        self._read, self.fetcher = read, fetcher

    def local(self, wanted: Wanted, content: bytes) -> Draft:
        assert wanted.path
        name = os.fsencode(wanted.path.name).decode("utf-8", "replace")
        return replace(self._read(Raw(content, name)), origin=wanted.origin, kind=wanted.kind)

    def remote(self, wanted: Wanted) -> Draft:
        if arxiv_id := arxiv_id_of(wanted.origin):
            draft = self._paper([works.arxiv_work(self.fetcher, arxiv_id)])
        elif doi := doi_of(wanted.origin):
            draft = self._paper(self._records(doi))
        else:
            draft = self._page(wanted.origin, trusting=False)
        return replace(draft, origin=wanted.origin, kind="web")

    def _page(self, url: str, *, trusting: bool = True) -> Draft:
        fetched = works.get(self.fetcher, url) if trusting else self.fetcher.get(url)
        return replace(
            self._read(Raw(fetched.content, fetched.url, fetched.content_type)),
            read_from=fetched.url,
        )

    def _records(self, doi: str) -> Iterator[Work]:
        yield works.crossref_work(self.fetcher, doi) or works.Work(
            doi=doi, text_urls=[works.resolver_url(doi)]
        )
        if open_copy := works.openalex_work(self.fetcher, doi):
            yield open_copy

    def _paper(self, records: Iterable[Work]) -> Draft:
        """As much of a paper as can be had: its text, else its abstract, else its record."""
        known: list[Work] = []
        pages: list[Draft] = []
        problems: list[FindoutError] = []
        try:
            for work in records:
                known.append(work)
                for url in work.text_urls:
                    if full := self._full_text(url, pages, problems):
                        return _described(full, known, "full")
        except FindoutError as error:
            problems.append(error)
        abstract = next((work.abstract for work in known if work.abstract), "")
        if pages and not abstract:
            draft = _described(pages[0], known, "abstract")
        elif any(work.title for work in known):
            record = next(work for work in known if work.title)
            text = "\n\n".join(filter(None, (record.title, ", ".join(record.authors), abstract)))
            draft = _described(
                draft_from(Reading(text, "record"), text.encode()),
                known,
                "abstract" if abstract else "record",
            )
        else:
            raise problems[0]
        read = "abstract" if draft.extent == "abstract" else "bibliographic record"
        cause = f" {problems[0].message}" if problems else ""
        draft.reading.notes.append(
            f"Only the {read} was read, not the paper.{cause} Supply a copy with --origin."
        )
        return draft

    def _full_text(
        self, url: str, pages: list[Draft], problems: list[FindoutError]
    ) -> Draft | None:
        page = None
        try:
            page = self._page(url)
            if (
                page.reading.pdf_url
                and (linked := self._page(page.reading.pdf_url)).reading.format == "pdf"
            ):
                return linked
        except FindoutError as error:
            problems.append(error)
        if page and (
            page.reading.format == "pdf"
            or (page.reading.format == "html" and len(page.reading.text) >= _SHORTEST_PAPER)
        ):
            return page
        pages += [page] if page else []
        return None


def _described(draft: Draft, known: list[Work], extent: Extent) -> Draft:
    """The registry's record is better than what a page or a PDF says of itself."""
    work, reading = known[0], draft.reading
    title = next((each.title for each in known if each.title), reading.title)
    reading = replace(
        reading,
        title=title,
        authors=work.authors or reading.authors,
        date=work.date or reading.date,
        doi=work.doi or reading.doi,
    )
    if work.retracted:
        reading.notes.append("This paper has been RETRACTED.")
    return replace(draft, reading=reading, extent=extent, retracted=work.retracted)
