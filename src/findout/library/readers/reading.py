"""What a reader is given, and what it gives back."""

from dataclasses import dataclass, field

from findout.store.errors import FindoutError
from findout.web.publication import Publication

CUT_SHORT = "It ends by asking the reader to log in or subscribe, so it may be cut short."


@dataclass(frozen=True)
class Raw:
    """`name` is a file's name or a URL."""

    content: bytes
    name: str
    content_type: str = ""


@dataclass
class Reading:
    """`pages` are the offsets at which pages start. `links` are those that the text does not
    spell out, as (offset, target). `hidden` is text that a person would not see."""

    text: str
    format: str
    title: str = ""
    authors: tuple[str, ...] = ()
    date: str | None = None
    doi: str | None = None
    publication: Publication | None = None
    pages: list[int] = field(default_factory=list)
    links: list[tuple[int, str]] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    pdf_url: str | None = None


def unreadable(code: str, cause: str, next: str) -> FindoutError:
    return FindoutError(code, f"{cause}.", next)
