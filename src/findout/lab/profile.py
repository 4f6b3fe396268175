"""A short description of the data, for whoever designs an experiment on it.

It shows each column alone and never one against another: a design that was chosen after seeing
the result would not be a test of it.
"""

from collections import Counter
from pathlib import Path

from findout.lab.table.cells import is_missing, plain_number, text_of
from findout.lab.table.files import COMPRESSORS
from findout.lab.table.reader import Table, listed, tables_in
from findout.lab.verdict import figure
from findout.store.errors import FindoutError
from findout.store.folders import files_below
from findout.store.text import count, encoding_of, shorten, visible

_TABLE_ENDINGS = (".csv", ".tsv", ".tab", ".xlsx")
_MOST_CHARACTERS = 6000
_MOST_COLUMNS = 60
_MOST_LEVELS = 12
_FILES_LISTED = 30


def profile(data: Path) -> str:
    if not data.is_dir():
        return shorten(_file(data), _MOST_CHARACTERS)
    files = files_below(data)
    lines = [f"A folder of {count(len(files), 'file')}."]
    lines += [
        f"- {p.relative_to(data)} ({p.stat().st_size:,} bytes)" for p in files[:_FILES_LISTED]
    ]
    return shorten("\n".join([*lines, *map(_file, files[:2])]), _MOST_CHARACTERS)


def is_table(path: Path) -> bool:
    unpacked = path.with_suffix("") if path.suffix in COMPRESSORS else path
    return unpacked.suffix.lower() in _TABLE_ENDINGS


def column_names(data: Path) -> list[str]:
    """Empty if it is no table, or has more columns than its profile shows."""
    try:
        tables = tables_in(data) if is_table(data) else []
    except FindoutError:  # the profile says why
        return []
    names = {table.title(at): None for table in tables for at in range(len(table.header.cells))}
    return [name for name in names if name] if len(names) <= _MOST_COLUMNS else []


def _file(path: Path) -> str:
    size = f"{path.stat().st_size:,} bytes"
    if is_table(path):
        try:
            return "\n".join(map(_table, tables_in(path))) or f"{path.name}: empty."
        except FindoutError as error:
            return f"{path.name} ({size}) could not be read as a table: {error.message}"
    with path.open("rb") as file:
        start = file.read(1200)
    encoding = encoding_of(start)
    if encoding is None:
        return f"{path.name}: a binary file of {size}."
    text = start.decode("utf-8" if encoding == "cp1252" else encoding, "replace")
    return f"{path.name}: text, {size}. It begins:\n{visible(text.replace(chr(13), ''))}"


def _table(table: Table) -> str:
    layout = f", separated by {table.delimiter!r}" if table.delimiter else ""
    lines = [
        f"{table.name}: a table of {count(len(table.rows), 'row')}{layout}, "
        f"with its header in row {table.header.line}. Columns:"
    ]
    for column in range(min(len(table.header.cells), _MOST_COLUMNS)):
        cells = Counter(row.cell(column) for row in table.rows)
        missing = sum(times for cell, times in cells.items() if is_missing(cell))
        levels = [cell for cell in cells if not is_missing(cell)]
        numbers = [number for number in map(plain_number, levels) if number is not None]
        if len(levels) > _MOST_LEVELS and len(numbers) == len(levels):
            kind = f"numbers from {figure(min(numbers))} to {figure(max(numbers))}"
        else:
            kind = f"values {listed(sorted(levels, key=text_of), _MOST_LEVELS)}"
        gaps = f", {missing:,} missing" if missing else ""
        lines.append(f"- {table.title(column)!r}: {kind} ({len(levels):,} distinct{gaps})")
    return "\n".join(lines)
