"""The creative steps, each followed by its checkpoint if that is on."""

from itertools import count

from findout.research.attendant import Attendant
from findout.research.experiments import Rejected
from findout.research.grounding import Grounding
from findout.research.history import History
from findout.research.proposals import Frame, Hypothesis, Procedure
from findout.research.proposers import ModelProposer, Proposer
from findout.research.repeats import repeat_of
from findout.research.steering import questions
from findout.research.steering.checkpoint import ABORT, CONTINUE, REVISE, Resolution
from findout.research.steering.checkpoints import Checkpoints
from findout.research.steering.contract_edits import edited_frame, needs_redesign


class Steered:
    """A plan has said what it means and what to try, so it stops only at design and decide."""

    def __init__(self, history: History, attendant: Attendant, proposer: Proposer) -> None:
        self._history, self._proposer = history, proposer
        self._model = proposer if isinstance(proposer, ModelProposer) else None
        self._checkpoints = Checkpoints(history, attendant)

    def frame(self) -> None:
        """While the design checkpoint may edit it, it is only a draft."""
        journal = self._history.journal
        if self._history.frame is None:
            kind = "draft_frame" if self._checkpoints.is_due("design", 1) else "frame"
            journal.step(kind, None, lambda: self._clarified().to_json())

    def hypothesis(self, number: int, grounding: Grounding, first: Hypothesis) -> Hypothesis:
        history, model, checkpoints = self._history, self._model, self._checkpoints
        assert history.frame
        is_test = history.frame.mode == "test"
        is_given = first == history.brief.hypothesis or (is_test and number > 1)
        if model is None or is_given or not checkpoints.is_due("hypothesize", number):
            return first
        has_no_rivals = is_test or checkpoints.takes_defaults
        wanted = 1 if has_no_rivals else checkpoints.config.hypothesis_candidates
        offered = {first.statement: first}
        for place in range(2, wanted + 1):
            other = model.alternative(number, place, grounding, list(offered))
            if not repeat_of(history, other.statement):
                offered.setdefault(other.statement, other)
        (choice,) = checkpoints.answer(
            "hypothesize", number, lambda: questions.at_hypothesize(history, [*offered.values()])
        ).choices
        statement = choice.label or choice.text
        return offered.get(statement) or Hypothesis(statement=statement)

    def design(self, number: int, grounding: Grounding) -> Procedure:
        procedure = self._proposer.design(number, grounding)
        for round in count(1):
            if not self._checkpoints.is_due("design", number, round):
                break
            if not self._wants_another(number, round, procedure):
                break
            assert self._model
            procedure = self._model.revise(number, round, grounding, procedure)
        frame = self._history.frame
        assert frame
        self._history.journal.step("frame", None, frame.to_json)
        return procedure

    def decision(self, number: int) -> str | None:
        history = self._history
        if not self._checkpoints.is_due("decide", number):
            return CONTINUE
        answered = self._checkpoints.answer("decide", number, lambda: questions.at_decide(history))
        return answered.choices[0].label

    def _clarified(self) -> Frame:
        history, model, checkpoints = self._history, self._model, self._checkpoints
        if model is None or history.brief.hypothesis or not checkpoints.is_due("seed", 1):
            return self._proposer.frame()
        frame, unclear = model.frame_with_questions(checkpoints.config.max_questions - 1)
        answered = checkpoints.answer("seed", 1, lambda: questions.at_seed(history, frame, unclear))
        return frame if answered.changes_nothing else model.frame_again()

    def _wants_another(self, number: int, round: int, procedure: Procedure) -> bool:
        history = self._history
        history.journal.step("draft", [number, round], procedure.to_json)
        may_revise = bool(self._model) and round <= self._checkpoints.config.max_rounds
        answered = self._checkpoints.answer(
            "design",
            number,
            lambda: questions.at_design(history, procedure, may_revise=may_revise),
            round,
        )
        if answered.choices[0].label == ABORT:
            raise Rejected
        return self._edit_contract(answered) or answered.choices[0].label == REVISE

    def _edit_contract(self, answered: Resolution) -> bool:
        """Whether the edit calls for another design."""
        history, edits = self._history, "".join(each.text for each in answered.choices[1:])

        def edit() -> dict[str, object]:
            before, after = history.frame, edited_frame(history, edits)
            assert before
            redesign = needs_redesign(history, before.contract, after.contract)
            return after.to_json() | {"redesign": redesign}

        step = history.journal.step
        return bool(edits and step("draft_frame", answered.checkpoint.id, edit)["redesign"])
