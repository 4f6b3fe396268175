"""Seeking a claim's quotes and numbers in the sources that it cites."""

import re
from collections.abc import Sequence
from itertools import pairwise

from findout.evidence.negation import denies, negation_ending, negation_in
from findout.library.quotes.check import LONGEST_QUOTE, check_quote
from findout.library.snapshots import Snapshot, flags_within, warning
from findout.store.text import has_word, one_line, shorten
from findout.survey.check.figures import Figure, figures_stated
from findout.survey.check.results import Nearest, Sought
from findout.survey.check.sentences import sentence_spans
from findout.survey.check.sources import Cited

# An ellipsis, or an editor's insertion.
_OMISSION = re.compile(r"\[[^\[\]]{0,80}\]\w*|\u2026|\. ?\. ?\.")
_AROUND_A_FIGURE = 70
_MOST_PLACES = 10


def seek_quote(quote: str, claim: str, sources: Sequence[Cited]) -> Sought:
    """Each part between omissions must be in one source, in that order, with no negation lost."""
    parts = [part.strip(" ,.;:") for part in _OMISSION.split(quote) if has_word(part)]
    nearest = turned = None
    for snapshot in (each.snapshot for each in sources if each.snapshot and parts):
        title = snapshot.model_copy(update={"text": snapshot.title, "pages": (), "flags": ()})
        for where in (title, snapshot):
            start = 0
            for _ in range(_MOST_PLACES):
                spans, missed = _in_order(parts, where, start)
                if len(spans) < len(parts):
                    break
                first, start, last = *spans[0], spans[-1][1]
                if not (negation := _negation_changed(quote, claim, where.text, spans)):
                    passage = title.text if where is title else shown(where, first, last)
                    return Sought(text=quote, found=True, source=snapshot.id, passage=passage)
                passage = shown(where, _a_little_before(where.text, first), last)
                turned = Sought(text=quote, found=False, passage=passage, negation=negation)
        nearest = nearest or (missed and shown(snapshot, *missed))
    return turned or Sought(text=quote, found=False, passage=nearest)


def _negation_changed(
    quote: str, claim: str, text: str, spans: list[tuple[int, int]]
) -> str | None:
    """One that is passed over, put in brackets, or cut off just before the quote."""
    passed = []
    for (_, end), (start, _) in pairwise(spans):
        # With a character on each side, to tell the whole sentences, which may be left out.
        gap = text[end - 1 : start + 1]
        sentences = sentence_spans(gap, breaks=r"\n\n")
        passed += [gap[slice(*each)] for each in (*sentences[:1], *sentences[-1:])]
    lost = negation_in(" ".join(passed))
    put_in = negation_in(" ".join(_OMISSION.findall(quote)))
    cut_off = negation_ending(text[: spans[0][0]])
    if put_in:
        return None if lost or cut_off else put_in
    return lost or (cut_off if claim and not denies(claim.replace(quote, " ")) else None)


def _in_order(
    parts: list[str], snapshot: Snapshot, first: int
) -> tuple[list[tuple[int, int]], tuple[int, int] | None]:
    """Where the parts are, as far as they are found, and what is nearest to the next."""
    spans: list[tuple[int, int]] = []
    for part in parts:
        if len(part) > LONGEST_QUOTE:
            return spans, None
        done = spans[-1][1] if spans else first
        pages = tuple(max(0, start - done) for start in snapshot.pages)
        rest = snapshot.model_copy(update={"text": snapshot.text[done:], "pages": pages})
        check = check_quote(rest, part)
        span = (
            None
            if check.start is None or check.end is None
            else (done + check.start, done + check.end)
        )
        if not (check.found and span):
            return spans, span
        spans.append(span)
    return spans, None


def seek_figure(figure: Figure, claim: str, sources: Sequence[Cited]) -> Sought:
    elsewhere = None
    for each in sources:
        if not (snapshot := each.snapshot):
            continue
        stated, is_near = each.passages.stating(figure, claim) or (None, False)
        passage = stated and shown(
            snapshot, _a_little_before(snapshot.text, stated.start), stated.end + _AROUND_A_FIGURE
        )
        described = f"{snapshot.title} ({(snapshot.date or '').replace('-', ' ')})"
        is_described = not figure.is_percent and _describes(figure, claim, snapshot)
        if is_near or is_described:
            passage = passage if is_near else described.removesuffix(" ()")
            return Sought(text=figure.written, found=True, source=snapshot.id, passage=passage)
        elsewhere = elsewhere or passage
    return Sought(text=figure.written, found=False, passage=elsewhere)


def _describes(figure: Figure, claim: str, snapshot: Snapshot) -> bool:
    """As in "a 2019 study": it is in the source's title or date."""
    year, _, day = (*(snapshot.date or "").split("-"), "", "")[:3]
    return any(map(figure.is_stated_by, figures_stated(f"{snapshot.title}; {year}"))) or (
        figure.written == day.lstrip("0") and year in claim
    )


def nearest_passage(claim: str, source: Cited) -> Nearest | None:
    if not source.snapshot or not (span := source.passages.nearest(claim)):
        return None
    return Nearest(text=shown(source.snapshot, *span), page=source.snapshot.page_at(span[0]))


def _a_little_before(text: str, at: int) -> int:
    """At the start of a word, where the script has spaces."""
    start = max(0, at - _AROUND_A_FIGURE)
    return start and max(start, text.find(" ", start - 1, at) + 1)


def shown(snapshot: Snapshot, start: int, end: int) -> str:
    text = shorten(one_line(snapshot.text[start:end]), 700)
    return warning(flags_within(snapshot, start, end)) + text
