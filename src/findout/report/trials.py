"""An experiment's trials, with what the lab's own rule said after each of them."""

import math
from dataclasses import dataclass

from findout.lab.contract import Contract, Design
from findout.lab.experiment import Tally
from findout.lab.trials import Trial
from findout.lab.verdict import Verdict
from findout.report.charts import Axis, round_step

# The rule sorts its values each time that it is asked, so a long run is asked at intervals.
_MOST_READINGS = 200
_MOST_CASES = 200


@dataclass(frozen=True)
class Step:
    """`so_far` is the rule's reading of the trials from the first to this one."""

    number: int
    trial: Trial
    meets: bool | None
    so_far: Verdict | None


@dataclass(frozen=True)
class Trials:
    """With no `axis` there is no chart: nothing was measured, or a control voided it."""

    steps: list[Step]
    axis: Axis | None

    @property
    def readings(self) -> list[Step]:
        return [each for each in self.steps if each.so_far]

    @property
    def stride(self) -> int:
        return math.ceil(len(self.steps) / _MOST_READINGS)

    @property
    def arms(self) -> list[str]:
        ran = {arm for each in self.steps for arm in each.trial.runs}
        return ["baseline", "candidate"] if "baseline" in ran else ["candidate"]

    @property
    def ticks(self) -> list[int]:
        step = max(1, int(round_step(len(self.steps) / 8)))
        return list(range(step, len(self.steps) + 1, step))

    @property
    def cases(self) -> list[str]:
        runs = (run for each in self.steps for run in each.trial.runs.values())
        return sorted({case for run in runs for case in run.items or ()})

    @property
    def cases_shown(self) -> list[str]:
        return self.cases[:_MOST_CASES]

    def x(self, number: float) -> float:
        return round(100 * (number - 0.5) / len(self.steps), 2)

    def scores(self, case: str, arm: str) -> list[float]:
        """A case's score on each seed, or once if it never varied."""
        runs = (run for each in self.steps for name, run in each.trial.runs.items() if name == arm)
        found = [run.items[case] for run in runs if run.items and case in run.items]
        return found[:1] if len(set(found)) == 1 else found


def unjudged(trials: list[Trial]) -> Trials:
    """For those that count toward no estimate."""
    return Trials([Step(at, trial, None, None) for at, trial in enumerate(trials, 1)], None)


def replayed(trials: list[Trial], contract: Contract, design: Design, experiments: int) -> Trials:
    tally, steps = Tally(contract, design, experiments), []
    stride = unjudged(trials).stride
    for number, trial in enumerate(trials, 1):
        tally.add(trial)
        so_far = tally.verdict() if number % stride == 0 or number == len(trials) else None
        meets = None if trial.value is None else contract.holds(trial.value)
        steps.append(Step(number, trial, meets, so_far))
    values = [trial.value for trial in trials]
    for reading in filter(None, (each.so_far for each in steps)):
        values += [reading.estimate, *(reading.interval or ())]
    is_measured = any(value is not None for value in values)
    return Trials(steps, Axis.around(values, contract) if is_measured else None)
