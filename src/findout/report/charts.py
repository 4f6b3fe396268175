"""Where things go in a chart. Places are percentages, so a chart fits any width and its text
keeps its size."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from findout.lab.contract import Contract
from findout.lab.verdict import Interval

_MARGIN = 0.08


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    target: float
    wants_high: bool

    @classmethod
    def around(cls, values: Iterable[float | None], contract: Contract) -> "Axis":
        known = [each for each in (contract.target, *values) if each is not None]
        known = list(filter(math.isfinite, known))
        low, high = min(known), max(known)
        margin = max((high - low) * _MARGIN, abs(high) * 1e-9) if high > low else abs(high) / 10
        margin = margin or 1
        return cls(low - margin, high + margin, contract.target, contract.wants_high)

    def x(self, value: float) -> float:
        return round(min(100, max(0, 100 * (value - self.low) / (self.high - self.low))), 2)

    def y(self, value: float) -> float:
        return round(100 - self.x(value), 2)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """At most seven round values, each with its label."""
        step = round_step((self.high - self.low) / 6)
        first, last = math.ceil(self.low / step), math.floor(self.high / step)
        return [(n * step, _label(n * step, step)) for n in range(first, last + 1)]


@dataclass(frozen=True)
class Strip:
    """One row of a chart of estimates."""

    name: str
    outcome: str
    estimate: float | None
    interval: Interval | None
    said: str
    about: str = ""
    link: str | None = None
    doubts: Sequence[str] = ()


@dataclass(frozen=True)
class Forest:
    """With no `axis`, nothing was measured."""

    strips: list[Strip]
    axis: Axis | None


def forest(strips: list[Strip], contract: Contract | None) -> Forest:
    values = [value for each in strips for value in (each.estimate, *(each.interval or ()))]
    measured = contract and any(value is not None for value in values)
    return Forest(strips, Axis.around(values, contract) if contract and measured else None)


def round_step(least: float) -> float:
    """The first of 1, 2 and 5, times a power of ten, that is no less than `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(each * power for each in (1, 2, 5, 10, 20) if each * power >= least)


def _label(value: float, step: float) -> str:
    if not 1e-4 <= step < 1e5:
        return f"{value + 0.0:.4g}"
    return f"{value + 0.0:,.{max(0, -math.floor(math.log10(step) + 1e-9))}f}"
