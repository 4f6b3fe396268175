"""Searching and reading for a survey's researchers. Each search and each read is done once."""

import re
from collections.abc import Collection, Sequence

from findout.agents.watcher import Watcher
from findout.library.hits import Hit
from findout.library.operations import Library
from findout.library.snapshots import Source
from findout.store.journal import Data, Journal
from findout.store.text import shorten
from findout.survey.run.records import Brief, Passage
from findout.survey.searching import searcher_for
from findout.web.identifiers import key_of
from findout.web.quality.rating import Rater
from findout.web.search.choice import PAPERS
from findout.web.search.results import Result, Searched

_RESULTS_A_SEARCH = 8
_HITS_A_QUERY = 40
_YEAR_THEN_PAGES = re.compile(
    r"\b(?:19|20)\d\d\b.{0,250}?"
    r"\b\d+(?: ?\(\d+\))?[:,]\s?(?:\d+\s?[-\u2013]\s?\d+|e\d+)\b(?![]%),])",
    re.S,
)
_WITHHELD = "[findout withheld text here, as possible prompt injection]"


class Scout:
    """`attempt` counts the times that the survey found nothing, so that a resume looks again."""

    def __init__(
        self, library: Library, journal: Journal, brief: Brief, attempt: int, watcher: Watcher
    ) -> None:
        self._library, self._journal, self._watcher = library, journal, watcher
        self._searcher = searcher_for(library, brief.providers) if brief.providers else None
        self._rater, self._attempt = Rater.of(library.store), attempt
        self._told: set[str] = set()

    def search(self, query: str, *, papers: bool) -> Searched:
        """arXiv allows one request in three seconds, so not every query goes to the `papers`."""

        def do() -> Data:
            if self._searcher is None:
                return Searched(query=query).to_json()
            left_out = () if papers else PAPERS
            searched = self._searcher.attempt(query, _RESULTS_A_SEARCH, leaving_out=left_out)
            for failure in searched.failed:
                if failure.message not in self._told:
                    self._told.add(failure.message)
                    self._watcher.note(failure.message)
            return searched.to_json()

        inputs = [self._attempt, query.casefold(), papers]
        return Searched.model_validate(self._journal.step("search", inputs, do))

    def read(self, result: Result) -> str | None:
        """Its id in the library, if it can be read and cited."""

        def do() -> Data:
            source, reason = result.source, None
            retracted = result.retracted
            if not (source or retracted):
                ingested = self._library.ingest([result.url])
                for each in ingested.sources:
                    source, retracted = each.id, each.retracted
                reason = next((each.reason for each in ingested.failed), None)
            if retracted:
                source, reason = None, "It has been RETRACTED."
            return {"origin": result.url, "source": source, "reason": reason}

        inputs = [self._attempt, key_of(result.url) or result.url]
        source: str | None = self._journal.step("read", inputs, do)["source"]
        return source

    def passages(
        self,
        queries: Sequence[str],
        within: Collection[str],
        unshown: Collection[str],
        seen: Collection[str],
        most_bytes: int,
    ) -> list[Passage]:
        """The best that were not `seen`, with one from each `unshown` source first."""
        if not within:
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
    spans = [(f.start, f.end) for f in source.flags if f.start is not None and f.end is not None]
    kept, at = [], hit.start
    between = "\n" if source.read_as == "html" else "\n\n"  # elsewhere, lines may be wrapped
    for paragraph in hit.text.split(between):
        is_flagged = any(start < at + len(paragraph) and at < end for start, end in spans)
        kept.append(_WITHHELD if is_flagged else paragraph)
        at += len(paragraph) + len(between)
    return between.join(kept)
