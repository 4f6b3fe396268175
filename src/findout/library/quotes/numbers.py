"""Whether the numbers and addresses in a statement are really in its quotes."""

import re
import unicodedata
from collections.abc import Iterable

from findout.store.numerals import IN_DIGITS, SPELLED, WORDS
from findout.web.identifiers import references_in

_WRITTEN = re.compile(rf"(?<![a-z])(?ai:{SPELLED})(?![a-z])|{IN_DIGITS}", re.I)
_WITHOUT_WORDS = re.compile(rf"(?=[-.\d]){IN_DIGITS}")
_LETTERS = re.compile("[a-z]+")
_NUMBER_WORDS = frozenset((*WORDS, "dozen"))
_DERIVED = re.compile(
    r"(?:[-\u2212]?\d[\d.,]*[^\s\d(]*(?: +[^\s\d(]+){0,3}|\w+) *\(derived\b[^)]*\)"
)


def unsupported_figures(
    statement: str, quotes: Iterable[str], *, with_small_words: bool = False
) -> list[str]:
    """A sign may be dropped, since "fell by 3" restates -3. One may not be added. Words below
    "ten" count only if asked for, since with them a statement counts its own sources."""
    quoted = " ".join(quotes)
    known = set(numbers_in(quoted, with_small_words=with_small_words).values())
    known |= {abs(value) for value in known}
    addresses = [address for _, address in references_in(statement) if address not in quoted]
    stated = numbers_in(statement, with_small_words=with_small_words)
    # "One" and "zero" are as often a pronoun and a "no".
    figures = (written for written, value in stated.items() if value > 1 or not written.isalpha())
    return [*addresses, *(written for written in figures if stated[written] not in known)]


def numbers_in(text: str, *, with_small_words: bool = False) -> dict[str, float]:
    """By how each is written, in order."""
    text = unicodedata.normalize("NFKC", text).replace("\u2212", "-")
    # To try every number's name at every letter is slow, and most text has none.
    is_plain = text.isascii() and _NUMBER_WORDS.isdisjoint(_LETTERS.findall(text.lower()))
    pattern = _WITHOUT_WORDS if is_plain else _WRITTEN
    found = {written: _value(written.lower()) for written in pattern.findall(text)}
    return {t: v for t, v in found.items() if with_small_words or v >= 10 or not t.isalpha()}


def without_derived(claim: str) -> str:
    """Without the numbers that its writer worked out, as in "2,400 (derived: how)"."""
    return _DERIVED.sub(" ", claim) if "(derived" in claim else claim


def _value(written: str) -> float:
    if written[-1].isdigit():
        return float(written.replace(",", ""))
    first, *rest = re.split("[ -]", written)
    if written.endswith("dozen"):
        return 12.0 * (0.5 if first == "half" else WORDS.get(first, 1))
    return float(sum(WORDS[word] for word in (first, *rest)))
