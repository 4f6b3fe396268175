"""The thread loop.

It always runs from the top. Each stage is a journal step, so one that is done returns what it
gave before, and that alone is how a thread resumes after a gate, an ask or a crash.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from findout.agents.oracle import Oracle
from findout.lab.verdict import Verdict
from findout.research.answers import check_answer
from findout.research.attendant import Attendant
from findout.research.experiments import Experiments, Rejected, earlier_refutations
from findout.research.grounding import Grounding, ground
from findout.research.history import Ending, History
from findout.research.promotion import promote
from findout.research.proposals import Frame, Hypothesis, Procedure, Takeaway
from findout.research.proposers import ModelProposer, PlanProposer, Proposer
from findout.research.repeats import OutOfIdeas, unrepeated
from findout.research.thread_files import write_thread_files
from findout.store.records import Record

Result = TypeVar("Result", bound=Record)


class Loop:
    def __init__(self, history: History, attendant: Attendant) -> None:
        self._history, self._attendant = history, attendant
        plan = history.brief.plan
        check = partial(check_answer, history=history)
        oracle = Oracle(history.store, history.journal, history.settings, attendant, check)
        self._proposer: Proposer = PlanProposer(plan) if plan else ModelProposer(history, oracle)
        self._meter = oracle.meter

    def run(self) -> None:
        """To the end, unless Paused or a FindoutError is raised."""
        frame = self._frame()
        grounding = self._ground()
        try:
            with (
                Experiments(self._history, self._attendant, self._meter) as experiments,
                suppress(OutOfIdeas),
            ):
                for number in range(1, self._history.brief.max_iterations + 1):
                    hypothesis = self._hypothesize(number, grounding)
                    procedure = self._design(number, grounding)
                    verdict = self._run_and_measure(
                        number, frame, hypothesis, procedure, experiments
                    )
                    self._learn(number, hypothesis, verdict)
                    if frame.is_settled_by(verdict):
                        break
        except Rejected:
            self._finalize("abandoned")
        else:
            self._persist()
            self._finalize(self._history.conclusion)

    def _frame(self) -> Frame:
        return self._step("frame", None, Frame, self._proposer.frame)

    def _ground(self) -> Grounding:
        store, question = self._history.store, self._history.brief.question
        return self._step("ground", None, Grounding, lambda: ground(store, question))

    def _hypothesize(self, number: int, grounding: Grounding) -> Hypothesis:
        propose = partial(self._proposer.hypothesize, number, grounding)
        new = partial(unrepeated, self._history, self._attendant, number, propose)
        return self._step("hypothesis", number, Hypothesis, new)

    def _design(self, number: int, grounding: Grounding) -> Procedure:
        propose = self._proposer.design
        return self._step("procedure", number, Procedure, lambda: propose(number, grounding))

    def _run_and_measure(
        self,
        number: int,
        frame: Frame,
        hypothesis: Hypothesis,
        procedure: Procedure,
        experiments: Experiments,
    ) -> Verdict:
        def judge() -> Verdict:
            write_thread_files(self._history)
            self._attendant.note(f"h{number}: {hypothesis.statement}")
            for line in earlier_refutations(self._history.store, [hypothesis.statement]):
                self._attendant.note(line)
            return experiments.judge(number, frame, procedure)

        return self._step("verdict", number, Verdict, judge)

    def _learn(self, number: int, hypothesis: Hypothesis, verdict: Verdict) -> None:
        learn = self._proposer.learn
        self._step("takeaway", number, Takeaway, lambda: learn(number, hypothesis, verdict))

    def _persist(self) -> None:
        self._history.journal.step("persist", None, lambda: promote(self._history, self._attendant))

    def _finalize(self, status: Ending) -> None:
        self._history.journal.step("end", None, lambda: {"status": status})

    def _step(
        self, kind: str, number: int | None, result: type[Result], do: Callable[[], Result]
    ) -> Result:
        where = {} if number is None else {"iteration": number}
        return result.model_validate(
            self._history.journal.step(kind, number, lambda: where | do().to_json())
        )
