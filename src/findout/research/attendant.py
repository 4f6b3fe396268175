"""Whoever is watching a thread run. By default, nobody."""

from findout.lab.experiment import Tally
from findout.lab.verdict import Verdict
from findout.research.pending import Gate


class Attendant:
    at_terminal = False

    def decide(self, gate: Gate) -> bool | None:
        """True to approve, False to reject, None to leave the thread paused."""
        return None

    def note(self, text: str) -> None:
        """Something that a person who is watching would want to know."""

    def progress(self, doing: str, done: int, total: int) -> None:
        """A long job has come this far."""

    def trial(self, tally: Tally) -> None:
        """A trial has been added."""

    def verdict(self, verdict: Verdict) -> None:
        """An experiment has been judged."""
