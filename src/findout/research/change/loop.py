"""The loop of a change search. Like the thread loop, it always runs from the top."""

from collections.abc import Callable
from functools import partial
from itertools import count

from findout.agents.budget import Spent, limit_in_words
from findout.agents.oracle import Oracle
from findout.lab.output import Failure
from findout.lab.trials import Commands
from findout.lab.verdict import Verdict
from findout.research import gates
from findout.research.answers import check_answer
from findout.research.attendant import Attendant
from findout.research.change import duration
from findout.research.change.arms import Arms, rig_for
from findout.research.change.candidates import Candidate, Candidates, remove_worktree
from findout.research.change.gate import assumption_note, search_gate, uncommitted_note
from findout.research.change.judging import PROVISIONAL, Judge, Voided, unmeasured
from findout.research.change.progress import EndedBy, conclusion_of
from findout.research.change.search import HOLDOUT, SCREENING_WINS
from findout.research.change.steering import Steering
from findout.research.change.words import named
from findout.research.grounding import Grounding, ground
from findout.research.history import History
from findout.research.interpreter import as_first_shown
from findout.research.promotion import promote
from findout.research.proposals import Hypothesis, Procedure, Takeaway
from findout.research.proposers import takeaway_by_code
from findout.research.thread_files import write_thread_files
from findout.store.errors import FindoutError
from findout.store.journal import Data

_IDLE_TURNS_TO_STOP = 3


