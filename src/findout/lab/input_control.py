"""Does the script read its data? Run it again on changed copies, and see whether anything moves."""

from collections.abc import Callable
from typing import Any

from findout.lab.contract import Contract
from findout.lab.output import Run, same_value
from findout.lab.probes import Probe, ProbeKind
from findout.lab.trials import Arm, Trial, different_work
from findout.store.records import Record

# Runs an arm with the trial's seed: on a probe, or with None on the real data.
Rerun = Callable[[Arm, ProbeKind | None], Run]

_PROBES: tuple[ProbeKind, ...] = ("resampled", "tiny")


class Control(Record):
    """`ignores_input` says how it showed; `note` says why the check could tell nothing."""

    ignores_input: str | None = None
    labels: tuple[str, ...] = ()
    note: str | None = None


def _unchecked(note: str) -> Control:
    return Control(labels=("input_unchecked",), note=note)


def check_input(
    trial: Trial,
    contract: Contract,
    rerun: Rerun,
    probe: Callable[[ProbeKind], Probe],
    *,
    has_setup: bool,
) -> Control:
    if not any(run.reported for run in trial.runs.values()):
        return _unchecked("it reports no result of its own")
    if obstacle := probe("resampled").obstacle:
        return _unchecked(obstacle)
    if contract.same:
        control = _arms_stay_together(trial, contract, rerun)
    else:
        control = _results_move("candidate", trial, contract, rerun)
        if (
            "baseline" in trial.runs
            and _results_move("baseline", trial, contract, rerun).ignores_input
        ):
            control = control.model_copy(
                update={"labels": (*control.labels, "baseline_ignores_input")}
            )
    if control.ignores_input and probe("resampled").partial:
        return _unchecked("nothing moved, but some of the data's files could not be changed")
    if has_setup and control.ignores_input == _stayed_put(trial.runs["candidate"].reported):
        return _unchecked("nothing moved, but it may read what setup made from the data")
    return control


def _moved(before: dict[str, Any], after: dict[str, Any]) -> set[str]:
    return {key for key in before | after if not same_value(before.get(key), after.get(key))}


def _results_move(arm: Arm, trial: Trial, contract: Contract, rerun: Rerun) -> Control:
    real = trial.runs[arm].reported
    if not real:
        return _unchecked("it reports no result of its own")
    again = rerun(arm, None)
    if again.failure or _moved(real, again.reported):
        return _unchecked("two runs with one seed gave different results")
    moved: set[str] = set()
    for kind in _PROBES:
        run = rerun(arm, kind)
        if run.failure and not moved:
            return _unchecked(f"it failed on a changed copy of the data: {run.failure.why}")
        moved |= set() if run.failure else _moved(real, run.reported)
        if moved and (contract.built_in or moved & {contract.metric, "items"}):
            return Control()
    if moved:
        return Control(labels=("metric_ignores_input",))
    return Control(ignores_input=_stayed_put(real))


def _arms_stay_together(trial: Trial, contract: Contract, rerun: Rerun) -> Control:
    real = trial.runs["baseline"].reported
    for kind in _PROBES:
        runs = {arm: rerun(arm, kind) for arm in trial.runs}
        for arm, run in runs.items():
            if run.failure:
                return _unchecked(
                    f"the {arm} failed on a changed copy of the data: {run.failure.why}"
                )
        if different_work(runs, contract):
            return Control(
                ignores_input="on a changed copy of the data, the candidate no longer gave the "
                f"same {', '.join(contract.same)} as the baseline."
            )
        if _moved(real, runs["baseline"].reported) & set(contract.same):
            return Control()
    # The keys in `same` may be settings that never move; then the other keys have to.
    return _results_move("candidate", trial, contract, rerun)


def _stayed_put(real: dict[str, Any]) -> str:
    return (
        f"{', '.join(list(real)[:5])} stayed the same when the data was changed. Read the data "
        "from FINDOUT_DATA, and not by an absolute path. If the answer truly cannot move, "
        "set input_control = false."
    )
