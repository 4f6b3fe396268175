"""Seeking a claim's quotes and numbers in the sources that it cites."""

import re
from collections.abc import Sequence

from findout.library.quotes.check import LONGEST_QUOTE, check_quote
from findout.library.snapshots import Snapshot, flags_within, warning
from findout.store.text import one_line, shorten
from findout.survey.check.figures import Figure, figures_stated
from findout.survey.check.results import Nearest, Sought
from findout.survey.check.sources import Cited

# An ellipsis, or an editor's insertion.
_OMISSION = re.compile(r"\[[^\[\]]{0,80}\]\w*|\u2026|\. ?\. ?\.")
_AROUND_A_FIGURE = 70


def seek_quote(quote: str, sources: Sequence[Cited]) -> Sought:
    """Each part between omissions must be in one source, in that order."""
    parts = [part.strip(" ,.;:") for part in _OMISSION.split(quote) if re.search(r"[^\W_]", part)]
    nearest = None
    for snapshot in (each.snapshot for each in sources if each.snapshot):
        title = snapshot.model_copy(update={"text": snapshot.title, "pages": ()})
        if parts and len(_in_order(parts, title)[0]) == len(parts):
            return Sought(text=quote, found=True, source=snapshot.id, passage=snapshot.title)
        spans, missed = _in_order(parts, snapshot)
        if parts and len(spans) == len(parts):
            passage = shown(snapshot, spans[0][0], spans[-1][1])
            return Sought(text=quote, found=True, source=snapshot.id, passage=passage)
        nearest = nearest or (missed and shown(snapshot, *missed))
    return Sought(text=quote, found=False, passage=nearest)


def _in_order(
    parts: list[str], snapshot: Snapshot
) -> tuple[list[tuple[int, int]], tuple[int, int] | None]:
    """Where the parts are, as far as they are found, and what is nearest to the next."""
    spans: list[tuple[int, int]] = []
    for part in parts:
        if len(part) > LONGEST_QUOTE:
            return spans, None
        done = spans[-1][1] if spans else 0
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
            snapshot, max(0, stated.start - _AROUND_A_FIGURE), stated.end + _AROUND_A_FIGURE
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


def shown(snapshot: Snapshot, start: int, end: int) -> str:
    text = shorten(one_line(snapshot.text[start:end]), 700)
    return warning(flags_within(snapshot, start, end)) + text
