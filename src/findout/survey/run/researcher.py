"""One researcher: broad, by aspect, gaps, verification. It sees nothing of the others' work."""

import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from findout.agents.pending import Ask, Paused
from findout.agents.watcher import Watcher
from findout.library.operations import Library
from findout.store.errors import FindoutError, plain_os_errors
from findout.store.journal import Data, Journal
from findout.store.text import count, has_word, one_line, shorten
from findout.survey.run.answers import MOST_CLAIMS, Aspect, Comparison, CrossCheck, Reading
from findout.survey.run.checker import Locator, id_in
from findout.survey.run.records import Claim, Dropped, Passage
from findout.survey.run.roles import Desk, Roles
from findout.survey.run.scout import Scout
from findout.survey.run.together import together
from findout.survey.scaling import PHASES, Phase, Targets
from findout.survey.support.statements import without_markers
from findout.web.search.results import Result
from findout.web.search.words import share_present, telling_words

_CONTRARY = "criticism limitations contrary evidence"
_LONGEST_QUERY = 300
_LEAST_SHARE_OF_ASPECT = 0.3
# Pages that cannot be read are made up for, but only so many times.
_TRIES_AT_READING = 3


@dataclass(frozen=True)
class Allowance:
    """One researcher's share of the scaling rules."""

    queries_a_phase: int
    sources: int

    @classmethod
    def of(cls, targets: Targets, researchers: int) -> "Allowance":
        """The broad phase has two queries, and the other three share the rest. Whatever the rules,
        each phase has room for one new source."""
        searches, sources = targets.searches, targets.sources.most or targets.sources.least
        if searches.most:
            return cls((searches.most - 2) // 3, sources)
        each = math.ceil((searches.least / researchers - 2) / 3)
        return cls(max(2, each), max(len(PHASES), sources // researchers))

    def sources_by(self, phase: Phase) -> int:
        if phase == "verification":
            return self.sources
        return math.ceil((self.sources - 1) * (PHASES.index(phase) + 1) / 3)


@dataclass(frozen=True)
class Team:
    """What a survey's researchers share. `documents` are the user's own."""

    journal: Journal
    library: Library
    scout: Scout
    roles: Roles
    watcher: Watcher
    allowance: Allowance
    documents: Sequence[str]
    passage_bytes: int
    attempt: int
    require_time: Callable[[], None]
    interrupted: threading.Event


class Researcher:
    """When `work` returns, it has finished, or has an ask `waiting`, or was `stopped`."""

    def __init__(self, team: Team, number: int, aspect: Aspect) -> None:
        self._team, self._number, self._aspect = team, number, aspect
        self._read: list[str] = []
        self._tried: set[str] = set()
        self._seen: set[str] = set()
        self._searched: list[str] = []
        self.claims: list[Claim] = []
        self.dropped: list[Dropped] = []
        self.gaps: list[str] = []
        self.labels: dict[str, str] = {}
        self.waiting: Ask | None = None
        self.stopped: FindoutError | None = None

    def work(self) -> None:
        try:
            with plain_os_errors():
                queries = [self._aspect.broad_query]
                for phase in PHASES:
                    if self._team.interrupted.is_set():
                        return
                    queries = self._phase(phase, queries)
        except Paused as paused:
            assert isinstance(paused.pending, Ask)
            self.waiting = paused.pending
        except FindoutError as error:
            self.stopped = error

    def _phase(self, phase: Phase, proposed: Sequence[str]) -> list[str]:
        """Search, read, ask and check. Gives the queries for the next phase."""
        team, key = self._team, f"{self._team.attempt}.{self._number}.{phase}"
        gathered = team.journal.step("gathered", key, lambda: self._gather(phase, proposed))
        passages = [Passage.model_validate(each) for each in gathered["passages"]]
        self._searched += gathered["queries"]
        self._read += gathered["read"]
        self._tried.update(gathered["tried"])
        self._seen.update(each.name for each in passages)
        self.labels |= {each.source: f"{each.title[:60]} ({each.rating})" for each in passages}
        if not passages:
            return [query for query in proposed if query not in self._searched]
        desk = Desk(
            aspect=self._aspect.question,
            phase=phase,
            passages=passages,
            claims=self.claims,
            gaps=self.gaps,
            searched=self._searched,
            queries_wanted=team.allowance.queries_a_phase - (phase == "gaps"),
        )
        answer = team.roles.research(key, desk)
        # Only claims that were held against the results of a search that worked are cross-checked.
        tested = [each.statement for each in self.claims] if gathered["sought_contrary"] else []
        about = {
            "researcher": self._number,
            "queries": gathered["queries"],
            "cross_checked": tested,
        }
        checked = team.journal.step("checked", key, lambda: about | self._check(answer, passages))
        self.claims = [Claim.model_validate(each) for each in checked["claims"]]
        self.dropped += [Dropped.model_validate(each) for each in checked["dropped"]]
        self.gaps = answer.gaps[:4]
        return answer.queries if isinstance(answer, Reading) else []

    def _queries(self, phase: Phase, proposed: Sequence[str]) -> list[str]:
        """Code adds the aspect's own words and the search for contrary evidence, so that a model
        can neither lead the survey astray at its start nor leave that out."""
        own = {
            "broad": [*proposed, " ".join(telling_words(self._aspect.question))],
            "aspects": [*proposed, self._aspect.question],
            "gaps": [*proposed, *self.gaps],
            "verification": [f"{self._aspect.broad_query} {_CONTRARY}", *proposed],
        }[phase]
        done = {query.casefold() for query in self._searched}
        flat = (one_line(query)[:_LONGEST_QUERY] for query in own)
        new = {q.casefold(): q for q in flat if has_word(q) and q.casefold() not in done}
        return list(new.values())[: self._team.allowance.queries_a_phase]

    def _gather(self, phase: Phase, proposed: Sequence[str]) -> Data:
        team, queries = self._team, self._queries(phase, proposed)
        team.require_time()
        searches = together(
            lambda query: team.scout.search(query, papers=query == queries[0] and phase != "gaps"),
            queries,
        )
        read, tried = self._read_best(
            [each.results for each in searches], team.allowance.sources_by(phase) - len(self._read)
        )
        passages = team.scout.shelf.passages(
            [f"{query} {self._aspect.question}" for query in queries],
            {*team.documents, *self._read, *read},
            {*self._read, *read} - self.labels.keys(),
            self._seen,
            team.passage_bytes,
        )
        has_worked = any(each.was_answered for each in searches[:1]) and bool(read or not tried)
        if queries:
            done = f"{len(queries)} searched" + f", {count(len(read), 'source')} read" * bool(read)
            found = count(len(passages), "new passage")
            team.watcher.note(f"Researcher {self._number + 1}, {phase}: {done}, {found}.")
        return {
            "researcher": self._number,
            "phase": phase,
            "queries": queries,
            "sought_contrary": phase == "verification" and has_worked,
            "read": read,
            "tried": tried,
            "passages": [each.to_json() for each in passages],
        }

    def _read_best(self, found: list[list[Result]], wanted: int) -> tuple[list[str], list[str]]:
        """Each query's best first. One that is off the aspect, or low, comes last."""
        known = {*self._read, *self._team.documents}
        results = {
            each.url: each
            for row in zip_longest(*found)
            for each in row
            if each and each.url not in self._tried and each.source not in known
        }
        untried = sorted(results.values(), key=self._reasons_against)
        read: list[str] = []
        tried: list[str] = []
        for _ in range(_TRIES_AT_READING):
            batch = untried[len(tried) :][: max(0, wanted - len(read))]
            tried += [each.url for each in batch]
            sources = together(self._team.scout.read, batch)
            read = list(dict.fromkeys((*read, *(s for s in sources if s and s not in known))))
        return read, tried

    def _reasons_against(self, result: Result) -> tuple[bool, bool]:
        share = share_present(self._aspect.question, f"{result.title} {result.snippet}")
        return share < _LEAST_SHARE_OF_ASPECT, result.tier == "Low" and not result.retracted

    def _check(self, answer: Reading | CrossCheck, passages: Sequence[Passage]) -> Data:
        locator, claims = Locator(self._team.library, passages), {c.id: c for c in self.claims}
        proposals = list(dict.fromkeys(answer.claims))
        dropped = [
            Dropped(
                text=shorten(each.statement, 1000), reason=f"it is past the first {MOST_CLAIMS}"
            )
            for each in proposals[MOST_CLAIMS:]
        ]
        for proposal in proposals[:MOST_CLAIMS]:
            quote = locator.quote_for(proposal)
            if isinstance(quote, Dropped):
                dropped.append(quote)
                continue
            other = claims.get(id_in(proposal.of)) if isinstance(proposal, Comparison) else None
            stance = proposal.stance if isinstance(proposal, Comparison) else None
            # A quote has no say on itself, and a page that instructs models has none on any other.
            if other and (quote in other.quotes or locator.is_flagged(quote.source)):
                other = None
            # A second source raises a grade, so its quote has to pass for the claim by itself.
            if other and stance == "confirms" and not locator.problem_with(other.statement, quote):
                claims[other.id] = other.model_copy(update={"quotes": (*other.quotes, quote)})
                continue
            claim = Claim(
                id=f"c{len(claims) + 1}",
                statement=without_markers(proposal.statement),
                quotes=(quote,),
                aspect=self._number,
                against=other.id if other and stance == "contradicts" else None,
            )
            claims[claim.id] = claim
        self._team.watcher.note(
            f"Researcher {self._number + 1}: {count(len(proposals) - len(dropped), 'claim')} "
            f"located, {len(dropped)} dropped."
        )
        return {
            "claims": [each.to_json() for each in claims.values()],
            "dropped": [each.to_json() for each in dropped],
        }
