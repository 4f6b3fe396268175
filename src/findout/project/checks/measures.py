"""Guards and contracts, as experiments of the lab."""

import statistics
from dataclasses import dataclass

from findout.lab.contract import Contract
from findout.lab.experiment import Experiment, Tally, recorded_trials
from findout.lab.output import Failure
from findout.lab.trials import Commands
from findout.lab.verdict import Verdict
from findout.project.checks.exports import Exports
from findout.project.checks.model import Check
from findout.project.checks.outcome import Result, Status
from findout.research.change.arms import ARMS, gaming
from findout.research.change.judging import Voided, unmeasured
from findout.store import digests
from findout.store.errors import FindoutError
from findout.store.journal import Journal

# The trials all worked, and their values did not settle it.
_NOISE = ("too_close", "mean_disagrees")


@dataclass(frozen=True)
class Measurer:
    """`conditions` is a digest of the sandbox, grants and setup."""

    exports: Exports
    journal: Journal
    conditions: str
    timeout_seconds: float

    def judge(self, check: Check, tree: str, baseline: str | None) -> Result:
        """Both are trees, so that a merge which changes nothing is not measured again."""
        if check.implied and baseline and not self._works(check, baseline):
            why = "not guarded, since it did not run before the work"
            return Result(check=check, status="not_run", why=why)
        verdict, typical = self._verdict(check, tree, baseline if check.compares else None)
        if check.implied and check.contract and verdict.cause == "bad_baseline":
            # There is no share of a value that is zero or less, so it may get no worse at all.
            contract = check.contract.model_copy(update={"effect": "difference", "target": 0})
            check = check.model_copy(update={"contract": contract})
            verdict, typical = self._verdict(check, tree, baseline)
        status, why = _reading(check, verdict)
        if check.kind == "guard" and status == "cannot_run" and baseline:
            works = (self._works(check, each) for each in (baseline, tree))
            if not next(works) and next(works):
                status, why = "passed", "it did not run before the work, so there is no baseline"
        return Result(check=check, status=status, why=why, verdict=verdict, typical=typical)

    def _works(self, check: Check, tree: str) -> bool:
        def run() -> dict[str, bool]:
            try:
                with self.exports.session(self._bounded(check), check.run, tree, None) as (
                    alone,
                    line,
                ):
                    return {"works": alone.run(line, 0).failure is None}
            except FindoutError as error:
                if error.code != "setup_failed":
                    raise
                return {"works": False}

        inputs = [self.conditions, check.to_json(), tree]
        return bool(self.journal.step("measure_tried", inputs, run)["works"])

    def _bounded(self, check: Check) -> Contract:
        assert check.contract
        seconds = check.contract.timeout_seconds or self.timeout_seconds
        return check.contract.model_copy(update={"timeout_seconds": seconds})

    def _verdict(
        self, check: Check, tree: str, baseline: str | None
    ) -> tuple[Verdict, dict[str, float]]:
        contract = self._bounded(check)
        where = {"run": check.run, "contract": contract.to_json(), "tree": tree, "base": baseline}
        version = digests.of_value([self.conditions, where])[:24]
        number = int(version[:8], 16)

        def after_trial(tally: Tally) -> None:
            search = self.exports.search(contract, check.run)
            if baseline and (failure := gaming(tally.trials[-1], search)):
                raise Voided(failure)

        def run() -> Verdict:
            try:
                with self.exports.session(contract, check.run, tree, baseline) as (session, line):
                    commands = ARMS if baseline else Commands(run=line)
                    experiment = Experiment(number, commands, contract, 1, number, version)
                    return experiment.run(session, self.journal, after_trial)
            except Voided as voided:
                return unmeasured(voided.failure)
            except FindoutError as error:
                if error.code != "setup_failed":
                    raise
                return unmeasured(Failure(cause=error.code, why=error.message.rstrip(".")))

        about = {**where, "iteration": number}
        found = self.journal.step("measure", version, lambda: about | {"judged": run().to_json()})
        return Verdict.model_validate(found["judged"]), self._typical(number)

    def _typical(self, number: int) -> dict[str, float]:
        values: dict[str, list[float]] = {}
        for trial in recorded_trials(self.journal, number):
            for arm, run in trial.runs.items():
                if run.value is not None:
                    values.setdefault(arm, []).append(run.value)
        return {arm: statistics.median(found) for arm, found in values.items()}


def _reading(check: Check, verdict: Verdict) -> tuple[Status, str]:
    assert check.contract
    goal = check.contract.in_words("compare" if check.compares else "measure")
    measured = f"{verdict.measured}; wanted {goal}"
    if verdict.verdict == "supported":
        return "passed", measured
    if verdict.verdict == "refuted":
        return "regression" if check.kind == "guard" else "failed", measured
    if verdict.cause not in _NOISE or verdict.estimate is None or verdict.details.get("failed"):
        return "cannot_run", verdict.reason.rstrip(".")
    if check.kind == "guard" and check.contract.holds(verdict.estimate):
        return "passed", f"too noisy for a verdict, but typically within tolerance: {measured}"
    return "inconclusive", f"{measured}; raise max_trials, or measure something longer"
