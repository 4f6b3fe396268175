"""Rules with a fixed number of trials: the t-test, and three runs that agree."""

import math
import statistics

from findout.lab.contract import MOST_TRIALS, Contract
from findout.lab.rules.base import Rule, agree
from findout.lab.verdict import Verdict, figure, side_of, undecided

_FEWEST = 3


class _FixedSize(Rule):
    """Neither rule has a way to count a failure, and dropping one would favour the hypothesis."""

    def fewest_trials(self) -> int:
        return _FEWEST

    def _take(self, value: float | None) -> None:
        """These rules read `values` only."""

    def _can_stop(self) -> bool:
        return self.failures > 0

    def _incomplete(self, verdict: Verdict) -> Verdict | None:
        if self.failures:
            return verdict.withheld("failed_trials", "this rule needs every trial to succeed.")
        if self.trials < self.most_trials:
            return verdict.withheld(
                "too_few_trials",
                f"this rule needs all {self.most_trials} trials (max_trials), not {self.trials}.",
            )
        return None


class TTest(_FixedSize):
    def _verdict(self) -> Verdict:
        from scipy.special import stdtrit

        mean = statistics.mean(self.values)
        verdict = undecided(estimate=mean, test="t-test", labels=["assumes_normal"])
        if incomplete := self._incomplete(verdict):
            return incomplete
        error = statistics.stdev(self.values) / math.sqrt(self.trials)
        margin = float(stdtrit(self.trials - 1, 1 - self.alpha)) * error
        low, high = mean - margin, mean + margin
        verdict = verdict.model_copy(update={"interval": (low, high), "level": 1 - 2 * self.alpha})
        summary = f"mean of {self.trials} trials is {figure(mean)}"
        outcome = side_of(low, high, self.contract)
        if outcome != "inconclusive":
            negation = "" if outcome == "supported" else "not "
            return verdict.concluded(
                outcome, f"The {summary}, clearly {negation}{self.contract.goal}."
            )
        gap = abs(mean - self.contract.target)
        shortfall = (margin + error) / gap if gap * MOST_TRIALS > margin else MOST_TRIALS
        needed = math.ceil(self.trials * shortfall**2)
        advice = f"about max_trials = {needed}"
        if needed > MOST_TRIALS:
            advice = f"more than max_trials = {MOST_TRIALS}"
        return verdict.withheld(
            "too_close",
            f"the {summary}, which may or may not be {self.contract.goal}. "
            f"A new thread needs {advice}.",
        )


class Deterministic(_FixedSize):
    def __init__(self, contract: Contract, alpha: float) -> None:
        super().__init__(contract, alpha)
        self.most_trials = _FEWEST

    def _differ(self) -> bool:
        return not all(agree(value, self.values[0]) for value in self.values)

    def _can_stop(self) -> bool:
        return super()._can_stop() or self._differ()

    def _verdict(self) -> Verdict:
        value, low, high = self.values[0], min(self.values), max(self.values)
        verdict = undecided(estimate=value, test="three runs that agree")
        if self._differ():
            return verdict.withheld(
                "not_deterministic",
                f"runs on different seeds gave {low:.12g} and {high:.12g}. "
                "Start a new thread without `deterministic`.",
            )
        if incomplete := self._incomplete(verdict):
            return incomplete
        verdict = verdict.model_copy(update={"interval": (low, high)}).labelled("deterministic")
        outcome = side_of(low, high, self.contract)
        if outcome == "inconclusive":
            return verdict.withheld("too_close", "rounding decides which side the value is on.")
        negation = "" if outcome == "supported" else "not "
        return verdict.concluded(
            outcome,
            f"Three runs all gave {figure(value)}, which is {negation}{self.contract.goal}.",
        )