class ChangeLoop:
    def __init__(self, history: History, attendant: Attendant) -> None:
        assert history.brief.change
        self._history, self._attendant, self._journal = history, attendant, history.journal
        self._search = history.brief.change
        self._repository = self._search.repository_in(history.store)
        check = partial(check_answer, history=history)
        oracle = Oracle(history.store, history.journal, history.settings, attendant, check)
        self._meter, self._candidates = oracle.meter, Candidates(history, self._search, oracle)
        self._steering = Steering(history, attendant, self._meter)
        self._best = self._search.base
        self._stack: tuple[int, ...] = ()

    def run(self) -> None:
        """To the end, unless Paused or a FindoutError is raised."""
        history = self._history
        self._journal.step("frame", None, self._search.frame.to_json)
        found = self._journal.step(
            "ground", None, lambda: ground(history.store, history.brief.question).to_json()
        )
        judge = self._approved()
        if judge is None:
            remove_worktree(history)
            self._journal.step("end", None, lambda: {"status": "abandoned"})
            return
        self._move_branch()
        self._climb(judge, Grounding.model_validate(found))
        remove_worktree(history)
        if self._stack and self._search.screen:
            self._confirm(judge)
        if self._stack and self._search.holdout:
            self._hold_out(judge)
        self._learn()
        self._journal.step("persist", None, lambda: promote(history, self._attendant))
        self._journal.step("end", None, lambda: {"status": conclusion_of(history)})

    def _approved(self) -> Judge | None:
        history, search, store = self._history, self._search, self._history.store
        rig = as_first_shown(rig_for(store, history.brief, history.settings, search), history)
        gate = search_gate(store, history.brief, history.settings, search, rig)
        if not gates.passes(gate, history, self._attendant):
            return None
        is_first = not self._journal.all("original")
        arms = Arms(search, self._repository, rig, store.cache / "work" / history.id)
        judge = Judge(history, self._attendant, arms, gate.id)
        if is_first:
            seconds = judge.original["eval"].wall_seconds
            duration.remember_run_seconds(store, search, seconds)
            estimate = duration.estimate_in_words(search, history.brief.max_iterations, seconds)
            budget = history.settings.budget
            fit = duration.fit_in_words(search, history.brief.max_iterations, seconds, budget)
            notes = (*assumption_note(search), *uncommitted_note(store, search))
            for line in (*notes, estimate, *fit):
                self._attendant.note(line)
        return judge

    def _climb(self, judge: Judge, grounding: Grounding) -> None:
        search = self._search
        for number in range(1, self._history.brief.max_iterations + 1):
            candidate = self._next(number, judge, grounding)
            if candidate is None:
                return
            verdict = self._iteration(
                number, candidate.hypothesis, partial(self._judged, number, candidate, judge)
            )
            if candidate.commit and (
                verdict.verdict == "supported" or verdict.cause == PROVISIONAL
            ):
                self._best, self._stack = candidate.commit, (*self._stack, number)
                if not search.screen:
                    self._move_branch()
            if search.frame.mode == "test" and search.frame.is_settled_by(verdict):
                return

    def _next(self, number: int, judge: Judge, grounding: Grounding) -> Candidate | None:
        """None once the search is over. That depends on the clock, so it is journalled."""
        over = self._journal.find("search_over")
        if over and number > over["after"]:
            return None
        why = None if self._journal.find("begin", number) else self._reason_to_stop(number, judge)
        unit = "seconds"
        if why is None:
            self._journal.step("begin", number, lambda: {"iteration": number})
            make = partial(self._candidates.make, number, self._best, grounding)
            try:
                return self._history.step("candidate", number, Candidate, make)
            except Spent as spent:
                if spent.is_default or number == 1:  # an ended search cannot be reopened
                    raise
                why, unit = "budget", spent.unit
        self._end_after(number - 1, why, unit)
        return None

    def _end_after(self, number: int, why: EndedBy, unit: str = "seconds") -> None:
        def over() -> Data:
            limit = limit_in_words(self._meter.budget, unit) if why == "budget" else None
            return {"after": number, "why": why, "limit": limit}

        self._journal.step("search_over", None, over)

    def _reason_to_stop(self, number: int, judge: Judge) -> EndedBy | None:
        causes = [each["cause"] for each in self._journal.all("verdict")[-_IDLE_TURNS_TO_STOP:]]
        if not self._history.brief.plan and causes == ["no_change"] * _IDLE_TURNS_TO_STOP:
            return "no_more_changes"
        if causes and causes[-1] != "no_change" and self._steering.stops_after(number - 1):
            return "stopped"
        pairs = SCREENING_WINS if self._search.screen else duration.pairs_in_a_test(self._search)[0]
        if self._has_time_for(pairs, judge):
            return None
        if number == 1:
            seconds = judge.original["eval"].wall_seconds
            raise FindoutError(
                "budget_spent",
                f"The budget is too small to judge one change, at {seconds:.2f} seconds a run.",
                "Add --budget with a larger total, or --budget none.",
            )
        return "budget"

    def _has_time_for(self, pairs: int, judge: Judge) -> bool:
        left, needed = self._meter.seconds_left, 2 * pairs * judge.original["eval"].wall_seconds
        return left is None or left >= needed + duration.reserved_seconds(
            self._search, judge.original
        )

    def _judged(self, number: int, candidate: Candidate, judge: Judge) -> Verdict:
        def between() -> None:
            if not self._has_time_for(1, judge):
                raise Voided(Failure(cause="budget_spent", why="no time was left to finish it"))

        if candidate.refused:
            return unmeasured(candidate.refused)
        assert candidate.commit
        if self._steering.skips(number, candidate.hypothesis.statement):
            return unmeasured(Failure(cause="skipped", why="it was dropped at a checkpoint"))
        how = judge.screen if self._search.screen else judge.test
        verdict = how(number, candidate.commit, candidate.parent, between)
        if verdict.cause == "budget_spent":
            self._end_after(number, "budget")
        return verdict

    def _confirm(self, judge: Judge) -> None:
        """The one test of a screened search. Its own number gives it fresh seeds."""
        number = len(self._journal.all("candidate")) + 1
        ideas = (self._history.iterations[each - 1].hypothesis.statement for each in self._stack)
        statement = f"The stack of {named(self._stack)} beats the original: {'; '.join(ideas)}"
        test = partial(self._against_the_original, number, judge)
        if self._iteration(number, Hypothesis(statement=statement), test).verdict == "supported":
            self._move_branch()
        else:
            self._best, self._stack = self._search.base, ()

    def _hold_out(self, judge: Judge) -> None:
        def test() -> Data:
            self._attendant.note("The held-out evaluation, against the original")
            verdict = self._against_the_original(HOLDOUT, judge)
            self._attendant.verdict(verdict)
            return verdict.to_json()

        self._journal.step("holdout", None, test)

    def _against_the_original(self, number: int, judge: Judge) -> Verdict:
        verdict = judge.test(number, self._best, self._search.base, self._meter.require_time)
        is_bundle = len(self._stack) > 1 and verdict.verdict == "supported"
        return verdict.labelled("bundle") if is_bundle else verdict

    def _iteration(self, number: int, hypothesis: Hypothesis, do: Callable[[], Verdict]) -> Verdict:
        def judged() -> Verdict:
            write_thread_files(self._history)
            self._attendant.note(f"h{number}: {hypothesis.statement}")
            self._attendant.verdict(verdict := do())
            return verdict

        commands = Commands(run=self._search.eval, baseline=self._search.eval)
        self._history.step("hypothesis", number, Hypothesis, lambda: hypothesis)
        self._history.step("procedure", number, Procedure, lambda: Procedure(commands=commands))
        return self._history.step("verdict", number, Verdict, judged)

    def _move_branch(self) -> None:
        def move() -> Data:
            moves = self._journal.all("branch")
            name = self._journal.step("branch_name", None, self._free_name)["name"]
            expected = moves[-1]["commit"] if moves else None
            self._repository.move_branch(name, self._best, expected=expected)
            return {"name": name, "commit": self._best, "kept": self._stack}

        self._journal.step("branch", self._stack, move)

    def _free_name(self) -> Data:
        taken = self._repository.branches()
        # git cannot have both a branch and a folder of branches under one name.
        stem = f"findout{'-' if 'findout' in taken else '/'}{self._history.id}"
        names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        return {"name": next(name for name in names if name not in taken)}

    def _learn(self) -> None:
        """Last, since a win that fails on the held-out cases is no lesson."""
        holds = conclusion_of(self._history) == "supported"
        for iteration, verdict in self._history.judged:
            if verdict.verdict == "refuted" or (verdict.verdict == "supported" and holds):
                takeaway = takeaway_by_code(iteration.hypothesis, verdict)
                self._history.step("takeaway", iteration.number, Takeaway, takeaway.model_copy)
