"""Reading what a URL, an arXiv id or a DOI names."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from findout.library.batch import Wanted
from findout.library.drafts import Draft, draft_from
from findout.library.readers.reading import CUT_SHORT, Raw, Reading
from findout.library.snapshots import Extent
from findout.library.terms import terms_of
from findout.store.errors import FindoutError
from findout.web import works
from findout.web.arxiv import arxiv_work
from findout.web.crossref import crossref_work
from findout.web.fetch import Fetcher
from findout.web.guard import without_secrets
from findout.web.identifiers import arxiv_id_of, doi_in, doi_of
from findout.web.openalex import openalex_work
from findout.web.publication import NOT_CHECKED
from findout.web.retractions import look_up, notes_on
from findout.web.works import Work

# A landing page shorter than this is the abstract and some links, not the paper.
_SHORTEST_PAPER = 6000
_SHORTEST_ABSTRACT = 400


class RemoteReader:
    """`read` turns bytes into a draft, here or in another process."""

    def __init__(self, read: Callable[[Raw], Draft]) -> None:
        self._read, self._fetcher = read, Fetcher()

    def read(self, wanted: Wanted) -> Draft:
        if arxiv_id := arxiv_id_of(wanted.origin):
            draft = self._paper([arxiv_work(self._fetcher, arxiv_id)])
            if not draft.retracted and (published := self._record_of(draft, draft.reading.doi)):
                draft.retracted = published.retracted
                draft.reading.notes += notes_on(published)
        elif doi := doi_of(wanted.origin):
            draft = self._paper(self._records(doi))
        else:
            draft = self._with_record(self._page(wanted.origin, trusting=False))
        return replace(draft, origin=without_secrets(wanted.origin), kind="web")

    def _page(self, url: str, *, trusting: bool = True) -> Draft:
        fetched = works.get(self._fetcher, url) if trusting else self._fetcher.get(url)
        return replace(
            self._read(Raw(fetched.content, fetched.url, fetched.content_type)),
            read_from=without_secrets(fetched.url),
        )

    def _record_of(self, draft: Draft, doi: str | None) -> Work | None:
        if doi is None:
            return None
        found = look_up(self._fetcher, doi)
        draft.reading.notes += [] if found.work else found.notes
        return found.work

    def _with_record(self, draft: Draft) -> Draft:
        """A page or PDF that names a DOI. It borrows the record only if it is that work."""
        work = self._record_of(draft, draft.reading.doi or doi_in(draft.read_from or ""))
        if work is None:
            return draft
        if _has_title(draft.reading, work.title):
            return _described(draft, [work], draft.extent)
        if work.retracted:  # a title may be misread or translated, so the warning stands
            draft.reading.notes.append(f"It names the DOI {work.doi}, which has been RETRACTED.")
            return replace(draft, retracted=True)
        draft.reading.doi = None
        draft.reading.notes.append(
            f"{NOT_CHECKED}: it names the DOI {work.doi}, whose record has another title."
        )
        return draft

    def _records(self, doi: str) -> Iterator[Work]:
        yield crossref_work(self._fetcher, doi) or Work(
            doi=doi, text_urls=[works.resolver_url(doi)]
        )
        if open_copy := openalex_work(self._fetcher, doi):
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
            message = (
                f"No registry gave a record of that DOI, and it leads to no text: "
                f"{problems[0].message}"
            )
            raise FindoutError(problems[0].code, message, "Check the DOI, or try again later.")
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
        if page is None or page.reading.format == "pdf":
            return page
        size = len(page.reading.text) if page.reading.format == "html" else 0
        if size >= _SHORTEST_PAPER and CUT_SHORT not in page.reading.notes:
            return page
        pages += [page] if size >= _SHORTEST_ABSTRACT else []
        return None


def _has_title(reading: Reading, title: str) -> bool:
    wanted = set(terms_of(title))
    start = reading.text[:1500] if reading.pages else ""
    return len(wanted & set(terms_of(f"{reading.title} {start}"))) > 0.7 * len(wanted)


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
        publication=work.publication or reading.publication,
    )
    reading.notes += notes_on(work)
    redrafted = draft_from(reading, b"")  # since its title is indexed and scanned too
    flags = list(dict.fromkeys(draft.flags + redrafted.flags))
    return replace(
        draft,
        reading=reading,
        flags=flags,
        passages=redrafted.passages,
        extent=extent,
        retracted=work.retracted,
    )
