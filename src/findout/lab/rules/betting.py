"""The mean of a bounded metric, judged by betting against the target."""

import math
import statistics

import numpy as np
from numpy.typing import NDArray

from findout.lab.contract import MOST_TRIALS, Contract
from findout.lab.rules.base import Rule
from findout.lab.verdict import Outcome, Verdict, figure, undecided

# Each bettor stakes a fixed share of its wealth. Small stakes suit noisy metrics; the large ones
# are repeated because they are the only ones that get anywhere with a rate near its bound.
_STAKES = np.array([0.03, 0.06, 0.12, 0.2, 0.3, 0.45, 0.6, 0.75, 0.9, 0.9, 0.99, 0.99])


class BoundedMean(Rule):
    def __init__(self, contract: Contract, alpha: float, bounds: tuple[float, float]) -> None:
        super().__init__(contract, alpha)
        self._low, self._high = bounds
        self._target = self._scaled(contract.target)
        self._stray: float | None = None
        # Distances from each bound, from 0 to 1. A failure is 0 in both, and so loses both bets.
        self._above_low: list[float] = []
        self._below_high: list[float] = []

    def _scaled(self, value: float) -> float:
        return (value - self._low) / (self._high - self._low)

    def fewest_trials(self) -> int:
        easier = min(self._target, 1 - self._target)
        best = np.log1p(_STAKES * (1 / easier - 1))
        return next((n for n in range(1, MOST_TRIALS) if self._is_rich(n * best)), MOST_TRIALS)

    def _take(self, value: float | None) -> None:
        if value is not None and not self._low <= value <= self._high:
            self._stray, value = value, None
        self._above_low.append(0.0 if value is None else self._scaled(value))
        self._below_high.append(0.0 if value is None else 1 - self._scaled(value))

    def _is_rich(self, log_wealths: NDArray[np.float64]) -> bool:
        return bool(np.logaddexp.reduce(log_wealths) >= math.log(len(_STAKES) / self.alpha))

    def _mean_exceeds(self, distances: list[float], mean: float) -> bool:
        returns = np.outer(_STAKES, np.array(distances) / mean - 1)
        return self._is_rich(np.log1p(returns).sum(axis=1))

    def _outcome(self, trials_ahead: int = 0) -> Outcome:
        """With `trials_ahead`: the outcome if that many more trials all went one way."""
        best = [1.0] * trials_ahead
        if self._mean_exceeds(self._above_low + best, self._target):
            return "supported" if self.contract.wants_high else "refuted"
        if self._mean_exceeds(self._below_high + best, 1 - self._target):
            return "refuted" if self.contract.wants_high else "supported"
        return "inconclusive"

    def _can_stop(self) -> bool:
        hopeless = self._outcome(self.most_trials - self.trials) == "inconclusive"
        return self._stray is not None or hopeless or self._outcome() != "inconclusive"

    def _least_mean(self, distances: list[float]) -> float:
        rejected, kept = 0.0, 1.0
        for _ in range(40):
            middle = (rejected + kept) / 2
            if self._mean_exceeds(distances, middle):
                rejected = middle
            else:
                kept = middle
        return rejected * (self._high - self._low)

    def _verdict(self) -> Verdict:
        mean = statistics.fmean(self.values)
        verdict = undecided(estimate=mean, test="bounded mean, by betting", labels=["bounded_mean"])
        if self._stray is not None:
            return verdict.withheld(
                "out_of_range",
                f"a trial gave {figure(self._stray)}, outside the contract's range of "
                f"{figure(self._low)} to {figure(self._high)}.",
            )
        low = self._low + self._least_mean(self._above_low)
        high = self._high - self._least_mean(self._below_high)
        verdict = verdict.model_copy(update={"interval": (low, high), "level": 1 - 2 * self.alpha})
        summary = f"mean of {self.trials} trials is {figure(mean)}"
        outcome = self._outcome()
        if outcome != "inconclusive":
            negation = "" if outcome == "supported" else "not "
            return verdict.concluded(
                outcome, f"The {summary}, clearly {negation}{self.contract.goal}."
            )
        return verdict.withheld(
            "too_close",
            f"the {summary}, which may or may not be {self.contract.goal}. {self._advice(mean)}",
        )

    def _advice(self, mean: float) -> str:
        distances, target = self._above_low, self._target
        if self._scaled(mean) < target:
            distances, target = self._below_high, 1 - target
        growth = np.log1p(np.outer(_STAKES, np.array(distances) / target - 1)).mean(axis=1)
        for trials in range(self.most_trials + 1, MOST_TRIALS * 2 // 3):
            if self._is_rich(trials * growth):
                return f"At this rate a new thread would need about max_trials = {trials * 3 // 2}."
        return f"At this rate it may take more than max_trials = {MOST_TRIALS}."
