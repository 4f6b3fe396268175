"""Changed copies of the data that still parse, for the input control."""

import csv
import io
import json
import random
import re
import string
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar

from findout.lab.table.files import COMPRESSORS, MOST_BYTES, delimiter_of, read_bytes
from findout.store.errors import FindoutError
from findout.store.folders import files_below
from findout.store.text import encoding_of

ProbeKind = Literal["resampled", "tiny"]
Item = TypeVar("Item")

_SHARE_KEPT = 0.7
_TINY = 3
_MOST_CODES = 10
_NUMBER = re.compile(r"-?\d{1,15}(?:([.,])(\d{1,17}))?")
_TABLE_ENDINGS = (".csv", ".tsv", ".tab")


@dataclass(frozen=True)
class Probe:
    """`partial`: some files are as they were. `obstacle`: why none could be changed."""

    path: Path
    partial: bool = False
    obstacle: str | None = None


def make_probe(data: Path, kind: ProbeKind, folder: Path) -> Probe:
    target = folder / kind / data.name
    files = files_below(data)
    if sum(path.stat().st_size for path in files) > MOST_BYTES:
        return Probe(target, obstacle=f"the data is over {MOST_BYTES // 10**6} MB")
    changed = 0
    for path in files:
        copy = target / path.relative_to(data)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.unlink(missing_ok=True)
        if (content := _Changer(kind).file(path)) is None:
            copy.symlink_to(path)
        else:
            copy.write_bytes(content)
            changed += 1
    if not changed:
        return Probe(target, obstacle="findout cannot make a changed copy of this kind of data")
    return Probe(target, partial=changed < len(files))


class _Changer:
    def __init__(self, kind: ProbeKind) -> None:
        self._kind = kind
        self._random = random.Random(kind)
        letters = "".join(self._random.sample(string.ascii_lowercase, 26))
        self._letters = str.maketrans(string.ascii_letters, letters + letters.upper())

    def file(self, path: Path) -> bytes | None:
        try:
            content = read_bytes(path)
        except FindoutError:
            return None
        compressor = COMPRESSORS.get(path.suffix.lower())
        ending = (path.with_suffix("") if compressor else path).suffix.lower()
        try:
            changed = self._workbook(content) if ending == ".xlsx" else self._text(content, ending)
        except (FindoutError, ValueError, RecursionError, csv.Error):
            return None
        if changed is None or changed == content:
            return None
        return bytes(compressor.compress(changed)) if compressor else changed

    def _text(self, content: bytes, ending: str) -> bytes | None:
        encoding = encoding_of(content)
        if encoding is None or content.startswith(b"%PDF"):
            return None
        text = content.decode(encoding)
        lines = [line for line in text.split("\n") if line.strip()]
        if ending == ".json":
            text = json.dumps(self._json(json.loads(text)))
        elif ending in (".jsonl", ".ndjson"):
            text = "".join(
                json.dumps(self._json(json.loads(line), resample=False)) + "\n"
                for line in self._some(lines)
            )
        elif ending in _TABLE_ENDINGS or _looks_like_a_table(lines):
            text = self._table(text)
        else:
            text = "".join(self._line(line) + "\n" for line in self._some(lines))
        return text.encode(encoding)

    def _some(self, items: list[Item]) -> list[Item]:
        """Without replacement and in order, so that ids stay unique and dates sorted."""
        size = _TINY if self._kind == "tiny" else round(len(items) * _SHARE_KEPT)
        size = min(size, max(len(items) - 1, 1), len(items))
        return [items[at] for at in sorted(self._random.sample(range(len(items)), size))]

    def _scaled(self, number: float) -> float:
        scaled = number * self._random.uniform(1.2, 1.5)
        return round(scaled) if isinstance(number, int) else scaled

    def _scaled_text(self, match: re.Match[str]) -> str:
        if not match[1]:
            return str(self._scaled(int(match[0])))
        scaled = self._scaled(float(match[0].replace(",", ".")))
        return f"{scaled:.{len(match[2])}f}".replace(".", match[1])

    def _line(self, line: str) -> str:
        if re.fullmatch(r"[-+\d\s.,;eE]*", line):
            return re.sub(
                r"(?<![eE\d])(?<![eE][-+])-?\d{1,15}(?:(\.)(\d+))?", self._scaled_text, line
            )
        return line.translate(self._letters)

    def _json(self, value: Any, *, resample: bool = True) -> Any:
        """Only the outermost lists lose items: those inside may be vectors of a fixed length."""
        if isinstance(value, list):
            items = self._some(value) if resample and len(value) > _TINY else value
            return [self._json(item, resample=False) for item in items]
        if isinstance(value, dict):
            return {key: self._json(item, resample=resample) for key, item in value.items()}
        if isinstance(value, str) and " " in value.strip() and not value[0].isdigit():
            return value.translate(self._letters)
        is_measurement = isinstance(value, float) or (
            type(value) is int and abs(value) > _MOST_CODES
        )
        return self._scaled(value) if is_measurement else value

    def _table(self, text: str) -> str:
        delimiter = delimiter_of(text)
        rows = [
            row for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter) if row
        ]
        out = io.StringIO()
        csv.writer(out, delimiter=delimiter, lineterminator="\n").writerows(self._rows(rows))
        return out.getvalue()

    def _rows(self, rows: list[list[Any]]) -> list[list[Any]]:
        """Keeps the header, and leaves alone columns of a few whole numbers, which name groups."""
        filled = [sum(cell not in (None, "") for cell in row) for row in rows[:20]]
        start = filled.index(max(filled)) + 1 if rows else 0
        body = rows[start:]
        width = max(map(len, body), default=0)
        codes = [_are_codes([row[at] for row in body if at < len(row)]) for at in range(width)]
        changed = [
            [cell if codes[at] else self._cell(cell) for at, cell in enumerate(row)]
            for row in self._some(body)
        ]
        return rows[:start] + changed

    def _cell(self, cell: Any) -> Any:
        if isinstance(cell, str):
            match = _NUMBER.fullmatch(cell.strip())
            return self._scaled_text(match) if match else cell
        return self._scaled(cell) if type(cell) in (int, float) else cell

    def _workbook(self, content: bytes) -> bytes:
        from openpyxl import Workbook

        from findout.lab.table.workbook import sheets_of

        book = Workbook(write_only=True)
        for name, rows in sheets_of(content, "the data").items():
            sheet = book.create_sheet(name)
            for row in self._rows(rows):
                sheet.append(row)
        out = io.BytesIO()
        book.save(out)
        return out.getvalue()


def _are_codes(cells: list[Any]) -> bool:
    distinct = {str(cell) for cell in cells}
    repeated = len(distinct) <= min(_MOST_CODES, len(cells) // 2)
    return repeated and not any(re.search(r"\d[.,]\d", cell) for cell in distinct)


def _looks_like_a_table(lines: list[str]) -> bool:
    return len(lines) > 2 and any(
        len(counts := {line.count(mark) for line in lines[:50]}) == 1 and 0 not in counts
        for mark in ",;\t"
    )
