"""A survey from top to bottom. It always starts at the top: the journal skips what is done."""

import threading
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial

from findout.agents.budget import Spent, limit_in_words
from findout.agents.oracle import Oracle
from findout.agents.pending import Ask, Paused
from findout.agents.watcher import Watcher
from findout.library.ingest import Progress
from findout.library.operations import Library
from findout.store import digests
from findout.store.budgets import Budget
from findout.store.errors import FindoutError, plain_os_errors
from findout.store.journal import Data
from findout.store.text import count, shorten
from findout.survey.run.answers import Aspect, Draft, Plan, check_answer
from findout.survey.run.history import History
from findout.survey.run.prose import Editor
from findout.survey.run.publish import publish
from findout.survey.run.records import Claim, Content, Dropped, NotUsed
from findout.survey.run.researcher import Allowance, Researcher, Team
from findout.survey.run.roles import Dossier, ModelRoles, Roles
from findout.survey.run.scout import Scout
from findout.survey.run.together import together
from findout.survey.scaling import targets_for
from findout.web.search.operations import search_failed

# For an ask's passages. A tool's reply or a local model's context holds less than the others do.
_ROOM_BYTES, _NARROW_ROOM_BYTES = 20_000, 7_000
_ROOM_FOR_CLAIMS = 2  # times as much
_RESEARCHERS_SHARE = 0.8
_TITLES_SHOWN, _REASONS_SHOWN = 25, 12


class _FoundNothing(FindoutError):
    """Resuming starts the research afresh, and does not replay this."""


def advance(history: History, watcher: Watcher, progress: Progress | None = None) -> None:
    """As far as it can go. The journal's last entry says how it ended."""
    _Sitting(history, watcher, progress).run()


