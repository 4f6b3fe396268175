"""The citation checker. It is code: a model's words are kept only where they are located."""

from collections.abc import Sequence
from functools import cache

from findout.library.operations import Library
from findout.library.quotes.check import check_quote
from findout.library.quotes.locate import locate
from findout.library.scan import patterns
from findout.library.snapshots import Snapshot
from findout.library.terms import terms_of
from findout.store.errors import FindoutError
from findout.store.text import has_word, shorten, visible
from findout.survey.run.answers import Proposal
from findout.survey.run.records import Dropped, Passage, Quote
from findout.survey.support.statements import invention_in, lack_of_support, without_markers
from findout.survey.support.widening import whole_sentences

# A word or two can be found in almost any source.
_FEWEST_QUOTED_TERMS = 4
_LONGEST_STATEMENT, _LONGEST_QUOTE = 1000, 1500


def id_in(written: str) -> str:
    return written.strip("[] ").lower()


def problem_with(
    statement: str, quotes: Sequence[str], sources: Sequence[Snapshot], topic: str = ""
) -> str | None:
    if not has_word(statement):
        return "it is empty"
    if len(statement) > _LONGEST_STATEMENT:
        return f"it is over {_LONGEST_STATEMENT:,} characters"
    if visible(statement) != statement:
        return "it holds a control character"
    if patterns.find(statement):
        return "it reads as an instruction to a model"
    context = " ".join(each.text for each in sources)
    return lack_of_support(statement, quotes, context, sources, topic)


def problem_with_label(text: str, known: Sequence[str], sources: Sequence[Snapshot]) -> str | None:
    """For a heading or an open question, which cites nothing and so may bring in no figure."""
    if len(text) > 300 or patterns.find(text):
        return "it is too long, or reads as an instruction to a model"
    invented = invention_in(text, known, sources=sources)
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
        return problem_with(statement, [quote.text], [self._snapshot(quote.source)])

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
                text = whole_sentences(self._snapshot(source), check)
                return Quote(source=source, text=text, page=check.page)
        if terms_of(proposal.quote)[:8] == terms_of(cited.title)[:8]:
            return "it quotes the source's title, and not its text"
        return "its quote is not in the source"
