"""Markdown tables, as people type them and as findout writes them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from findout.store import markdown

_RULE = re.compile(r":?[-\u2013\u2014]+:?")
# An example or a table that was commented out is not the table.
_SET_ASIDE = re.compile(r"(?ms)^(```|~~~).*?^\1|^[ \t]*<!--.*?-->")


@dataclass(frozen=True)
class Table:
    start: int
    end: int
    rows: list[list[str]]


def tables_in(text: str) -> list[Table]:
    text = markdown.blanked(text, _SET_ASIDE)
    found: list[Table] = []
    for match in re.finditer(r"(?m)(?:^[^\n|]*\|.*\n?)+", text):
        rows = [_cells(line) for line in match[0].rstrip("\n").split("\n")]
        filled = [row for row in rows if not all(_RULE.fullmatch(c) for c in row if c)]
        # Rows after a blank line or a comment, with no header of their own, go on the table.
        has_header = len(rows) > 1 and rows[1] not in filled and any(rows[1])
        if found and not has_header and not text[found[-1].end : match.start()].strip():
            found[-1] = Table(found[-1].start, match.end(), found[-1].rows + filled)
        else:
            found.append(Table(match.start(), match.end(), filled))
    return found


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    names = list(header)
    return "\n".join((_line(names), "|" + "---|" * len(names), *map(_line, rows)))


def plain(cell: str) -> str:
    """Without emphasis around the whole of it."""
    match = re.fullmatch(r"(\*\*|\*|`)([^*`]+)\1", cell)
    return match[2].strip() if match else cell


def number(value: float | Decimal) -> str:
    """With no exponent and no trailing zeros: 8, 7.5."""
    return f"{Decimal(str(value)).normalize() + 0:f}"


def _line(cells: Iterable[str]) -> str:
    return markdown.row(" ".join(cell.split()).replace("|", "\\|") for cell in cells)


def _cells(line: str) -> list[str]:
    return [" ".join(cell.replace("\\|", "|").split()) for cell in markdown.cells(line)]
