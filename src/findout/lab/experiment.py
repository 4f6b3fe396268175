"""The measure and compare designs: trials and controls, each journalled, until a verdict."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import count, islice

from findout.lab.contract import Contract, Design
from findout.lab.input_control import Control, check_input
from findout.lab.judge import rule_for
from findout.lab.output import Failure, Run
from findout.lab.probes import Probe, ProbeKind, make_probe
from findout.lab.rules.base import Rule
from findout.lab.session import Session
from findout.lab.trials import Arm, Commands, Trial, run_trial, seed_for
from findout.lab.verdict import Verdict, undecided
from findout.store.journal import Journal

# These void the whole experiment, however many other trials went well.
_VOIDING = ("different_work", "files_changed")


@dataclass
class Tally:
    """The verdict that a list of trials gives. It needs nothing else, so it can be re-derived."""

    contract: Contract
    design: Design
    experiments: int
    trials: list[Trial] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._rule: Rule = rule_for(self.contract.on_values_of(self.design), self.experiments)
        self._failures: list[Failure] = []
        self._over_items = False
        self._units: set[str] = set()

    def add(self, trial: Trial) -> None:
        self.trials.append(trial)
        self._rule.add(trial.value)
        self._over_items |= trial.has_items
        self._units |= {run.unit for run in trial.runs.values() if run.value is not None}
        self._failures += [trial.failure] if trial.failure else []

    @property
    def most_trials(self) -> int:
        return self.contract.item_seeds if self._over_items else self._rule.most_trials

    @property
    def _voided_by(self) -> Failure | None:
        if len(self._units) > 1:
            units = " and ".join(repr(unit) if unit else "no unit" for unit in sorted(self._units))
            why = f"{self.contract.metric} was printed with {units}; print it in one unit"
            return Failure(cause="different_units", why=why)
        return next((failure for failure in self._failures if failure.cause in _VOIDING), None)

    @property
    def settled(self) -> bool:
        if self._over_items:
            return bool(self._failures) or len(self.trials) >= self.most_trials
        return self._voided_by is not None or self._rule.settled

    def verdict(self) -> Verdict:
        if voiding := self._voided_by:
            return self.voided(voiding.cause, f"{voiding.why}.")
        verdict = self._over_cases() if self._over_items else self._rule.verdict()
        if verdict.verdict != "inconclusive" or not self._failures:
            return verdict
        cause, _ = Counter(failure.cause for failure in self._failures).most_common(1)[0]
        why = next(failure.why for failure in self._failures if failure.cause == cause)
        summary = f"{len(self._failures)} of {len(self.trials)} trials failed: {why}."
        if verdict.cause == "failed_trials" or len(self._failures) * 5 >= len(self.trials):
            return verdict.withheld(cause, summary)
        return verdict.model_copy(update={"reason": f"{verdict.reason} Also, {summary}"})

    def voided(self, cause: str, why: str) -> Verdict:
        """With no estimate: a number that failed a control is not a measurement."""
        return undecided(trials=len(self.trials)).withheld(cause, why)

    def _over_cases(self) -> Verdict:
        if self._failures:
            return self.voided("failed_trials", "")
        arms: dict[Arm, list[dict[str, float]]] = {"candidate": [], "baseline": []}
        for trial in self.trials:
            for arm, run in trial.runs.items():
                arms[arm].append(run.items or {})
        if not all(arms["candidate"] + arms["baseline"]):
            return self.voided("different_cases", "some runs reported items, and others did not.")
        alpha = self.contract.alpha / self.experiments
        from findout.lab.rules.items import judge_items  # numpy is slow to import

        return judge_items(arms["candidate"], arms["baseline"], self.contract, alpha)


@dataclass(frozen=True)
class Experiment:
    """`version` is a digest of all that a trial depends on: other versions' trials do not count."""

    iteration: int
    commands: Commands
    contract: Contract
    experiments: int
    thread_seed: int
    version: str

    def run(self, session: Session, journal: Journal, on_trial: Callable[[Tally], None]) -> Verdict:
        tally = Tally(self.contract, self.commands.design, self.experiments)
        control: Control | None = None
        for number in count(1):
            trial = self._trial(number, tally.most_trials, session, journal)
            tally.add(trial)
            on_trial(tally)
            if control is None and not trial.failure:
                control = self._control(trial, session, journal)
                if control.ignores_input:
                    return tally.voided("ignores_input", control.ignores_input)
            if tally.settled:
                break
        verdict = tally.verdict()
        if control is None or verdict.estimate is None:
            return verdict
        if control.note:
            verdict = verdict.model_copy(
                update={"details": {**verdict.details, "input": control.note}}
            )
        return verdict.labelled(*control.labels, *self._labels(tally, session, journal))

    @property
    def _identity(self) -> dict[str, object]:
        return {"iteration": self.iteration, "version": self.version}

    def _trial(self, number: int, most: int, session: Session, journal: Journal) -> Trial:
        identity = {**self._identity, "number": number}
        seeds = (seed_for(self.thread_seed, self.iteration, n) for n in count(number))

        def run() -> Trial:
            seed, upcoming = next(seeds), islice(seeds, max(0, most - number))
            return run_trial(session, self.commands, self.contract, seed, upcoming)

        return Trial.model_validate(
            journal.step("trial", identity, lambda: identity | run().to_json())
        )

    def _control(self, trial: Trial, session: Session, journal: Journal) -> Control:
        data = session.rig.data
        if data is None:
            return Control(labels=() if self.commands.baseline else ("script_alone",))
        if not self.contract.input_control:
            return Control(labels=("input_control_off",))

        @cache
        def probe(kind: ProbeKind) -> Probe:
            return make_probe(data, kind, session.probes())

        def rerun(arm: Arm, kind: ProbeKind | None) -> Run:
            def run() -> Run:
                return session.run(self.commands.arms[arm], trial.seed, kind and probe(kind).path)

            identity = {**self._identity, "arm": arm, "probe": kind}
            return Run.model_validate(
                journal.step("probe", identity, lambda: identity | run().to_json())
            )

        return Control.model_validate(
            journal.step(
                "control",
                self._identity,
                lambda: (
                    self._identity
                    | check_input(
                        trial, self.contract, rerun, probe, has_setup=bool(session.rig.hooks.setup)
                    ).to_json()
                ),
            )
        )

    def _labels(self, tally: Tally, session: Session, journal: Journal) -> Sequence[str]:
        versions = {t["version"] for t in journal.all("trial") if t["iteration"] == self.iteration}
        unchecked_race = (
            self.commands.baseline and self.contract.built_in and not self.contract.same
        )
        outcomes = {
            tuple(t.runs[arm].value for arm in self.commands.arms)
            for t in tally.trials
            if t.value is not None
        }
        applies = {
            "seed_ignored": len(outcomes) == 1 and not self.contract.deterministic,
            "restarted": len(versions) > 1,
            "same_work_unchecked": unchecked_race,
            "not_isolated": session.rig.sandbox == "subprocess",
        }
        return [label for label, holds in applies.items() if holds]


def recorded_trials(journal: Journal, iteration: int) -> list[Trial]:
    """An iteration's trials, of the version that ran last."""
    entries = [entry for entry in journal.all("trial") if entry["iteration"] == iteration]
    return [Trial.model_validate(e) for e in entries if e["version"] == entries[-1]["version"]]
