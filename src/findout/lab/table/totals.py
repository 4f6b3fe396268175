"""Noticing rows that sum up other rows, which would count everything twice."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

from findout.lab.table.cells import fold, plain_number, text_of
from findout.lab.table.reader import Row

_WORDS = (
    "totals?|sub-? ?totals?|sums?|all|overall|average|avg|mean|median"
    "|gesamt|summe|insgesamt|totale|totaal|somme|suma|итого|всего|合計|合计|总计|総計|小計|小计"
)
_LABEL = re.compile(rf"(?:.{{1,30}} )?(?:{_WORDS})(?: ?[:(].*| .{{1,20}})?")
_BARE_LABEL = re.compile(rf"(?:grand )?(?:{_WORDS}):?")
_LAST_ROWS = 5


def totals_rows(rows: Sequence[Row], measured: Sequence[int], named: set[str]) -> set[int]:
    """Their lines. `measured` are the columns read as numbers; `named`, values asked for by name.

    "Total" can also be a kind of knee replacement, so a label alone is not enough.
    """
    labelled: dict[tuple[int, bool], list[Row]] = defaultdict(list)
    names = ((cell, fold(cell)) for cell in {cell for row in rows for cell in row.cells})
    is_bare = {
        cell: bool(_BARE_LABEL.fullmatch(name))
        for cell, name in names
        if name not in named and _LABEL.fullmatch(name)
    }
    for row in rows if is_bare else ():
        for column, cell in enumerate(row.cells):
            if cell in is_bare:
                labelled[column, is_bare[cell]].append(row)
    found: set[int] = set()
    suspects = {row.line for group in labelled.values() for row in group}
    ordinary = [row for row in rows if row.line not in suspects]
    width = max((row.filled for row in ordinary[:1000]), default=0)
    last = {row.line for row in rows[-_LAST_ROWS:]}
    for (_, bare), group in labelled.items():
        lines = {row.line for row in group}
        rest = [row for row in rows if row.line not in lines]
        adds_up = any(
            _sums_up(part, others, column)
            for column in measured
            for part in (group, group[:-1], group[-1:])
            for others in (ordinary, rest)
        )
        stands_apart = len(group) == 1 or lines <= last or all(r.filled < width for r in group)
        if adds_up or (bare and stands_apart and len(ordinary) >= 2 * len(group)):
            found |= lines
    remaining = [row for row in rows if row.line not in found]
    return found | _unlabelled(remaining, measured)


def _sums_up(part: Sequence[Row], others: Sequence[Row], column: int) -> bool:
    ours, theirs = (
        [value for row in rows if (value := plain_number(row.cell(column))) is not None]
        for rows in (part, others)
    )
    if not ours or len(theirs) < 2 * len(ours) or not any(ours):
        return False
    return math.isclose(math.fsum(ours), math.fsum(theirs), rel_tol=1e-3)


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
