"""The cells of an xlsx workbook."""

import io
import re
import warnings
import zipfile
from datetime import datetime, time
from typing import Any

import openpyxl
from openpyxl.worksheet.cell_range import CellRange

from findout.lab.table.files import MOST_BYTES, too_large
from findout.store.errors import FindoutError

MOST_CELLS = 20_000_000
MOST_MERGED_CELLS = 2_000_000
UNSAVED = "(a formula with no saved result)"
HOW_TO_SAVE = "Open it in a spreadsheet program, recalculate it and save it, or export it as CSV."

_MERGED = re.compile(rb"mergeCell\s+ref=[\"']([\w:$]+)")
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')  # in a number's format, where a % does not scale it
# How Excel saves a control character, such as a carriage return. openpyxl leaves it so.
_ESCAPED = re.compile("_x00(0[9AD])_", re.IGNORECASE)
_TO_BE_CALCULATED = re.compile(rb'fullCalcOnLoad="(?:1|true)"')


def sheets_of(
    content: bytes, name: str, *, mark_unsaved: bool = False, percent_signs: bool = False
) -> dict[str, list[list[Any]]]:
    """Formulas give their saved results, and a merged cell's value stands in each of its rows."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
            if unpacked > MOST_BYTES:
                raise too_large(name)
            if _merged_cells(archive) > MOST_MERGED_CELLS:
                raise _too_many(name, f"{MOST_MERGED_CELLS:,} merged cells")
            book = _load(content, data_only=True)
            if mark_unsaved:
                _mark_unsaved(book, archive, content)
    except FindoutError:
        raise
    except Exception as error:  # openpyxl raises whatever its parsers raise
        raise FindoutError(
            "bad_data",
            f"{name} is not a readable xlsx workbook: {error}.",
            "Open it in a spreadsheet program, and save it as xlsx or CSV.",
        ) from None
    if not book.worksheets:  # openpyxl finds none in the strict format, and does not say so
        raise FindoutError(
            "bad_data",
            f"{name} has no worksheet, or is saved as Strict Open XML.",
            'Save it as "Excel Workbook", or as CSV.',
        )
    if sum(map(_spanned_cells, book.worksheets)) > MOST_CELLS:
        raise _too_many(name, f"{MOST_CELLS:,} cells, with the empty ones before a row's last")
    if percent_signs:
        _write_percentages(book)
    return {sheet.title: _rows(sheet) for sheet in book.worksheets}


def _merged_cells(archive: zipfile.ZipFile) -> int:
    """openpyxl makes an object of each, though a few bytes can merge a whole sheet."""
    sheets = (archive.read(name) for name in archive.namelist() if "worksheets/" in name)
    ranges = (CellRange(ref.decode()).size for sheet in sheets for ref in _MERGED.findall(sheet))
    return sum(size["rows"] * size["columns"] for size in ranges)


def _spanned_cells(sheet: Any) -> int:
    last: dict[int, int] = {}
    for (row, column), cell in sheet._cells.items():
        if cell.value is not None:
            last[row] = max(column, last.get(row, 0))
    return max(last, default=0) + sum(last.values())


def _too_many(name: str, limit: str) -> FindoutError:
    return FindoutError(
        "too_large", f"{name} is over the limit of {limit}.", "Copy the table into a new workbook."
    )


def _load(content: bytes, *, data_only: bool) -> Any:
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions
        return openpyxl.load_workbook(io.BytesIO(content), data_only=data_only)


def _mark_unsaved(book: Any, archive: zipfile.ZipFile, content: bytes) -> None:
    """A library that writes formulas does not calculate them: openpyxl saves no result, and
    XlsxWriter saves 0 and asks for a calculation when the file is opened."""
    parts = [name for name in archive.namelist() if name.endswith(".xml")]
    if not any(_FORMULA.search(archive.read(name)) for name in parts if "worksheets/" in name):
        return
    doubts_zero = any(
        _TO_BE_CALCULATED.search(archive.read(name)) for name in parts if "workbook" in name
    )
    for sheet, written in zip(
        book.worksheets, _load(content, data_only=False).worksheets, strict=True
    ):
        for at, formula in written._cells.items():
            cell = sheet._cells[at]
            # A result of "" has no value either, but it is typed as text.
            is_blank = cell.data_type == "n" and (
                cell.value is None or (doubts_zero and cell.value == 0)
            )
            if formula.data_type == "f" and is_blank:
                cell.value = UNSAVED


def _write_percentages(book: Any) -> None:
    """People see 12.5%, and quote that, where the file holds 0.125."""
    for cell in (cell for sheet in book.worksheets for cell in sheet._cells.values()):
        if type(cell.value) in (int, float) and "%" in _LITERAL.sub("", cell.number_format):
            cell.value = f"{cell.value * 100:.13g}%"


def _rows(sheet: Any) -> list[list[Any]]:
    # One formatted cell in a far corner makes iter_rows walk billions of empty ones.
    filled = {at: cell.value for at, cell in sheet._cells.items() if cell.value is not None}
    last_row = max((row for row, _ in filled), default=0)
    for merged in sheet.merged_cells.ranges:
        if (value := filled.get((merged.min_row, merged.min_col))) is not None:
            for row in range(merged.min_row, min(merged.max_row, last_row) + 1):
                filled[row, merged.min_col] = value
    rows: list[list[Any]] = [[] for _ in range(last_row)]
    for (row, column), value in sorted(filled.items()):
        if isinstance(value, datetime) and value.time() == time():
            value = value.date()
        elif isinstance(value, str) and "_x" in value:
            value = _ESCAPED.sub(lambda found: chr(int(found[1], 16)), value)
        rows[row - 1] += [None] * (column - 1 - len(rows[row - 1])) + [value]
    return rows
