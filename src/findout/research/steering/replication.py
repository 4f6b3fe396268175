"""Having a model's deterministic analysis written a second time, from the statement alone.

Repeating such a script only repeats its mistake, so the statistics cannot catch one.
"""

import math
from typing import TYPE_CHECKING

from findout.agents.watcher import Watcher
from findout.lab.verdict import Verdict, figure, undecided
from findout.research.history import History
from findout.research.proposals import Procedure

if TYPE_CHECKING:
    from findout.research.experiments import Experiments
    from findout.research.proposers import ModelProposer

# Wide enough for a number that one of the scripts rounded.
_TOLERANCE = 0.01


def replicated(
    history: History,
    watcher: Watcher,
    model: "ModelProposer",
    experiments: "Experiments",
    number: int,
    verdict: Verdict,
) -> Verdict:
    frame, original = history.frame_at(number), history.iterations[number - 1].procedure
    assert original
    is_fixed = frame.contract.deterministic or (history.data and "seed_ignored" in verdict.labels)
    if frame.contract.built_in or verdict.verdict == "inconclusive" or not is_fixed:
        return verdict
    if not history.store.config().research_replicate:
        return verdict.labelled("replication_off")
    watcher.note("This analysis is deterministic, so it is written a second time.")
    replica = model.replicate(number)
    if replica == original:
        return verdict.labelled("same_replica")
    second = history.step(
        "replica", number, Verdict, lambda: experiments.judge_replica(number, frame, replica)
    )
    return compared(verdict, second, history, original)


def compared(first: Verdict, second: Verdict, history: History, procedure: Procedure) -> Verdict:
    """Scripts that make their own inputs or baseline can be held only to the same verdict."""
    assert first.estimate is not None
    record = {"replication": {"first": first.estimate, "second": second.estimate}}
    withheld = undecided(trials=first.trials, details=record)
    if second.estimate is None:
        why = f"the analysis was written again, and that one gave no number ({second.reason})"
        return withheld.withheld("replication_failed", why)
    same_number = bool(history.data) and procedure.design == "measure"
    is_close = math.isclose(first.estimate, second.estimate, rel_tol=_TOLERANCE, abs_tol=1e-12)
    if second.verdict != first.verdict or (same_number and not is_close):
        return withheld.withheld(
            "not_replicated",
            f"the analysis gave {figure(first.estimate)}, but written again it gave "
            f"{figure(second.estimate)}; at least one of the two is wrong.",
        )
    return first.model_copy(update={"details": first.details | record})
