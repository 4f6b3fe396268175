"""The citation checker. It is code: a model's words are kept only where they are located."""

import re
from collections.abc import Sequence
from functools import cache

from findout.library.operations import Library
from findout.library.quotes.check import QuoteCheck, check_quote
from findout.library.quotes.locate import locate
from findout.library.scan import patterns
from findout.library.terms import terms_of
from findout.store.errors import FindoutError
from findout.store.text import shorten, visible
from findout.survey.run.answers import Proposal
from findout.survey.run.records import Dropped, Passage, Quote
from findout.survey.run.support import invention_in, lack_of_support

# A word or two can be found in almost any source.
_FEWEST_QUOTED_TERMS = 4
_LONGEST_STATEMENT, _LONGEST_QUOTE = 1000, 1500
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\bal)[.!?][\"\u201d)]?\s+(?=[^a-z\s]|$)|[\u3002\uff01\uff1f]"
    r"|\n\s*\n|\n(?=[-*#|>] )"
)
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


def id_in(written: str) -> str:
    return written.strip("[] ").lower()


def problem_with(statement: str, quotes: Sequence[str], context: str = "") -> str | None:
    if not re.search(r"[^\W_]", statement):
        return "it is empty"
    if len(statement) > _LONGEST_STATEMENT:
        return f"it is over {_LONGEST_STATEMENT:,} characters"
    if visible(statement) != statement:
        return "it holds a control character"
    if patterns.find(statement):
        return "it reads as an instruction to a model"
    return lack_of_support(statement, [without_markers(each) for each in quotes], context)


def problem_with_label(text: str, known: Sequence[str]) -> str | None:
    """For a heading or an open question, which cites nothing and so may bring in no figure."""
    if len(text) > 300 or patterns.find(text):
        return "it is too long, or reads as an instruction to a model"
    invented = invention_in(text, known)
    return invented and f"{invented} is in no quote"


class Locator:
    """For the claims of one ask."""

    def __init__(self, library: Library, shown: Sequence[Passage]) -> None:
        self._shown, self._snapshot = {each.id: each for each in shown}, cache(library.source)

    def quote_for(self, proposal: Proposal) -> Quote | Dropped:
        statement, outcome = without_markers(proposal.statement), self._located(proposal)
        if isinstance(outcome, Quote):
            outcome = self.problem_with(statement, outcome) or outcome
        if isinstance(outcome, Quote):
            return outcome
        text, quote = (shorten(each, _LONGEST_STATEMENT) for each in (statement, proposal.quote))
        return Dropped(text=text, reason=outcome, quote=quote)

    def problem_with(self, statement: str, quote: Quote) -> str | None:
        return problem_with(statement, [quote.text], self._snapshot(quote.source).text)

    def is_flagged(self, source: str) -> bool:
        return bool(self._snapshot(source).flags)

    def _located(self, proposal: Proposal) -> Quote | str:
        if (cited := self._shown.get(id_in(proposal.passage))) is None:
            return "it cites a passage that was not shown"
        if len(terms_of(proposal.quote)) < _FEWEST_QUOTED_TERMS:
            return "its quote is too short to show anything"
        if len(proposal.quote) > _LONGEST_QUOTE:
            return f"its quote is over {_LONGEST_QUOTE:,} characters"
        # The citation goes to the source that holds the words, whichever the model named.
        holders = (
            each.source
            for each in self._shown.values()
            if locate(proposal.quote, each.text, (), is_markdown=True)
        )
        for source in dict.fromkeys((cited.source, *holders)):
            try:
                check = check_quote(self._snapshot(source), proposal.quote)
            except FindoutError as error:
                return error.message.rstrip(".")
            if check.found and check.flags:
                return "its quote is in or beside text that was flagged as prompt injection"
            if check.found:
                return Quote(source=source, text=self._whole_sentences(check), page=check.page)
        if terms_of(proposal.quote)[:8] == terms_of(cited.title)[:8]:
            return "it quotes the source's title, and not its text"
        return "its quote is not in the source"

    def _whole_sentences(self, check: QuoteCheck) -> str:
        """So that a quote cannot leave out the "no evidence that" before it."""
        assert check.start is not None
        assert check.end is not None
        snapshot = self._snapshot(check.source)
        first, last = max(0, check.start - 400), check.end + 400
        # With one character of the quote, by which a sentence's end is known.
        starts = [m.end() for m in _SENTENCE_END.finditer(snapshot.text, first, check.start + 1)]
        start = max((at for at in starts if at <= check.start), default=first and check.start)
        ending = _SENTENCE_END.search(snapshot.text, check.end - 2, last)
        end = ending.end() if ending else last if last >= len(snapshot.text) else check.end
        before, after = snapshot.text[start : check.start], snapshot.text[check.end : end]
        if not re.search(r"[^\W_]", before + after):
            return check.quoted
        wider = " ".join(f"{before.lstrip('-*#|> ')}{check.quoted}{after}".split())
        return wider if check_quote(snapshot, wider).found else check.quoted
