"""From a table's sample to a verdict."""

from collections import defaultdict
from typing import Any

import numpy as np

from findout.lab.contract import Contract
from findout.lab.table import means, rates, words
from findout.lab.table.estimates import Arms, Estimate, NotEstimable, Values
from findout.lab.table.sample import Sample
from findout.lab.table.spec import TableSpec
from findout.lab.verdict import Verdict, figure, side_of, undecided

_MOST_STRATA_KEPT = 200
_LINES_KEPT = 10


def judge_table(sample: Sample, spec: TableSpec, contract: Contract, experiments: int) -> Verdict:
    # The rows were there before the claim, which could have been turned to face them.
    alpha = contract.alpha / (2 * experiments)
    analysis = _Analysis(sample, spec, contract, alpha)
    verdict = undecided(over="rows", details=analysis.account())
    try:
        estimate = analysis.estimate(list(analysis.strata.values()))
    except NotEstimable as obstacle:
        return verdict.withheld(obstacle.cause, obstacle.why)
    verdict = undecided(
        estimate=estimate.value,
        interval=estimate.interval,
        level=1 - 2 * alpha,
        trials=sample.rows_used,
        test=estimate.test,
        over="rows",
        labels=(*estimate.labels, *(() if spec.randomized else ("association",))),
        details=verdict.details | analysis.results(estimate),
    )
    verdict = verdict.labelled("many_missing") if sample.many_missing else verdict
    if estimate.interval is None:
        return verdict.withheld(
            "bad_baseline", "the control's mean could be 0, so the ratio has no bounds."
        )
    outcome = side_of(*estimate.interval, contract)
    if outcome == "inconclusive":
        return verdict.withheld(
            "too_close",
            f"{figure(estimate.value)} may or may not be {contract.goal}, on these rows.",
        )
    if contract.target == contract.no_change and (estimate.p_value or 0) > alpha:
        return verdict.withheld(
            "too_close", "the interval just clears the target, and the test does not."
        )
    return verdict.concluded(outcome, words.result(spec, contract, sample.yes_no, verdict, outcome))


def account(sample: Sample, spec: TableSpec, contract: Contract) -> dict[str, Any]:
    """The claim, the group sizes and the rows left out, which give away no result."""
    return _Analysis(sample, spec, contract, contract.alpha).account()


class _Analysis:
    """Each stratum holds two sets of values: treatment and control, or outcome and predictor."""

    def __init__(self, sample: Sample, spec: TableSpec, contract: Contract, alpha: float) -> None:
        self._sample, self._spec, self._contract, self._alpha = sample, spec, contract, alpha
        self._paired = spec.pair is not None or spec.minus is not None
        self._columns = [np.array(c) for c in (sample.outcome, sample.other, sample.weight)]
        members = defaultdict(list)
        for at, stratum in enumerate(sample.stratum):
            if sample.weight[at]:
                members[stratum].append(at)
        every = {name: self._arms(rows) for name, rows in members.items()}
        self.strata = {name: arms for name, arms in every.items() if arms[0].n and arms[1].n}
        self._one_sided = [name for name in every if name and name not in self.strata]
        usable = self.strata or members
        self._pooled = self._arms([at for name in usable for at in members[name]])

    def _arms(self, rows: list[int]) -> Arms:
        outcome, other, weight = (column[rows] for column in self._columns)
        if self._paired or self._spec.predictor is not None:
            return Values(outcome, weight), Values(other, weight)
        treated = other == 1
        return Values(outcome[treated], weight[treated]), Values(
            outcome[~treated], weight[~treated]
        )

    def estimate(self, strata: list[Arms]) -> Estimate:
        if not strata:
            where = f" within any one {self._spec.strata}" if self._one_sided else ""
            raise NotEstimable("too_few_rows", f"no rows are left to compare{where}.")
        ratio, yes_no = self._contract.effect == "ratio", self._sample.yes_no
        if self._spec.predictor is not None:
            return means.slope(strata, yes_no, self._alpha)
        if self._paired:
            paired = rates.compare_paired_rates if yes_no else means.compare_paired_means
            return paired(*strata[0], ratio, self._alpha)
        return (rates.compare_rates if yes_no else means.compare_means)(strata, ratio, self._alpha)

    def account(self) -> dict[str, Any]:
        sample, notes = self._sample, list(self._sample.notes)
        if self._one_sided:
            notes.append(words.strata_left_out(self._spec, self._one_sided))
        return {
            "claim": words.claim(self._spec, self._contract, sample.yes_no),
            "groups": [{"name": name, "n": int(arm.n)} for name, arm in self._named(self._pooled)],
            "rows_used": sample.rows_used,
            "left_out": [
                {"reason": reason, "rows": len(lines), "first_lines": lines[:_LINES_KEPT]}
                for reason, lines in sample.left_out.items()
            ],
            "notes": notes,
        }

    def results(self, estimate: Estimate) -> dict[str, Any]:
        found: dict[str, Any] = {"groups": self._groups(self._pooled)}
        if estimate.p_value is not None:
            found["p_value"] = min(1.0, 2 * estimate.p_value)
        if self._spec.strata is not None:
            shown = sorted(self.strata.items())[:_MOST_STRATA_KEPT]
            found["strata"] = [{"name": name, **self._alone(arms)} for name, arms in shown]
            found["ignoring_strata"] = self._alone(self._pooled)["estimate"]
        return found

    def _named(self, arms: Arms) -> list[tuple[str, Values]]:
        return list(zip(words.arm_names(self._spec), arms, strict=True))

    def _groups(self, arms: Arms) -> list[dict[str, Any]]:
        return [{"name": name, "n": int(a.n), "mean": a.mean} for name, a in self._named(arms)]

    def _alone(self, arms: Arms) -> dict[str, Any]:
        try:
            estimate = self.estimate([arms])
        except NotEstimable:
            return {"groups": self._groups(arms), "estimate": None, "interval": None}
        return {
            "groups": self._groups(arms),
            "estimate": estimate.value,
            "interval": estimate.interval,
        }
