"""A passage that a search found."""

from findout.library.snapshots import Extent, Kind, standing
from findout.store.records import Record


class Hit(Record):
    """`parts` add up to `score`, and `why` says where they came from."""

    source: str
    passage: str
    title: str
    origin: str
    kind: Kind
    extent: Extent
    retracted: bool | None = None
    text: str
    start: int
    page: int | None
    score: float
    parts: dict[str, float]
    why: str
    flags: list[str]

    @property
    def standing(self) -> str:
        return standing(self.kind, self.extent, self.retracted)
