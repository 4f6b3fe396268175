"""The cells of an xlsx workbook."""

import io
import warnings
import zipfile
from datetime import datetime, time
from typing import Any

import openpyxl

from findout.lab.table.files import MOST_BYTES, too_large
from findout.store.errors import FindoutError


def sheets_of(content: bytes, name: str) -> dict[str, list[list[Any]]]:
    """Formulas give their saved results, and a merged cell's value stands in each of its rows."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked <= MOST_BYTES:
            with warnings.catch_warnings(action="ignore"):  # about styles and extensions
                book = openpyxl.load_workbook(io.BytesIO(content), data_only=True)
    except Exception as error:  # openpyxl raises whatever its parsers raise
        raise FindoutError(
            "bad_data",
            f"{name} is not a readable xlsx workbook: {error}.",
            "Open it in a spreadsheet program, and save it as xlsx or CSV.",
        ) from None
    if unpacked > MOST_BYTES:
        raise too_large(name)
    return {sheet.title: _rows(sheet) for sheet in book.worksheets}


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
        rows[row - 1] += [None] * (column - 1 - len(rows[row - 1])) + [value]
    return rows
