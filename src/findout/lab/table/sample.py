"""The rows that an analysis uses, as numbers, with an account of every row left out."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from findout.lab.contract import Contract
from findout.lab.table.cells import (
    NO,
    YES,
    Cell,
    fold,
    is_missing,
    plain_number,
    readings_of,
    text_of,
)
from findout.lab.table.duplicates import copied_rows_note
from findout.lab.table.numbers import numbers_in
from findout.lab.table.reader import Row, bad_table, listed, read_table
from findout.lab.table.spec import TableSpec
from findout.lab.table.totals import totals_rows
from findout.store.records import did_you_mean

_UNDECIDED = {"unknown", "maybe", "unsure", "other", "pending", "don't know"}


@dataclass
class Sample:
    """One entry an observation. `other` is the predictor, the value paired with the outcome, or
    else 1 for treatment and 0 for control."""

    outcome: list[float]
    other: list[float]
    weight: list[float]
    stratum: list[str]
    yes_no: bool
    rows_used: int
    left_out: dict[str, list[int]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def many_missing(self) -> bool:
        missing = sum(
            len(lines) for reason, lines in self.left_out.items() if reason.startswith("no ")
        )
        return missing * 4 > self.rows_used


def read_sample(path: Path, spec: TableSpec) -> Sample:
    return _Selection(path, spec).sample()


def require_judgeable(path: Path, spec: TableSpec, contract: Contract) -> None:
    """Before a thread takes the table on. 5 for "five points" would refute any true claim."""
    spec.require_suits(contract)
    selection = _Selection(path, spec)
    sample = selection.sample()
    selection.require_blanks_are_not_the_noes()
    if spec.predictor is not None or contract.effect == "ratio" or abs(contract.target) < 1:
        if spec.numeric and set(sample.outcome) <= {0, 1}:
            # A t-test takes a group that happens to be all 0 for one with no noise.
            raise bad_table(
                f"{spec.outcome!r} holds only 0 and 1, and for this contract the test of rates is "
                "the sound one.",
                "Remove `numeric`. The rate is the same number as the mean.",
            )
        return
    advice = (
        f"For percentage points, the contract's target is {contract.target / 100:g}. "
        'For a multiple, it needs effect = "ratio".'
    )
    if sample.yes_no:
        is_digits = spec.success is None and selection.outcome_is_written_in_digits()
        count = " If the column is a count, a plan says so in its table: numeric = true."
        raise bad_table(
            f"Two rates differ by at most 1, so the target {contract.target:g} settles the claim "
            "whatever the data says.",
            advice + count * is_digits,
        )
    is_small = all(abs(value) <= 1 for value in sample.outcome)
    if is_small and not spec.numeric and _shows_percentages(path, spec):
        raise bad_table(
            f"The percentages in {spec.outcome!r} are read as fractions of 1, so the target "
            f"{contract.target:g} means {contract.target * 100:g} percentage points.",
            advice,
        )


def _shows_percentages(path: Path, spec: TableSpec) -> bool:
    """As its author sees the column: a workbook holds 0.125 where it shows 12.5%."""
    names = [*spec.columns.values(), *spec.where]
    table = read_table(
        path, names, sheet=spec.sheet, header_row=spec.header_row, percent_signs=True
    )
    column = table.column(spec.outcome)
    return any(readings_of(row.cell(column)).unit == "%" for row in table.rows)


class _Selection:
    def __init__(self, path: Path, spec: TableSpec) -> None:
        names = [*spec.columns.values(), *spec.where]
        self.table = read_table(path, names, sheet=spec.sheet, header_row=spec.header_row)
        self.spec = spec
        self.columns = {role: self.table.column(name) for role, name in spec.columns.items()}
        self.rows = self._data_rows = self.table.rows
        self._yes: set[Cell] = set()
        self.left_out: dict[str, list[int]] = defaultdict(list)
        self.notes: list[str] = []
        if len(set(self.columns.values())) < len(self.columns):
            raise bad_table(
                "The table names one column for two roles.", "Give each its own column."
            )

    def sample(self) -> Sample:
        spec, columns = self.spec, self.columns
        self._keep_data_rows()
        # Settled on the whole table, so that `where` cannot make a true value look misspelt.
        wanted = {
            column: self._matching(column, value)
            for column, value in ((self.table.column(n), v) for n, v in spec.where.items())
        }
        treated, controls = self._groups()
        outcomes = [columns[role] for role in ("outcome", "minus") if role in columns]
        yes = None if spec.numeric else self._yes_values(outcomes)
        self._data_rows, self._yes = self.rows, yes or set()
        for column, cells in wanted.items():
            self._keep_values(column, cells, f"another {self.table.title(column)}")
        if "group" in columns:
            named = treated | controls
            others = [
                c for c in self._levels(columns["group"]) if c not in named and not is_missing(c)
            ]
            self._keep_values(columns["group"], named, f"in another group: {listed(others, 5)}")
        for role, column in columns.items():
            # Among words, as in a column of side effects, "None" is one of the answers.
            holds_words = role == "strata" or (
                column in outcomes
                and spec.success is not None
                and fold(spec.success) not in YES | NO
            )
            none = (
                {cell for cell in self._levels(column) if fold(cell) == "none"}
                if holds_words
                else set()
            )
            if role != "group":
                self._keep_filled(column, (yes or set()) | none)

        def values(column: int) -> list[float]:
            if yes is not None and column in outcomes:
                return [float(row.cell(column) in yes) for row in self.rows]
            return self._numbers(column)

        outcome = values(columns["outcome"])
        if "group" in columns:
            other = [float(row.cell(columns["group"]) in treated) for row in self.rows]
        else:
            other = values(columns.get("minus", columns.get("predictor", 0)))
        units = {readings_of(row.cell(at)).unit for row in self.rows[:1] for at in outcomes}
        if yes is None and len(units - {""}) > 1:
            raise bad_table(
                f"The two columns are in different units: {listed(sorted(units))}.",
                "Write both in one unit.",
            )
        weight, stratum = self._weights(), self._strata()
        if "pair" in columns:
            outcome, other = self._paired(outcome, other)
            weight, stratum = [1.0] * len(outcome), [""] * len(outcome)
        if note := copied_rows_note(self.rows, columns["outcome"]):
            self.notes.append(note)
        return Sample(
            outcome,
            other,
            weight,
            stratum,
            yes is not None,
            len(self.rows),
            dict(self.left_out),
            self.notes,
        )

    def require_blanks_are_not_the_noes(self) -> None:
        """People tick only the yeses. With the rest left out as missing, every rate is 1."""
        column = self.columns["outcome"]
        cells = [row.cell(column) for row in self._data_rows]
        filled = {cell for cell in cells if not is_missing(cell)}
        if "" in cells and filled and filled <= self._yes:
            raise bad_table(
                f"In {self.table.name}, {self.table.title(column)!r} holds only "
                f"{listed(sorted(filled, key=text_of))} and empty cells, which could mean no or "
                "not known.",
                "Fill the empty cells with no, or with NA where it is not known.",
            )

    def outcome_is_written_in_digits(self) -> bool:
        return all(fold(cell) in ("0", "1") for cell in self._levels(self.columns["outcome"]))

    def _drop(self, unwanted: Callable[[Row], bool], reason: str) -> None:
        kept = []
        for row in self.rows:
            if unwanted(row):
                self.left_out[reason].append(row.line)
            else:
                kept.append(row)
        self.rows = kept

    def _keep_data_rows(self) -> None:
        spec, header = self.spec, self.table.header
        used = self.columns.values()

        def is_header(row: Row) -> bool:
            return all(fold(row.cell(at)) == fold(header.cell(at)) for at in used)

        for above, row in pairwise(self.rows):
            if above.filled < 2 and is_header(row):
                raise bad_table(
                    f"{self.table.at(above)}: a second table starts, under "
                    f"{listed(above.cells[:1])}.",
                    "Keep one table in a file or sheet.",
                )
        self._drop(
            lambda row: row.filled < 2 or text_of(row.cells[0]).startswith("# "),
            "a note, or only one cell",
        )
        self._drop(is_header, "the header again")
        named = {
            fold(v) for v in (spec.treatment, spec.control, spec.success, *spec.where.values()) if v
        }
        roles = ("predictor", "weight", *(("outcome", "minus") if spec.success is None else ()))
        measured = [at for role, at in self.columns.items() if role in roles]
        totals = totals_rows(self.rows, measured, [at for at in used if at not in measured], named)
        self._drop(lambda row: row.line in totals, "a totals row")
        if not self.rows:
            raise bad_table(f"{self.table.name} has no rows below its header.", "Check the file.")

    def _keep_values(self, column: int, values: set[Cell], reason: str) -> None:
        self._keep_filled(column, values)
        self._drop(lambda row: row.cell(column) not in values, reason)

    def _keep_filled(self, column: int, named: set[Cell]) -> None:
        """A value that was asked for by name is not missing, even if it is "None" or "NA"."""
        self._drop(
            lambda row: is_missing(row.cell(column)) and row.cell(column) not in named,
            f"no {self.table.title(column)}",
        )

    def _levels(self, *columns: int) -> list[Cell]:
        return list(dict.fromkeys(row.cell(column) for column in columns for row in self.rows))

    def _matching(self, column: int, value: str, levels: Sequence[Cell] = ()) -> set[Cell]:
        levels = levels or self._levels(column)
        found = [level for level in levels if fold(level) == fold(value)]
        if not found and (number := plain_number(value)) is not None:
            found = [
                level
                for level in levels
                if plain_number(level) == number and not readings_of(level).unit
            ]
        if not found:
            present = [level for level in levels if text_of(level)]
            hint = did_you_mean(value, map(text_of, present[:2000]))
            raise bad_table(
                f"In {self.table.name}, no row has {value!r} "
                f"in {self.table.title(column)!r}{hint}.",
                f"That column holds {listed(present) or 'nothing'}.",
            )
        if len(spellings := list(dict.fromkeys(map(text_of, found)))) > 1:
            self.notes.append(f"Read as one value: {listed(spellings)}.")
        return set(found)

    def _groups(self) -> tuple[set[Cell], set[Cell]]:
        if self.spec.treatment is None or self.spec.control is None:
            return set(), set()
        column, names = self.columns["group"], (self.spec.treatment, self.spec.control)
        if fold(names[0]) != fold(names[1]):
            treated, controls = (self._matching(column, name) for name in names)
        else:  # they differ at most in case, so here case has to count
            levels = self._levels(column)
            treated, controls = (
                {c for c in levels if text_of(c) == name.strip()} for name in names
            )
        if not treated or not controls or treated & controls:
            raise bad_table(
                f"Treatment {names[0]!r} and control {names[1]!r} do not pick out two groups.",
                f"Name two of {listed(self._levels(column))}.",
            )
        return treated, controls

    def _yes_values(self, columns: list[int]) -> set[Cell] | None:
        """None if the outcome is a number."""
        success = self.spec.success
        levels = self._levels(*columns)
        present = [level for level in levels if not is_missing(level)]
        is_flag = bool(present) and all(fold(level) in YES | NO for level in present)
        if success is None:
            return {level for level in present if fold(level) in YES} if is_flag else None
        # Yes, Y and TRUE are one answer. But in a column of F and M, F does not mean false.
        synonyms = next((words for words in (YES, NO) if fold(success) in words), frozenset())
        is_answer = {fold(level) for level in present} - (YES | NO) <= _UNDECIDED
        yes = {level for level in present if is_answer and fold(level) in synonyms}
        if not (yes or (is_flag and synonyms)):
            yes = self._matching(columns[0], success, levels)
        others = list({fold(level): level for level in present if level not in yes}.values())
        if len(others) > 1:
            self.notes.append(f"Counted as not {success!r}: {listed(others)}.")
        return yes

    def _numbers(self, column: int) -> list[float]:
        numbers = numbers_in(self.table, column, self.rows, self.spec.decimal)
        if self.rows and readings_of(self.rows[0].cell(column)).unit == "%":
            self.notes.append(
                f"Percentages in {self.table.title(column)} are read as fractions of 1."
            )
        return numbers

    def _weights(self) -> list[float]:
        if "weight" not in self.columns:
            return [1.0] * len(self.rows)
        weights = self._numbers(self.columns["weight"])
        for row, weight in zip(self.rows, weights, strict=True):
            if not (0 <= weight < 2**53 and weight.is_integer()):
                raise bad_table(
                    f"{self.table.at(row)}: the weight {weight:g} is not a whole count.",
                    "Weights must say how many cases a row stands for. Survey weights would give "
                    "a wrong interval; analyse those with a script.",
                )
        return weights

    def _strata(self) -> list[str]:
        if "strata" not in self.columns:
            return [""] * len(self.rows)
        spelling: dict[str, str] = {}
        cells = (row.cell(self.columns["strata"]) for row in self.rows)
        return [spelling.setdefault(fold(cell), text_of(cell)) for cell in cells]

    def _paired(
        self, outcome: list[float], treated: list[float]
    ) -> tuple[list[float], list[float]]:
        column = self.columns["pair"]
        pairs: dict[str, dict[float, tuple[int, float]]] = defaultdict(dict)
        for row, value, arm in zip(self.rows, outcome, treated, strict=True):
            first_line, _ = pairs[fold(row.cell(column))].setdefault(arm, (row.line, value))
            if first_line != row.line:
                raise bad_table(
                    f"{self.table.at(row)}: the pair {listed([row.cell(column)])} already has "
                    f"a row in this group, on line {first_line}.",
                    "Each pair needs one row in each group. Narrow the rows with `where`, or use "
                    "`strata` in place of `pair`.",
                )
        self._drop(lambda row: len(pairs[fold(row.cell(column))]) < 2, "no partner")
        whole = [pair for pair in pairs.values() if len(pair) == 2]
        return [pair[1][1] for pair in whole], [pair[0][1] for pair in whole]
