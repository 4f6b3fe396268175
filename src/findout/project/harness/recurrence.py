"""Whether a gotcha came up less once its patch was in effect."""

from collections.abc import Sequence
from typing import Literal

from findout.project.harness.effect import Effect
from findout.project.harness.traces import Trace
from findout.store.records import Record

FEWEST_RUNS = 5
ALPHA = 0.05

Change = Literal["recurs_less", "recurs_more", "no_clear_change", "too_few_runs"]


class Recurrence(Record):
    """Runs count if they had the chance to fail that way. `p` is None with too few of them."""

    lesson: str
    round: str
    runs_before: int
    failed_before: int
    runs_after: int
    failed_after: int
    p: float | None
    change: Change

    @property
    def in_words(self) -> str:
        said = self.change.replace("_", " ") + (
            f" (it takes {FEWEST_RUNS} on each side)" if self.p is None else f" (p = {self.p:.2g})"
        )
        return (
            f"in {self.failed_before} of {self.runs_before} runs before round {self.round}, and "
            f"{self.failed_after} of {self.runs_after} after: {said}"
        )


def recurrence(
    lesson: str, round_id: str, effect: Effect, traces: Sequence[Trace], tests: int
) -> Recurrence:
    """`tests` share the alpha. A run during which the patch came or went is on neither side."""
    topics = {sign.topic for each in traces for sign in each.signs if sign.lesson == lesson}
    exposed = [each for each in traces if each.topics & topics or each.shows(lesson)]
    before = [each.shows(lesson) for each in exposed if each.ended <= effect.since]
    after = [
        each.shows(lesson)
        for each in exposed
        if each.began > effect.since and (effect.until is None or each.ended < effect.until)
    ]
    p, change = _compared(before, after, ALPHA / tests)
    return Recurrence(
        lesson=lesson,
        round=round_id,
        runs_before=len(before),
        failed_before=sum(before),
        runs_after=len(after),
        failed_after=sum(after),
        p=p,
        change=change,
    )


def _compared(before: list[bool], after: list[bool], alpha: float) -> tuple[float | None, Change]:
    if min(len(before), len(after)) < FEWEST_RUNS:
        return None, "too_few_runs"
    import numpy as np
    from scipy.stats import fisher_exact

    table = [[sum(side), len(side) - sum(side)] for side in (before, after)]
    p = float(fisher_exact(np.array(table)).pvalue)
    if p > alpha:
        return p, "no_clear_change"
    is_less = sum(after) / len(after) < sum(before) / len(before)
    return p, "recurs_less" if is_less else "recurs_more"
