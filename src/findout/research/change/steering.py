"""A change search's two checkpoints: before a patch is measured, and between patches."""

from findout.agents.budget import Meter
from findout.research.attendant import Attendant
from findout.research.history import History
from findout.research.steering import questions
from findout.research.steering.checkpoint import SKIP, STOP
from findout.research.steering.checkpoints import Checkpoints


class Steering:
    def __init__(self, history: History, attendant: Attendant, meter: Meter) -> None:
        self._history, self._meter = history, meter
        self._checkpoints = Checkpoints(history, attendant)

    def skips(self, number: int, statement: str) -> bool:
        if not self._checkpoints.is_due("design", number):
            return False
        answered = self._checkpoints.answer(
            "design", number, lambda: questions.at_change(self._history, number, statement)
        )
        return answered.choices[0].label == SKIP

    def stops_after(self, number: int) -> bool:
        history = self._history
        if not self._checkpoints.is_due("decide", number):
            return False
        answered = self._checkpoints.answer("decide", number, lambda: questions.at_decide(history))
        self._meter.follow(history.settings)  # which that answer may have changed
        return answered.choices[0].label == STOP
