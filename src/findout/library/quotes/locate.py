"""Finding a quote. Layout is forgiven; digits, signs, comparators and words are not."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from findout.library.quotes.gaps import Span, gaps_in
from findout.library.quotes.stream import Stream, reduce
from findout.library.terms import UNSPACED

_ANCHOR = 8
# A quote that is mostly gaps would be two quotes joined.
_MOST_GAPS = 12
_LONG_GAP = 200
_SHORTEST_SIDE = 4
_MILLI_OR_MEGA = re.compile(r"(?<=\d)\s*([mM])(?=(?:[WVJAN]|Pa|Hz)\b)")
_NEGATIONS = "no|not|non|un|in|im|il|ir|dis|anti|a|an"
# Just before or after a match, these would make it a different word or number.
_JOINED_BEFORE = re.compile(
    rf"(?:(?<![^\W\d_])(?:{_NEGATIONS}|sub|pre|post|semi)[-\u2010\u2011]\s*|[^\W\d_]-\n)\Z", re.I
)
_NUMBER_BEFORE = re.compile(
    r"(?:\d[.,:/]|(?<!\w)[-+\u2212\u2013.]|\d[-\u2013]|[<>\u2264\u2265\u2212] ?)\Z"
)
_JOINED_AFTER = re.compile(r"['\u2019]t\b|-\n[a-z]|[-\u2010](?:free|less|negative)\b", re.I)
_NUMBER_AFTER = re.compile(
    r"[.,:/\u00b7]\d|[eE][-+]?\d|[ \u00a0\u2009\u202f]\d{3}(?![\d.])|[-\u2013]\d| ?[%\u2030]"
    r"|[\u00b9\u00b2\u00b3\u2070-\u207b]"
)


@dataclass(frozen=True)
class Location:
    start: int
    end: int
    skipped: tuple[Span, ...]

    def words_in(self, text: str) -> str:
        edges = [self.start, *(edge for span in self.skipped for edge in span), self.end]
        return "\n".join(
            text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)
        )


@dataclass(frozen=True)
class _Searchable:
    stream: Stream
    gap_starts: list[int]
    gaps: dict[int, list[tuple[int, Span]]]


def locate(quote: str, text: str, pages: tuple[int, ...], *, is_markdown: bool) -> Location | None:
    if location := _verbatim(quote, text):
        return location
    searchable, wanted = (
        _searchable(text, pages, is_markdown),
        reduce(quote, is_markdown=is_markdown and "\n" in quote),
    )
    stream = searchable.stream
    for start in _starts(searchable, wanted.reduced):
        for end, skipped in _matches(searchable, wanted.reduced, start, 0, ()):
            location = Location(
                stream.offset_of(start), stream.offset_of(end, is_end=True), skipped
            )
            if _is_whole(location, text) and _reads_alike(
                wanted, location, text, is_pdf=bool(pages)
            ):
                return location
    return None


def _verbatim(quote: str, text: str) -> Location | None:
    """Most quotes are the source's very characters, and then it need not be reduced."""
    words = quote.removesuffix(".")
    if not (words[:1].isalnum() and words[-1:].isalnum()):
        return None
    if (start := text.find(quote)) < 0:
        return None
    location = Location(start, start + len(words), ())
    return location if _is_whole(location, text) else None


@lru_cache(maxsize=16)
def _searchable(text: str, pages: tuple[int, ...], is_markdown: bool) -> _Searchable:
    stream = reduce(text, is_markdown=is_markdown)
    gaps = defaultdict(list)
    for span in gaps_in(text, pages):
        start, end = map(stream.place_of, span)
        if start < end:
            gaps[start].append((end, span))
    return _Searchable(stream, sorted(gaps), gaps)


def _starts(searchable: _Searchable, wanted: str) -> Iterator[int]:
    """Whole matches first, then wherever the quote's start is, or runs into a gap."""
    reduced = searchable.stream.reduced
    for needle in (wanted, wanted[:_ANCHOR]):
        at = reduced.find(needle)
        while at >= 0:
            yield at
            at = reduced.find(needle, at + 1)
    for gap in searchable.gap_starts:
        for size in range(1, min(_ANCHOR, len(wanted), gap + 1)):
            if reduced.startswith(wanted[:size], gap - size):
                yield gap - size


