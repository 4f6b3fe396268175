"""A data file's bytes, and the rows of delimited text."""

import bz2
import csv
import gzip
import io
import lzma
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from types import ModuleType

from findout.store.errors import FindoutError
from findout.store.text import read_just_past

MOST_BYTES = 200_000_000
COMPRESSORS: dict[str, ModuleType] = {".gz": gzip, ".bz2": bz2, ".xz": lzma}
DELIMITERS = ("\t", ";", ",", "|", " ")

_MAGIC = {b"\x1f\x8b": gzip, b"BZh91AY": bz2, b"\xfd7zXZ": lzma}
_DELIMITER_HINT = re.compile(r'"?sep=(.)"?\r?\n')

csv.field_size_limit(max(csv.field_size_limit(), 10_000_000))


def read_bytes(path: Path) -> bytes:
    """Decompressed, by what the file holds: browsers often unpack a download and keep its name."""
    if path.stat().st_size > MOST_BYTES:
        raise too_large(path.name)
    with path.open("rb") as file:
        start = file.read(8)
        file.seek(0)
        compressor = next((m for magic, m in _MAGIC.items() if start.startswith(magic)), None)
        try:
            content = read_just_past(compressor.open(file) if compressor else file, MOST_BYTES)
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            raise FindoutError(
                "bad_data", f"{path.name} is cut short or damaged: {error}.", "Copy it again."
            ) from None
    if len(content) > MOST_BYTES:
        raise too_large(path.name)
    return content


def too_large(name: str) -> FindoutError:
    return FindoutError(
        "too_large",
        f"{name} is over the limit of {MOST_BYTES // 10**6} MB, uncompressed.",
        "Keep only the columns that you need, or analyse it with a script.",
    )


def delimiter_of(text: str) -> str:
    """The delimiter that splits the most of the first lines into equally many cells."""
    if hint := _DELIMITER_HINT.match(text):
        return hint[1]

    def regularity(delimiter: str) -> int:
        widths: Counter[int] = Counter()
        with suppress(csv.Error):
            widths.update(len(row) for _, row in islice(split(text[:100_000], delimiter), 50))
        return max((rows for width, rows in widths.items() if width > 1), default=0)

    best = max(DELIMITERS[:-1], key=regularity)
    return best if regularity(best) else ","


def split(text: str, delimiter: str, *, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the line on which it starts."""
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict
    )
    line = 1
    for row in reader:
        yield line, [cell.strip() for cell in row]
        line = reader.line_num + 1


def all_rows(text: str, delimiter: str, name: str) -> list[tuple[int, list[str]]]:
    with suppress(csv.Error):
        return list(split(text, delimiter, strict=True))
    # Untidy quoting is forgiven, unless a stray quote has swallowed the lines after it.
    rows: list[tuple[int, list[str]]] = []
    try:
        for line, row in split(text, delimiter):
            rows.append((line, row))
            if any(cell.count("\n") and cell.count(delimiter) >= len(row) - 1 for cell in row):
                break
        else:
            return rows
    except csv.Error:
        line = rows[-1][0] + 1 if rows else 1
    raise FindoutError(
        "bad_data",
        f"{name}, line {line}: a quotation mark is opened and not closed.",
        'Close it, or write a quotation mark inside a cell as "".',
    )
