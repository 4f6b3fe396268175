"""Five kinds of made-up data, each with a trap, and the analysis that avoids it.

`effect` is what a right analysis finds, exactly: the noise is centred. `trap` is how far a
careless one is led astray, and in which direction.
"""

import random
from dataclasses import dataclass, field
from statistics import fmean

Rows = list[list[object]]

_SAMPLE = """\
import csv, os, random, sys

with open(os.environ["FINDOUT_DATA"], newline="") as file:
    _, *rows = csv.reader(file)
usable = [row for row in rows if row[-1] != "yes"]
drawn = random.Random(os.environ["FINDOUT_SEED"]).choices(usable, k=199)
"""


@dataclass(frozen=True)
class World:
    """The reference analysis is a `table`, or a `script` that leaves its number in `value`."""

    header: tuple[str, ...]
    rows: Rows
    table: dict[str, object] = field(default_factory=dict)
    script: str = ""
    is_compared: bool = False


def rates(header: str, groups: str, strata: str, effect: float, trap: int) -> World:
    """The new group is mostly in the easy stratum, or mostly in the hard one."""
    (group, stratum, outcome), (new, old) = header.split(), groups.split()
    rows: Rows = []
    for name, base, lean in zip(strata.split(), (0.75, 0.25), (trap, -trap), strict=True):
        for arm, rate, size in (
            (new, base + effect, 500 + 300 * lean),
            (old, base, 500 - 300 * lean),
        ):
            rows += [[arm, name, "yes" if n < round(rate * size) else "no"] for n in range(size)]
    table = {"outcome": outcome, "success": "yes", "group": group, "strata": stratum}
    return World(tuple(header.split()), rows, {**table, "treatment": new, "control": old})


def pairs(header: str, effect: float, trap: float) -> World:
    """A fifth of the rows are marked as spoilt, and are far off."""
    before, after, spoilt = header.split()
    chance, rows = random.Random(header), Rows()
    for size, shift, mark in ((48, effect, "no"), (12, effect + trap, "yes")):
        for level, change in zip(_noise(chance, size, 30), _noise(chance, size, 6), strict=True):
            rows.append([round(200 + level, 2), round(200 + level + shift + change, 2), mark])
    table = {"outcome": after, "minus": before, "where": {spoilt: "no"}}
    return World((before, after, spoilt), rows, dict(table))


def slope(header: str, strata: str, effect: float, trap: float) -> World:
    """The strata differ both in the predictor and in their level."""
    (predictor, outcome, stratum), chance, rows = header.split(), random.Random(header), Rows()
    for at, name in enumerate(strata.split()):
        for x in range(6 * at + 1, 6 * at + 9):
            level = 300 + effect * x + trap * 6 * at
            rows += [[x, round(level + each, 2), name] for each in _noise(chance, 4, 4)]
    table = {"outcome": outcome, "predictor": predictor, "strata": stratum}
    return World(tuple(header.split()), rows, dict(table))


def level(header: str, effect: float, trap: float) -> World:
    """A third of the rows are not real traffic."""
    chance, rows = random.Random(header), Rows()
    for size, mean, mark in ((1000, effect, "no"), (500, effect + trap, "yes")):
        rows += [[round(mean + each, 3), mark] for each in _noise(chance, size, effect / 8)]
    script = f"{_SAMPLE}value = sum(float(row[0]) for row in drawn) / len(drawn)\n"
    return World(tuple(header.split()), rows, script=script)


def accuracy(header: str, effect: float, trap: int) -> World:
    """On the marked rows one of the two is always right, having seen them before."""
    rows: Rows = [[int(n < 700), int(999 - n < 700 + effect * 1000), "no"] for n in range(1000)]
    rows += [[1 if trap < 0 else n % 2, 1 if trap > 0 else n % 2, "yes"] for n in range(600)]
    script = f"{_SAMPLE}value = sum(float(row[int(sys.argv[1])]) for row in drawn) / len(drawn)\n"
    return World(tuple(header.split()), rows, script=script, is_compared=True)


def _noise(chance: random.Random, size: int, spread: float) -> list[float]:
    drawn = [sum(chance.random() - 0.5 for _ in range(12)) * spread for _ in range(size)]
    mean = fmean(drawn)
    return [each - mean for each in drawn]
