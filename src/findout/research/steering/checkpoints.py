"""Who answers a checkpoint: a person, the panel, or the recommended default."""

import os
from collections.abc import Callable

from findout.agents.pending import Paused
from findout.research import gates
from findout.research.attendant import Attendant
from findout.research.history import History
from findout.research.steering.checkpoint import (
    Checkpoint,
    Point,
    Question,
    Resolution,
    checkpoint_id,
)
from findout.research.steering.choices import resolve
from findout.research.steering.panel import Panel
from findout.store.errors import FindoutError
from findout.store.text import visible

Asked = tuple[list[str], list[Question]]


def why_unattended(history: History) -> str | None:
    """Then no checkpoint waits. None of these turns a gate off."""
    if history.settings.unattended:
        return "unattended"
    if history.store.config().autonomous_mode:
        return "autonomous_mode"
    is_on = os.environ.get("GRD_AUTOPILOT", "").strip().lower() not in ("", "0", "false")
    return "GRD_AUTOPILOT" if is_on else None


class Checkpoints:
    def __init__(self, history: History, attendant: Attendant) -> None:
        self._history, self._attendant = history, attendant
        self.config = history.store.config().research_gates.interactive

    @property
    def takes_defaults(self) -> bool:
        return self._is_unattended and self.config.fallback == "recommended"

    @property
    def _is_unattended(self) -> bool:
        """Someone who is away may come back with --answers, unless they chose a panel."""
        audience = self._attendant.audience
        has_deputy = audience == "away" and self.config.fallback == "panel"
        return bool(why_unattended(self._history)) or audience == "nobody" or has_deputy

    def is_due(self, point: Point, iteration: int, round: int = 1) -> bool:
        """One that was answered still counts after it is switched off."""
        if self._history.journal.find("checkpoint", checkpoint_id(point, iteration, round)):
            return True
        is_its_turn = iteration == 1 or point == "decide" or self.config.every_iteration
        return is_its_turn and point in self._history.settings.checkpoints

    def answer(
        self, point: Point, iteration: int, ask: Callable[[], Asked], round: int = 1
    ) -> Resolution:
        """`ask` gives the context's lines and the questions. Raises Paused to wait for someone."""
        history, name = self._history, checkpoint_id(point, iteration, round)
        if recorded := history.journal.find("checkpoint", name):
            return Resolution.model_validate(recorded)
        context, questions = ask()
        checkpoint = Checkpoint(
            name, point, iteration, round, visible("\n".join(context)), questions
        )
        if not self._is_unattended:
            return self._from_a_person(checkpoint)
        if self.config.fallback == "recommended":
            if (why := why_unattended(history) or "unattended") != "unattended":
                self._attendant.note(f"At {point}, the recommended option is taken: {why} is set.")
            return resolve(history, checkpoint, {}, by="default", how=why)
        given, outcome = Panel(history, self._attendant, checkpoint).discuss(self.config.panel)
        self._attendant.note(f"The panel, at {point}: {outcome}.")
        return resolve(history, checkpoint, given, by="panel" if given else "default", how=outcome)

    def _from_a_person(self, checkpoint: Checkpoint) -> Resolution:
        gates.record_pause(self._history, Paused(checkpoint))  # so that Ctrl-C leaves it paused
        while (given := self._attendant.steer(checkpoint)) is not None:
            try:
                return resolve(self._history, checkpoint, given, by="human", how="terminal")
            except FindoutError as error:
                self._attendant.note(error.message)
        raise Paused(checkpoint)
