"""What the table estimators share. `alpha` is always for one direction."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from findout.lab.verdict import Interval

Array = NDArray[np.float64]


class NotEstimable(Exception):
    def __init__(self, cause: str, why: str) -> None:
        self.cause = cause
        self.why = why


@dataclass(frozen=True)
class Estimate:
    """`p_value` is one-sided, for no change, where the test is not the interval itself."""

    value: float
    interval: Interval | None
    test: str
    p_value: float | None = None
    labels: tuple[str, ...] = field(default=("approximate",))


@dataclass(frozen=True)
class Values:
    """Each value counts `weights` times."""

    values: Array
    weights: Array

    @cached_property
    def n(self) -> float:
        return float(self.weights.sum())

    @cached_property
    def total(self) -> float:
        return float(self.values @ self.weights)

    @cached_property
    def mean(self) -> float:
        return self.total / self.n

    @cached_property
    def deviations(self) -> Array:
        """Exactly zero for a constant, whatever rounding did to its mean."""
        return self.values - (self.mean if np.ptp(self.values) else self.values[0])

    def products(self, other: "Values") -> float:
        return float(self.deviations * other.deviations @ self.weights)

    @cached_property
    def squares(self) -> float:
        return self.products(self)

    @property
    def skew(self) -> float:
        if not self.squares:
            return 0.0
        standard = self.deviations / np.sqrt(self.squares / self.n)
        return float(standard**3 @ self.weights / self.n)


# Treatment and control, in one stratum.
Arms = tuple[Values, Values]


def stratum_weight(arms: Arms) -> float:
    """Mantel and Haenszel's."""
    return arms[0].n * arms[1].n / (arms[0].n + arms[1].n)
