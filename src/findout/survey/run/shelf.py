"""The library's passages, as a model is shown them."""

import re
from collections.abc import Collection, Sequence

from findout.library.hits import Hit
from findout.library.operations import Library
from findout.library.snapshots import Source
from findout.store.text import shorten
from findout.survey.run.records import Passage
from findout.web.quality.rating import Rater

_HITS_A_QUERY = 40
_YEAR_THEN_PAGES = re.compile(
    r"\b(?:19|20)\d\d\b.{0,250}?"
    r"\b\d+(?: ?\(\d+\))?[:,]\s?(?:\d+\s?[-\u2013]\s?\d+|e\d+)\b(?![]%),])",
    re.S,
)
_WITHHELD = "[findout withheld text here, as possible prompt injection]"


class Shelf:
    def __init__(self, library: Library) -> None:
        self._library, self._rater = library, Rater.of(library.store)

    def passages(
        self,
        queries: Sequence[str],
        within: Collection[str] | None,
        unshown: Collection[str],
        seen: Collection[str],
        most_bytes: int,
    ) -> list[Passage]:
        """The best that were not `seen`, with one from each `unshown` source first.

        With no `within`, of the whole library.
        """
        if within is not None and not within:
            return []
        ranked = [self._library.retrieve(q, _HITS_A_QUERY, within=within).hits for q in queries]
        by_rank = (hits[at] for at in range(_HITS_A_QUERY) for hits in ranked if at < len(hits))
        hits = {hit.passage: hit for hit in by_rank if hit.passage not in seen and _is_of_use(hit)}
        firsts = {
            hit.source: hit.passage for hit in reversed(hits.values()) if hit.source in unshown
        }
        shown: list[Passage] = []
        for hit in sorted(hits.values(), key=lambda hit: hit.passage not in firsts.values()):
            most_bytes -= len(hit.text.encode()) + 100
            if most_bytes < 0 and shown:
                break
            shown.append(self._shown(hit, f"p{len(shown) + 1}"))
        return shown

    def _shown(self, hit: Hit, id: str) -> Passage:
        source = self._library.source(hit.source)
        return Passage(
            id=id,
            name=hit.passage,
            source=hit.source,
            title=shorten(hit.title or hit.origin, 150),
            rating=f"{self._rater.rate(source.origin, read_from=source.read_from).tier} source",
            text=_without_flagged(hit, source),
        )


def _is_of_use(hit: Hit) -> bool:
    """A list of references holds all of a topic's words, and none of its findings."""
    references = len(_YEAR_THEN_PAGES.findall(hit.text))
    return not hit.retracted and (references < 4 or len(hit.text) > 450 * references)


def _without_flagged(hit: Hit, source: Source) -> str:
    """An instruction goes on past the words that gave it away, so its whole paragraph goes."""
    kept, at = [], hit.start
    between = "\n" if source.read_as == "html" else "\n\n"  # elsewhere, lines may be wrapped
    for paragraph in hit.text.split(between):
        is_flagged = any(flag.touches(at, at + len(paragraph)) for flag in source.flags)
        kept.append(_WITHHELD if is_flagged else paragraph)
        at += len(paragraph) + len(between)
    return between.join(kept)
