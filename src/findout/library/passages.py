"""Cutting a source into passages, and naming its key phrases."""

import math
import re
from array import array
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from findout.library.terms import MOST_COUNTED, STOP_WORDS, UNSPACED, hash_of, terms_of

# Room for a paper's abstract, which ranks better whole.
LONGEST_PASSAGE = 2400

_MOST_PHRASES = 10
_CHARACTERS_FOR_PHRASES = 100_000
# Best first: a heading, a paragraph, a sentence, a line, a word.
_BREAKS = [
    re.compile(pattern)
    for pattern in (
        r"\n(?=#{1,6} )",
        r"\n[ \t]*\n",
        r"[.!?]\n",
        r"[.!?] |[\u3002\uff01\uff1f]",
        r"\n",
        r" ",
    )
]
_WORD_OR_STOP = re.compile(r"[^\W\d_][\w-]*|[^\s\w]|\d+")
_HAN_OR_KATAKANA = re.compile(r"[\u30a1-\u30ff\u4e00-\u9fff]{2,}")


@dataclass(frozen=True)
class Analysed:
    """A passage, ready for the index. Its terms include the title's.

    `counts` holds, for each of the `distinct` terms, its hash with its count in it.
    """

    start: int
    end: int
    length: int
    terms: str
    distinct: str
    counts: bytes
    phrases: list[str]


def analyse(title: str, text: str, pages: Sequence[int]) -> list[Analysed]:
    title_terms, phrases = terms_of(title), key_phrases(title, text)
    found = []
    for start, end in split(text, pages):
        terms, flat = (
            title_terms + terms_of(text[start:end]),
            text[start:end].lower().replace("\n", " "),
        )
        times = Counter(terms)
        counts = array(
            "q", [hash_of(term) | min(each, MOST_COUNTED) for term, each in times.items()]
        )
        present = [each for each in phrases if each in flat]
        found.append(
            Analysed(
                start, end, len(terms), " ".join(terms), " ".join(times), counts.tobytes(), present
            )
        )
    return found


def split(text: str, pages: Sequence[int]) -> list[tuple[int, int]]:
    """Spans of about equal length, each within one page."""
    spans = []
    for start, limit in pairwise((*(pages or (0,)), len(text))):
        while start < limit:
            end = _end_of_passage(text, start, limit)
            piece = text[start:end]
            if piece.strip():
                spans.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
            start = end
    return spans


def _end_of_passage(text: str, start: int, limit: int) -> int:
    parts = math.ceil((limit - start) / LONGEST_PASSAGE)
    if parts == 1:
        return limit
    ideal = start + (limit - start) // parts
    for pattern in _BREAKS:
        found = pattern.finditer(text, start + (ideal - start) // 3, start + LONGEST_PASSAGE)
        if ends := [match.end() for match in found]:
            return min(ends, key=lambda end: abs(end - ideal))
    return ideal


def key_phrases(title: str, text: str) -> list[str]:
    """Its most repeated runs of words. They depend on no other source, so they never go stale."""
    text = f"{title}.\n{text[:_CHARACTERS_FOR_PHRASES]}".lower()
    counts: Counter[str] = Counter()
    if not text.isascii():
        for run in _HAN_OR_KATAKANA.findall(text):
            counts.update(
                run[at : at + size] for size in (2, 3, 4) for at in range(len(run) - size + 1)
            )
        text = re.sub(f"[{UNSPACED}]+", ".", text)
    words = [
        word if len(word) > 2 and word not in STOP_WORDS and word[0].isalpha() else ""
        for word in _WORD_OR_STOP.findall(re.sub(r"https?://\S+", ".", text))
    ]
    for runs in (pairwise(words), zip(words, words[1:], words[2:], strict=False)):
        counts.update(map(" ".join, filter(all, runs)))
    repeated = sorted(
        (-times, -len(phrase), phrase) for phrase, times in counts.items() if times > 1
    )
    kept: list[str] = []
    for _, _, phrase in repeated:
        if len(kept) == _MOST_PHRASES:
            break
        if not any(phrase in other or other in phrase for other in kept):
            kept.append(phrase)
    return kept
