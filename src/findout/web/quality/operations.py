"""`rate`: the tier of each address, with a look at the record of any DOI in it."""

import re
from collections.abc import Iterator, Sequence

from findout.store.errors import FindoutError
from findout.store.records import Record
from findout.store.text import one_line, shorten
from findout.store.workspace import Store
from findout.web.fetch import Fetcher
from findout.web.guard import without_credentials
from findout.web.identifiers import doi_in, trimmed, url_of
from findout.web.publication import NOT_CHECKED
from findout.web.quality.rating import Rater, Rating
from findout.web.retractions import look_up
from findout.web.sites import host_of

MOST_ADDRESSES = 200

_LONGEST_ADDRESS = 4000


class Rated(Rating):
    notes: list[str] = []


class Ratings(Record):
    ratings: list[Rated]


def rate(store: Store, given: Sequence[str], *, offline: bool = False) -> Ratings:
    """No page is fetched. Only Crossref is asked, unless `offline`."""
    if not 1 <= len(given) <= MOST_ADDRESSES:
        raise FindoutError(
            "usage",
            f"From 1 to {MOST_ADDRESSES} addresses can be rated at once, not {len(given):,}.",
            "Give URLs, DOIs or arXiv ids, in several calls if need be.",
        )
    urls, rater, fetcher = [_url(each) for each in given], Rater.of(store), Fetcher()

    def rated(url: str) -> Rated:
        retracted, notes = None, []
        if (doi := doi_in(url)) and offline:
            notes = [f"{NOT_CHECKED}: no look-up was asked for."]
        elif doi:
            found = look_up(fetcher, doi)
            retracted, notes = found.work.retracted if found.work else None, found.notes
        return Rated(**dict(rater.rate(url, retracted=retracted)), notes=notes)

    return Ratings(ratings=[rated(url) for url in urls])


def lines_of(result: Ratings) -> Iterator[str]:
    for each in result.ratings:
        yield one_line(each.origin)
        yield f"  {each.summary}. As evidence: {each.evidence}."
        clean = ["Its DOI record shows no retraction."] * (each.retracted is False)
        yield from (f"  {note}" for note in (*clean, *each.notes) if not each.retracted)


def _url(given: str) -> str:
    """As pasted from a document: in brackets, with a full stop, or with no https://."""
    url = url_of(trimmed(given[:_LONGEST_ADDRESS].strip().strip("<>\"'")))
    if re.match(r"[\w-]+(\.[\w-]+)+\.?(:\d+)?([/?#]|$)", url):
        url = f"https://{url}"
    host = host_of(url.replace("\\", "/")) if re.match("https?://", url, re.I) else None
    if not host or re.search(r"\s", host) or len(given) > _LONGEST_ADDRESS:
        raise FindoutError(
            "usage",
            f"{shorten(one_line(without_credentials(given[:500])), 80)!r} is not a web address, "
            "a DOI or an arXiv id.",
            "Give one such as https://www.nih.gov or 10.1371/journal.pone.0033693.",
        )
    return without_credentials(url.replace("\\", "/"))
