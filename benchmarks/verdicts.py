"""How often `judge` is wrong and how soon it decides, beside deciding on one run.

A thread is five experiments in search mode at alpha 0.05 and at most 40 trials each. Every noise
has median 0 and standard deviation 1, and the contract is `> 0`.
"""

import math
import statistics
import sys
from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy import stats

from findout import Contract, judge

THREADS = 20_000
EXPERIMENTS = 5
CONTRACT = Contract(metric="gain", comparator=">", target=0)
TRIALS = CONTRACT.max_trials

Noise = Callable[[Generator, tuple[int, ...]], np.ndarray]
NOISES: dict[str, Noise] = {
    "normal": lambda draw, size: draw.normal(size=size),
    "heavy-tailed": lambda draw, size: draw.standard_t(3, size) / math.sqrt(3),
    "skewed": lambda draw, size: (draw.lognormal(size=size) - 1) / math.sqrt(math.e**2 - math.e),
    "tied (60%)": lambda draw, size: draw.choice([-1, 0, 0, 0, 1], size) / math.sqrt(0.4),
}


def peeking_t_test(trials: np.ndarray) -> np.ndarray:
    """A one-sided t-test at 0.05 after every trial from the third."""
    n = np.arange(1, TRIALS + 1)
    mean = trials.cumsum(-1) / n
    with np.errstate(divide="ignore", invalid="ignore"):
        error = np.sqrt(((trials**2).cumsum(-1) / n - mean**2) / (n - 1))
        return (mean / error > stats.t.ppf(0.95, np.maximum(n - 1, 1)))[..., 2:].any(-1)


def main() -> int:
    draw = np.random.default_rng(0)
    allowed = 0.05 + 2 * math.sqrt(0.05 * 0.95 / THREADS)
    met = True
    print(f"Threads that report support when nothing works, of {THREADS:,}; then true effects.\n")
    print(
        "| noise | one run | t-test each trial | findout | power at 1 SD | median trials at 3 SD |"
    )
    print("|---|---|---|---|---|---|")
    for name, noise in NOISES.items():
        nothing = noise(draw, (THREADS, EXPERIMENTS, TRIALS))
        false_support = statistics.fmean(
            any(judge(trials, CONTRACT, EXPERIMENTS).verdict == "supported" for trials in thread)
            for thread in nothing.tolist()
        )
        small, large = (
            [
                judge(row, CONTRACT, EXPERIMENTS)
                for row in (noise(draw, (THREADS, TRIALS)) + effect).tolist()
            ]
            for effect in (1, 3)
        )
        power = statistics.fmean(verdict.verdict == "supported" for verdict in small)
        trials = statistics.median(verdict.trials for verdict in large)
        one_run, peeking = (
            (nothing[..., 0] > 0).any(-1).mean(),
            peeking_t_test(nothing).any(-1).mean(),
        )
        print(
            f"| {name} | {one_run:.1%} | {peeking:.1%} | {false_support:.2%} | "
            f"{power:.3f} | {trials:g} |"
        )
        # With ties, one SD makes only 80% of trials win, and no rule on signs has that power.
        met &= false_support <= allowed and trials <= 8 and (power >= 0.95 or "tied" in name)
    print(f"\nTargets {'met' if met else 'MISSED'}: false support at most {allowed:.2%}")
    print("(5% and two standard errors), power 0.95 without ties, a median of 8 trials.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