class _Sitting:
    def __init__(self, history: History, watcher: Watcher, progress: Progress | None) -> None:
        self._history, self._watcher, self._progress = history, watcher, progress
        self._library = Library(history.store)
        self._journal, self._brief = history.journal, history.brief
        self._settings, self._attempt = history.settings, history.attempt
        self._room = _NARROW_ROOM_BYTES if self._settings.takes_short_prompts else _ROOM_BYTES
        self._dropped: list[Dropped] = []
        self._stopped: list[FindoutError] = []

    def run(self) -> None:
        try:
            with plain_os_errors():
                lead, _ = self._roles(self._settings.budget)
                documents = self._journal.step("documents", self._attempt, self._read_documents)
                plan = self._plan(lead, documents)
                researchers = self._research(plan, documents["sources"])
                if asks := [each.waiting for each in researchers if each.waiting]:
                    return self._pause(asks)
                content = self._write(lead, plan, researchers)
                self._stop(publish(self._history, self._library, plan, content, self._error()))
        except Paused as paused:
            assert isinstance(paused.pending, Ask)
            self._pause([paused.pending])
        except FindoutError as error:
            self._stopped = [error]
            dropped = [each.to_json() for each in self._dropped]
            is_empty = isinstance(error, _FoundNothing)
            # Where it was the searches that failed, the plan was never tried.
            was_tried = self._history.sources_read or not self._history.failed_searches
            verdict = {"found_nothing": is_empty, "plan_failed": is_empty and bool(was_tried)}
            self._stop({**verdict, "dropped": dropped})

    def _roles(self, budget: Budget) -> tuple[Roles, Oracle]:
        settings = self._settings.model_copy(update={"budget": budget})
        oracle = Oracle(self._history.store, self._journal, settings, self._watcher, check_answer)
        return ModelRoles(self._brief, oracle) if settings.has_model else Roles(self._brief), oracle

    def _read_documents(self) -> Data:
        if not self._brief.sources:
            return {"sources": [], "titles": [], "not_used": []}
        root = self._history.store.root
        result = self._library.ingest(
            [root / path for path in self._brief.sources], None, self._progress
        )
        usable = [each for each in result.sources if not each.retracted]
        not_used = [NotUsed(origin=each.origin, reason=each.reason) for each in result.failed]
        not_used += [
            NotUsed(origin=each.origin, reason="It has been RETRACTED.")
            for each in result.sources
            if each.retracted
        ]
        self._watcher.note(f"Read {count(len(usable), 'document')}; {len(not_used)} not usable.")
        return {
            "sources": [each.id for each in usable],
            "titles": [each.title or each.origin for each in usable[:_TITLES_SHOWN]],
            "not_used": [each.to_json() for each in not_used],
        }

    def _plan(self, lead: Roles, documents: Data) -> Plan:
        if not documents["sources"] and not self._brief.providers:
            raise self._no_source()

        def make() -> Data:
            proposed = lead.plan(str(self._history.plans_given_up), documents["titles"])
            effort = self._brief.effort or proposed.effort
            aspects = list({each.question.casefold(): each for each in proposed.aspects}.values())
            if effort == "simple":
                aspects = [
                    Aspect(question=self._brief.question, broad_query=aspects[0].broad_query)
                ]
            self._watcher.note(f"A {effort} question: {targets_for(effort, len(aspects))}.")
            for number, aspect in enumerate(aspects, 1):
                self._watcher.note(f"Researcher {number}: {shorten(aspect.question, 150)}")
            return Plan(effort=effort, aspects=aspects).to_json()

        return Plan.model_validate(self._journal.step("plan", self._history.plans_given_up, make))

    def _research(self, plan: Plan, documents: Sequence[str]) -> list[Researcher]:
        roles, oracle = self._roles(_leaving_room_to_write(self._settings.budget))
        team = Team(
            journal=self._journal,
            library=self._library,
            scout=Scout(self._library, self._journal, self._brief, self._attempt, self._watcher),
            roles=roles,
            watcher=self._watcher,
            allowance=Allowance.of(targets_for(plan.effort, len(plan.aspects)), len(plan.aspects)),
            documents=documents,
            passage_bytes=self._room,
            attempt=self._attempt,
            require_time=oracle.meter.require_time,
            interrupted=threading.Event(),
        )
        researchers = [Researcher(team, *each) for each in enumerate(plan.aspects)]

        def cancel() -> None:
            team.interrupted.set()
            oracle.cancel()

        together(Researcher.work, researchers, cancel)
        self._dropped = [dropped for each in researchers for dropped in each.dropped]
        self._stopped = [each.stopped for each in researchers if each.stopped]
        return researchers

    def _write(self, lead: Roles, plan: Plan, researchers: Sequence[Researcher]) -> Content:
        """If the lead cannot write, the located claims still make a report."""
        if not (claims := _pooled(researchers)):
            raise self._error() or (
                self._no_claim() if self._history.sources_read else self._no_source()
            )
        gaps = [gap for each in researchers for gap in each.gaps]
        aspects = [each.question for each in plan.aspects]
        about = {name: label for each in researchers for name, label in each.labels.items()}
        dossier = Dossier.within(_ROOM_FOR_CLAIMS * self._room, claims, gaps, about)
        key = digests.of_value([claim.to_json() for claim in claims])[:12]

        cited = {quote.source for claim in claims for quote in claim.quotes}
        sources = {name: self._library.source(name) for name in cited}

        def edited(draft: Draft) -> tuple[Content, list[Dropped]]:
            editor = Editor(self._brief.question, aspects, claims, sources)
            return editor.content(draft, gaps), editor.refused

        content, refused = edited(Draft(answer=[]))
        try:
            content, refused = edited(lead.write(key, dossier, []))
            reasons = refused or ([] if content.answer else content.dropped)
            if reasons and self._settings.has_model:
                second, again = edited(
                    lead.write(f"{key}.again", dossier, reasons[:_REASONS_SHOWN])
                )
                if (not second.answer, len(again)) <= (not content.answer, len(refused)):
                    content = second
                refused = [*reasons, *again]
        except FindoutError as error:
            self._stopped.append(error)
        dropped = list(dict.fromkeys((*self._dropped, *refused, *content.dropped)))
        return content.model_copy(update={"dropped": dropped})

    def _error(self) -> FindoutError | None:
        """A failure matters more than a budget, which is named as the user gave it."""
        failures = (each for each in self._stopped if each.code != "budget_spent")
        error = next(failures, next(iter(self._stopped), None))
        if not isinstance(error, Spent) or error.is_default:
            return error
        limit = limit_in_words(self._settings.budget, error.unit)
        return FindoutError(
            error.code, f"The budget of {limit} ended the survey early.", error.next
        )

    def _no_source(self) -> FindoutError:
        causes = [f"{each.origin}: {each.reason}" for each in self._history.not_used[:3]]
        advice = (
            "Reword the question" + ", or check the documents" * bool(self._brief.sources) + "."
        )
        if failed := list(dict.fromkeys(self._history.failed_searches)):
            failure = search_failed(failed)
            causes, advice = [failure.message, *causes], failure.next
        if not causes or any(each["sources"] for each in self._history.this_attempt("documents")):
            causes.insert(0, "Nothing was found that bears on the question.")
        cause = " ".join(causes)
        return _FoundNothing(
            "no_source", f"No source was read, so there is no report. {cause}", advice
        )

    def _no_claim(self) -> FindoutError:
        read = count(len(self._history.sources_read), "source")
        cause = (
            f"all {len(self._dropped)} were dropped, the first because {self._dropped[0].reason}"
            if self._dropped
            else "nothing in them was found to bear on the question"
        )
        return _FoundNothing(
            "nothing_found",
            f"No claim could be kept from the {read} read, so there is no report: {cause}.",
            "Reword the question, or choose another --backend.",
        )

    def _pause(self, asks: Sequence[Ask]) -> None:
        for ask in asks:
            self._journal.step("asked", ask.id, partial(asdict, ask))
        self._journal.note("pause", {"asks": [ask.id for ask in asks]})

    def _stop(self, outcome: Data) -> None:
        error = self._stopped[0] if "report" not in outcome else self._error()
        self._journal.note("stop", outcome | {"error": error and error.to_json()})


def _leaving_room_to_write(budget: Budget) -> Budget:
    return Budget(
        calls=budget.calls and max(1, budget.calls - 1),
        tokens=budget.tokens and max(1, int(budget.tokens * _RESEARCHERS_SHARE)),
        usd=budget.usd and budget.usd * _RESEARCHERS_SHARE,
        seconds=budget.seconds and budget.seconds * _RESEARCHERS_SHARE,
    )


def _pooled(researchers: Sequence[Researcher]) -> list[Claim]:
    """Numbered afresh. A statement that is made twice is one claim, with the quotes of both."""
    pooled: dict[str, Claim] = {}
    for researcher in researchers:
        renamed: dict[str | None, str] = {}
        for claim in researcher.claims:
            new = claim.model_copy(update={"id": f"c{len(pooled) + 1}", "against": None})
            first = pooled.get(claim.statement.casefold(), new)
            against = first.against or renamed.get(claim.against)
            renamed[claim.id] = first.id
            pooled[claim.statement.casefold()] = first.model_copy(
                update={
                    "quotes": tuple(dict.fromkeys((*first.quotes, *claim.quotes))),
                    "against": against if against != first.id else None,
                }
            )
    return list(pooled.values())
