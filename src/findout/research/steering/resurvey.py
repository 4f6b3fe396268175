"""Looking at the library again when a thread has stalled, and perhaps adding to it first."""

from findout.agents.watcher import Watcher
from findout.library.operations import Library
from findout.research.grounding import ground
from findout.research.history import History
from findout.store.errors import FindoutError
from findout.store.journal import Data
from findout.store.text import count
from findout.store.workspace import Store

_PASSAGES = 16
_MOST_FETCHED = 3
_LONGEST_QUERY = 300
_LONGEST_TAKEAWAY = 500
_MOST_TAKEAWAYS = 10


def is_on_a_plateau(history: History) -> bool:
    """The window starts again after a re-survey, so that its sources get a fair trial."""
    config, earlier = history.store.config(), history.journal.all("resurvey")
    since = earlier[-1]["after"] if earlier else 0
    window = [verdict for _, verdict in history.judged[since:]][-config.research_plateau_window :]
    return (
        not history.brief.plan
        and sum(each["cause"] == "plateau" for each in earlier) < config.research_max_resurveys
        and len(window) == config.research_plateau_window
        and all(verdict.verdict != "supported" for verdict in window)
    )


def resurvey(history: History, watcher: Watcher, after: int, cause: str) -> None:
    def survey() -> Data:
        watcher.note(f"Surveying again after h{after} ({cause}).")
        fetching: Data = {"fetched": [], "failures": []}
        if history.store.config().research_resurvey_fetch:
            fetching = history.journal.step(
                "fetch", after, lambda: fetch_sources(history.store, history.brief.question)
            )
            watcher.note(f"Added {count(len(fetching['fetched']), 'source')} to the library.")
            for failure in fetching["failures"]:
                watcher.note(f"Not fetched: {failure}")
        learnt = [each.takeaway.content for each in history.iterations if each.takeaway]
        recent = (text[:_LONGEST_TAKEAWAY] for text in learnt[-_MOST_TAKEAWAYS:])
        grounding = ground(history.store, " ".join((history.brief.question, *recent)), _PASSAGES)
        return {"after": after, "cause": cause, **fetching, **grounding.to_json()}

    history.journal.step("resurvey", after, survey)


def fetch_sources(store: Store, question: str) -> Data:
    """Addresses come from a search, never from a model. A failure is told, and stops nothing."""
    from findout.web.search.operations import Searcher

    library = Library(store)
    fetched: list[str] = []
    failures: list[str] = []
    try:
        searched = Searcher(store).search(question[:_LONGEST_QUERY])
        failures += [failure.message for failure in searched.failed]
        known = {source.origin for source in library.sources().sources}
        for url in (result.url for result in searched.results):
            # Anything but a web address would be read as a local path.
            is_new = url.startswith(("http://", "https://")) and url not in known
            if is_new and len(fetched) < _MOST_FETCHED:
                result = library.ingest([url])
                fetched += [each.id for each in result.sources if each.status != "unchanged"]
                failures += [f"{each.origin}: {each.reason}" for each in result.failed]
    except FindoutError as error:
        failures.append(f"{error.message} {error.next}")
    return {"fetched": fetched, "failures": failures}
