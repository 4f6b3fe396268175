"""Dates as documents write them."""

import re
from contextlib import suppress
from datetime import date

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<name>{'|'.join(MONTHS)})[a-z]*\.?"
_YEAR = r"(?P<year>(?:1[5-9]|20)\d\d)"
_FORMS = (
    rf"{_YEAR}[-/]?(?P<month>\d\d?)[-/]?(?P<day>\d\d?)",
    rf"(?P<day>\d\d?) {_MONTH},? {_YEAR}",
    rf"{_MONTH} (?P<day>\d\d?)(?:st|nd|rd|th)?,? {_YEAR}",
    rf"{_MONTH},? {_YEAR}",
    rf"{_YEAR}[-/](?P<month>\d\d?)",
    _YEAR,
)


def date_in(text: str) -> str | None:
    """As `2024-03-21`, `2024-03` or `2024`. Of 01/02/2024 only the year is sure."""
    for form in _FORMS:
        if match := re.search(form, text[:80], re.I):
            parts = match.groupdict()
            month = (
                MONTHS.index(parts["name"].lower()) + 1 if "name" in parts else parts.get("month")
            )
            numbers = [int(part) for part in (parts["year"], month, parts.get("day")) if part]
            if "day" in parts and "name" not in parts and len(re.findall("[-/]", match[0])) == 1:
                continue
            with suppress(ValueError):
                return date(*(*numbers, 1, 1)[:3]).isoformat()[: 1 + 3 * len(numbers)]
    return None
