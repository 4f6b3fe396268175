"""Noticing rows that sum up other rows, and are not observations themselves."""

import math
import re
import statistics
from collections import defaultdict
from collections.abc import Callable, Sequence

from findout.lab.table.cells import Cell, fold, plain_number, text_of
from findout.lab.table.reader import Row

# Rows, each with its place in the table.
Placed = list[tuple[int, Row]]

_SUM = (
    "totals?|sub-? ?totals?|sums?|all|overall"
    "|gesamt|summe|insgesamt|totale|totaal|somme|suma|итого|всего|合計|合计|总计|総計|小計|小计"
)
_MEAN = "average|avg|mean|mittelwert|moyenne"
_STATISTICS: dict[str, Callable[[list[float]], float]] = {
    _SUM: math.fsum,
    f"{_MEAN}|all|overall": statistics.fmean,
    "median": statistics.median,
    r"sd|st\.? ?d\.?(?: ?d?ev\w*)?|standard deviation": statistics.stdev,
    "min|minimum": min,
    "max|maximum": max,
    "n|count": len,
}
_LABELS = {
    re.compile(rf"(?:.{{1,30}} )?(?:{words})(?: ?[:(].*| .{{1,20}})?"): statistic
    for words, statistic in _STATISTICS.items()
}
_ANY_LABEL = re.compile("|".join(label.pattern for label in _LABELS))
_PLAINLY_A_TOTAL = re.compile(rf"(?!all$)(?:grand )?(?:{_SUM}|{_MEAN}):?")
_ROWS_CHECKED = 10
_MOST_LABELS = 60


def totals_rows(
    rows: Sequence[Row], measured: Sequence[int], grouping: Sequence[int], named: set[str]
) -> set[int]:
    """Their lines. `measured` are the columns of numbers, `grouping` the other columns in use,
    and `named` the values that were asked for by name.

    "Total" is also a kind of knee replacement and Max a name, so a label alone is not enough.
    """
    cells = {cell for row in rows for cell in row.cells}
    labels = {
        cell for cell in cells if fold(cell) not in named and _ANY_LABEL.fullmatch(fold(cell))
    }
    if len(labels) > _MOST_LABELS:  # free text, in which these words are just words
        labels = {cell for cell in labels if _PLAINLY_A_TOTAL.fullmatch(fold(cell))}
    labelled: dict[tuple[int, str], list[int]] = defaultdict(list)
    for at, row in enumerate(rows if labels else ()):
        for column, cell in enumerate(row.cells):
            if cell in labels:
                labelled[column, fold(cell)].append(at)
    found: set[int] = set()
    for (column, label), places in labelled.items():
        # The other labels in its column may be summaries too, or may be real rows.
        for apart in (labels, {rows[at].cell(column) for at in places}):
            ordinary = [(at, row) for at, row in enumerate(rows) if row.cell(column) not in apart]
            group = [(at, rows[at]) for at in places]
            if _are_summaries(label, group, ordinary, measured, set(grouping) - {column}):
                found.update(row.line for _, row in group)
                break
    return found | _unlabelled([row for row in rows if row.line not in found], measured)


def _are_summaries(
    label: str, group: Placed, ordinary: Placed, measured: Sequence[int], grouping: set[int]
) -> bool:
    others = [row for _, row in ordinary]
    if len(others) < 2 * len(group):
        return False
    width = min(row.filled for row in others[:1000])
    if _PLAINLY_A_TOTAL.fullmatch(label) and all(
        at > ordinary[-1][0] or row.filled < width for at, row in group
    ):
        return True
    if re.search(_SUM, label) and any(
        _sums_up([row for _, row in group], others, at) for at in measured
    ):
        return True
    return all(
        any(
            _is_statistic(row, label, peers, measured)
            for peers in _peers(at, row, ordinary, grouping)
        )
        for at, row in group[:_ROWS_CHECKED]
    )


def _peers(place: int, row: Row, ordinary: Placed, grouping: set[int]) -> list[list[Row]]:
    """The rows above it that it might sum up: all, those of its group, or the nearest block."""
    above = [(at, other) for at, other in ordinary if at < place]
    filled = [column for column in grouping if text_of(row.cell(column))]
    alike = [other for _, other in above if all(other.cell(at) == row.cell(at) for at in filled)]
    block = [other for back, (at, other) in enumerate(reversed(above)) if at == above[-1][0] - back]
    return [[other for _, other in above], alike, block]


def _numbers(rows: Sequence[Row], column: int) -> list[float]:
    return [value for row in rows if (value := plain_number(row.cell(column))) is not None]


def _is_statistic(row: Row, label: str, peers: list[Row], measured: Sequence[int]) -> bool:
    columns = [(row.cell(at), _numbers(peers, at)) for at in measured if _numbers([row], at)]
    return bool(columns) and any(
        all(len(values) > 1 and _shows(cell, statistic(values)) for cell, values in columns)
        for pattern, statistic in _LABELS.items()
        if pattern.fullmatch(label)
    )


def _shows(cell: Cell, value: float) -> bool:
    """Whether the cell holds the value, rounded to the digits that it has."""
    decimals = re.search(r"[.,](\d+)\D*$", text_of(cell))
    return abs((plain_number(cell) or 0) - value) <= 0.5001 * 0.1 ** len(
        decimals[1] if decimals else ""
    )


def _sums_up(part: Sequence[Row], others: Sequence[Row], column: int) -> bool:
    ours, theirs = _numbers(part, column), _numbers(others, column)
    return (
        any(ours)
        and len(theirs) > 1
        and math.isclose(math.fsum(ours), math.fsum(theirs), rel_tol=1e-3)
    )


def _unlabelled(rows: Sequence[Row], measured: Sequence[int]) -> set[int]:
    """A last row that adds up by chance is common, so it needs a second sign."""
    if len(rows) < 4:
        return set()
    *others, last = rows
    if not any(_sums_up([last], others, at) for at in measured):
        return set()
    summed = [at for at in range(len(last.cells)) if _sums_up([last], others, at)]
    has_gap = any(
        not text_of(last.cell(at)) and all(text_of(row.cell(at)) for row in others)
        for at in range(len(others[0].cells))
    )
    return {last.line} if has_gap or len(summed) > 1 else set()
