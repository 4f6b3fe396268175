"""What a cell means: a name however it is spelled, or a number however it is written."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from findout.lab.rules.base import is_usable

# Text, or a number that a workbook stored as one.
Cell = str | float

YES = frozenset({"1", "true", "t", "yes", "y", "wahr", "vrai", "verdadero", "ja", "oui"})
NO = frozenset({"0", "false", "f", "no", "n", "falsch", "faux", "falso", "nein", "non"})

_MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "null", "none", "<na>", "\\n", "missing"}
    | {"-", "--", "\u2013", "\u2014", ".", "?"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
)
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\u00ad"))
_SAME_MARK = str.maketrans("\u2212\u2013\u2018\u2019\u201c\u201d", "--''\"\"")
# The usual case, in which a point can only be a decimal point.
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,20}(?:\.(?:[0-9][1-9]|[1-9]0?|[0-9]{4,30}))?")
_WRITTEN_NUMBER = re.compile(
    r"(?P<sign>[-+]?) ?(?P<before>[$\u20ac\u00a3\u00a5\u20b9]|[a-z]{3} )? ?(?P<late_sign>-?)"
    r"(?P<digits>[.,]?\d[\d.,' ]*?)(?P<exponent>e[-+]?\d+)?(?P<trailing_sign>-?)"
    r" ?(?P<after>[%$\u20ac\u00a3\u00a5\u20b9]|[^\W\d_][^\s\d]{0,9})?"
)


def text_of(cell: Cell) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return cell.strip()


@lru_cache(maxsize=65536)
def fold(cell: Cell) -> str:
    """The same for two spellings of one name."""
    if isinstance(cell, str) and cell.isascii() and cell.isalnum():
        return cell.lower()
    text = unicodedata.normalize("NFKC", text_of(cell)).translate(_INVISIBLE).translate(_SAME_MARK)
    text = " ".join(text.casefold().split())
    # Spreadsheets mark a cell as text in these two ways.
    text = text[2:-1] if re.fullmatch(r'=".*"', text) else re.sub(r"^'(?=[-\d])", "", text)
    text = re.sub(r"(?<=[^\W\d]{2})\.$", "", text)
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", text)


def is_missing(cell: Cell) -> bool:
    return fold(cell) in _MISSING


@dataclass(frozen=True)
class Readings:
    """A number under each decimal mark that can read it, and its unit, if it has one."""

    by_mark: dict[str, float]
    unit: str = ""


@lru_cache(maxsize=65536)
def readings_of(cell: Cell) -> Readings:
    if isinstance(cell, float):
        return Readings({".": cell, ",": cell} if is_usable(cell) else {})
    if _PLAIN_NUMBER.fullmatch(cell):
        return Readings(dict.fromkeys("." if "." in cell else ".,", float(cell)))
    text = fold(cell)
    in_parentheses = text.startswith("(") and text.endswith(")")
    match = _WRITTEN_NUMBER.fullmatch(text[1:-1] if in_parentheses else text)
    if not match:
        return Readings({})
    signs = match["sign"] + match["late_sign"] + match["trailing_sign"] + "-" * in_parentheses
    unit = ((match["before"] or "") + (match["after"] or "")).strip()
    by_mark = {}
    for mark, separator in (".,", ",."):
        whole, _, fraction = match["digits"].partition(mark)
        grouped = rf"[1-9]\d{{0,2}}(?:[{separator}' ]\d\d)*(?:[{separator}' ]\d{{3}})+"
        if (
            len(signs) <= 1
            and re.fullmatch(rf"\d*|{grouped}", whole)
            and not re.search(r"\D", fraction)
        ):
            digits = re.sub(r"\D", "", whole)
            value = float(f"{signs}{digits or 0}.{fraction}{match['exponent'] or ''}")
            if is_usable(value):
                by_mark[mark] = value / 100 if unit == "%" else value
    return Readings(by_mark, unit)


def plain_number(cell: Cell) -> float | None:
    """A best reading, for hints only. `numbers.py` does not guess."""
    return next(iter(readings_of(cell).by_mark.values()), None)
