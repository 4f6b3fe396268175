"""What a survey is asked, and what its steps keep."""

from findout.agents.model_settings import ModelSettings
from findout.store.records import Record
from findout.survey.scaling import Effort

# As a back end's name: code picks sentences, and no model is asked.
NO_MODEL = "none"


class Brief(Record):
    """`sources` are the user's own documents. `providers` is empty for a survey of those alone."""

    id: str
    question: str
    sources: tuple[str, ...] = ()
    providers: tuple[str, ...] = ()
    effort: Effort | None = None


class Settings(ModelSettings):
    @property
    def has_model(self) -> bool:
        return self.backend != NO_MODEL


class Passage(Record):
    """As one ask shows it. `name` is its id in the library."""

    id: str
    name: str
    source: str
    title: str
    rating: str
    text: str


class Quote(Record):
    source: str
    text: str
    page: int | None = None


class Claim(Record):
    """`quotes` after the first confirm it. `against` is the claim that it is said to contradict."""

    id: str
    statement: str
    quotes: tuple[Quote, ...]
    aspect: int
    against: str | None = None


class Dropped(Record):
    text: str
    reason: str
    quote: str | None = None


class NotUsed(Record):
    """A search result or a document that gave no source, or none that can be cited."""

    origin: str
    reason: str


class Statement(Record):
    text: str
    claims: tuple[str, ...]


class Part(Record):
    heading: str
    statements: list[Statement]


class Content(Record):
    """What the citation checker kept. `unwritten` holds the claims that the prose does not cite."""

    claims: list[Claim]
    answer: list[Statement] = []
    sections: list[Part] = []
    unwritten: list[Part] = []
    conflicts: list[Statement] = []
    gaps: list[str] = []
    dropped: list[Dropped] = []

    @property
    def sources_in_order(self) -> list[str]:
        """As the report first cites them."""
        parts = (each for part in (*self.sections, *self.unwritten) for each in part.statements)
        by_id = {claim.id: claim for claim in self.claims}
        cited = (by_id[name] for s in (*self.answer, *parts, *self.conflicts) for name in s.claims)
        return list(dict.fromkeys(quote.source for claim in cited for quote in claim.quotes))
