"""What a search gives."""

from findout.store.records import Record
from findout.web.quality.rating import Tier
from findout.web.quality.rules import EvidenceTier


class Listing(Record):
    """One provider's entry. `source` is its id in the library, if that is where it was found."""

    url: str
    title: str = ""
    snippet: str = ""
    date: str | None = None
    doi: str | None = None
    retracted: bool | None = None
    source: str | None = None


class Page(Record):
    """One provider's answer. `notes` say how it is incomplete."""

    listings: list[Listing]
    notes: list[str] = []


class Result(Listing):
    """`score`, `tier` and `reason` rate its address. `provider` is the first of `providers`.
    `flags` name the kinds of prompt injection that its title or snippet seems to hold."""

    provider: str
    providers: list[str]
    score: int
    tier: Tier
    evidence: EvidenceTier
    reason: str
    flags: list[str] = []


class Failure(Record):
    provider: str
    code: str
    message: str
    next: str


class Searched(Record):
    """`asked` are the providers that answered, and `cached` those of them that did so earlier."""

    query: str
    results: list[Result] = []
    asked: list[str] = []
    cached: list[str] = []
    failed: list[Failure] = []
    notes: list[str] = []

    @property
    def was_answered(self) -> bool:
        """With a failure, no results does not mean that there are none."""
        return bool(self.results or not self.failed)
