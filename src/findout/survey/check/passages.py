"""A source's sentences, searched for what is nearest to a claim and for its figures."""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from functools import cached_property
from itertools import pairwise

from findout.library.terms import content_terms, terms_of
from findout.survey.check.figures import Figure, figures_stated
from findout.survey.check.sentences import sentence_spans

_LONGEST = 700
# Tuned by benchmarks/nearest_passage.py, on its tuning half.
_PAIR_WEIGHT = 0.4
_AIM_WEIGHT = 0.6
_AIM = re.compile(
    r"\b(?:whether|aim(?:s|ed)?|objectives?|sought|unknown|unclear"
    r"|to (?:determine|assess|examine|evaluate|investigate|test|compare))\b",
    re.I,
)
_PERCENT_HEAD = re.compile(r"(?<![\d ])[ (]*%|\bpercentages?\b", re.I)


class Passages:
    """`is_wrapped`: a line may end inside a sentence, as in a PDF."""

    def __init__(self, text: str, *, is_wrapped: bool = False) -> None:
        self._text = text
        breaks = r"\n[ \t]*\n" if is_wrapped else r"\n[ \t]*\n|\n(?![a-z])"
        self._spans = [
            piece for span in sentence_spans(text, breaks=breaks) for piece in _cut(text, *span)
        ]
        self._starts = [start for start, _ in self._spans]
        self._terms = [content_terms(terms_of(text[start:end])) for start, end in self._spans]
        self._holding: dict[str, list[int]] = defaultdict(list)
        for at, terms in enumerate(self._terms):
            for feature in _features(terms):
                self._holding[feature].append(at)

    def nearest(self, claim: str) -> tuple[int, int] | None:
        """None if no sentence shares a word with it."""
        scores = self._scores(claim)
        return self._spans[max(scores, key=lambda at: (scores[at], -at))] if scores else None

    def stating(self, figure: Figure, claim: str) -> tuple[Figure, bool] | None:
        """Where the figure is, and whether it is there for more than chance."""
        found = [each for each in self._figures if figure.is_stated_by(each)]
        if figure.is_percent:  # a table gives the unit once, in its head
            found = [each for each in found if each.is_percent or self._is_under_percent(each)]
        words = {term for term in content_terms(terms_of(claim)) if not term[0].isdigit()}

        def shared(each: Figure) -> int:
            at = bisect_right(self._starts, each.start) - 1
            near = self._terms[max(0, at - 2) : at + 2]
            return len(words.intersection(term for terms in near for term in terms))

        best = max(found, key=shared, default=None)
        is_translated = not claim.isascii() and not any(word in self._holding for word in words)
        is_sure = figure.is_distinctive or is_translated or not words
        return (best, is_sure or shared(best) > 0) if best else None

    @cached_property
    def _figures(self) -> list[Figure]:
        return figures_stated(self._text)

    def _is_under_percent(self, figure: Figure) -> bool:
        head = self._text[max(0, figure.start - 1500) : figure.start]
        return bool(_PERCENT_HEAD.search(head))

    def _scores(self, claim: str) -> dict[int, float]:
        scores: dict[int, float] = defaultdict(float)
        for feature, weight in _features(content_terms(terms_of(claim))).items():
            holders = self._holding.get(feature, [])
            rarity = math.log(1 + (len(self._spans) + 1) / (len(holders) + 0.5))
            for at in holders:
                scores[at] += weight * rarity
        best = sorted(scores, key=lambda at: -scores[at])[:20]
        return {at: scores[at] * _weight(self._text[slice(*self._spans[at])]) for at in best}


def _weight(sentence: str) -> float:
    """A paper asks its question in the same words as it answers it."""
    return _AIM_WEIGHT if _AIM.search(sentence) else 1


def _features(terms: list[str]) -> dict[str, float]:
    return {" ".join(pair): _PAIR_WEIGHT for pair in pairwise(terms)} | dict.fromkeys(terms, 1.0)


def _cut(text: str, start: int, end: int) -> list[tuple[int, int]]:
    spans = []
    while end - start > _LONGEST:
        space = text.rfind(" ", start + _LONGEST // 2, start + _LONGEST)
        spans.append((start, start := space + 1 if space > 0 else start + _LONGEST))
    return [*spans, (start, end)]
