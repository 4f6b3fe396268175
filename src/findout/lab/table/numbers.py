"""A column's numbers, read under one convention for the whole column."""

from collections.abc import Sequence

from findout.lab.table.cells import readings_of, text_of
from findout.lab.table.reader import Row, Table, bad_table, listed

_ROWS_FOR_EVIDENCE = 2000


def numbers_in(table: Table, column: int, rows: Sequence[Row], decimal: str | None) -> list[float]:
    """`rows` have a value in `column`."""
    readings = [readings_of(row.cell(column)) for row in rows]
    if rows and not any(reading.by_mark for reading in readings):
        raise bad_table(
            f"{_shown(table, column, rows[0])} is not a number, nor is any other in its column.",
            "For a yes/no outcome, give the yes in `success`. For dates or times, add a column of "
            "days or seconds.",
        )
    marks = {decimal} if decimal else {".", ","}
    deciding = None
    for row, reading in zip(rows, readings, strict=True):
        if not reading.by_mark:
            raise bad_table(
                f"{_shown(table, column, row)} is not a number.",
                "Correct or empty that cell. For a yes/no outcome, give the yes in `success`.",
            )
        if reading.unit != readings[0].unit:
            raise bad_table(
                f"{_shown(table, column, row)} is not in the same unit as "
                f"{listed([rows[0].cell(column)])} above it.",
                "Write the whole column in one unit.",
            )
        if marks.isdisjoint(reading.by_mark):
            other = f"line {deciding.line}" if deciding else f"decimal = {decimal!r}"
            raise bad_table(
                f"{_shown(table, column, row)} has a different decimal mark from {other}.",
                "Use one decimal mark in the whole column.",
            )
        if not marks.issubset(reading.by_mark):
            marks, deciding = set(reading.by_mark), row
    if len(marks) > 1:
        pairs = zip(rows, readings, strict=True)
        unclear = [row for row, reading in pairs if reading.by_mark["."] != reading.by_mark[","]]
        marks = {_mark_of_table(table, column, unclear) if unclear else "."}
    (mark,) = marks
    return [reading.by_mark[mark] for reading in readings]


def _mark_of_table(table: Table, column: int, unclear: list[Row]) -> str:
    """For a column of values such as 3,750, which other columns may settle."""
    cells = (cell for row in table.rows[:_ROWS_FOR_EVIDENCE] for cell in row.cells)
    evidence = {mark for cell in cells if len(by := readings_of(cell).by_mark) == 1 for mark in by}
    if len(evidence) == 1:
        return evidence.pop()
    has_comma = any("," in text_of(row.cell(column)) for row in unclear)
    if not evidence and not has_comma and table.delimiter != ";":
        return "."
    by_mark = readings_of(unclear[0].cell(column)).by_mark
    raise bad_table(
        f"{_shown(table, column, unclear[0])} could be {by_mark['.']:.12g} or {by_mark[',']:.12g}.",
        'Name the decimal mark in the table: decimal = "." or decimal = ",".',
    )


def _shown(table: Table, column: int, row: Row) -> str:
    return f"{table.at(row)}: {listed([row.cell(column)])} in {table.title(column)!r}"
