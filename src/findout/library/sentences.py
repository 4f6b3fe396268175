"""The sentences of a passage that bear most on a query."""

import re

from findout.library.terms import content_terms, terms_of

_BETWEEN = re.compile(
    r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\bal\.)(?<!Fig\.)\s+(?=[^a-z\s])|(?<=[\u3002\uff01\uff1f])"
    r"|\n\s*\n|\n(?=[-*#|] )|^#+ .*\n",
    re.M,
)
_LONGEST = 600


def best_sentences(text: str, query: str, most: int) -> list[str]:
    """Best first, and only those that share a term with the query."""
    wanted = set(content_terms(terms_of(query)))
    sentences = (" ".join(part.split()) for part in _BETWEEN.split(text))
    shared = {
        each: len(wanted & set(terms_of(each))) for each in sentences if len(each) <= _LONGEST
    }
    ranked = sorted(filter(shared.get, shared), key=lambda each: (_is_tabular(each), -shared[each]))
    return ranked[:most]


def _is_tabular(text: str) -> bool:
    """A table or a list of keywords holds many of a query's terms, and says nothing."""
    words = text.split()
    return sum(not word[0].isalpha() or word[0].isupper() for word in words) > len(words) * 0.35


def excerpt(text: str, query: str, size: int) -> str:
    """About `size` characters of it, from its best sentence on."""
    flat = " ".join(text.split())
    best = best_sentences(text, query, 1)
    start = max(0, min(flat.find(best[0]), len(flat) - size)) if best else 0
    start = flat.rfind(" ", max(0, start - 30), start) + 1 or start
    return "... " * (start > 0) + flat[start : start + size] + " ..." * (start + size < len(flat))
