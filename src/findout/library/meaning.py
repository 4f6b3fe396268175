"""How near passages are to a query in meaning."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from findout.agents.embeddings import Vectors
from findout.library.lexical import SHARPNESS

_FEEDBACK_PASSAGES = 5


class Meaning:
    """`rows` are in order, one for each of `vectors`."""

    def __init__(self, query: Vectors, rows: NDArray[np.int64], vectors: Vectors) -> None:
        self._query, self._rows, self._vectors = query, rows, vectors

    def best_rows(self, most: int) -> list[int]:
        nearest = np.argsort(-(self._vectors @ self._query), kind="stable")[:most]
        return [int(row) for row in self._rows[nearest]]

    def blended(self, rows: Sequence[int], by_words: Sequence[float]) -> list[float]:
        """A first ranking by both signals, for feedback to draw on."""
        both = _spread(self._vectors_of(rows) @ self._query) + by_words
        return [float(score) for score in both / max(both.max(), 1e-12)]

    def scores(self, rows: Sequence[int], first: Sequence[float]) -> list[float]:
        """From 0 to 1, after moving the query toward the best of the first ranking."""
        vectors, weights = self._vectors_of(rows), np.array(first) ** SHARPNESS
        best = np.argsort(-weights, kind="stable")[:_FEEDBACK_PASSAGES]
        centre = weights[best] @ vectors[best] / max(weights[best].sum(), 1e-12)
        return [float(score) for score in _spread(vectors @ (self._query + centre))]

    def _vectors_of(self, rows: Sequence[int]) -> NDArray[np.float64]:
        return self._vectors[np.searchsorted(self._rows, rows)].astype(np.float64)


def _spread(similarities: NDArray[np.float64]) -> NDArray[np.float64]:
    """Models differ in how alike they find unrelated texts, so only the spread is used."""
    low, high = similarities.min(), similarities.max()
    return np.asarray(
        (similarities - low) / (high - low) if high > low else similarities > 0, np.float64
    )
