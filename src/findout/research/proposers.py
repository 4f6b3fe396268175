"""Who does the creative steps: a plan, or a model."""

import re
from dataclasses import asdict
from functools import cache
from typing import Any, Protocol

import jinja2

from findout.agents.asking import Answer, ask
from findout.agents.backend import Backend, Question, Reply
from findout.lab.experiment import recorded_trials
from findout.lab.profile import is_table, profile
from findout.lab.verdict import Verdict
from findout.research import answers
from findout.research.attendant import Attendant
from findout.research.grounding import Grounding
from findout.research.history import History
from findout.research.pending import Ask, Paused
from findout.research.plan import Plan
from findout.research.proposals import Frame, Hypothesis, Procedure, Takeaway, TakeawayKind
from findout.research.schemas import schema_for
from findout.store import digests
from findout.store.journal import Data
from findout.store.text import shorten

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
        content = hypothesis.statement if verdict.verdict == "supported" else verdict.reason
        return Takeaway(content=content, kind=_kind(verdict), by="code")


class ModelProposer:
    def __init__(self, history: History, attendant: Attendant) -> None:
        self._history, self._attendant = history, attendant
        self._backend: Backend | None = None

    def frame(self) -> Frame:
        answer = answers.FrameAnswer.model_validate(self._answer("frame", 0))
        return Frame(**dict(answer), experiments=self._history.brief.max_iterations)

    def hypothesize(self, number: int, grounding: Grounding) -> Hypothesis:
        frame = self._history.frame
        if number > 1 and frame and frame.mode == "test":
            return self._history.iterations[0].hypothesis  # only its experiment is revised
        return Hypothesis.model_validate(self._answer("hypothesize", number, grounding=grounding))

    def design(self, number: int, grounding: Grounding) -> Procedure:
        answer = self._answer("design", number, grounding=grounding)
        return answers.DesignAnswer.model_validate(answer).procedure

    def learn(self, number: int, hypothesis: Hypothesis, verdict: Verdict) -> Takeaway:
        answer = answers.TakeawayAnswer.model_validate(self._answer("learn", number))
        return Takeaway(content=answer.takeaway, kind=_kind(verdict, answer.kind), by="model")

    def _answer(self, role: str, number: int, **context: object) -> Answer:
        # Not keyed by the prompt: a later findout may word it differently, and must still resume.
        inputs = [self._history.journal.entries[0].hash, role, number]
        ask_id = f"ask-{digests.of_value(inputs)[:10]}"
        step = self._history.journal.step(
            "answer", ask_id, lambda: self._ask(ask_id, self._question(role, context))
        )
        return dict(step["answer"])

    def _ask(self, ask_id: str, question: Question) -> Data:
        history, settings = self._history, self._history.settings
        self._backend = self._backend or settings.open_backend(history.store)
        if self._backend is None:
            raise Paused(Ask(ask_id, **asdict(question)))
        call = {"ask": ask_id, "role": question.role, "backend": settings.backend}

        def rejected(reply: Reply, problem: str) -> None:
            said = {"reply": shorten(reply.text, 20_000), "problem": problem}
            history.journal.note("rejected_answer", call | _usage(reply) | said)
            self._attendant.note(f"The {question.role} answer was rejected: {problem}")

        self._attendant.note(f"Asking {settings.backend} to {question.role}.")
        answer, reply = ask(
            self._backend,
            question,
            lambda given: answers.check_answer(question.role, given, history),
            retries=history.store.config().research_spawn_retries,
            on_rejected=rejected,
        )
        if reply.note:
            self._attendant.note(f"Note: {reply.note}.")
        return call | _usage(reply) | {"prompt": question.prompt, "answer": answer}

    def _question(self, role: str, context: dict[str, object]) -> Question:
        history, data = self._history, self._history.data
        described = data and history.journal.step("profile", None, lambda: {"text": profile(data)})
        judged = [iteration for iteration, _ in history.judged][-_ITERATIONS_IN_A_PROMPT:]
        trials = recorded_trials(history.journal, judged[-1].number) if judged else []
        failed = [run for trial in trials for run in trial.runs.values() if run.failure]
        prompt = (
            _templates()
            .get_template(f"{role}.md")
            .render(
                brief=history.brief,
                frame=history.frame,
                design=history.design,
                profile=described and described["text"],
                is_table=data is not None and is_table(data),
                judged=judged,
                current=history.latest,
                failed_run=failed[0] if failed else None,
                **context,
            )
        )
        return Question(role, prompt.strip(), schema_for(role, history.design))


def _usage(reply: Reply) -> dict[str, Any]:
    return {
        "input_tokens": reply.input_tokens,
        "output_tokens": reply.output_tokens,
        "note": reply.note,
    }


def _as_data(text: str, limit: int = 6000) -> str:
    """Text from a file or a script must not be able to close the block that holds it."""
    return re.sub(r"<(?=\s*/?\s*data\b)", "&lt;", shorten(str(text), limit), flags=re.IGNORECASE)


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("findout.research", "prompts"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["data"] = _as_data
    return environment
