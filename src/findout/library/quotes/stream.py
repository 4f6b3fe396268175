"""Text reduced to what carries meaning: letters, digits, decimal marks, signs and comparators."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from dataclasses import dataclass

_DASHES = "-\u2010\u2011\u2012\u2013\u2014\u2015\ufe63\uff0d"
_SUPERSCRIPTS = "\u2070\u00b9\u00b2\u00b3\u2074-\u2079"
_TOKEN = re.compile(
    rf"(?P<layout>^[ \t]*(?:>[ \t]?)+(?![ \t]*[=.]?\d)|^[ \t]*[-+*][ \t]+"
    rf"|^(?:[ \t]*\t)?[-=|:+ ]{{3,}}+$)"
    rf"|(?P<raised>\u207b?[{_SUPERSCRIPTS}]+)|(?P<digits>\d+)|(?P<word>[^\W\d_{_SUPERSCRIPTS}]+)|(?P<mark><=|>=|!=|\+/-|\S)",
    re.M,
)
_SAME_SYMBOL = {
    **dict.fromkeys(("<=", "\u2266", "\u2a7d"), "\u2264"),
    **dict.fromkeys((">=", "\u2267", "\u2a7e"), "\u2265"),
    "!=": "\u2260",
    "+/-": "\u00b1",
    "\u223c": "~",
    "\u2212": "-",
    "\u02da": "\u00b0",
    "\u00ba": "\u00b0",
}
_ORNAMENTS = "|\u00a9\u00ae\u2122\u25a0\u25aa\u25cf\u25e6\u25b6\u25ba\ufffd"
_BETWEEN_DIGITS = ".,:/*^\u00b7"


@dataclass(frozen=True)
class Stream:
    """Each piece of `reduced` starts at `places[n]`, and came from `spans[n]` of the text."""

    text: str
    reduced: str
    places: list[int]
    spans: list[tuple[int, int]]

    def place_of(self, offset: int) -> int:
        """Where the first piece at or after that offset starts."""
        at = bisect_left(self.spans, (offset, 0))
        return self.places[at] if at < len(self.places) else len(self.reduced)

    def offset_of(self, place: int, *, is_end: bool = False) -> int:
        at = bisect_right(self.places, place - is_end) - 1
        start, end = self.spans[at]
        piece_end = self.places[at + 1] if at + 1 < len(self.places) else len(self.reduced)
        return end if place == piece_end else min(end, start + place - self.places[at])


def reduce(text: str, *, is_markdown: bool = False) -> Stream:
    pieces: list[str] = []
    places: list[int] = []
    spans: list[tuple[int, int]] = []
    length = 0
    for match in _TOKEN.finditer(text):
        start, end = match.span()
        if match.lastgroup == "word":
            piece = _letters(match[0])
        elif match.lastgroup == "raised":
            exponent = unicodedata.normalize("NFKC", match[0]).replace("\u2212", "-")
            piece = "^" * text[start - 1 : start].isdigit() + exponent
        elif match.lastgroup == "digits":
            piece = unicodedata.normalize("NFKC", match[0])
            if pieces and pieces[-1][-1].isdigit():  # 1 and 2 are not 12
                pieces.append(" ")
                places.append(length)
                spans.append((start - 1, start - 1))
                length += 1
        elif match.lastgroup == "mark":
            piece = _mark(match[0], text[max(0, start - 4) : start], text[end : end + 5])
        else:
            # At the start of a wrapped line in a PDF, these are a comparator or a sign.
            piece = "" if is_markdown else _leading_mark(match[0].strip(), text, start, end)
        if piece:
            pieces.append(piece)
            places.append(length)
            spans.append((start, end))
            length += len(piece)
    return Stream(text, "".join(pieces), places, spans)


def _letters(word: str) -> str:
    """Accents are kept, apart from their letter, as PDFs often have them."""
    if word.isascii():
        return word.lower()
    word = word.replace("\u00ba", "\u00b0").replace("\u0131", "i")
    return "".join(
        each
        for each in unicodedata.normalize("NFKD", word.casefold())
        if unicodedata.category(each) != "Lm" or each > "\u0400"
    )


def _leading_mark(mark: str, text: str, start: int, end: int) -> str:
    return (
        _mark(mark, text[max(0, start - 4) : start], " " + text[end : end + 4])
        if len(mark) == 1
        else ""
    )


def _mark(mark: str, before: str, after: str) -> str:
    if mark in _DASHES:
        return "-" if _is_sign_or_range(mark, before, after) else ""
    if mark == "\u25e6" and before[-1:].isdigit():  # TeX's degree sign, and otherwise a bullet
        return "\u00b0"
    if mark in "?\uff1f":
        return "?"
    if mark == "," and re.search(r"\bnot?\Z", before, re.I):  # "No, patients died"
        return mark
    if mark == "^" and before[-1:].isdigit() and re.match(r"[-\u2212]?\d", after):
        return mark
    if mark in _BETWEEN_DIGITS:
        if mark == ",":  # [1], [2] is [1, 2]
            before, after = before.removesuffix("]"), re.sub(r"^(\s?)\[", r"\1", after)
        if before[-1:].isdigit() and after[:1].isdigit():
            return "." if mark == "\u00b7" else mark
        if (
            mark == "."
            and after[:1].isdigit()
            and not re.search(r"[\w.)\]\"'\u201d\u2019%]\Z", before)
        ):
            return mark  # as in p < .05
        is_spaced = before.rstrip()[-1:].isdigit() and after.lstrip()[:1].isdigit()
        return (
            mark
            if is_spaced and (mark in "/:" or (mark == "," and not re.match(r"\s+\d{3}", after)))
            else ""
        )
    mark = _SAME_SYMBOL.get(mark, mark)
    category = unicodedata.category(mark)
    is_symbol = category in ("Sm", "Sc", "So", "Mn", "Mc") or mark in "-%\u2030"
    return (
        unicodedata.normalize("NFKC", mark).lower() if is_symbol and mark not in _ORNAMENTS else ""
    )


def _is_sign_or_range(dash: str, before: str, after: str) -> bool:
    """As in -5, 10-20, 1e-5, -x and HER2-; not as in COVID-19, or a dash between words."""
    if re.match(r"[.$\u20ac\u00a3]?\d", after):
        return not before[-1:].isalpha() or bool(re.search(r"\d[eE]\Z", before))
    if re.match(r"\s+\.?\d", after):
        return not before[-1:].isalpha()
    leads = before[-1:] in " (=" and after[:1].isalpha()
    trails = bool(re.search(r"[\dA-Z][A-Z\d]\Z", before)) and after[:1] in " ,)"
    return dash == "-" and (leads or trails)
