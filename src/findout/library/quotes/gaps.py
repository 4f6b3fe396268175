"""The parts of a source that a quote may pass over: citation marks, and a PDF's page furniture."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile

Span = tuple[int, int]

_NUMBERS = r"[1-9]\d{0,2}(?:\s?[,\u2013-]\s{0,2}[1-9]\d{0,2})*"
_NOT_A_NAME = (
    r"(?!(?:January|February|March|April|May|June|July|August|September|October|November"
    r"|December|Since|Until|Before|After|Not|Only)\b)"
)
_AUTHOR_YEAR = (
    r"(?:(?:van|von|de)\s)?[A-Z][\w'\u2019-]+(?:\s(?:and|&)\s[A-Z][\w'\u2019-]+"
    r"|\set\sal\.?)?,?\s(?:19|20)\d\d[a-z]?(?:,\spp?\.\s?[\d\u2013-]+)?"
)
_CITATION_MARK = re.compile(
    rf"\[{_NUMBERS}\]|\[\^\w{{1,20}}\]|\[(?:citation needed|note \d+|@[^\]\n]{{1,80}})\]"
    rf"|\({_NOT_A_NAME}{_AUTHOR_YEAR}(?:;\s{_AUTHOR_YEAR})*\)"
    r"|(?:(?<=[a-z]{3})|(?<=[a-z][.,;]))[\u00b9\u00b2\u00b3\u2070-\u2079]+"
    # A Markdown link's target, an entity, and inline HTML.
    r"|(?<=\])\((?:https?://|[\w./#-]+\.\w|#)[^\s()]{0,500}(?:\([^\s()]*\)[^\s()]*)?"
    r'(?: "[^"\n]*")?\)|(?<=[^\W\d]\])\[[\w -]{1,40}\]'
    r"|(?<=\[\[)[^\]|\n]{1,100}\||&(?:amp|nbsp|quot);"
    r"|</?(?:em|strong|b|i|u|sup|sub|span|a|br|code)\b[^<>\n]{0,200}>"
)
# A raised number loses its height in a PDF's text. After punctuation it can be nothing else.
_RAISED_MARK = re.compile(rf"(?<=[a-z)][a-z)][.,;]){_NUMBERS}(?=\s)")
_CAPTION = re.compile(
    r"(?:Fig(?:ure|\.)?|FIG(?:URE|\.)|Table|TABLE|Box|Scheme|Algorithm)\s*S?\d+[.:|]?\s+[A-Z(\u00a0]"
)
_PAGE_NUMBER = re.compile(r"\W*(?:page )?#(?: (?:of|/) #)?\W*")
_ENDS_A_SENTENCE = re.compile(r"(?<!\b[A-Z])[.!?][)\"'\u201d]?\s*$")
_EDGE_LINES = 3
_MOST_LABELS = 40
_MOST_LINES = 400


@dataclass(frozen=True)
class _Line:
    text: str
    start: int
    end: int
    page: int
    is_furniture: bool = False


def gaps_in(text: str, pages: tuple[int, ...]) -> list[Span]:
    gaps = [match.span() for match in _CITATION_MARK.finditer(text)]
    if pages:
        lines = _lines(text, pages)
        gaps += (match.span() for match in _RAISED_MARK.finditer(text))
        gaps += ((line.start, line.end) for line in lines if line.is_furniture)
        gaps += _interruptions([line for line in lines if not line.is_furniture])
    return gaps


def _shape(line: str) -> str:
    return re.sub(r"\d+", "#", " ".join(line.lower().split()))


def _lines(text: str, pages: tuple[int, ...]) -> list[_Line]:
    """Furniture is a line near a page's edge that other pages have too, but for its numbers."""
    by_page = [
        [_Line(m[0], *m.span(), page) for m in re.compile(r"\S[^\n]*").finditer(text, start, end)]
        for page, (start, end) in enumerate(pairwise((*pages, len(text))))
    ]
    on_pages = Counter(
        shape for lines in by_page for shape in {_shape(line.text) for line in lines}
    )

    def is_furniture(line: _Line, at_edge: bool) -> bool:
        shape = _shape(line.text)
        if _PAGE_NUMBER.fullmatch(shape):
            return at_edge and on_pages[shape] >= min(2, len(pages))
        # Some producers put the margin's text anywhere in a page's order.
        needed = max(2, len(pages) // 4) if at_edge else max(3, len(pages) * 2 // 3)
        return on_pages[shape] >= needed and len(shape) > 8

    return [
        _Line(
            line.text,
            line.start,
            line.end,
            line.page,
            is_furniture(line, at < _EDGE_LINES or at >= len(lines) - _EDGE_LINES),
        )
        for lines in by_page
        for at, line in enumerate(lines)
    ]


def _interruptions(lines: list[_Line]) -> Iterator[Span]:
    """A figure, a table or a first page's notes, in the middle of a sentence.

    It starts where a sentence is left open, and ends at the first line that goes on with a
    sentence and cannot be going on with the line above it.
    """
    for at, (above, first) in enumerate(pairwise(lines), 1):
        if _ENDS_A_SENTENCE.search(above.text) or not _is_prose(above.text):
            continue
        labels = list(takewhile(_is_label, lines[at : at + _MOST_LABELS]))
        is_float = any(_CAPTION.match(line.text) for line in lines[at : at + len(labels) + 1])
        is_notes = first.page == 0 and bool(labels)
        for last, below in pairwise(lines[at : at + _MOST_LINES]) if is_float or is_notes else ():
            new_page = below.page != last.page
            goes_on = below.text[0].islower() and _is_prose(below.text)
            if below.page > above.page + 3 or (new_page and not is_float and not goes_on):
                break
            is_clear_end = new_page or (is_float and _ENDS_A_SENTENCE.search(last.text))
            ends_a_table = is_float and not _is_prose(last.text)
            if (new_page and not _CAPTION.match(below.text)) or (
                goes_on and (is_clear_end or ends_a_table)
            ):
                yield first.start, last.end
                if goes_on and is_clear_end:
                    break


def _is_label(line: _Line) -> bool:
    """Such as a figure's letters, or a heading among the notes."""
    return (
        len(line.text.split()) <= 5
        and not line.text[0].islower()
        and not _ENDS_A_SENTENCE.search(line.text)
    )


def _is_prose(line: str) -> bool:
    words = line.split()
    return len(words) > 4 and sum(word[0].isalpha() for word in words) > len(words) * 0.6
