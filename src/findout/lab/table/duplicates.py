"""Rows that are the same in every column, more often than chance would make them."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from math import sqrt

from findout.lab.table.cells import Cell
from findout.lab.table.reader import Row

WARNING = "Rows may have been copied:"

_FEW_VALUES = 10
# Two honest stretches of rows agree through this many changes of outcome once in thousands.
_CHANGES = 12

_Cells = tuple[Cell, ...]


def copied_rows_note(rows: Sequence[Row], outcome: int) -> str | None:
    keys = [tuple(row.cells) for row in rows]
    counts = Counter(keys)
    if len(counts) == len(keys):
        return None
    if size := _repeated_block(keys, outcome):
        copies, first, again = len(keys) - size, 0, size
    elif (times := _odd_count(counts)) and not _are_replicates(counts, outcome):
        copies = len(keys) - len(counts)
        first = next(at for at, key in enumerate(keys) if counts[key] == times)
        again = keys.index(keys[first], first + 1)
    else:
        return None
    return (
        f"{WARNING} {copies:,} of {len(keys):,} repeat an earlier row in every column (line "
        f"{rows[again].line} repeats line {rows[first].line}), in a way that chance seldom gives. "
        "If they are copies, the interval is too narrow: remove them and run it again."
    )


def _repeated_block(keys: list[_Cells], outcome: int) -> int | None:
    """The length of a stretch that, over and over, is the whole table."""
    sizes = (size for size in range(1, len(keys) // 2 + 1) if len(keys) % size == 0)
    size = next((size for size in sizes if keys[size:] == keys[:-size]), 0)
    changes = sum(a[outcome] != b[outcome] for a, b in pairwise(keys[:size]))
    return size if changes >= _CHANGES else None


def _odd_count(counts: Counter[_Cells]) -> int | None:
    """A number of times that too many rows occur. With f(k) the distinct rows that occur k times,
    independent draws from any distribution give about k f(k)^2 <= (k + 1) f(k - 1) f(k + 1), by
    Cauchy-Schwarz. Each f is given two standard errors' benefit of the doubt."""
    seen = Counter(counts.values())
    for k, rows in seen.most_common():
        fewer, more = ((sqrt(seen[near] + 1) + 1) ** 2 for near in (k - 1, k + 1))
        if k > 1 and k * (sqrt(rows) - 1) ** 4 > (k + 1) * fewer * more:
            return k
    return None


def _are_replicates(counts: Counter[_Cells], outcome: int) -> bool:
    """A design may run each setting twice, and an outcome with few values then often agrees.
    It shows in the other settings, whose rows differ in the outcome alone."""
    if len({key[outcome] for key in counts}) > _FEW_VALUES:
        return False
    settings = Counter(key[:outcome] + key[outcome + 1 :] for key in counts)
    return any(outcomes > 1 for outcomes in settings.values())
