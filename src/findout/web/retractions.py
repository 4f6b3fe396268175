"""Whether a DOI's record says that its work was retracted."""

from dataclasses import dataclass

from findout.store.errors import FindoutError
from findout.web.crossref import crossref_work
from findout.web.fetch import Fetcher
from findout.web.publication import NOT_CHECKED
from findout.web.works import Work

LOOK_UP_FAILED = f"{NOT_CHECKED}, since the look-up failed"


@dataclass(frozen=True)
class LookUp:
    """Without a `work` nothing is known, and `notes` say why."""

    work: Work | None
    notes: list[str]


def look_up(fetcher: Fetcher, doi: str) -> LookUp:
    if doi.startswith("10.48550/"):
        return LookUp(None, [])  # arXiv's own DOIs are not in Crossref
    try:
        work = crossref_work(fetcher, doi)
    except FindoutError as error:
        return LookUp(None, [f"{LOOK_UP_FAILED}: {error.message}"])
    if work is None:
        return LookUp(None, [f"{NOT_CHECKED}: Crossref has no record of {doi}."])
    return LookUp(work, notes_on(work))


def notes_on(work: Work) -> list[str]:
    if work.retracted:
        return ["This paper has been RETRACTED."]
    return [f"Its DOI record has a notice: {doubt}." for doubt in work.doubts]
