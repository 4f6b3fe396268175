"""The default rule: an exact sequential sign test. It does without numpy, which is slow to load."""

import math
import statistics
from bisect import bisect_left
from fractions import Fraction
from functools import cache, lru_cache
from itertools import chain
from operator import add

from findout.lab.contract import MOST_TRIALS, Contract
from findout.lab.rules.base import Rule
from findout.lab.verdict import Interval, Outcome, Verdict, figure, undecided

_Z_FOR_80_PERCENT_POWER = 0.8416


class SignTest(Rule):
    def __init__(self, contract: Contract, alpha: float) -> None:
        super().__init__(contract, alpha)
        self._needed = wins_needed(alpha, contract.max_trials)
        self._wins = 0
        self._total = Fraction()  # exact, so that a constant at the target has its mean there

    def fewest_trials(self) -> int:
        return math.ceil(-math.log2(self.alpha))

    def _take(self, value: float | None) -> None:
        if value is not None:
            self._wins += self.contract.holds(value)
            self._total += Fraction(value)

    @property
    def _losses(self) -> int:
        return len(self.values) - self._wins

    @property
    def _mean(self) -> float:
        return float(self._total / len(self.values))

    def _signs_say(self) -> Outcome:
        if self._wins >= self._needed[self.trials]:
            return "supported"
        return "refuted" if self._losses >= self._needed[self.trials] else "inconclusive"

    def _mean_agrees(self, outcome: Outcome) -> bool:
        return self.contract.holds(self._mean) == (outcome == "supported")

    def _can_stop(self) -> bool:
        outcome = self._signs_say()
        if outcome != "inconclusive":
            return self._mean_agrees(outcome)
        best_case = max(self._wins, self._losses) + self.most_trials - self.trials
        return best_case < self._needed[-1]

    def _interval(self) -> Interval | None:
        """The targets that this same test would neither support nor refute."""
        needed, ordered = self._needed[self.trials], sorted(self.values)
        return (ordered[-needed], ordered[needed - 1]) if needed <= len(ordered) else None

    def _verdict(self) -> Verdict:
        median = statistics.median(self.values)
        worst = min(self.values) if self.contract.wants_high else max(self.values)
        verdict = undecided(
            estimate=median,
            interval=self._interval(),
            level=1 - 2 * self.alpha,
            test="sequential sign test",
            details={
                "wins": self._wins,
                "mean": self._mean,
                "worst": worst,
                "unseen_share": 1 - self.alpha ** (1 / len(self.values)),
            },
        )
        tally = f"{self._wins} of {self.trials} trials were {self.contract.goal}"
        outcome = self._signs_say()
        if outcome == "inconclusive":
            return self._too_close(verdict, tally)
        if not self._mean_agrees(outcome):
            return verdict.withheld(
                "mean_disagrees",
                f"{tally}, but their mean, {figure(self._mean)}, is on the other side: "
                "a few trials are far from the rest.",
            )
        return verdict.concluded(outcome, f"Typically {figure(median)}: {tally}.")

    def _too_close(self, verdict: Verdict, tally: str) -> Verdict:
        needed = _trials_to_decide(max(self._wins, self._losses) / self.trials, self.alpha)
        if needed is None:
            advice = f"At this rate not even max_trials = {MOST_TRIALS} would decide it."
        else:
            needed = max(needed, min(self.most_trials * 3 // 2, MOST_TRIALS))
            advice = f"At this rate a new thread would need about max_trials = {needed}."
        if self.trials < self.most_trials and self._can_stop():
            advice = f"No run of further trials could have decided it. {advice}"
        details = {**verdict.details, "max_trials_needed": needed}
        return verdict.model_copy(update={"details": details}).withheld(
            "too_close", f"{tally}, too few either way. {advice}"
        )


@lru_cache(maxsize=64)
def wins_needed(alpha: float, max_trials: int) -> tuple[int, ...]:
    """By number of trials, the wins at which the test stops.

    The evidence threshold is the lowest that a fair coin reaches with a chance of at most
    `alpha` within `max_trials`.
    """
    too_low, enough = 1e-9, -math.log(alpha)  # 1/alpha always suffices (Ville's inequality)
    evidence = [_from_half_the_wins(trials, enough) for trials in range(max_trials + 1)]
    chance_of_crossing = cache(_chance_of_crossing)

    def boundary(threshold: float) -> tuple[int, ...]:
        return tuple(n // 2 + bisect_left(row, threshold) for n, row in enumerate(evidence))

    for _ in range(30):
        middle = (too_low + enough) / 2
        if chance_of_crossing(boundary(middle)) <= alpha:
            enough = middle
        else:
            too_low = middle
    return boundary(enough)


def _log_evidence(trials: int, wins: int) -> float:
    """The likelihood ratio against a fair coin, mixed over win rates above 1/2.

    The integral comes to sum(C(n+1, k) for k <= w) / ((n+1) C(n, w)).
    """
    term = total = 1 / (trials + 1 - wins)
    for k in range(wins, 0, -1):
        term *= k / (trials + 2 - k)
        if total + term == total:
            break
        total += term
    return math.log(total)


def _from_half_the_wins(trials: int, enough: float) -> list[float]:
    """`_log_evidence` until it is enough, each from the last. Fewer wins are no evidence."""
    row = [_log_evidence(trials, trials // 2)]
    while row[-1] < enough and (wins := trials // 2 + len(row)) <= trials:
        row.append(math.log((math.exp(row[-1]) * wins + 1) / (trials + 1 - wins)))
    return row


def _chance_of_crossing(needed: tuple[int, ...]) -> float:
    """`paths` counts those still going, by their wins from `fewest` up.

    A path counts for 2**-scale, so that the counts of `MOST_TRIALS` trials fit in a float.
    """
    most, scale = len(needed) - 1, MOST_TRIALS // 2
    paths, fewest, crossed = [math.ldexp(1, -scale)], 0, 0.0
    for trials, wins in enumerate(needed[1:], 1):
        paths = list(map(add, [0.0, *paths], [*paths, 0.0]))
        crossed += math.ldexp(sum(paths[wins - fewest :]), scale - trials)
        del paths[wins - fewest :]
        # These can no longer cross, or are ten deviations down and so are lost in rounding.
        if fewest + most - trials < needed[-1] or fewest < trials / 2 - 5 * math.sqrt(trials):
            paths, fewest = paths[1:], fewest + 1
    return crossed


@lru_cache(maxsize=4096)
def _trials_to_decide(rate: float, alpha: float) -> int | None:
    """Roughly the `max_trials` that decides four times in five at this win rate."""
    for trials in chain(range(10, 200, 10), range(200, MOST_TRIALS + 1, 100)):
        unlucky = trials * rate - _Z_FOR_80_PERCENT_POWER * math.sqrt(trials * rate * (1 - rate))
        if _log_evidence(trials, max(0, round(unlucky))) >= -math.log(alpha):
            return trials
    return None
