"""An evaluation over fixed cases is judged over the cases: more seeds say nothing of others."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from findout.lab.contract import Contract
from findout.lab.verdict import Interval, Outcome, Verdict, figure, undecided

Scores = dict[str, float]
Array = NDArray[np.float64]

_MOST_CASES_TO_ENUMERATE = 16
_RANDOM_FLIPS = 20_000
_MOST_RANDOM_FLIPS = 400_000


def judge_items(
    candidate: Sequence[Scores], baseline: Sequence[Scores], contract: Contract, alpha: float
) -> Verdict:
    """Each arm is a list of runs, one a seed. `baseline` is empty in a measure design."""
    cases = sorted(candidate[0])
    verdict = undecided(trials=len(candidate), over="cases", details={"cases": len(cases)})
    for run in (*candidate, *baseline):
        if odd := sorted(run.keys() ^ candidate[0].keys()):
            return verdict.withheld(
                "different_cases", f"not every run scored the same cases, such as {odd[0]!r}."
            )
    scores = _mean_by_case(candidate, cases)
    weights = np.ones(len(cases))
    if baseline and contract.effect == "ratio":
        weights = _mean_by_case(baseline, cases)
        if weights.min() < 0 or weights.sum() <= 0:
            return verdict.withheld("bad_baseline", "a ratio needs positive baseline scores.")
    elif baseline:
        scores = scores - _mean_by_case(baseline, cases)
    yes_no = all(score in (0, 1) for run in (*candidate, *baseline) for score in run.values())
    steady = all(run == arm[0] for arm in (candidate, baseline) for run in arm)

    labels: tuple[str, ...] = ()
    interval: Interval | None
    if yes_no and steady and not baseline:
        test, interval = (
            "exact binomial test",
            _clopper_pearson(int(scores.sum()), len(cases), alpha),
        )
    else:
        test, interval = "sign-flip test", _sign_flip_interval(scores, weights, alpha)
    outcome = _side(interval, contract)
    no_change = contract.no_change
    if baseline and yes_no and steady and contract.target == no_change:
        test, outcome = (
            "exact McNemar test",
            _mcnemar(scores - no_change * weights, contract, alpha),
        )
    elif test == "sign-flip test" and not (baseline and contract.target == no_change):
        labels = ("assumes_symmetry",)

    estimate = float(scores.sum() / weights.sum())
    error = float(np.std(scores - estimate * weights) / weights.mean() / math.sqrt(len(cases)))
    detectable = (NormalDist().inv_cdf(1 - alpha) + NormalDist().inv_cdf(0.8)) * error
    verdict = undecided(
        estimate=estimate,
        interval=interval,
        level=1 - 2 * alpha,
        trials=len(candidate),
        test=test,
        over="cases",
        labels=labels,
        details={"cases": len(cases), "smallest_detectable": detectable},
    )
    summary = f"{len(cases):,} cases give {figure(estimate)}"
    goal = contract.goal
    if outcome != "inconclusive":
        negation = "" if outcome == "supported" else "not "
        return verdict.concluded(outcome, f"{summary}, clearly {negation}{goal}.")
    reach = f" They could show a gap of about {figure(detectable)}." if detectable else ""
    return verdict.withheld(
        "too_close", f"{summary}, which may or may not be {goal}.{reach} Add cases, not seeds."
    )


def _mean_by_case(runs: Sequence[Scores], cases: list[str]) -> Array:
    return np.asarray(np.mean([[run[case] for case in cases] for run in runs], axis=0))


def _side(interval: Interval | None, contract: Contract) -> Outcome:
    """An interval that touches the target decides nothing, whatever the comparator."""
    slack = 1e-12 * max(1, abs(contract.target))
    if interval is None or interval[0] - slack <= contract.target <= interval[1] + slack:
        return "inconclusive"
    return "supported" if contract.holds(interval[0]) else "refuted"


def _mcnemar(differences: Array, contract: Contract, alpha: float) -> Outcome:
    from scipy.special import bdtr

    higher, lower = int((differences > 0).sum()), int((differences < 0).sum())
    if higher == lower or bdtr(min(higher, lower), higher + lower, 0.5) > alpha:
        return "inconclusive"
    return "supported" if (higher > lower) == contract.wants_high else "refuted"


def _clopper_pearson(passed: int, cases: int, alpha: float) -> Interval:
    from scipy.special import betaincinv

    low = betaincinv(passed, cases - passed + 1, alpha) if passed else 0
    high = betaincinv(passed + 1, cases - passed, 1 - alpha) if passed < cases else 1
    return float(low), float(high)


def _sign_flip_interval(scores: Array, weights: Array, alpha: float) -> Interval | None:
    """The targets that a sign-flip test of `scores - target * weights` does not reject.

    Flipping a subset gives a sum at least as large as the real one exactly when that subset's
    own mean is at most the target. So the bounds are order statistics of subset means.
    """
    cases = len(scores)
    both = np.column_stack((scores, weights))
    if cases <= _MOST_CASES_TO_ENUMERATE:
        sums = ((np.arange(1, 2**cases)[:, None] >> np.arange(cases)) & 1) @ both
    else:
        random = np.random.default_rng(0)  # fixed, so that the verdict can be re-derived
        flips = min(max(_RANDOM_FLIPS, int(100 / alpha)), _MOST_RANDOM_FLIPS)
        batch = max(1, 2_000_000 // cases)
        sums = np.concatenate(
            [random.integers(0, 2, (batch, cases), np.int8) @ both for _ in range(0, flips, batch)]
        )
    empty = sums[:, 1] == 0
    means = np.sort(sums[~empty, 0] / sums[~empty, 1])
    # The unflipped sum, and a subset of no weight, count against rejecting any target.
    allowed = math.floor(alpha * (len(sums) + 1)) - 1 - int(empty.sum())
    return (float(means[allowed]), float(means[-1 - allowed])) if allowed >= 0 else None
