"""Searching: every provider at once, with each failure reported."""

import re
import time
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor

from findout.store.errors import FindoutError
from findout.store.text import has_word
from findout.store.workspace import Store
from findout.web.fetch import Fetcher, FetchLimits
from findout.web.quality.rating import Rater
from findout.web.search import choice
from findout.web.search.cache import Cache
from findout.web.search.merge import merged
from findout.web.search.results import Failure, Page, Searched

MOST_RESULTS = 50

# Takes a query, and how many listings are wanted.
Local = Callable[[str, int], Page]

_LONGEST_QUERY = 4000
_MOST_FROM_ONE = 20
_LONGEST_WAIT = 10
# Asking again in the same run would only be refused again.
_LASTING = ("bad_key", "quota_spent", "not_set_up")
_MOST_FAILURES_IN_A_ROW, _SECONDS_OF_REST = 3, 60


class Searcher:
    """Keep one for a run, whose threads may share it. The library is above this package, and so
    is searched only if it is handed in."""

    def __init__(
        self, store: Store, providers: Sequence[str] | None = None, library: Local | None = None
    ) -> None:
        config = store.config().search
        chosen = choice.chosen(config, providers)
        self.providers = [name for name in chosen if library or name != choice.LIBRARY]
        self._remote, self._library = choice.all_providers(config), library
        self._cache, self._rater = Cache(store, config.cache_hours), Rater.of(store)
        limits = FetchLimits(
            bytes=10_000_000,
            seconds=config.timeout_seconds,
            longest_wait=_LONGEST_WAIT,
            seconds_apart=0,
        )
        self._fetchers = {name: Fetcher(limits) for name in self._remote}
        self._in_a_row: dict[str, list[Failure]] = {name: [] for name in self.providers}
        self._failed_at: dict[str, float] = {}

    def search(self, query: str, most: int = 10) -> Searched:
        """It raises where there are no results and a failure may be why."""
        searched = self.attempt(query, most)
        if not searched.was_answered:
            raise search_failed(searched.failed, searched.asked)
        return searched

    def attempt(self, query: str, most: int, *, leaving_out: Collection[str] = ()) -> Searched:
        """For a caller that reports `failed` itself."""
        query = _checked(query, most)
        if not self.providers:
            raise FindoutError(
                "no_provider",
                "No web search provider is turned on.",
                "Name one in FINDOUT_SEARCH or in the config's search.providers.",
            )
        names = [name for name in self.providers if name not in leaving_out] or self.providers
        searched, pages = Searched(query=query), {}
        with ThreadPoolExecutor(len(names)) as threads:
            outcomes = threads.map(lambda name: self._ask(name, query, most), names)
            for name, (outcome, was_cached) in zip(names, outcomes, strict=True):
                if isinstance(outcome, Failure):
                    searched.failed.append(outcome)
                    continue
                pages[name] = outcome.listings
                searched.asked.append(name)
                searched.cached.extend([name] * was_cached)
                searched.notes.extend(note for note in outcome.notes if note not in searched.notes)
        searched.results.extend(merged(query, pages, self._rater, most))
        return searched

    def _ask(self, name: str, query: str, most: int) -> tuple[Page | Failure, bool]:
        provider, most = self._remote.get(name), min(most, _MOST_FROM_ONE)
        if provider and (cached := self._cache.get(provider, query, most)):
            return cached, True
        if standing := self._standing_failure(name):
            return standing, False
        try:
            if provider is None:
                assert self._library
                return self._library(query, most), False
            page = provider.search(self._fetchers[name], query, most)
        except FindoutError as error:
            failure = Failure(provider=name, **error.to_json())
            self._failed_at[name] = time.monotonic()
            self._in_a_row[name] = [*self._in_a_row[name], failure]
            return failure, False
        self._in_a_row[name] = []
        self._cache.put(provider, query, most, page)
        return page, False

    def _standing_failure(self, name: str) -> Failure | None:
        """So that a provider that is down does not hold up every search of a run."""
        if not (failures := self._in_a_row[name]):
            return None
        is_resting = (
            len(failures) >= _MOST_FAILURES_IN_A_ROW
            and time.monotonic() - self._failed_at[name] < _SECONDS_OF_REST
        )
        return failures[-1] if is_resting or failures[-1].code in _LASTING else None


def search_failed(failed: Sequence[Failure], answered: Sequence[str] = ()) -> FindoutError:
    """With the code of the first, which is the provider that matters most, and all the advice."""
    rest = f" Only {', '.join(answered)} could be searched." if answered else ""
    causes = " ".join(each.message for each in failed)
    remedies: dict[str, list[str]] = {}
    for each in failed:
        remedies.setdefault(each.next, []).append(each.provider)
    advice = " ".join(
        f"For {', '.join(dict.fromkeys(providers))}: " * (len(remedies) > 1) + remedy
        for remedy, providers in remedies.items()
    )
    return FindoutError(failed[0].code, f"The search failed. {causes}{rest}", advice)


def _checked(query: str, most: int) -> str:
    if len(query) > _LONGEST_QUERY or not has_word(query):
        raise FindoutError(
            "usage",
            f"A query needs a word, and at most {_LONGEST_QUERY:,} characters.",
            "Start with two to four words, then narrow it.",
        )
    if not 1 <= most <= MOST_RESULTS:
        raise FindoutError(
            "usage", f"A search gives 1 to {MOST_RESULTS} results.", "Ask for that many."
        )
    return " ".join(re.sub("[\x00-\x1f\x7f\ud800-\udfff]", " ", query).split())
