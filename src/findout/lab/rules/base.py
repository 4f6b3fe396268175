"""What every rule over repeated trials shares."""

import math
from abc import ABC, abstractmethod

from findout.lab.contract import Contract
from findout.lab.verdict import Verdict, undecided
from findout.store.text import count

# An experiment that only ever fails is dropped. Giving up costs no error.
FAILURES_TO_GIVE_UP = 3
LARGEST_VALUE = 1e150


class Rule(ABC):
    """Takes trials one at a time until `settled`. A failed trial is None."""

    def __init__(self, contract: Contract, alpha: float) -> None:
        self.contract = contract
        self.alpha = alpha
        self.most_trials = contract.max_trials
        self.trials = 0
        self.values: list[float] = []

    @property
    def failures(self) -> int:
        return self.trials - len(self.values)

    @property
    def settled(self) -> bool:
        only_fails = not self.values and self.trials >= FAILURES_TO_GIVE_UP
        return only_fails or self.trials >= self.most_trials or self._can_stop()

    def add(self, value: float | None) -> None:
        self.trials += 1
        usable = float(value) if value is not None and is_usable(value) else None
        if usable is not None:
            self.values.append(usable)
        self._take(usable)

    def verdict(self) -> Verdict:
        """The verdict on the trials so far."""
        if self.values:
            verdict = self._verdict()
        else:
            verdict = undecided().withheld(
                "failed_trials", f"{count(self.trials, 'trial')} gave no usable number."
            )
        shared = {"trials": self.trials, "details": {**verdict.details, "failed": self.failures}}
        verdict = verdict.model_copy(update=shared)
        return verdict.labelled("failed_trials") if self.failures and self.values else verdict

    @abstractmethod
    def fewest_trials(self) -> int:
        """The least `max_trials` with which any verdict could be reached."""

    @abstractmethod
    def _take(self, value: float | None) -> None: ...

    @abstractmethod
    def _can_stop(self) -> bool: ...

    @abstractmethod
    def _verdict(self) -> Verdict: ...


def is_usable(value: float) -> bool:
    """False for NaN, infinities, and numbers whose squares would overflow."""
    return abs(value) < LARGEST_VALUE


def agree(first: float, second: float) -> bool:
    """Equal but for the rounding that a different order of additions gives."""
    return math.isclose(first, second, rel_tol=1e-9)
