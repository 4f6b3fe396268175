"""Where and how a work was published: what a citation needs beyond title, authors and date."""

from typing import Literal

from pydantic import field_validator

from findout.store.records import Record
from findout.store.text import one_line, shorten

NOT_CHECKED = "Retraction was not checked"

# CSL's names. Its `article` is a preprint.
WorkType = Literal[
    "webpage", "article-journal", "article", "paper-conference", "chapter", "book", "document"
]


def _tidy(given: object) -> str:
    return shorten(one_line("" if given is None else str(given)), 300)


class Name(Record):
    """An organisation, or a name that cannot be split, is all `family`."""

    family: str
    given: str = ""
    suffix: str = ""

    _tidied = field_validator("*", mode="before")(_tidy)


class Publication(Record):
    """`container` is the journal, book or site. `names` are authors that a registry split."""

    type: WorkType = "webpage"
    container: str = ""
    publisher: str = ""
    volume: str = ""
    issue: str = ""
    pages: str = ""
    language: str = ""
    names: tuple[Name, ...] = ()

    _tidied = field_validator(
        "container", "publisher", "volume", "issue", "pages", "language", mode="before"
    )(_tidy)
