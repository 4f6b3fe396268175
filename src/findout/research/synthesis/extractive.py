"""A synthesis with no model: the sources' own sentences, grouped. It finds no conflicts."""

import re
from collections import Counter
from collections.abc import Sequence

from findout.library.hits import Hit
from findout.library.operations import Library
from findout.library.passages import key_phrases
from findout.library.sentences import best_sentences
from findout.library.terms import content_terms, terms_of
from findout.research.synthesis.content import Content, Statement, Theme
from findout.research.synthesis.proposed import locate_claims

_SENTENCES_A_PASSAGE = 2
_MOST_THEMES = 5
_OVERALL = 3


def extract(library: Library, topic: str, hits: Sequence[Hit]) -> Content:
    sentences = (
        (hit.passage, text, text)
        for hit in hits
        for text in best_sentences(hit.text, topic, _SENTENCES_A_PASSAGE)
    )
    claims = locate_claims(library, hits, sentences).claims
    themes: list[Theme] = []
    placed: set[str] = set()
    for phrase in key_phrases("", ".\n".join(claim.quote for claim in claims)):
        members = [c for c in claims if c.id not in placed and phrase in c.statement.lower()]
        if len(members) > 1 and len(themes) < _MOST_THEMES:
            placed.update(claim.id for claim in members)
            themes.append(
                Theme(
                    title=phrase,
                    statements=[Statement(text=c.statement, claims=[c.id]) for c in members],
                )
            )
    first_of_each = list({claim.source: claim for claim in reversed(claims)}.values())
    leading = sorted(first_of_each, key=claims.index)[:_OVERALL]
    seen = Counter(term for hit in hits for term in terms_of(f"{hit.title} {hit.text}"))
    absent = [
        word
        for word in re.findall(r"\w+", topic)
        if (terms := content_terms(terms_of(word))) and not any(seen[t] for t in terms)
    ]
    return Content(
        claims=claims,
        themes=themes,
        overall=[Statement(text=claim.statement, claims=[claim.id]) for claim in leading],
        gaps=[f"No passage that was found mentions: {', '.join(absent)}."] if absent else [],
    )
