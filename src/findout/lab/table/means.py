"""Differences, ratios and slopes of numeric outcomes."""

import math
from collections.abc import Sequence

from scipy.special import stdtrit

from findout.lab.table.estimates import Arms, Estimate, NotEstimable, Values, stratum_weight
from findout.lab.verdict import Interval

_SMALL_GROUP = 30
_SKEWED = 1.0


def compare_means(strata: Sequence[Arms], ratio: bool, alpha: float) -> Estimate:
    """Welch's comparison; over several strata, of the weighted means."""
    cells = [cell for arms in strata for cell in arms]
    spare = sum(cell.n - 1 for cell in cells)
    if min(sum(arms[side].n for arms in strata) for side in (0, 1)) < 2 or spare < 2:
        raise NotEstimable("too_few_rows", "each group needs at least two rows, or use `pair`.")
    pooled = sum(cell.squares for cell in cells) / spare  # stands in for a cell of one row
    total = sum(map(stratum_weight, strata))
    means, variances, uncertainty = [0.0, 0.0], [0.0, 0.0], []
    for arms in strata:
        share = stratum_weight(arms) / total
        for side, cell in enumerate(arms):
            variance = share**2 * (cell.squares / (cell.n - 1) if cell.n > 1 else pooled) / cell.n
            means[side] += share * cell.mean
            variances[side] += variance
            uncertainty.append((variance, cell.n - 1 or spare))
    _require_variation(sum(variances))
    freedom = 1 / sum((part / sum(variances)) ** 2 / degrees for part, degrees in uncertainty)
    critical = float(stdtrit(min(freedom, spare), 1 - alpha))
    test = "Welch's t-test" + (", Mantel-Haenszel weights" if len(strata) > 1 else "")
    labels = _labels(*cells) if len(strata) == 1 else ("approximate",)
    if ratio:
        value, interval = _fieller(means[0], means[1], variances[0], variances[1], 0, critical)
        return Estimate(value, interval, f"{test}, Fieller interval", labels=labels)
    value = means[0] - means[1]
    return Estimate(value, _around(value, critical, sum(variances)), test, labels=labels)


def compare_paired_means(first: Values, second: Values, ratio: bool, alpha: float) -> Estimate:
    if first.n < 2:
        raise NotEstimable("too_few_rows", "it takes at least two pairs.")
    differences = Values(first.values - second.values, first.weights)
    scale = first.n * (first.n - 1)
    critical = float(stdtrit(first.n - 1, 1 - alpha))
    labels = _labels(differences)
    if ratio:
        _require_variation(first.squares + second.squares)
        spread = (first.squares / scale, second.squares / scale, first.products(second) / scale)
        value, interval = _fieller(first.mean, second.mean, *spread, critical)
        return Estimate(value, interval, "paired t-test, Fieller interval", labels=labels)
    _require_variation(differences.squares)
    interval = _around(differences.mean, critical, differences.squares / scale)
    return Estimate(differences.mean, interval, "paired t-test", labels=labels)


def slope(strata: Sequence[tuple[Values, Values]], yes_no: bool, alpha: float) -> Estimate:
    """Least squares of outcome on predictor, with an intercept for each stratum."""
    rows = sum(y.n for y, _ in strata)
    freedom = rows - len(strata) - 1
    if freedom < 1:
        raise NotEstimable("too_few_rows", "a slope needs at least three rows.")
    spread = sum(x.squares for _, x in strata)
    if not spread:
        raise NotEstimable("no_variation", "the predictor has one value only.")
    _require_variation(sum(y.squares for y, _ in strata))
    value = sum(y.products(x) for y, x in strata) / spread
    residuals = [(y.deviations - value * x.deviations, x) for y, x in strata]
    test = "least-squares slope" + (" within strata" if len(strata) > 1 else "")
    if yes_no:  # whose scatter depends on the predictor
        meat = sum(float((e * x.deviations / spread) ** 2 @ x.weights) for e, x in residuals)
        variance, test = meat * rows / freedom, f"{test}, robust (HC1) interval"
    else:
        variance = sum(float(e**2 @ x.weights) for e, x in residuals) / freedom / spread
    return Estimate(value, _around(value, float(stdtrit(freedom, 1 - alpha)), variance), test)


def _around(value: float, critical: float, variance: float) -> Interval:
    margin = critical * math.sqrt(variance)
    return value - margin, value + margin


def _fieller(
    top: float, bottom: float, top_var: float, bottom_var: float, covariance: float, critical: float
) -> tuple[float, Interval | None]:
    """No interval if the denominator could be zero."""
    if bottom <= 0:
        raise NotEstimable("bad_baseline", "a ratio needs a control mean above 0.")
    ratio, reach = top / bottom, (critical / bottom) ** 2
    a, b, c = 1 - reach * bottom_var, ratio - reach * covariance, ratio**2 - reach * top_var
    if a <= 0:
        return ratio, None
    root = math.sqrt(max(0.0, b * b - a * c))
    return ratio, ((b - root) / a, (b + root) / a)


def _require_variation(variance: float) -> None:
    if not variance:
        raise NotEstimable("no_variation", "the values do not vary, so the noise cannot be judged.")


def _labels(*groups: Values) -> tuple[str, ...]:
    doubtful = any(group.n < _SMALL_GROUP and abs(group.skew) > _SKEWED for group in groups)
    return ("approximate", "skewed_small_group") if doubtful else ("approximate",)
