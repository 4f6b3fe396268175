"""Finding the table in a file: its sheet, its delimiter and its header."""

import csv
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from findout.lab.table import files
from findout.lab.table.cells import Cell, fold, text_of
from findout.store.errors import FindoutError
from findout.store.records import did_you_mean
from findout.store.text import decode, one_line, shorten

_ROWS_SEARCHED = 1000
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old xls workbook, or one with a password",
    b"PAR1": "a Parquet file",
    b"SQLite format": "an SQLite database",
    b"%PDF": "a PDF",
}


class Row(NamedTuple):
    line: int
    cells: Sequence[Cell]

    def cell(self, column: int) -> Cell:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")


@dataclass(frozen=True)
class Table:
    """`delimiter` is None for a workbook."""

    name: str
    header: Row
    rows: list[Row]
    delimiter: str | None

    def at(self, row: Row) -> str:
        return f"{self.name}, {'line' if self.delimiter else 'row'} {row.line}"

    def title(self, column: int) -> str:
        return one_line(text_of(self.header.cell(column)))

    def column(self, name: str) -> int:
        found = [at for at, cell in enumerate(self.header.cells) if fold(cell) == fold(name)]
        exact = [at for at in found if text_of(self.header.cells[at]) == name.strip()]
        if len(found) > 1 and len(exact) != 1:
            raise bad_table(
                f"{self.at(self.header)}: {len(found)} columns are named {name!r}.",
                "Rename all but one of them.",
            )
        return (exact or found)[0]


def bad_table(message: str, next: str) -> FindoutError:
    return FindoutError("bad_table", message, next)


def listed(cells: Sequence[Cell], most: int = 12) -> str:
    names = [repr(shorten(one_line(text_of(cell)), 40)) for cell in cells[:most]]
    return ", ".join(names) + (f" and {len(cells) - most:,} more" if len(cells) > most else "")


def read_table(
    path: Path,
    columns: Sequence[str],
    *,
    sheet: str | None = None,
    header_row: int | None = None,
    percent_signs: bool = False,
) -> Table:
    """The header is `header_row`, else the first row that holds all of `columns`."""
    content = _content(path)
    if content.startswith(b"PK"):
        sheets = _sheets(content, path.name, percent_signs=percent_signs)
        return _from_workbook(sheets, path.name, columns, sheet, header_row)
    if sheet is not None:
        raise bad_table(f"{path.name} is not a workbook, so it has no sheets.", "Remove `sheet`.")
    text = decode(content, path.name)
    likeliest = files.delimiter_of(text)
    for delimiter in dict.fromkeys((likeliest, *files.DELIMITERS)):
        header = _header_in(_first_rows(text, delimiter, header_row), columns, header_row)
        if header:
            rows = [Row(*row) for row in files.all_rows(text, delimiter, path.name)]
            return _checked(Table(path.name, header, _below(header, rows), delimiter))
    raise _no_header(path.name, _first_rows(text, likeliest, header_row), columns, header_row)


def tables_in(path: Path) -> list[Table]:
    """Each table in a file. With no column known, the header is the first of the fullest rows."""
    content = _content(path)
    grids: dict[str, list[Row]]
    delimiter = None
    if content.startswith(b"PK"):
        grids = {
            f"{path.name}, sheet {s!r}": rows for s, rows in _sheets(content, path.name).items()
        }
    else:
        text = decode(content, path.name)
        delimiter = files.delimiter_of(text)
        grids = {path.name: [Row(*row) for row in files.all_rows(text, delimiter, path.name)]}
    headers = {name: _fullest(rows) for name, rows in grids.items() if rows}
    return [Table(name, top, _below(top, grids[name]), delimiter) for name, top in headers.items()]


def _content(path: Path) -> bytes:
    if path.is_dir():
        raise bad_table(
            f"The data, {path.name}, is a folder.", "For a table design, name one file."
        )
    content = files.read_bytes(path)
    for magic, kind in _OTHER_FORMATS.items():
        if content.startswith(magic):
            raise bad_table(
                f"{path.name} is {kind}.", "Save it as CSV, or as xlsx with no password."
            )
    return content


