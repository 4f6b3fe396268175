"""Choosing among the findings: filters and pages."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from findout.evidence.grades import GRADES, STATUSES
from findout.evidence.listing import Row
from findout.store.authored import one_of
from findout.store.errors import FindoutError

_SHOWN = ("id", "status", "evidence", "grade", "asserted", "title", "problem")


@dataclass(frozen=True)
class Selection:
    """Not a Record: making ten thousand of those would take longer than all the rest."""

    rows: list[Row]
    total: int
    next_offset: int | None
    problems: list[str]

    def to_json(self) -> dict[str, Any]:
        return {
            "findings": [{key: getattr(row, key) for key in _SHOWN} for row in self.rows],
            "total": self.total,
            "next_offset": self.next_offset,
            "problems": self.problems,
        }


def select(
    rows: list[Row],
    *,
    status: str = "",
    evidence: str = "",
    query: str = "",
    flagged: bool = False,
    limit: int | None = None,
    offset: int = 0,
) -> Selection:
    """`evidence` is the grade that a finding counts as. `query` are words of its title or claim."""
    if offset < 0 or (limit is not None and limit < 1):
        raise FindoutError(
            "usage", "The limit must be 1 or more, and the offset 0 or more.", "Correct them."
        )
    chosen = [row for row in rows if not row.damage]
    if status and (status := one_of(status, STATUSES, "status")):
        chosen = [row for row in chosen if row.status == status]
    if evidence and (evidence := one_of(evidence, GRADES, "grade")):
        chosen = [row for row in chosen if row.grade == evidence]
    if flagged:
        chosen = [row for row in chosen if row.problem]
    for word in query.casefold().split():
        chosen = [row for row in chosen if word in row.words]
    end = len(chosen) if limit is None else offset + limit
    more = end if end < len(chosen) else None
    return Selection(chosen[offset:end], len(chosen), more, list(file_problems(rows)))


def file_problems(rows: list[Row]) -> Iterator[str]:
    yield from (f"Damaged, and left out: {row.damage}" for row in rows if row.damage)
    for row, following in pairwise(rows):
        if row.id == following.id and not row.damage:
            yield f"The id {row.id} is in both {row.name} and {following.name}."
