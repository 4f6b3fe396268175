"""`retrieve`: words, feedback, meaning and citations, added up into one score."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from findout.library.catalog import Passage
from findout.library.hits import Hit
from findout.library.index import Index
from findout.library.lexical import Candidates, Query
from findout.library.snapshots import flags_within
from findout.library.terms import terms_of

if TYPE_CHECKING:
    from findout.library.meaning import Meaning

_CANDIDATES = 75
_MEANING_SHARE = 0.6
_STRONG_HITS = 5
_STRONG = 0.6
# Of a strong hit's score: to what its passage cites, to what its source cites elsewhere, and
# to what cites its source.
_CITED_HERE, _CITED_ELSEWHERE, _CITING = 0.6, 0.4, 0.25
_MOST_NEIGHBOURS = 20
# Each further passage of one source counts for less, so that a long source cannot fill the list.
_SAME_SOURCE = 0.7
_WORDS_SHOWN = 8


@dataclass
class _Scored:
    passage: Passage
    parts: dict[str, float] = field(default_factory=dict)
    link: str = ""

    @property
    def score(self) -> float:
        return sum(self.parts.values())

    @property
    def order(self) -> tuple[float, str, int]:
        return -round(self.score, 6), self.passage.source, self.passage.number


def rank(
    index: Index,
    query: str,
    k: int,
    meaning: "Meaning | None",
    *,
    graph: bool = True,
    within: Collection[str] | None = None,
) -> list[Hit]:
    parsed, most = Query(index, query), max(_CANDIDATES, 2 * k)
    found = {*parsed.best_rows(most, within), *(meaning.best_rows(most) if meaning else ())}
    passages = sorted(
        index.catalog.passages_at(list(found)), key=lambda each: (each.source, each.number)
    )
    passages = [each for each in passages if within is None or each.source in within]
    if not passages:
        return []
    candidates, rows = Candidates(parsed, passages), [passage.row for passage in passages]
    by_words = candidates.scores(parsed.terms)
    first = meaning.blended(rows, by_words) if meaning else by_words
    feedback = candidates.feedback(first)
    half = (1 - _MEANING_SHARE if meaning else 1) / 2
    signals = {"words": (half, by_words), "feedback": (half, candidates.scores(feedback))}
    if meaning:
        signals["meaning"] = _MEANING_SHARE, meaning.scores(rows, first)
    scored = [
        _Scored(
            passage,
            {
                name: share * scores[at]
                for name, (share, scores) in signals.items()
                if scores[at] > 0
            },
        )
        for at, passage in enumerate(passages)
    ]
    scored = _spread([each for each in scored if each.parts])
    if graph and scored and within is None:
        scored = _follow_citations(index, scored)
    index.require_unchanged({each.passage.source for each in scored[:k]})
    words = {word: parsed.terms.keys() & terms_of(word) for word in re.findall(r"\w+", query[:500])}
    related = [term for term in feedback if term not in parsed.terms]
    return [_hit(index, each, words, related) for each in scored[:k]]


def _spread(scored: list[_Scored]) -> list[_Scored]:
    seen: Counter[str] = Counter()
    for each in sorted(scored, key=lambda each: each.order):
        if earlier := seen[each.passage.source]:
            each.parts["same_source"] = each.score * (_SAME_SOURCE ** min(earlier, 2) - 1)
        seen[each.passage.source] += 1
    return sorted(scored, key=lambda each: each.order)


def _follow_citations(index: Index, scored: list[_Scored]) -> list[_Scored]:
    """A citation lifts a source toward the hit that cites it, and never past it."""
    catalog = index.catalog
    best = {each.passage.source: each for each in reversed(scored)}
    strong = [
        (each, each.score)
        for each in scored[:_STRONG_HITS]
        if each.score >= _STRONG * scored[0].score
    ]
    lifts: dict[str, tuple[float, str, int]] = {}
    for hit, score in strong:
        source = hit.passage.source
        cited = catalog.cited_by(source)
        for neighbours, share, relation in (
            (
                [(name, 1) for name, at in cited if at == hit.passage.number],
                _CITED_HERE,
                "cited by",
            ),
            ([(name, 1) for name, _ in cited], _CITED_ELSEWHERE, "cited by"),
            (catalog.citing(source), _CITING, "cites"),
        ):
            # One of a hundred references says less than one of two.
            distinct = dict(neighbours)
            weight = share * min(1, (3 / max(1, len(distinct))) ** 0.5)
            for name in sorted(distinct, key=lambda name: (name not in best, name))[
                :_MOST_NEIGHBOURS
            ]:
                lift = weight * (score - (best[name].score if name in best else 0))
                if lift > lifts.get(name, (0,))[0]:
                    lifts[name] = lift, f"{relation} {source}", distinct[name]
    for name, (lift, link, number) in lifts.items():
        if name not in best:
            best[name] = _Scored(catalog.passages_of(name, number)[-1])
            scored.append(best[name])
        best[name].parts["graph"], best[name].link = lift, link
    return sorted(scored, key=lambda each: each.order) if lifts else scored


def _hit(index: Index, scored: _Scored, words: dict[str, set[str]], related: list[str]) -> Hit:
    """`words` are the query's, each with its terms. `related` are the terms that feedback added."""
    passage, source = scored.passage, index.catalog.source(scored.passage.source)
    terms, text = index.catalog.words_of(passage)
    present = set(terms)
    matched = (
        ", ".join([word for word in words if words[word] & present][:_WORDS_SHOWN]) or "the query"
    )
    added = ", ".join([term for term in related if term in present][:4])
    reasons = {
        "words": f"matches {matched}",
        "feedback": "shares terms with the best hits" + (f" ({added})" if added else ""),
        "meaning": "is close in meaning",
        "graph": scored.link,
        "same_source": "is not its source's best passage",
    }
    return Hit(
        source=source.id,
        passage=passage.id,
        title=source.title,
        origin=source.origin,
        kind=source.kind,
        extent=source.extent,
        retracted=source.retracted,
        text=text,
        start=passage.start,
        page=passage.page,
        score=round(scored.score, 6),
        parts={name: round(part, 6) for name, part in scored.parts.items()},
        why="; ".join(reasons[name] for name in scored.parts),
        flags=flags_within(source, passage.start, passage.end),
    )
