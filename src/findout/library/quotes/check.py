"""`quote`: where a quote is in a source, or else the nearest passage and what differs."""

import re
from collections import Counter
from dataclasses import replace
from difflib import SequenceMatcher

from pydantic import Field

from findout.library.quotes.locate import locate
from findout.library.quotes.stream import reduce
from findout.library.snapshots import Snapshot, flags_within
from findout.library.terms import WORD
from findout.store.errors import FindoutError
from findout.store.records import Record
from findout.store.text import has_word, shorten

LONGEST_QUOTE = 5000

_CONTEXT = 160
_MOST_DIFFERENCES = 12
_LEAST_SHARED = 0.3


class Difference(Record):
    quote: str
    source: str


class QuoteCheck(Record):
    """`passage` is the source's own text: the quote as it stands there, or else what is nearest.
    `skipped` is what the quote passes over, such as citation marks and page headers."""

    found: bool
    source: str
    standing: str
    passage: str = ""
    page: int | None = None
    start: int | None = None
    end: int | None = None
    before: str = ""
    after: str = ""
    skipped: list[str] = []
    differences: list[Difference] = []
    flags: list[str] = []
    quoted: str = Field(default="", description="The passage, without what was passed over.")


def check_quote(snapshot: Snapshot, quote: str) -> QuoteCheck:
    if len(quote) > LONGEST_QUOTE or not has_word(quote):
        raise FindoutError(
            "bad_quote",
            f"A quote needs a word or a number, and at most {LONGEST_QUOTE:,} characters.",
            "Quote a sentence or a few.",
        )
    text = snapshot.text
    if found := locate(quote, text, snapshot.pages, is_markdown=not snapshot.pages):
        closing = re.match(r"[.!?)\]\"\u201d\u3002]{1,3}", text[found.end :][:3])
        found = replace(found, end=found.end + (closing.end() if closing else 0))
        skipped = [shorten(text[start:end], 200) for start, end in found.skipped]
        return _at(
            snapshot,
            found.start,
            found.end,
            found=True,
            skipped=skipped,
            differences=[],
            quoted=" ".join(found.words_in(text).split()),
        )
    if nearest := _nearest(quote, text):
        start, end, differences = nearest
        return _at(snapshot, start, end, found=False, differences=differences)
    return QuoteCheck(found=False, source=snapshot.id, standing=snapshot.standing)


def _at(snapshot: Snapshot, start: int, end: int, **fields: object) -> QuoteCheck:
    text, first, last = snapshot.text, max(0, start - _CONTEXT), end + _CONTEXT
    return QuoteCheck.model_validate(
        {
            "source": snapshot.id,
            "standing": snapshot.standing,
            "passage": text[start:end],
            "page": snapshot.page_at(start),
            "start": start,
            "end": end,
            "before": text[first:start],
            "after": text[end:last],
            "flags": flags_within(snapshot, first, last),
            **fields,
        }
    )


def _nearest(quote: str, text: str) -> tuple[int, int, list[Difference]] | None:
    wanted = WORD.findall(quote)
    words = list(WORD.finditer(text))
    reduced = {word: reduce(word).reduced for word in {*wanted, *(match[0] for match in words)}}
    ours, theirs = [reduced[word] for word in wanted], [reduced[match[0]] for match in words]
    first = max(0, _best_window(ours, theirs) - 5)
    window = theirs[first : first + len(ours) + 15]
    blocks = SequenceMatcher(None, ours, window, autojunk=False).get_matching_blocks()[:-1]
    if sum(block.size for block in blocks) < len(ours) * _LEAST_SHARED:
        return None
    # As many words as the quote has beyond what matches, at each end.
    last = min(len(words), first + blocks[-1].b + len(ours) - blocks[-1].a)
    first = max(0, first + blocks[0].b - blocks[0].a)
    differences = [
        Difference(
            quote=" ".join(wanted[a:b]),
            source=" ".join(match[0] for match in words[first + c : first + d]),
        )
        for _, a, b, c, d in SequenceMatcher(
            None, ours, theirs[first:last], autojunk=False
        ).get_opcodes()
        if ours[a:b] != theirs[first + c : first + d]
    ]
    # Words that were only split differently are the cause just when nothing else is.
    real = [
        each for each in differences if reduce(each.quote).reduced != reduce(each.source).reduced
    ]
    return words[first].start(), words[last - 1].end(), (real or differences)[:_MOST_DIFFERENCES]


def _best_window(ours: list[str], theirs: list[str]) -> int:
    """Where a stretch as long as the quote holds the most of its words, rare ones first."""
    frequency, room = Counter(theirs), Counter(ours)
    score = best = 0.0
    best_at = 0
    for at, word in enumerate(theirs):
        room[word] -= 1
        score += frequency[word] ** -0.3 if room[word] >= 0 else 0
        if at >= len(ours):
            leaving = theirs[at - len(ours)]
            room[leaving] += 1
            score -= frequency[leaving] ** -0.3 if room[leaving] > 0 else 0
        if score > best + 1e-9:
            best, best_at = score, max(0, at - len(ours) + 1)
    return best_at
