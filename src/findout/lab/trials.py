"""One trial: its seed, its runs, and the value that is judged."""

import random
from collections.abc import Iterable
from decimal import Decimal
from typing import Literal

from findout.lab.commands import Command
from findout.lab.contract import Contract, Design
from findout.lab.executor import Job
from findout.lab.output import Failure, Run, same_value
from findout.lab.rules.base import is_usable
from findout.lab.session import Session
from findout.store import digests
from findout.store.records import Authored, Record
from findout.store.text import one_line, shorten

Arm = Literal["candidate", "baseline"]


class Commands(Authored):
    run: Command
    baseline: Command | None = None

    @property
    def design(self) -> Design:
        return "compare" if self.baseline else "measure"

    @property
    def arms(self) -> dict[Arm, str]:
        return {"candidate": self.run, **({"baseline": self.baseline} if self.baseline else {})}


class Trial(Record):
    """`runs` is in the order in which they ran."""

    seed: int
    runs: dict[Arm, Run]
    value: float | None = None
    failure: Failure | None = None

    @property
    def has_items(self) -> bool:
        return any(run.items is not None for run in self.runs.values())


def seed_for(thread_seed: int, iteration: int, number: int) -> int:
    """Below 2**31, which every library takes, and with no pattern for a script to fall in with."""
    return int(digests.of_value([thread_seed, iteration, number])[:8], 16) >> 1


def run_trial(
    session: Session,
    commands: Commands,
    contract: Contract,
    seed: int,
    upcoming: Iterable[int] = (),
) -> Trial:
    """`upcoming` are the seeds that may be asked for next, which a cluster starts on early."""
    later = (_job(commands, each) for each in upcoming)
    done = session.run_job(_job(commands, seed), contract, later)
    runs = dict(zip(_in_order(commands, seed), done, strict=False))
    return trial_of(runs, commands, contract, seed)


def trial_of(runs: dict[Arm, Run], commands: Commands, contract: Contract, seed: int) -> Trial:
    for arm, run in runs.items():
        if run.failure:
            why = f"in the {arm}, {run.failure.why}" if commands.baseline else run.failure.why
            return Trial(seed=seed, runs=runs, failure=Failure(cause=run.failure.cause, why=why))
    trial = Trial(seed=seed, runs=runs)
    if commands.baseline and (difference := different_work(runs, contract)):
        return trial.model_copy(update={"failure": Failure(cause="different_work", why=difference)})
    return trial if trial.has_items else _with_value(trial, contract)


def _in_order(commands: Commands, seed: int) -> list[Arm]:
    arms = list(commands.arms)
    random.Random(seed).shuffle(arms)  # so that drift and warm caches favour neither arm
    return arms


def _job(commands: Commands, seed: int) -> Job:
    return Job(tuple(commands.arms[arm] for arm in _in_order(commands, seed)), seed)


def different_work(runs: dict[Arm, Run], contract: Contract) -> str | None:
    """How the arms disagree on a key in `same`, if they do."""
    candidate, baseline = runs["candidate"].reported, runs["baseline"].reported
    for key in contract.same:
        for arm, run in runs.items():
            if key not in run.reported:
                return f"the {arm} did not report {key}, which is in `same`"
        if not same_value(candidate[key], baseline[key]):
            ours, theirs = (
                shorten(one_line(repr(keys[key])), 70) for keys in (candidate, baseline)
            )
            return f"{key} must be the same, but the candidate gave {ours}, the baseline {theirs}"
    return None


def _with_value(trial: Trial, contract: Contract) -> Trial:
    # As decimals, so that 0.3 - 0.2 meets a target of 0.1.
    values = {arm: Decimal(repr(run.value)) for arm, run in trial.runs.items()}
    value = values["candidate"]
    if "baseline" in values and contract.effect == "difference":
        value -= values["baseline"]
    elif "baseline" in values:
        if values["baseline"] <= 0 or not is_usable(float(value / values["baseline"])):
            why = f"a ratio needs a baseline above 0, and it was {values['baseline']}"
            return trial.model_copy(update={"failure": Failure(cause="bad_baseline", why=why)})
        value /= values["baseline"]
    return trial.model_copy(update={"value": float(value)})
