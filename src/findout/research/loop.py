"""The thread loop.

It always runs from the top. Each stage is a journal step, so one that is done returns what it
gave before, and that alone is how a thread resumes after a gate, an ask or a crash.
"""

from contextlib import suppress
from functools import partial
from itertools import count

from findout.agents.oracle import Oracle
from findout.lab.verdict import Verdict
from findout.research.answers import check_answer
from findout.research.attendant import Attendant
from findout.research.experiments import Experiments, Rejected, earlier_refutations
from findout.research.grounding import Grounding, ground
from findout.research.history import Ending, History
from findout.research.promotion import promote
from findout.research.proposals import Hypothesis, Procedure, Takeaway
from findout.research.proposers import ModelProposer, PlanProposer, Proposer
from findout.research.repeats import OutOfIdeas, unrepeated
from findout.research.steering.checkpoint import PIVOT, STOP
from findout.research.steering.evaluation import write_evaluation
from findout.research.steering.repairs import judge_with_repairs
from findout.research.steering.replication import replicated
from findout.research.steering.resurvey import is_on_a_plateau, resurvey
from findout.research.steering.steered import Steered
from findout.research.thread_files import write_thread_files


class Loop:
    def __init__(self, history: History, attendant: Attendant) -> None:
        self._history, self._attendant = history, attendant
        plan = history.brief.plan
        check = partial(check_answer, history=history)
        oracle = Oracle(history.store, history.journal, history.settings, attendant, check)
        self._proposer: Proposer = PlanProposer(plan) if plan else ModelProposer(history, oracle)
        self._steered = Steered(history, attendant, self._proposer)
        self._meter = oracle.meter

    def run(self) -> None:
        """To the end, unless Paused or a FindoutError is raised."""
        self._steered.frame()
        self._ground()
        try:
            with (
                Experiments(self._history, self._attendant, self._meter) as experiments,
                suppress(OutOfIdeas),
            ):
                for number in count(1):
                    hypothesis = self._hypothesize(number)
                    procedure = self._design(number)
                    verdict = self._run_and_measure(number, hypothesis, procedure, experiments)
                    self._learn(number, hypothesis, verdict)
                    write_evaluation(self._history, number)
                    if not self._decide_to_go_on(number, verdict):
                        break
        except Rejected:
            self._finalize("abandoned")
        else:
            self._persist()
            self._finalize(self._history.conclusion)

    def _ground(self) -> None:
        store, question = self._history.store, self._history.brief.question
        self._history.step("ground", None, Grounding, lambda: ground(store, question))

    def _hypothesize(self, number: int) -> Hypothesis:
        def choose() -> Hypothesis:
            grounding = self._history.groundings[-1]
            propose = partial(self._proposer.hypothesize, number, grounding)
            first = unrepeated(self._history, self._attendant, number, propose)
            return self._steered.hypothesis(number, grounding, first)

        return self._history.step("hypothesis", number, Hypothesis, choose)

    def _design(self, number: int) -> Procedure:
        history, design = self._history, self._steered.design
        return self._history.step(
            "procedure", number, Procedure, lambda: design(number, history.groundings[-1])
        )

    def _run_and_measure(
        self, number: int, hypothesis: Hypothesis, procedure: Procedure, experiments: Experiments
    ) -> Verdict:
        history, attendant, model = self._history, self._attendant, self._proposer

        def judge() -> Verdict:
            write_thread_files(history, since=number - 1)
            attendant.note(f"h{number}: {hypothesis.statement}")
            for line in earlier_refutations(history.store, [hypothesis.statement]):
                attendant.note(line)
            if isinstance(model, ModelProposer) and procedure.commands:
                verdict = judge_with_repairs(history, attendant, model, experiments, number)
                verdict = replicated(history, attendant, model, experiments, number, verdict)
            else:
                verdict = experiments.judge(number, history.frame_at(number), procedure)
            attendant.verdict(verdict)
            return verdict

        return self._history.step("verdict", number, Verdict, judge)

    def _learn(self, number: int, hypothesis: Hypothesis, verdict: Verdict) -> None:
        learn = self._proposer.learn
        self._history.step("takeaway", number, Takeaway, lambda: learn(number, hypothesis, verdict))

    def _decide_to_go_on(self, number: int, verdict: Verdict) -> bool:
        history = self._history
        assert history.frame
        if history.frame.is_settled_by(verdict) or number >= history.max_iterations:
            return False
        if history.journal.find("hypothesis", number + 1) or history.journal.find("out_of_ideas"):
            return True  # decided in an earlier sitting, perhaps under other settings
        decision = self._steered.decision(number)
        self._meter.follow(history.settings)  # which that answer may have changed
        if decision == PIVOT:
            resurvey(history, self._attendant, number, "pivot")
        elif decision != STOP and is_on_a_plateau(history):
            resurvey(history, self._attendant, number, "plateau")
        return decision != STOP

    def _persist(self) -> None:
        self._history.journal.step("persist", None, lambda: promote(self._history, self._attendant))

    def _finalize(self, status: Ending) -> None:
        self._history.journal.step("end", None, lambda: {"status": status})
