"""Differences and ratios of yes/no outcomes."""

import math
from collections.abc import Sequence

from scipy.special import betainc, ndtr, ndtri

from findout.lab.table.estimates import Arms, Estimate, NotEstimable, Values, stratum_weight
from findout.lab.verdict import Interval

_LARGE_GROUP = 20


def compare_rates(strata: Sequence[Arms], ratio: bool, alpha: float) -> Estimate:
    z = float(ndtri(1 - alpha))
    p_value = _score_test(strata)
    if len(strata) > 1:
        value, interval = (_stratified_ratio if ratio else _stratified_difference)(strata, z)
        return Estimate(value, interval, "Mantel-Haenszel test and interval", p_value)
    value, interval = _from_wilson_limits(*strata[0], ratio=ratio, z=z, correlation=0)
    return Estimate(value, interval, f"score test, {_interval_name(ratio)}", p_value)


def compare_paired_rates(first: Values, second: Values, ratio: bool, alpha: float) -> Estimate:
    both = float(first.values * second.values @ first.weights)
    fewer, more = sorted((first.total - both, second.total - both))
    p_value = float(betainc(more, fewer + 1, 0.5)) if more else 1.0
    spread = math.sqrt(first.squares * second.squares)
    together = first.products(second)
    # Newcombe's method 10 shrinks a positive correlation, which small tables overstate.
    together = max(0.0, together - 0.5) if together > 0 else together
    value, interval = _from_wilson_limits(
        first,
        second,
        ratio=ratio,
        z=float(ndtri(1 - alpha)),
        correlation=together / spread if spread else 0,
    )
    return Estimate(value, interval, f"exact McNemar test, {_interval_name(ratio)}", p_value)


def _interval_name(ratio: bool) -> str:
    return "MOVER interval" if ratio else "Newcombe interval"


def _score_test(strata: Sequence[Arms]) -> float:
    """Pearson's test for one table, and Mantel and Haenszel's for several."""
    excess = variance = 0.0
    for treated, controls in strata:
        rows = treated.n + controls.n
        rate = (treated.total + controls.total) / rows
        excess += treated.total - treated.n * rate
        variance += treated.n * controls.n * rate * (1 - rate) / (rows - (len(strata) > 1))
    return float(ndtr(-abs(excess) / math.sqrt(variance))) if variance else 1.0


def _wilson(group: Values, z: float) -> Interval:
    centre = (group.total + z * z / 2) / (group.n + z * z)
    margin = z * math.sqrt(group.total * (1 - group.mean) + z * z / 4) / (group.n + z * z)
    return max(0.0, centre - margin), min(1.0, centre + margin)


def _from_wilson_limits(
    first: Values, second: Values, *, ratio: bool, z: float, correlation: float
) -> tuple[float, Interval | None]:
    """Newcombe's interval for a difference, and Donner and Zou's for a ratio."""
    (low1, high1), (low2, high2) = _wilson(first, z), _wilson(second, z)
    p1, p2 = first.mean, second.mean
    lower_gaps, upper_gaps = (p1 - low1, high2 - p2), (high1 - p1, p2 - low2)
    if not ratio:
        down, up = (
            math.sqrt(max(0.0, a * a - 2 * correlation * a * b + b * b))
            for a, b in (lower_gaps, upper_gaps)
        )
        return p1 - p2, (p1 - p2 - down, p1 - p2 + up)
    _require_control_successes(p2)

    def terms(a: float, b: float) -> tuple[float, float, float]:
        middle, top, bottom = p1 * p2 - correlation * a * b, p1 * p1 - a * a, p2 * p2 - b * b
        return middle + math.sqrt(max(0.0, middle * middle - top * bottom)), top, bottom

    low_sum, low_top, _ = terms(*lower_gaps)
    high_sum, _, high_bottom = terms(*upper_gaps)
    return p1 / p2, (low_top / low_sum if p1 else 0.0, high_sum / high_bottom)


def _stratified_difference(strata: Sequence[Arms], z: float) -> tuple[float, Interval]:
    total = sum(map(stratum_weight, strata))
    value = sum(stratum_weight((t, c)) * (t.mean - c.mean) for t, c in strata) / total
    if min(group.n for arms in strata for group in arms) >= _LARGE_GROUP:
        # Greenland and Robins's variance: it allows the effect to differ between strata.
        spread = sum(
            stratum_weight((t, c)) ** 2 * (t.squares / t.n**2 + c.squares / c.n**2)
            for t, c in strata
        )
    else:
        # Sato's: it takes the effect to be common, and still holds when strata are tiny.
        spread = sum(
            value
            * (t.n**2 * c.total - c.n**2 * t.total + t.n * c.n * (c.n - t.n) / 2)
            / (t.n + c.n) ** 2
            + (t.total * (c.n - c.total) + c.total * (t.n - t.total)) / (2 * (t.n + c.n))
            for t, c in strata
        )
    if spread <= 1e-12:
        raise NotEstimable("no_variation", "no outcome varies within a group and stratum.")
    margin = z * math.sqrt(spread) / total
    return value, (max(-1.0, value - margin), min(1.0, value + margin))


def _stratified_ratio(strata: Sequence[Arms], z: float) -> tuple[float, Interval | None]:
    """With Greenland and Robins's variance."""
    top = sum(t.total * c.n / (t.n + c.n) for t, c in strata)
    bottom = sum(c.total * t.n / (t.n + c.n) for t, c in strata)
    _require_control_successes(bottom)
    spread = sum(
        (t.n * c.n * (t.total + c.total) - t.total * c.total * (t.n + c.n)) / (t.n + c.n) ** 2
        for t, c in strata
    )
    if not top or not spread:
        raise NotEstimable("no_variation", "too few outcomes vary for a ratio; use a difference.")
    factor = math.exp(z * math.sqrt(spread / (top * bottom)))
    return top / bottom, (top / bottom / factor, top / bottom * factor)


def _require_control_successes(amount: float) -> None:
    if not amount:
        raise NotEstimable("bad_baseline", "the control has no success, so there is no ratio.")
