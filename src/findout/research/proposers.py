"""Who does the creative steps: a plan, or a model."""

from typing import Protocol

from findout.agents.asking import Answer
from findout.agents.backend import Question
from findout.agents.oracle import Oracle
from findout.lab.experiment import recorded_trials
from findout.lab.output import Run
from findout.lab.profile import is_table, profile
from findout.lab.verdict import Verdict
from findout.research import answers
from findout.research.grd import iterations_from_grd
from findout.research.grounding import Grounding
from findout.research.history import History
from findout.research.plan import Plan
from findout.research.prompting import render
from findout.research.proposals import Frame, Hypothesis, Procedure, Takeaway, TakeawayKind
from findout.research.repeats import turned_back
from findout.research.schemas import schema_for
from findout.research.steering import guidance

_ITERATIONS_IN_A_PROMPT = 10


class Proposer(Protocol):
    def frame(self) -> Frame: ...

    def hypothesize(self, number: int, grounding: Grounding) -> Hypothesis: ...

    def design(self, number: int, grounding: Grounding) -> Procedure: ...

    def learn(self, number: int, hypothesis: Hypothesis, verdict: Verdict) -> Takeaway: ...


def _kind(verdict: Verdict, claimed: TakeawayKind | None = None) -> TakeawayKind:
    """Only a supported hypothesis is a success, whatever a model calls it."""
    default: TakeawayKind = (
        "success_pattern" if verdict.verdict == "supported" else "failure_root_cause"
    )
    return default if claimed in (None, "success_pattern") else claimed or default


def takeaway_by_code(hypothesis: Hypothesis, verdict: Verdict) -> Takeaway:
    content = hypothesis.statement if verdict.verdict == "supported" else verdict.reason
    return Takeaway(content=content, kind=_kind(verdict), by="code")


class PlanProposer:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan

    def frame(self) -> Frame:
        return self._plan.frame

    def hypothesize(self, number: int, grounding: Grounding) -> Hypothesis:
        return self._plan.hypothesis[number - 1].hypothesis

    def design(self, number: int, grounding: Grounding) -> Procedure:
        return self._plan.hypothesis[number - 1].procedure

    def learn(self, number: int, hypothesis: Hypothesis, verdict: Verdict) -> Takeaway:
        return takeaway_by_code(hypothesis, verdict)


class ModelProposer:
    def __init__(self, history: History, oracle: Oracle) -> None:
        self._history, self._oracle = history, oracle

    def frame(self) -> Frame:
        return self.frame_with_questions(0)[0]

    def frame_with_questions(self, most: int) -> tuple[Frame, list[answers.Clarification]]:
        """With what the model found unclear, if it may ask."""
        return self._frame(0, most)

    def frame_again(self) -> Frame:
        """Once the question has been clarified."""
        return self._frame("clarified", 0)[0]

    def _frame(self, ask: int | str, most: int) -> tuple[Frame, list[answers.Clarification]]:
        answer = answers.FrameAnswer.model_validate(self._answer("frame", ask, may_ask=most))
        frame = Frame(**dict(answer), experiments=self._history.brief.max_iterations)
        return frame, answer.questions[:most]

    def hypothesize(self, number: int, grounding: Grounding) -> Hypothesis:
        frame, seeded = self._history.frame, self._history.brief.hypothesis
        repeats = turned_back(self._history, number)
        if number == 1 and seeded and not repeats:
            return seeded
        if number > 1 and frame and frame.mode == "test":
            return self._history.iterations[0].hypothesis  # only its experiment is revised
        ask = f"{number}.{len(repeats)}" if repeats else number
        answer = self._answer("hypothesize", ask, grounding=grounding, turned_back=repeats)
        return Hypothesis.model_validate(answer)

    def alternative(
        self, number: int, place: int, grounding: Grounding, offered: list[str]
    ) -> Hypothesis:
        ask = f"{number} candidate {place}"
        answer = self._answer("hypothesize", ask, grounding=grounding, offered=offered)
        return Hypothesis.model_validate(answer)

    def design(self, number: int, grounding: Grounding) -> Procedure:
        return self._design(number, grounding=grounding)

    def revise(self, number: int, round: int, grounding: Grounding, draft: Procedure) -> Procedure:
        return self._design(f"{number} revision {round}", grounding=grounding, sent_back=draft)

    def repair(self, number: int, attempt: int) -> Procedure:
        crashed = self._history.iterations[number - 1].procedure
        failed_run = self._failed_run(number)
        return self._design(
            f"{number} repair {attempt}", crashed=crashed, failed_run=failed_run, judged=[]
        )

    def replicate(self, number: int) -> Procedure:
        """Shown no earlier script, result or advice, any of which could pass a mistake on."""
        return self._design(f"{number} replica", judged=[], advice=[], replica=True)

    def _design(self, ask: int | str, **context: object) -> Procedure:
        return answers.DesignAnswer.model_validate(self._answer("design", ask, **context)).procedure

    def learn(self, number: int, hypothesis: Hypothesis, verdict: Verdict) -> Takeaway:
        if number <= iterations_from_grd(self._history):  # it must resume with no model at hand
            return takeaway_by_code(hypothesis, verdict)
        answer = answers.TakeawayAnswer.model_validate(self._answer("learn", number))
        return Takeaway(content=answer.takeaway, kind=_kind(verdict, answer.kind), by="model")

    def _answer(self, role: str, number: int | str, **context: object) -> Answer:
        return self._oracle.answer(role, number, lambda: self._question(role, context))

    def _question(self, role: str, context: dict[str, object]) -> Question:
        history, data = self._history, self._history.data
        described = data and history.journal.step("profile", None, lambda: {"text": profile(data)})
        judged = [iteration for iteration, _ in history.judged][-_ITERATIONS_IN_A_PROMPT:]
        usual = {
            "brief": history.brief,
            "frame": history.frame,
            "max_iterations": history.max_iterations,
            "design": history.design,
            "profile": described and described["text"],
            "is_table": data is not None and is_table(data),
            "judged": judged,
            "current": history.latest,
            "failed_run": self._failed_run(judged[-1].number) if judged else None,
            "clarified": guidance.clarifications(history),
            "advice": guidance.advice(history),
            "pivot": guidance.is_pivoting(history),
        }
        passages, may_ask = [each.id for each in history.passages], bool(context.get("may_ask"))
        schema = schema_for(role, history.design, passages, may_ask=may_ask, data=data)
        return Question(role, render(role, **usual | context), schema)

    def _failed_run(self, number: int) -> Run | None:
        trials = recorded_trials(self._history.journal, number)
        return next((run for trial in trials for run in trial.runs.values() if run.failure), None)
