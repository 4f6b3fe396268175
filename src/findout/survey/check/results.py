"""What `check` reports."""

from typing import Literal

from findout.store.records import Record
from findout.web.quality.rating import Rating

# Worst first.
State = Literal["unresolved", "missing", "retracted", "unreachable", "mismatch", "unchecked", "ok"]


class Sought(Record):
    """A quote or a number. `source` is which of its sentence's sources holds it, and `passage`
    is how that source puts it, or what is nearest to a quote that was not found. `negation`
    is the word that a quote leaves out or puts in, and so is not found for."""

    text: str
    found: bool
    source: str | None = None
    passage: str | None = None
    negation: str | None = None


class Nearest(Record):
    text: str
    page: int | None = None


class Citation(Record):
    """One source, cited by one `claim`, which is empty if the source is only listed.
    `exists` and `retracted` are None where that could not be learned."""

    origin: str
    state: State
    problems: list[str]
    line: int
    marker: str
    claim: str
    exists: bool | None = None
    source: str | None = None
    title: str | None = None
    standing: str | None = None
    retracted: bool | None = None
    rating: Rating | None = None
    quotes: list[Sought] = []
    numbers: list[Sought] = []
    nearest: Nearest | None = None
    notes: list[str] = []


class Uncited(Record):
    line: int
    claim: str


class ReportCheck(Record):
    """`problems` are those of the whole report. `uncited` sentences hold a quote or a number but
    cite nothing; they do not change `ok`."""

    ok: bool
    file: str
    problems: list[str] = []
    citations: list[Citation]
    uncited: list[Uncited] = []
