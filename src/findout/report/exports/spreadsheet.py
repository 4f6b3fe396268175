"""CSV that a spreadsheet opens without running anything in it."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence

from findout.store.text import visible

# A spreadsheet that splits on semicolons or tabs, as many locales do, starts cells after those too.
_FORMULA_START = re.compile(
    r"""^(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])|(?<=[;\t\n])(?="*(?:=|[+\-@]\S))"""
)


def csv_text(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns)
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        value = ", ".join(map(str, value))
    return _FORMULA_START.sub("'", visible(value)) if isinstance(value, str) else value
