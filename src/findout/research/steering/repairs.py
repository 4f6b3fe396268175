"""Mending a model's script that crashed or gave no number, before it had measured anything."""

from itertools import count

from findout.agents.watcher import Watcher
from findout.lab.experiment import recorded_trials
from findout.lab.verdict import Verdict
from findout.research.experiments import Experiments
from findout.research.history import History
from findout.research.proposers import ModelProposer

_MENDABLE = ("crashed", "no_metric", "not_a_number", "bad_result")


def judge_with_repairs(
    history: History, watcher: Watcher, model: ModelProposer, experiments: Experiments, number: int
) -> Verdict:
    """Each repair is new code in a folder of its own, so it comes to the gate like any other."""
    journal, depth = history.journal, history.store.config().research_max_debug_depth

    def attempt() -> dict[str, object]:
        iteration, frame = history.iterations[number - 1], history.frame_at(number)
        assert iteration.procedure
        verdict = experiments.judge(number, frame, iteration.procedure)
        if iteration.repairs and verdict.estimate is not None:
            kept = tuple(label for label in verdict.labels if label != "restarted")
            verdict = verdict.model_copy(update={"labels": kept}).labelled("repaired")
        return {"iteration": number, "repairs": iteration.repairs, **verdict.to_json()}

    for done in count(history.iterations[number - 1].repairs):
        verdict = Verdict.model_validate(journal.step("attempt", [number, done], attempt))
        if done >= depth or not _gave_no_number(history, number, verdict):
            break
        watcher.note(f"Repair {done + 1} of at most {depth}, because it {verdict.reason}")
        mended = model.repair(number, done + 1)
        about = {"iteration": number, "depth": depth, "trigger": verdict.reason}
        journal.step("repair", [number, done + 1], (about | mended.to_json()).copy)
    return verdict


def _gave_no_number(history: History, number: int, verdict: Verdict) -> bool:
    """Once any trial has given a number, another try would be a second look at the same alpha."""
    trials = recorded_trials(history.journal, number)
    return verdict.cause in _MENDABLE and all(trial.failure for trial in trials)
