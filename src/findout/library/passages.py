"""Cutting a source into passages, and naming its key phrases."""

import math
import re
from collections import Counter
from itertools import pairwise

from findout.library.terms import STOP_WORDS, UNSPACED

# Room for a paper's abstract, which ranks better whole.
LONGEST_PASSAGE = 2400

_MOST_PHRASES = 10
_CHARACTERS_FOR_PHRASES = 200_000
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


def split(text: str, pages: tuple[int, ...]) -> list[tuple[int, int]]:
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
    first = second = ""
    for word in _WORD_OR_STOP.findall(re.sub(r"https?://\S+", ".", text)):
        if len(word) < 3 or word in STOP_WORDS or not word[0].isalpha():
            word = ""
        elif second:
            counts[f"{second} {word}"] += 1
            if first:
                counts[f"{first} {second} {word}"] += 1
        first, second = second, word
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