def _first_rows(text: str, delimiter: str, header_row: int | None) -> list[Row]:
    rows: list[Row] = []
    with suppress(csv.Error):
        for row in islice(files.split(text, delimiter), header_row or _ROWS_SEARCHED):
            rows.append(Row(*row))
    return rows


def _sheets(content: bytes, name: str, *, percent_signs: bool = False) -> dict[str, list[Row]]:
    from findout.lab.table.workbook import sheets_of

    def cell(value: object) -> Cell:
        if isinstance(value, int | float) and not isinstance(value, bool):
            return float(value)
        return "" if value is None else str(value).strip()

    sheets = sheets_of(content, name, mark_unsaved=True, percent_signs=percent_signs)
    return {
        title: [Row(line, [cell(value) for value in row]) for line, row in enumerate(rows, 1)]
        for title, rows in sheets.items()
    }


def _from_workbook(
    sheets: dict[str, list[Row]],
    name: str,
    columns: Sequence[str],
    sheet: str | None,
    header_row: int | None,
) -> Table:
    titles = [title for title in sheets if sheet is None or fold(title) == fold(sheet)]
    if not titles:
        raise bad_table(f"{name} has no sheet {sheet!r}.", f"Name one of {listed(list(sheets))}.")
    headers = {
        title: header
        for title in titles
        if (
            header := _header_in(sheets[title][: header_row or _ROWS_SEARCHED], columns, header_row)
        )
    }
    if len(headers) > 1:
        raise bad_table(
            f"In {name}, the sheets {listed(list(headers))} all have these columns.",
            "Say which with `sheet`.",
        )
    if not headers:
        rows = [row for title in titles for row in sheets[title][: header_row or _ROWS_SEARCHED]]
        raise _no_header(name, rows, columns, header_row)
    title, header = headers.popitem()
    table = Table(f"{name}, sheet {title!r}", header, _below(header, sheets[title]), None)
    _require_saved_results(table, columns)
    return table


def _require_saved_results(table: Table, columns: Sequence[str]) -> None:
    from findout.lab.table.workbook import HOW_TO_SAVE, UNSAVED

    for name in columns:
        column = table.column(name)
        if row := next((row for row in table.rows if row.cell(column) == UNSAVED), None):
            message = f"{table.at(row)}: {name!r} is a formula with no saved result."
            raise bad_table(message, HOW_TO_SAVE)


def _absent(row: Row, columns: Sequence[str]) -> list[str]:
    names = set(map(fold, row.cells))
    return [name for name in columns if fold(name) not in names]


def _header_in(rows: list[Row], columns: Sequence[str], line: int | None) -> Row | None:
    return next((r for r in rows if line in (None, r.line) and not _absent(r, columns)), None)


def _fullest(rows: list[Row]) -> Row:
    def width(row: Row) -> int:
        """An unnamed first column, as pandas writes for its index, counts as named."""
        return row.filled + (row.filled > 1 and not text_of(row.cell(0)))

    return max(rows[:20], key=width)


def _below(header: Row, rows: list[Row]) -> list[Row]:
    return [row for row in rows if row.line > header.line and any(map(text_of, row.cells))]


def _no_header(
    name: str, rows: list[Row], columns: Sequence[str], line: int | None
) -> FindoutError:
    rows = [row for row in rows if row.filled and line in (None, row.line)]
    if not rows:
        where = f" in row {line}" if line else ""
        return bad_table(f"{name} holds nothing{where}.", "Check the file and `header_row`.")
    nearest = min([_fullest(rows), *rows], key=lambda row: len(_absent(row, columns)))
    names = [text_of(cell) for cell in nearest.cells if text_of(cell)]
    absent = _absent(nearest, columns)[0]
    return bad_table(
        f"{name} has no column {absent!r}{did_you_mean(absent, names)}.",
        f"Its row {nearest.line} holds {listed(names, 40)}.",
    )


def _checked(table: Table) -> Table:
    width = len(table.header.cells)
    for row in table.rows:
        if any(map(text_of, row.cells[width:])) and not text_of(row.cells[0]).startswith("#"):
            raise bad_table(
                f"{table.at(row)} has {len(row.cells)} cells, and the header has {width}.",
                f"Put quotation marks around a value that holds {table.delimiter!r}.",
            )
    return table
