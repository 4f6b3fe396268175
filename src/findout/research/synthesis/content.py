"""The layers of a synthesis. Everything above a claim rests on claims, and a claim on a quote."""

from findout.library.snapshots import Kind
from findout.store.records import Record


class Claim(Record):
    """`quote` is the source's own text, as it was located."""

    id: str
    statement: str
    quote: str
    source: str
    passage: str
    title: str
    origin: str
    kind: Kind
    standing: str
    page: int | None


class Statement(Record):
    text: str
    claims: list[str]


class Theme(Record):
    title: str
    statements: list[Statement]


class Candidate(Record):
    """`sources` counts those from outside: what findout wrote itself is no evidence."""

    rank: int
    statement: str
    rationale: str
    claims: list[str]
    sources: int
    settles_a_conflict: bool


class Dropped(Record):
    text: str
    reason: str


class Content(Record):
    claims: list[Claim] = []
    themes: list[Theme] = []
    overall: list[Statement] = []
    conflicts: list[Statement] = []
    gaps: list[str] = []
    candidates: list[Candidate] = []
    dropped: list[Dropped] = []
