"""GRD's drift score, which compares whole sets of words. It is shown beside findout's."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from findout.project.files.reports import Summary
from findout.project.files.roadmap import Phase

_HEDGE = re.compile(
    r"\b(?:looks (?:good|correct)|seems fine|appears to work|should work|I verified this)\b", re.I
)
_HEDGES_IN_A_BAD_PHASE = 6
_COMMON = re.compile(
    "the|and|for|with|from|into|over|this|that|are|was|were|has|have|had|will|would|should"
    "|phase|plan|summary|roadmap|task|goal"
)


@dataclass(frozen=True)
class Work:
    """A phase that has summaries. `reports` are their texts and its verification's, by name."""

    phase: Phase
    summaries: tuple[Summary, ...]
    reports: dict[str, str]

    @property
    def stack(self) -> set[str]:
        return {item.lower() for each in self.summaries for item in each.stack}

    @property
    def hedges(self) -> list[tuple[str, int, str]]:
        """Words that stand in for a check, each with its file and line."""
        return [
            (name, text.count("\n", 0, found.start()) + 1, found[0])
            for name, text in self.reports.items()
            for found in _HEDGE.finditer(text)
        ]


def hedging(recent: Sequence[Work]) -> float:
    hedges = sum(len(each.hedges) for each in recent)
    return min(1, hedges / (_HEDGES_IN_A_BAD_PHASE * len(recent))) if recent else 0


def parts(first: Sequence[Work], recent: Sequence[Work]) -> tuple[float, float, float]:
    """Goal, constraint and ontology."""
    goals = [
        _distance(_words(each.phase.text), done)
        for each in recent
        if (done := _words(" ".join(summary.accomplishments for summary in each.summaries)))
    ]
    then, now = ({item for each in some for item in each.stack} for some in (first, recent))
    ontology = _distance(then, now) if len(first) > 1 and then and now else 0
    return fmean(goals or [0]), hedging(recent), ontology


def _words(text: str) -> set[str]:
    found = re.findall(r"[a-z0-9][a-z0-9_-]{2,}", text.lower())
    return {word for word in found if not _COMMON.fullmatch(word)}


def _distance(one: set[str], other: set[str]) -> float:
    return 1 - len(one & other) / len(one | other)
