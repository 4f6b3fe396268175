"""A located quote with the rest of its sentence, so that it cannot omit "no evidence that"."""

import re

from findout.evidence.negation import last_clause, negation_in
from findout.library.quotes.check import LONGEST_QUOTE, QuoteCheck, check_quote
from findout.library.snapshots import Snapshot
from findout.store.text import has_word

_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\bal)[.!?][\"\u201d)]?\s+(?=[^a-z\s]|$)|[\u3002\uff01\uff1f]"
    r"|\n\s*\n|\n(?=[-*#|>] )"
)
# In a PDF, no full stop parts a paper's first sentence from the affiliations above it.
_ABSTRACT = re.compile(
    r"\b(?:Abstract|ABSTRACT|A B S T R A C T|Summary|SUMMARY)(?:[:\u2014]\s*|\s+)(?=[A-Z\d])"
)
_FRONT_MATTER = 8000
_REACH = 400


def whole_sentences(snapshot: Snapshot, check: QuoteCheck) -> str:
    assert check.start is not None
    assert check.end is not None
    text, last = snapshot.text, check.end + _REACH
    ending = _SENTENCE_END.search(text, check.end - 2, last)
    end = ending.end() if ending else last if last >= len(text) else check.end
    before, after = text[_start(snapshot, check.start) : check.start], text[check.end : end]
    if not has_word(before + after):
        return check.quoted
    wider = (
        " ".join(f"{before.lstrip('-*#|> ')}{check.quoted}{rest}".split()) for rest in (after, "")
    )
    fitting = (each for each in wider if len(each) <= LONGEST_QUOTE)
    return next((each for each in fitting if check_quote(snapshot, each).found), check.quoted)


def _start(snapshot: Snapshot, at: int) -> int:
    text, first = snapshot.text, max(0, at - _REACH)
    # With one character of the quote, by which a sentence's end is known.
    starts = [match.end() for match in _SENTENCE_END.finditer(text, first, at + 1)]
    if snapshot.pages and at < _FRONT_MATTER:
        starts += [
            match.end()
            for match in _ABSTRACT.finditer(text, first, at + 1)
            if not negation_in(last_clause(text[first : match.start()]))
        ]
    if starts := [each for each in starts if each <= at]:
        return max(starts)
    # Of a sentence too long to show, the clause that may deny the quote.
    clause = last_clause(text[first:at]).partition(" ")[2]
    return first and at - len(clause) * bool(negation_in(clause))
