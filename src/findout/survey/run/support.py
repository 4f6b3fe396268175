"""Signs that a statement says what its quotes do not. Their absence is no proof of support."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from findout.library.quotes.locate import locate
from findout.library.quotes.numbers import unsupported_figures
from findout.library.terms import content_terms, terms_of

_SMALL_NUMBERS = re.findall(
    r"\w+",
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""",
)
_SMALL_NUMBER = re.compile(rf"\b({'|'.join(_SMALL_NUMBERS)})\b", re.I)
# What a Markdown viewer links, or a reader would type in, though it has no scheme.
_BARE_ADDRESS = re.compile(
    r"\bwww\.[\w.-]*\w|(?<![\w.-])(?:[a-z\d-]+\.)+(?:[a-z]{2,}/[\w/-]+|(?:com|org|net|edu|gov|io)\b)"
    r"|(?<![\w+.-])[a-z][a-z+.-]*://\S*\w|(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.-]*\w",
    re.I,
)
_QUOTED = re.compile(
    r'"([^"]+)"|\u201c([^\u201d]+)\u201d|\u00ab([^\u00bb]+)\u00bb|\u300c([^\u300d]+)\u300d'
    r"|\u201e([^\u201c]+)\u201c|(?<!\w)['\u2018](\w.*?\S)['\u2019](?!\w)"
)
_NAME_WITH_DIGITS = re.compile(r"(?<![\w/.:=-])[A-Z][A-Za-z-]*\d+[A-Za-z\d]*\b(?![.,]\d)")
_PERCENT = re.compile(r"[%\uff05\u066a]|per ?cent|pct|prozent|por ciento|pour cent|百分", re.I)
_FEWEST_WORDS_OF_A_QUOTATION = 3
_ENGLISH = re.compile(r"\b(?:the|of|and|is|are|were|that|with|has|have|from|by|to)\b")
_NEGATIONS = {"not", "no", "never", "cannot"}
_HELPERS = {"do", "doe", "did", "can"}


def invention_in(text: str, quotes: Sequence[str], context: str = "") -> str | None:
    """A number, address or quotation that the quotes do not hold. The 19 of COVID-19 is no
    number, if the `context` uses that name."""
    quoted = " ; ".join(quotes)
    stated = _NAME_WITH_DIGITS.sub(lambda name: "" if _uses(context, name[0]) else name[0], text)
    # "One" and "two" mostly count the statement's own terms, as in "one of the two".
    figures = unsupported_figures(_with_digits(stated, 3), [quoted, _with_digits(quoted, 0)])
    addresses = [
        each
        for each in _BARE_ADDRESS.findall(text)
        # With a capital it may be a name, such as ASP.NET.
        if each.lower() not in quoted.lower() and not (each[0].isupper() and _uses(context, each))
    ]
    shares = [] if _PERCENT.search(quoted) else re.findall(r"[\d.,]*\d ?%", text)
    quotations = [
        f"\u201c{words}\u201d"
        for words in map("".join, _QUOTED.findall(text))
        if len(terms_of(words)) >= _FEWEST_WORDS_OF_A_QUOTATION
        and not any(locate(words, quote, (), is_markdown=False) for quote in quotes)
    ]
    return next(iter([*figures, *shares, *addresses, *quotations]), None)


def lack_of_support(statement: str, quotes: Sequence[str], context: str = "") -> str | None:
    theirs = "its quote" if len(quotes) == 1 else "its quotes"
    if invented := invention_in(statement, quotes, context):
        return f"{invented} is not in {theirs}"
    if all(_turns_around(statement, quote) for quote in quotes):
        return f"it adds or drops a negation in {theirs}"
    if _is_unrelated(statement, " ".join(quotes)):
        return f"it shares no word with {theirs}"
    return None


def _uses(context: str, name: str) -> bool:
    return bool(re.search(rf"\b{re.escape(name)}\b", context))


def _with_digits(text: str, least: int) -> str:
    def digits(match: re.Match[str]) -> str:
        value = _SMALL_NUMBERS.index(word) if (word := match[1].lower()) in _SMALL_NUMBERS else -1
        return str(value) if value >= least else match[1]

    return _SMALL_NUMBER.sub(digits, text)


def _turns_around(statement: str, quote: str) -> bool:
    """The same words on both sides of a "not" that only one of them has."""
    ours, theirs = (terms_of(re.sub("n['\u2019]t\\b", " not", each)) for each in (statement, quote))
    if sum(map(_NEGATIONS.__contains__, ours)) == sum(map(_NEGATIONS.__contains__, theirs)):
        return False
    edits = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    changed = ({*ours[a:b], *theirs[c:d]} for kind, a, b, c, d in edits[1:-1] if kind != "equal")
    return any(words & _NEGATIONS and words <= _NEGATIONS | _HELPERS for words in changed)


def _is_unrelated(statement: str, quoted: str) -> bool:
    """Only where both are English, since a statement may translate its quote."""
    if not (_ENGLISH.search(statement.lower()) and _ENGLISH.search(quoted.lower())):
        return False
    ours, theirs = ({term[:4] for term in content_terms(terms_of(t))} for t in (statement, quoted))
    return not ours & theirs
