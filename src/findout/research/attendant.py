"""Whoever is watching a thread run. By default, nobody."""

from typing import Literal

from findout.agents.watcher import Watcher
from findout.lab.experiment import Tally
from findout.lab.verdict import Verdict
from findout.research.pending import Gate
from findout.research.steering.checkpoint import Checkpoint


class Attendant(Watcher):
    at_terminal = False
    # Who could answer a checkpoint: a person now, someone later with --answers, or nobody.
    audience: Literal["person", "away", "nobody"] = "away"

    def decide(self, gate: Gate) -> bool | None:
        """True to approve, False to reject, None to leave the thread paused."""
        return None

    def steer(self, checkpoint: Checkpoint) -> dict[str, dict[str, str]] | None:
        """The answers, as --answers takes them, or None to leave the thread paused."""
        return None

    def progress(self, doing: str, done: int, total: int) -> None:
        """A long job has come this far."""

    def trial(self, tally: Tally) -> None:
        """A trial has been added."""

    def verdict(self, verdict: Verdict) -> None:
        """An experiment has been judged."""
