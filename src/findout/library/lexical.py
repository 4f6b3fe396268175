"""BM25 with pseudo-relevance feedback, over the passages that tantivy puts forward.

Scoring here and not in tantivy makes a score depend on the library's content alone, and not on
the order in which sources came and went.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from findout.library.catalog import Passage
from findout.library.index import Index
from findout.library.terms import MOST_COUNTED, content_terms, hash_of, terms_of

# Feedback weighs a passage by its score to this power, so that one clear hit is not outvoted.
SHARPNESS = 8

_K1, _B = 1.5, 0.75
_MOST_QUERY_TERMS = 300
_MOST_TERMS_FOR_CANDIDATES = 48
_FEEDBACK_PASSAGES = 10
_FEEDBACK_TERMS = 20
_NEGLIGIBLE = 1e-3


class Query:
    def __init__(self, index: Index, text: str) -> None:
        state = index.catalog.state()
        self._text, self._passages = index.text, state["passages"]
        self.catalog = index.catalog
        self.mean_length = state["length"] / max(1, self._passages)
        every = terms_of(text)
        known = Counter(
            term for term in content_terms(every) or every if self._text.frequency(term)
        )
        telling = heapq.nlargest(
            _MOST_QUERY_TERMS, known, key=lambda term: known[term] * self.idf(term)
        )
        self.terms = {term: known[term] for term in telling}

    def idf(self, term: str) -> float:
        frequency = self._text.frequency(term)
        return math.log(1 + (self._passages - frequency + 0.5) / (frequency + 0.5))

    def best_rows(self, most: int, within: Collection[str] | None = None) -> list[int]:
        return self._text.best_rows(list(self.terms)[:_MOST_TERMS_FOR_CANDIDATES], most, within)


class Candidates:
    """Every term of every passage, side by side in arrays."""

    def __init__(self, query: Query, passages: Sequence[Passage]) -> None:
        self._query, self._passages = query, passages
        self._counts = [np.frombuffer(each.counts, np.int64) for each in passages]
        counts = np.concatenate(self._counts)
        self._hashes, times = counts & ~MOST_COUNTED, counts & MOST_COUNTED
        self._owner = np.repeat(np.arange(len(passages)), [len(each) for each in self._counts])
        lengths = np.array([each.length for each in passages])[self._owner]
        self._saturation = times / (
            times + _K1 * (1 - _B + _B * lengths / (query.mean_length or 1))
        )

    def scores(self, terms: Mapping[str, float]) -> list[float]:
        """Scaled so that the best is 1."""
        scores = np.zeros(len(self._passages))
        for term, weight in terms.items():
            found = np.flatnonzero(self._hashes == hash_of(term))
            scores[self._owner[found]] += weight * self._query.idf(term) * self._saturation[found]
        return list((scores / (scores.max() or 1)).tolist())

    def feedback(self, scores: Sequence[float]) -> dict[str, float]:
        """The terms that mark out the best passages (a relevance model)."""
        model: dict[str, float] = defaultdict(float)
        for at in heapq.nlargest(_FEEDBACK_PASSAGES, range(len(scores)), key=scores.__getitem__):
            passage, weight = self._passages[at], scores[at] ** SHARPNESS
            if weight < _NEGLIGIBLE:
                break
            terms, _ = self._query.catalog.words_of(passage)
            for term, times in zip(terms, (self._counts[at] & MOST_COUNTED).tolist(), strict=True):
                model[term] += weight * times / passage.length
        likeliest = sorted(content_terms(list(model)), key=model.__getitem__, reverse=True)[
            : _FEEDBACK_TERMS * 3
        ]
        likeliest.sort(key=lambda term: model[term] * self._query.idf(term), reverse=True)
        return {term: model[term] for term in likeliest[:_FEEDBACK_TERMS]}
