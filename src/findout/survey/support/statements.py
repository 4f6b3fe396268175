"""Signs that a statement says what its quotes do not. Their absence is no proof of support."""

import re
from collections.abc import Sequence

from findout.evidence.negation import denies, turns_around
from findout.library.quotes.locate import locate
from findout.library.snapshots import Source
from findout.library.terms import content_terms, terms_of
from findout.survey.support import names
from findout.survey.support.quantities import unquoted_quantities

_QUOTED = re.compile(
    r'"([^"]+)"|\u201c([^\u201d]+)\u201d|\u00ab([^\u00bb]+)\u00bb|\u300c([^\u300d]+)\u300d'
    r"|\u201e([^\u201c]+)\u201c|(?<!\w)['\u2018](\w.*?\S)['\u2019](?!\w)"
)
_NAME_WITH_DIGITS = re.compile(r"(?<![\w/.:=-])[A-Z][A-Za-z-]*\d+[A-Za-z\d]*\b(?![.,]\d)")
_ENGLISH = re.compile(r"\b(?:the|of|and|is|are|were|that|with|has|have|from|by|to)\b")
# All that a caveat or a pointer needs. With no other word, a sentence says nothing of the world.
_OF_THE_EVIDENCE = """evidence source study paper report article page claim finding result data
    answer question conclusion account figure single one small limited thin weak early preliminary
    tentative uncertain unclear unknown open caution cautiously treat rest rely base come remain
    need settle say read known far further see detail information background available"""
# Code writes every marker, so a model's own must not pass for one. `a[0]` is not a marker.
_MARKERS = re.compile(
    r"(?:^| |(?<=[.,;]))(?:\[\^?\d{1,3}(?:[,;\u2013-] ?\d{1,3})*\])+"
    r"| ?[\[(][cp]\d{1,3}(?:[,;] ?[cp]\d{1,3})*[\])]"
)
_BEFORE_AN_INTERVAL = re.compile(r"(?:[\d%=]|\b(?:CI|IQR|interval|range|in)):?$")


def without_markers(text: str) -> str:
    def unless_an_interval(match: re.Match[str]) -> str:
        is_pair = re.fullmatch(r" \[\d+\D ?\d+\]", match[0])
        before = match.string[max(0, match.start() - 12) : match.start()]
        return match[0] if is_pair and _BEFORE_AN_INTERVAL.search(before) else ""

    return _MARKERS.sub(unless_an_interval, " ".join(text.split())).strip()


def invention_in(
    text: str, quotes: Sequence[str], context: str = "", sources: Sequence[Source] = ()
) -> str | None:
    """A quantity, address, quotation, authority or grade that the quotes do not hold. `context` is
    the text of their `sources`. The 19 of COVID-19 is no number, if that uses the name."""
    quoted, titles = " ; ".join(quotes), [each.title for each in sources]
    stated = _NAME_WITH_DIGITS.sub(lambda name: name[0] * (not names.uses(context, name[0])), text)
    quotations = [
        f"\u201c{words}\u201d"
        for words in map("".join, _QUOTED.findall(text))
        if terms_of(words)
        and not names.uses(quoted, words)
        and not any(locate(words, each, (), is_markdown=False) for each in (*quotes, *titles))
    ]
    found = (
        *unquoted_quantities(stated, quotes, sources),
        *names.unquoted_addresses(text, quoted, context),
        *quotations,
        *names.unquoted_grades(text, quoted),
        *names.unknown_authorities(text, quoted, context, sources),
    )
    return next(iter(found), None)


def lack_of_support(
    statement: str,
    quotes: Sequence[str],
    context: str = "",
    sources: Sequence[Source] = (),
    topic: str = "",
) -> str | None:
    """Sharing a word with the `topic` is as good as sharing one with a quote."""
    quotes = [without_markers(each) for each in quotes]
    theirs = "its quote" if len(quotes) == 1 else "its quotes"
    if invented := invention_in(statement, quotes, context, sources):
        return f"{invented} is not in {theirs}"
    turned = [turns_around(statement, each) for each in quotes]
    # A quote on another matter does not make up for one that says the opposite.
    if all(turned) or (any(turned) and not _has_a_side(statement, quotes, turned)):
        return f"it adds or drops a negation in {theirs}"
    # Only where both are English, since a statement may translate its quote.
    quoted = " ".join(quotes)
    if (
        is_english(statement)
        and is_english(quoted)
        and is_unrelated(statement, f"{quoted} {topic}")
    ):
        return f"it shares no word with {theirs}"
    return None


def is_english(text: str) -> bool:
    return bool(_ENGLISH.search(text.lower()))


def is_unrelated(statement: str, text: str) -> bool:
    ours = stems_of(statement)
    return not ours & stems_of(text) and not ours <= stems_of(_OF_THE_EVIDENCE)


def stems_of(text: str) -> set[str]:
    return {term[:4] for term in content_terms(terms_of(text))}


def _has_a_side(statement: str, quotes: Sequence[str], turned: Sequence[bool]) -> bool:
    """Whether one of the other quotes may be what it rests on, as where sources conflict."""
    return any(
        not is_turned and not is_unrelated(statement, quote) and denies(quote) >= denies(statement)
        for quote, is_turned in zip(quotes, turned, strict=True)
    )