def _matches(
    searchable: _Searchable, wanted: str, place: int, done: int, skipped: tuple[Span, ...]
) -> Iterator[tuple[int, tuple[Span, ...]]]:
    reduced, rest = searchable.stream.reduced, wanted[done:]
    if reduced.startswith(rest, place):
        yield place + len(rest), skipped
        return
    agreed = next(at for at, each in enumerate(rest) if not reduced.startswith(each, place + at))
    starts = searchable.gap_starts
    reachable = starts[
        bisect_left(starts, place + (not done)) : bisect_right(starts, place + agreed)
    ]
    for start in reversed(reachable[-4:] if len(skipped) < _MOST_GAPS else ()):
        before = done + start - place
        for end, span in searchable.gaps[start]:
            if span[1] - span[0] > _LONG_GAP and min(before, len(wanted) - before) < _SHORTEST_SIDE:
                continue
            # The space that keeps two numbers apart goes with whichever of them is passed over.
            between_digits = wanted[before - 1].isdigit() and reduced[end : end + 1].isdigit()
            if not between_digits or wanted[before] == " ":
                yield from _matches(
                    searchable, wanted, end, before + between_digits, (*skipped, span)
                )


def _is_whole(location: Location, text: str) -> bool:
    start, end = location.start, location.end
    before, after = text[max(0, start - 12) : start], text[end : end + 12]
    if _inside_a_word(before[-1:], text[start]) or _inside_a_word(text[end - 1], after[:1]):
        return False
    if text[start].isdigit() and _NUMBER_BEFORE.search(before):
        return False
    if text[end - 1].isdigit() and _NUMBER_AFTER.match(after):
        return False
    return not (_JOINED_BEFORE.search(before) or _JOINED_AFTER.match(after))


def _inside_a_word(left: str, right: str) -> bool:
    if left.isdigit() != right.isdigit() and (right.isalpha() or left.islower()):
        return False  # 5|mg, or a word and its footnote
    return left.isalnum() and right.isalnum() and not re.search(f"[{UNSPACED}]", left + right)


def _reads_alike(quote: Stream, location: Location, text: str, *, is_pdf: bool) -> bool:
    """What the reduced text cannot show: where words part, mW from MW, and a question's mark."""
    found = reduce(location.words_in(text), is_markdown=not is_pdf)
    if (
        _MILLI_OR_MEGA.findall(quote.text) != _MILLI_OR_MEGA.findall(found.text)
        and not quote.text.isupper()
    ):
        return False
    if text[location.end : location.end + 1] == "?" and quote.text.rstrip().endswith("."):
        return False
    if found.reduced != quote.reduced:  # a mark at its edge reads differently out of its context
        return True
    for one, other in ((quote, found), (found, quote)):
        for place, left, right in _word_breaks(one):
            at = bisect_left(other.places, place)
            is_joined = other.places[at : at + 1] != [place]
            # A PDF's text loses and gains spaces, mostly beside a symbol or in a run of words.
            is_layout = is_pdf and (min(len(left), len(right)) == 1 or len(left + right) > 12)
            if is_joined and not (is_layout and left.lower() != "a"):
                return False
    return True


def _word_breaks(stream: Stream) -> Iterator[tuple[int, str, str]]:
    """Each place where a space or a slash, and no hyphen, parts two words; with the words."""
    for place, ((start, end), (next_start, next_end)) in zip(
        stream.places[1:], pairwise(stream.spans), strict=True
    ):
        left, between, right = (
            stream.text[start:end],
            stream.text[end:next_start],
            stream.text[next_start:next_end],
        )
        is_break = re.search(r"[\s/]", between) and not re.match("[-\u00ad\u2010\u2011]", between)
        if (
            is_break
            and left.isalpha()
            and right.isalpha()
            and not re.search(f"[{UNSPACED}]", left[-1] + right[0])
        ):
            yield place, left, right
