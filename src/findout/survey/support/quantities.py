"""Numbers, sums of money and proportions that a statement has and its quotes lack."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from findout.library.quotes.numbers import numbers_in, unsupported_figures
from findout.library.snapshots import Source
from findout.library.terms import content_terms, terms_of
from findout.store.numerals import POWERS_OF_TEN, SPELLED

_PERCENT = re.compile(r"[%\uff05\u066a]|per ?cent|pct|prozent|por ciento|pour cent|百分", re.I)
_CURRENCIES = tuple(
    rf"{signs}|(?<![a-z])(?:{words})(?![a-z])"
    for signs, words in (
        (r"\$|美元|ドル", "USD|dollars?|d[oó]lar(?:es)?"),
        ("€|欧元|ユーロ", "EUR|euros?"),
        ("£|英镑", "GBP|pounds?|lbs?|sterling"),
        ("¥|円|(?<![美欧])元", "JPY|CNY|RMB|yen|yuan"),
        ("₹", "INR|Rs|rupees?"),
        ("₣", "CHF|francs?"),
        ("₽", "ro?ubles?"),
        ("₩", "KRW"),
        ("₿", "BTC|bitcoins?"),
    )
)
_CURRENCY = "|".join(_CURRENCIES)
_AMOUNT = re.compile(
    rf"(?P<before>{_CURRENCY})? ?(?P<number>\d+(?:[.,]\d+)*|\b(?:{SPELLED})\b)"
    r"(?:[ -]?(?P<scale>thousand|million|billion|trillion)\b)?"
    rf"(?: ?(?P<after>{_CURRENCY})(?!\d))?",
    re.I,
)
_RATIOS = {
    r"(?<!first )(?<!second )(?<!latter )half(?![-\w]| a dozen)|halv(?:ed|ing)": 1 / 2,
    r"(?:a|one)[ -]third(?= of| [a-z]+er\b|[.,]|$)": 1 / 3,
    r"two[ -]thirds": 2 / 3,
    r"(?:a|one)[ -]quarter(?= of)": 1 / 4,
    r"three[ -](?:quarters|fourths)": 3 / 4,
    r"(?:a|one)[ -]fifth(?= of)": 1 / 5,
    r"(?:a|one)[ -]tenth(?= of)": 1 / 10,
    r"twice|doubl(?:ed|es|ing|e(?= the))|two-?fold": 2.0,
    r"thrice|tr[ie][pb]l(?:ed|es|ing|e(?= the))|three-?fold": 3.0,
    r"quadrupl\w+|four-?fold": 4.0,
    r"ten-?fold": 10.0,
}
_RATIO = re.compile(rf"\b(?:{'|'.join(f'({each})' for each in _RATIOS)})\b", re.I)
_ROUNDING = 0.12
_MULTITUDE = re.compile(rf"\b(dozen|{'|'.join(POWERS_OF_TEN)})s\b", re.I)
_LEAST_OF = {"dozen": 24, "hundred": 200, "thousand": 2000}
_WORK = r"(?:papers?|stud(?:y|ies)|reports?|articles?|reviews?|sources?|preprints?|analys[ie]s)"
_SMALL = r"\b(?:[2-9]|two|three|four|five|six|seven|eight|nine)\b"
_LISTED = re.compile(
    rf"(?<![.,\d])({_SMALL})(?= [^\d:(,;.\u2014]{{1,60}}(?:[:(\u2014]|, (?:namely )?)"
    r"((?:[^;()\u2014.]|\.(?=\S| [a-z]))+))",
    re.I,
)
_OWN_TERMS = re.compile(r"\b(?:the|these|those|both|other) two\b|\btwo(?=-[a-z])", re.I)
_A_PAIR = re.compile(r"\b(?:both|pairs?|couple|twins?|twice|dual|second|either|another)\b", re.I)


def unquoted_quantities(text: str, quotes: Sequence[str], sources: Sequence[Source]) -> list[str]:
    """As the text writes them. It may count its own list or its sources, and date a source."""
    quoted = " ; ".join(quotes)
    stated = _without_own_counts(_without_dates(_RATIO.sub(" ", text), sources), quoted, sources)
    known = [quoted, "2" * bool(_A_PAIR.search(quoted))]
    return [
        *unsupported_figures(stated, known, with_small_words=True),
        *([] if _PERCENT.search(quoted) else re.findall(r"[\d.,]*\d ?(?:%|per ?cent\b)", text)),
        *_other_amounts(text, quoted),
        *_other_ratios(text, quoted),
        *_other_multitudes(text, quoted),
    ]


def _without_dates(text: str, sources: Sequence[Source]) -> str:
    """The year of "the 2014 paper", but not of "it sank in 2014"."""
    for year in {each.date[:4] for each in sources if each.date}:
        year = re.escape(year)
        text = re.sub(
            rf"\b{year}(?= (?:[\w-]+ ){{0,2}}(?:{_WORK}|trial|survey|work|description)\b)"
            rf"|(?<=\(){year}(?=\))|(?<=al\., ){year}"
            rf"|\b(?:published|reported|described|writing|as|{_WORK}) (?:in|of|from) {year}\b",
            " ",
            text,
            flags=re.I,
        )
    return text


def _without_own_counts(text: str, quoted: str, sources: Sequence[Source]) -> str:
    words = set(terms_of(quoted))

    def unless_listed(match: re.Match[str]) -> str:
        listed = re.match(r".*?\b(?:and|or) [^,]*|.*", match[2])
        items = [
            terms_of(each) for each in re.split(r",? (?:and|or) |, ", listed[0] if listed else "")
        ]
        are_quoted = all(words.intersection(content_terms(each) or each) for each in items)
        return "" if are_quoted and len(items) == _value(match[1]) else match[0]

    def unless_cited(match: re.Match[str]) -> str:
        return "" if _value(match[0]) <= len({each.id for each in sources}) else match[0]

    text = _LISTED.sub(unless_listed, _OWN_TERMS.sub(" ", text))
    return re.sub(rf"{_SMALL}(?= (?:\w+ )?{_WORK}\b)", unless_cited, text, flags=re.I)


def _value(written: str) -> float:
    return next(iter(numbers_in(written, with_small_words=True).values()), 0.0)


def _other_amounts(text: str, quoted: str) -> Iterator[str]:
    """A number that the quotes have, but in another currency or on another scale."""

    def currency(amount: re.Match[str]) -> str | None:
        sign = amount["before"] or amount["after"] or ""
        return next((each for each in _CURRENCIES if re.fullmatch(each, sign, re.I)), None)

    theirs = list(_AMOUNT.finditer(quoted))
    for ours in _AMOUNT.finditer(text):
        same = [each for each in theirs if _value(each["number"]) == _value(ours["number"])]
        scales = {(each["scale"] or "").lower() for each in same}
        currencies = set(map(currency, same))
        if ours["scale"] and same and not scales & {"", ours["scale"].lower()}:
            yield ours[0].strip()
        if (named := currency(ours)) and not (
            named in currencies or (currencies <= {None} and re.search(named, quoted, re.I))
        ):
            yield ours[0].strip()


def _other_ratios(text: str, quoted: str) -> Iterator[str]:
    """A half may stand for 48%, or for 12 of 25."""

    def ratio(match: re.Match[str]) -> float:
        return list(_RATIOS.values())[(match.lastindex or 1) - 1]

    values = [abs(each) for each in numbers_in(quoted, with_small_words=True).values() if each]
    known = [*map(ratio, _RATIO.finditer(quoted)), *values]
    known += [each for a, b in pairwise(values) for each in (a / b, b / a)]
    if _PERCENT.search(quoted):
        known += [each for value in values for each in (value / 100, 1 + value / 100)]
    for match in _RATIO.finditer(text):
        is_near = any(abs(each / ratio(match) - 1) <= _ROUNDING for each in known)
        if not is_near and match[0].lower() not in quoted.lower():
            yield match[0]


def _other_multitudes(text: str, quoted: str) -> Iterator[str]:
    most = max(numbers_in(quoted).values(), default=0)
    for match in _MULTITUDE.finditer(text):
        unit = match[1].lower()
        if unit not in quoted.lower() and most < _LEAST_OF.get(unit, _value(unit)):
            yield match[0]
