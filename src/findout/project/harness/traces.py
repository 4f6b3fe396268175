"""What one run or transcript shows, in a form that can be compared with another's."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from findout.store import digests

Kind = Literal["gotcha", "runbook"]

# The topics that are no model's role.
EXPERIMENT, CHECKS, SHELL = "experiment", "checks", "shell"

_PARTICULARS = re.compile(
    r"""(?<!\w)(["'`])(?![a-z_.-]{1,30}\1).*?\1|(?<![\w.])(?:\.{0,2}/)[^\s:]+|\b\w*\d[\w.]*"""
)


@dataclass(frozen=True)
class Sign:
    """One failure, or one thing that worked. `where` is the file and line that show it."""

    kind: Kind
    topic: str
    pattern: str
    text: str
    where: str

    @property
    def lesson(self) -> str:
        """The same for signs that differ only in numbers, paths and quoted passages."""
        alike = _PARTICULARS.sub("_", " ".join(self.pattern.casefold().split()))[:160]
        return f"{self.kind}-{digests.of_value([self.topic, alike])[:8]}"


@dataclass
class Trace:
    """`topics` are what it had the chance to fail at. `refusals` say why work was turned back."""

    id: str
    began: datetime
    ended: datetime
    topics: set[str] = field(default_factory=set)
    signs: list[Sign] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)

    def shows(self, lesson: str) -> bool:
        return any(sign.lesson == lesson for sign in self.signs)


def moment(text: str) -> datetime:
    found = datetime.fromisoformat(text)
    return found if found.tzinfo else found.replace(tzinfo=UTC)
