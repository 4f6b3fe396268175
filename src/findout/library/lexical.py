"""BM25 with pseudo-relevance feedback, over the passages that tantivy put forward.

Scoring here and not in tantivy makes a score depend on the library's content alone, and not on
the order in which sources came and went.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from findout.library.catalog import Passage
from findout.library.index import Index
from findout.library.terms import content_terms, terms_of

_K1, _B = 1.5, 0.75
_MOST_QUERY_TERMS = 300
_MOST_TERMS_FOR_CANDIDATES = 48
_FEEDBACK_PASSAGES = 10
_FEEDBACK_TERMS = 20
# Feedback weighs a passage by its score to this power, so that one clear hit is not outvoted.
SHARPNESS = 8


class Lexical:
    def __init__(self, index: Index, query: str) -> None:
        state = index.catalog.state()
        self._text, self._passages = index.text, state["passages"]
        self._mean_length = state["length"] / max(1, self._passages)
        self._counts: dict[int, Counter[str]] = {}
        every = terms_of(query)
        known = Counter(
            term for term in content_terms(every) or every if self._text.frequency(term)
        )
        telling = heapq.nlargest(
            _MOST_QUERY_TERMS, known, key=lambda term: known[term] * self._idf(term)
        )
        self.query = {term: known[term] for term in telling}

    def best_rows(self, most: int) -> list[int]:
        return self._text.best_rows(list(self.query)[:_MOST_TERMS_FOR_CANDIDATES], most)

    def _idf(self, term: str) -> float:
        frequency = self._text.frequency(term)
        return math.log(1 + (self._passages - frequency + 0.5) / (frequency + 0.5))

    def counts(self, passage: Passage) -> Counter[str]:
        if passage.row not in self._counts:
            self._counts[passage.row] = Counter(passage.terms.split(" "))
        return self._counts[passage.row]

    def scores(self, passages: Sequence[Passage], terms: Mapping[str, float]) -> list[float]:
        """Scaled so that the best is 1."""
        weights = [(term, weight * self._idf(term)) for term, weight in terms.items()]
        scores = []
        for passage in passages:
            counts = self.counts(passage)
            damping = _K1 * (1 - _B + _B * passage.length / self._mean_length)
            scores.append(
                sum(
                    w * counts[term] / (counts[term] + damping)
                    for term, w in weights
                    if term in counts
                )
            )
        best = max(scores, default=0) or 1
        return [score / best for score in scores]

    def feedback(self, passages: Sequence[Passage], scores: Sequence[float]) -> dict[str, float]:
        """The terms that mark out the best passages (a relevance model)."""
        model: dict[str, float] = defaultdict(float)
        for at in heapq.nlargest(_FEEDBACK_PASSAGES, range(len(passages)), key=scores.__getitem__):
            counts, share = (
                self.counts(passages[at]),
                scores[at] ** SHARPNESS / max(1, passages[at].length),
            )
            for term in content_terms(list(counts)):
                model[term] += share * counts[term]
        likeliest = heapq.nlargest(_FEEDBACK_TERMS * 4, model, key=model.__getitem__)
        chosen = heapq.nlargest(
            _FEEDBACK_TERMS, likeliest, key=lambda term: model[term] * self._idf(term)
        )
        return {term: model[term] for term in chosen}
