"""A thread's trials as rows."""

from collections.abc import Iterator
from typing import Literal

from findout.lab.experiment import recorded_trials
from findout.lab.trials import Trial
from findout.research.change.search import HOLDOUT
from findout.research.history import History
from findout.store.journal import Data
from findout.store.records import Record

Purpose = Literal["test", "screen", "replica", "holdout"]


class TrialRow(Record):
    """One trial, or one case of it. `value` is what was judged. Trials from before a script was
    changed, and screening trials, are not `counted`."""

    thread: str
    iteration: int
    purpose: Purpose
    hypothesis: str | None
    verdict: str | None
    trial: int
    seed: int
    counted: bool
    metric: str
    case: str | None = None
    value: float | None = None
    candidate: float | None = None
    baseline: float | None = None
    failure: str | None = None
    candidate_wall_seconds: float | None = None
    candidate_cpu_seconds: float | None = None
    candidate_peak_mb: float | None = None
    baseline_wall_seconds: float | None = None
    baseline_cpu_seconds: float | None = None
    baseline_peak_mb: float | None = None


def trial_rows(history: History) -> Iterator[TrialRow]:
    journal, frame = history.journal, history.frame
    if frame is None:
        return
    iterations = {each.number: each for each in history.iterations}
    numbers = {each["iteration"] for each in journal.all("trial")}
    counted = {number: recorded_trials(journal, number) for number in numbers}
    for entry in journal.entries:
        if entry.kind not in ("trial", "screen"):
            continue
        trial, number = Trial.model_validate(entry.data), entry.data["iteration"]
        iteration = iterations.get(abs(number))
        about = {
            "thread": history.id,
            "iteration": abs(number),
            "purpose": _purpose(entry.kind, number),
            "hypothesis": iteration and iteration.hypothesis.statement,
            "verdict": iteration and iteration.verdict and iteration.verdict.verdict,
            "trial": entry.data["number"],
            "seed": trial.seed,
            "counted": entry.kind == "trial" and trial in counted[number],
            "metric": frame.contract.metric,
            "failure": trial.failure and f"{trial.failure.cause}: {trial.failure.why}",
        }
        for arm, run in trial.runs.items():
            for cost in ("wall_seconds", "cpu_seconds", "peak_mb"):
                about[f"{arm}_{cost}"] = getattr(run, cost)
        yield from (TrialRow.model_validate(about | values) for values in _values(trial))


def _purpose(kind: str, iteration: int) -> Purpose:
    if kind == "screen":
        return "screen"
    return "holdout" if iteration == HOLDOUT else "replica" if iteration < 0 else "test"


def _values(trial: Trial) -> list[Data]:
    items = {arm: run.items or {} for arm, run in trial.runs.items()}
    cases = dict.fromkeys(case for scores in items.values() for case in scores)
    by_case: list[Data] = [
        {"case": case, **{arm: scores.get(case) for arm, scores in items.items()}} for case in cases
    ]
    whole: Data = {"value": trial.value, **{arm: run.value for arm, run in trial.runs.items()}}
    return by_case or [whole]
