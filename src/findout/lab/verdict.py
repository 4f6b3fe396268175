"""What the lab concludes about one experiment, and the caveats that go with it."""

import math
from typing import Any, Literal, Self

from pydantic import Field

from findout.lab.contract import Contract
from findout.store.records import Record

Outcome = Literal["supported", "refuted", "inconclusive"]
Interval = tuple[float, float]

LABELS = {
    "approximate": "The test is approximate: it leans on having enough rows.",
    "assumes_normal": "The t-test assumes normal noise; under skew it errs far more often.",
    "assumes_symmetry": "The sign-flip test assumes that the cases scatter evenly both ways.",
    "association": "This is an association in observed data, and does not show a cause.",
    "baseline_ignores_input": "The baseline's results did not move when the data was changed.",
    "bounded_mean": "The mean was judged by betting, which has little power for a small gain.",
    "bundle": "Only the changes together were confirmed: any one of them may do nothing.",
    "deterministic": "Three runs agreed; an event that hits one run in five hides half the time.",
    "exploratory": "Exploratory: it was designed after a result on the same data had been seen.",
    "failed_holdout": "The changes that were kept did not hold on the held-out cases.",
    "failed_trials": "Some trials failed; they count in the total and win for neither side.",
    "input_control_off": "The input control was turned off in the contract.",
    "input_unchecked": "Input unchecked: it is not known whether the script reads its data.",
    "loose_alpha": "Alpha is above 0.05, so a wrong verdict is more likely than usual.",
    "many_missing": "Over a fifth of the rows lack a value; if not at random, this is biased.",
    "metric_ignores_input": "Other results moved when the data was changed, but not the metric.",
    "no_change_passes": "A candidate that changes nothing would also meet this contract.",
    "no_holdout": "No cases were held out, so a search can fit these particular cases.",
    "not_isolated": "Trials ran as plain subprocesses, with no isolation.",
    "one_run": "GRD gave this verdict, and it rests on one run, with no repeats or controls.",
    "repaired": "The first script crashed, and the model mended it before anything was measured.",
    "replication_off": "Replication is off, so nothing checked this deterministic analysis.",
    "restarted": "The files changed midway, and the earlier trials were set aside.",
    "same_replica": "Written again, the analysis was the same code, so that checked nothing.",
    "same_work_unchecked": "Nothing checked that the two arms did the same work (see `same`).",
    "script_alone": "With no data and no baseline, this result rests on the script alone.",
    "seed_ignored": "Every trial gave the same value, so the interval shows no uncertainty from "
    "seeds or sampling. Pass {seed} to the script, or use a table design for data.",
    "self_scored": "The measured script, or a module beside it, was editable: read the patch.",
    "skewed_small_group": "A small group is skewed, so the interval may be too narrow.",
}

# A verdict with one of these is not taken as a lesson, and is qualified wherever it is announced.
DOUBTS = (
    "exploratory",
    "failed_holdout",
    "metric_ignores_input",
    "baseline_ignores_input",
    "one_run",
)


class Verdict(Record):
    verdict: Outcome
    reason: str
    cause: str | None = Field(default=None, description="Why it is inconclusive, as a code.")
    estimate: float | None = None
    interval: Interval | None = None
    level: float | None = None
    trials: int = 0
    test: str | None = None
    over: Literal["seeds", "cases", "rows"] = "seeds"
    labels: tuple[str, ...] = ()
    details: dict[str, Any] = Field(default_factory=dict)

    def withheld(self, cause: str, why: str) -> Self:
        """The same measurements, with no conclusion drawn."""
        return self.model_copy(
            update={"verdict": "inconclusive", "cause": cause, "reason": f"{cause}: {why}"}
        )

    def concluded(self, verdict: Outcome, reason: str) -> Self:
        return self.model_copy(update={"verdict": verdict, "cause": None, "reason": reason})

    def labelled(self, *labels: str) -> Self:
        return self.model_copy(update={"labels": tuple(dict.fromkeys((*self.labels, *labels)))})

    @property
    def caveats(self) -> list[str]:
        return [LABELS.get(label, label) for label in self.labels]

    @property
    def doubts(self) -> list[str]:
        return [label for label in self.labels if label in DOUBTS]

    @property
    def measured(self) -> str:
        """Such as `0.41, 98% interval 0.39 to 0.44`."""
        if self.estimate is None:
            return "no estimate"
        if self.interval is None or self.level is None:
            return figure(self.estimate)
        low, high = map(figure, self.interval)
        percent = math.floor(self.level * 1000 + 1e-6) / 10  # never rounded up
        return f"{figure(self.estimate)}, {percent:g}% interval {low} to {high}"


def undecided(**measurements: Any) -> Verdict:
    return Verdict(verdict="inconclusive", reason="", **measurements)


def side_of(low: float, high: float, contract: Contract) -> Outcome:
    """Supported if the contract holds all over an interval, refuted if nowhere on it."""
    if contract.holds(low) != contract.holds(high):
        return "inconclusive"
    return "supported" if contract.holds(low) else "refuted"


def figure(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value + 0.0:.4g}"
