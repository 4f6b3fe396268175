"""Numbers with their scale and unit, so that "1.2 million" is found in "1,200,000".

Looser than `library/quotes/numbers.py`: a report may round its source, and a claim may not.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from findout.store.numerals import CARDINALS, POWERS_OF_TEN, UNITS

_SCALES = POWERS_OF_TEN | {"k": 3, "m": 6, "mn": 6, "b": 9, "bn": 9, "t": 12, "tn": 12}
_AFTER = (
    rf"(?:[ -]?(?P<scale>{'|'.join(POWERS_OF_TEN)}|[mbt]n)\b|(?P<letter>[kmbt])\b)?"
    r"(?P<percent> ?(?:%|per ?cent|pct\b))?"
)
_DIGITS = re.compile(
    r"(?P<sign>(?<![\w.%)\u2212-])[-\u2212])?"
    r"(?P<digits>\d{1,3}(?:[,\u202f\u2009]\d{3}){1,6}(?!\d)(?:\.\d{1,20})?|\d{1,30}(?:[.\u00b7]\d{1,20})*"
    rf"|(?<![\w.])\.\d{{1,20}}){_AFTER}",
    re.I,
)
# 3,2 and 1.200.000 and 1 200, which only a source is allowed to mean.
_CONTINENTAL = re.compile(
    r"(?<![\d.,])(?P<digits>\d{1,3}(?:[. \u00a0]\d{3}){1,6}(?:,\d{1,9})?|\d{1,9},\d\d?)(?!\d)"
    + _AFTER,
    re.I,
)
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_WORDS = {
    **CARDINALS,
    **{word: at for at, word in enumerate(_ORDINALS.split(), 1)},
    "twice": 2,
    "dozen": 12,
}
_SPELLED = re.compile(
    rf"\b(?P<word>{'|'.join(_WORDS)}|a(?= (?:hundred|thousand|[mb]illion)))"
    rf"(?:(?<=ty)[- ](?P<units>{UNITS}))?\b{_AFTER}",
    re.I,
)
_RANGE = re.compile(r" ?(?:-|\u2013|to|and) ?[$\u20ac\u00a3]?")
# Part of a name, or a pointer to a part of the report or the source.
_NOT_A_FIGURE = re.compile(
    r"(?:[A-Za-z_#]|[A-Z]\w*-|\b(?i:fig(?:ure|\.)?|table|section|chapter|step|option|pp?\.|page"
    r"|appendix|footnote|part) ?|\u00a7 ?)\Z"
)
_HEDGE = re.compile(
    r"(?:\b(?:about|around|roughly|approximately|approx\.|nearly|almost|some|over|under|than|least"
    r"|close to)|[~\u2248]) ?[$\u20ac\u00a3]?\Z",
    re.I,
)


@dataclass(frozen=True)
class Figure:
    """`digits` is a string for such as 3.11.4. `scale` is a power of ten; `maybe_scale` is one
    that a letter may stand for, since 5m is also a length."""

    start: int
    end: int
    written: str
    digits: Decimal | str
    scale: int = 0
    maybe_scale: int = 0
    is_percent: bool = False
    is_rough: bool = False

    @property
    def values(self) -> set[Decimal]:
        if isinstance(self.digits, str):
            return set()
        return {self.digits.scaleb(scale) for scale in (self.scale, self.maybe_scale or self.scale)}

    @property
    def is_distinctive(self) -> bool:
        """Any long text holds most numbers of one or two digits, by chance."""
        return len(re.sub(r"\D", "", str(self.digits)).strip("0")) > 2 or bool(
            re.fullmatch(r"(19|20)\d\d", self.written)
        )

    def is_stated_by(self, other: "Figure") -> bool:
        """A sign may be dropped, since "fell by 3" restates -3. A rough figure may be rounded."""
        if isinstance(self.digits, str) or isinstance(other.digits, str):
            return f"{other.digits}.".startswith(f"{self.digits}.")
        theirs = {*other.values, *map(abs, other.values)}
        if self.values & theirs:
            return True
        return (
            self.is_rough
            and self.is_percent == other.is_percent
            and any(
                abs(ours - value) <= min(abs(ours) / 20, _last_place(ours) / 2)
                for ours in self.values
                for value in theirs
            )
        )


def figures_claimed(text: str) -> list[Figure]:
    """Not small numbers in words, with which a report counts its own points."""
    spelled = (
        each
        for each in _spelled(text)
        if each.is_percent or each.scale or (max(each.values) > 12 and each.written.isascii())
    )
    found = {}
    for each in sorted((*_ranged(_in_digits(text), text), *spelled), key=lambda each: each.start):
        before = text[max(0, each.start - 20) : each.start]
        is_list_number = before[-1:] == "(" and re.match(r"\d\) \w", text[each.start :][:4])
        is_id = re.fullmatch(r"0\d{2,}", each.written)
        if not (_NOT_A_FIGURE.search(before) or is_list_number or is_id):
            found[each.written] = replace(each, is_rough=bool(_HEDGE.search(before)))
    return list(found.values())


def figures_stated(text: str) -> list[Figure]:
    """Every way in which a source's numbers can be read."""
    found = list(_in_digits(text))
    continental = (
        _figure(match, Decimal(re.sub(r"[. \u00a0]", "", match["digits"]).replace(",", ".")))
        for match in _CONTINENTAL.finditer(text)
    )
    dates = (
        replace(each, digits=Decimal(part))
        for each in found
        if re.fullmatch(r"\d{4}\.\d\d?\.\d\d?|\d\d?\.\d\d?\.\d{4}", each.written)
        for part in each.written.split(".")
    )
    return [*_ranged(found, text), *found, *_spelled(text), *continental, *dates]


def _in_digits(text: str) -> Iterator[Figure]:
    for match in _DIGITS.finditer(text):
        digits = re.sub(r"[,\u202f\u2009]", "", match["digits"]).replace("\u00b7", ".")
        sign = "-" if match["sign"] else ""
        yield _figure(match, digits if digits.count(".") > 1 else Decimal(sign + digits))


def _spelled(text: str) -> Iterator[Figure]:
    for match in _SPELLED.finditer(text):
        units = _WORDS.get((match["units"] or "").lower(), 0)
        yield _figure(match, Decimal(_WORDS.get(match["word"].lower(), 1) + units))


def _ranged(figures: Iterable[Figure], text: str) -> Iterator[Figure]:
    """In "5 to 7 million", the 5 is millions too."""
    listed = list(figures)
    for each, after in zip(listed, [*listed[1:], None], strict=False):
        is_bare = each.written[-1].isdigit() and not re.fullmatch(r"(19|20)\d\d", each.written)
        if after and is_bare and _RANGE.fullmatch(text, each.end, after.start):
            each = replace(
                each, maybe_scale=after.scale or after.maybe_scale, is_percent=after.is_percent
            )
        yield each


def _figure(match: re.Match[str], digits: Decimal | str) -> Figure:
    scale, letter = (_SCALES.get((match[name] or "").lower(), 0) for name in ("scale", "letter"))
    return Figure(*match.span(), match[0], digits, scale, letter, bool(match["percent"]))


def _last_place(value: Decimal) -> Decimal:
    return Decimal(1).scaleb(int(value.normalize().as_tuple().exponent))
