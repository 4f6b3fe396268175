"""Searching and reading for a survey's researchers. Each search and each read is done once."""

from findout.agents.watcher import Watcher
from findout.library.operations import Library
from findout.store.journal import Data, Journal
from findout.survey.run.records import Brief
from findout.survey.run.shelf import Shelf
from findout.survey.searching import searcher_for
from findout.web.identifiers import key_or_self
from findout.web.search.choice import PAPERS
from findout.web.search.results import Result, Searched

_RESULTS_A_SEARCH = 8


class Scout:
    """`attempt` counts the times that the survey found nothing, so that a resume looks again."""

    def __init__(
        self, library: Library, journal: Journal, brief: Brief, attempt: int, watcher: Watcher
    ) -> None:
        self._library, self._journal, self._watcher = library, journal, watcher
        self._searcher = searcher_for(library, brief.providers) if brief.providers else None
        self.shelf, self._attempt = Shelf(library), attempt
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

        inputs = [self._attempt, key_or_self(result.url)]
        source: str | None = self._journal.step("read", inputs, do)["source"]
        return source
