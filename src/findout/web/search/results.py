"""What a search gives."""

from findout.store.records import Record
from findout.web.quality.rating import Tier
from findout.web.quality.rules import EvidenceTier

# The providers that search the whole web.
ENGINES = ("tavily", "brave", "searxng")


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
        """Whether no results means that there are none. An engine covers what the catalogues
        hold, so its word is enough, unless another engine failed."""
        failed = {each.provider for each in self.failed}
        by_engines = not failed & set(ENGINES) and bool(set(self.asked) & set(ENGINES))
        return bool(self.results) or not failed or by_engines
