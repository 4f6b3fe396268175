"""One commit against another: the check, then screening or a full test."""

import statistics
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from findout.lab.contract import USUAL_ALPHA
from findout.lab.experiment import Experiment, Tally
from findout.lab.output import Failure, Run
from findout.lab.rig import data_digest
from findout.lab.trials import Trial, different_work, run_trial, seed_for
from findout.lab.verdict import Verdict, figure, undecided
from findout.research.attendant import Attendant
from findout.research.change.arms import ARMS, Arms, Pair, check_failure, gaming, has_printed
from findout.research.change.search import HOLDOUT, SCREENING_WINS
from findout.research.history import History
from findout.store import digests
from findout.store.errors import FindoutError
from findout.store.journal import Data

PROVISIONAL = "provisional"


class Voided(Exception):
    """Ends an experiment with no measurement."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure


def unmeasured(failure: Failure, trials: int = 0) -> Verdict:
    verdict = undecided(trials=trials)
    return verdict.withheld(failure.cause, f"{failure.why}.")


class Judge:
    """`approval` is the gate's id. `between` runs between trials, and may raise to end them."""

    def __init__(self, history: History, attendant: Attendant, arms: Arms, approval: str) -> None:
        self._history, self._attendant, self._arms = history, attendant, arms
        self._search, self._journal, self._approval = arms.search, history.journal, approval
        self._frame = arms.search.frame
        self._data = history.data and data_digest(history.data)
        if self._data:
            self._journal.step("data", None, lambda: {"sha256": self._data})
        self.original = self._try_the_original()

    def test(self, number: int, commit: str, baseline: str, between: Callable[[], None]) -> Verdict:
        search, frame = self._search, self._frame
        command = search.holdout if number == HOLDOUT and search.holdout else search.eval
        version, trials = self._version(commit, baseline), 0

        def after_trial(tally: Tally) -> None:
            nonlocal trials
            trials = len(tally.trials)
            if failure := gaming(tally.trials[-1], search):
                raise Voided(failure)
            self._attendant.trial(tally)
            if not tally.settled:
                between()

        seed = self._history.brief.seed
        experiment = Experiment(number, ARMS, frame.contract, frame.experiments, seed, version)
        try:
            with self._checked_pair(commit, baseline, command) as pair:
                verdict = experiment.run(pair, self._journal, after_trial)
        except Voided as voided:
            return unmeasured(voided.failure, trials)
        return self._labelled(verdict, number)

    def screen(
        self, number: int, commit: str, baseline: str, between: Callable[[], None]
    ) -> Verdict:
        """Never a verdict: these trials have a journal kind of their own, which no test reads."""
        values: list[float] = []
        try:
            with self._checked_pair(commit, baseline, self._search.eval) as pair:
                for turn in range(1, SCREENING_WINS + 1):
                    trial = self._screening_trial(pair, number, turn, commit, baseline)
                    if failure := trial.failure or gaming(trial, self._search):
                        raise Voided(failure)
                    values.append(self._gain(trial))
                    if not self._frame.contract.holds(values[-1]):
                        why = f"it lost screening pair {turn}, with {figure(values[-1])}"
                        raise Voided(Failure(cause="screened_out", why=why))
                    if turn < SCREENING_WINS:
                        between()
        except Voided as voided:
            return unmeasured(voided.failure, len(values))
        typically = figure(statistics.median(values))
        why = f"it won {SCREENING_WINS} screening pairs (typically {typically}), which is no proof"
        return unmeasured(Failure(cause=PROVISIONAL, why=why), len(values))

    def _screening_trial(
        self, pair: Pair, number: int, turn: int, commit: str, baseline: str
    ) -> Trial:
        where = {"iteration": number, "number": turn, "version": self._version(commit, baseline)}
        seed, contract = seed_for(self._history.brief.seed, number, turn), self._frame.contract
        return Trial.model_validate(
            self._journal.step(
                "screen", where, lambda: where | run_trial(pair, ARMS, contract, seed).to_json()
            )
        )

    def _gain(self, trial: Trial) -> float:
        if trial.value is not None:
            return trial.value
        ours, theirs = (
            statistics.mean((trial.runs[arm].items or {"": trial.runs[arm].value or 0}).values())
            for arm in ARMS.arms
        )
        if self._frame.contract.effect == "difference":
            return ours - theirs
        if theirs <= 0:
            raise Voided(Failure(cause="bad_baseline", why="a ratio needs a baseline above 0"))
        return ours / theirs

    @contextmanager
    def _checked_pair(self, commit: str, baseline: str, command: str) -> Iterator[Pair]:
        """The check goes first: a broken patch is not worth a trial."""
        with self._arms.pair(commit, baseline, command) as pair:
            try:
                if check := self._search.check:
                    run = self._once(pair, check, commit)
                    if why := check_failure(run, should_print=has_printed(self.original["check"])):
                        raise Voided(Failure(cause="check_failed", why=why))
                yield pair
            except FindoutError as error:
                if error.code != "setup_failed":  # a patch that does not build ends no search
                    raise
                raise Voided(Failure(cause=error.code, why=error.message.rstrip("."))) from None
        for failure in filter(None, (pair.teardown_failure, pair.baseline.teardown_failure)):
            self._journal.note("teardown_failed", failure.to_json())

    def _once(self, pair: Pair, command: str, commit: str) -> Run:
        where = {"commit": commit, "command": command}
        seed = seed_for(self._history.brief.seed, -1, 0)
        return Run.model_validate(
            self._journal.step(
                "check",
                [where, self._approval],
                lambda: where | pair.run_on_candidate(command, seed).to_json(),
            )
        )

    def _try_the_original(self) -> dict[str, Run]:
        """So that a command that cannot work shows at once, and not at the end of the night."""

        def run() -> Data:
            runs, problems = try_commands(self._arms, self._history.brief.seed)
            if problems:
                raise _unusable_original(problems[0], runs["eval"])
            return {name: each.to_json() for name, each in runs.items()}

        found = self._journal.step("original", self._approval, run)
        return {name: Run.model_validate(each) for name, each in found.items()}

    def _version(self, commit: str, baseline: str) -> str:
        return digests.of_value([self._approval, self._data, commit, baseline])[:24]

    def _labelled(self, verdict: Verdict, number: int) -> Verdict:
        search, contract = self._search, self._frame.contract
        fits_cases = verdict.over == "cases" and not search.holdout
        chosen_on_results = search.screen or not self._history.brief.plan
        applies = {
            "no_holdout": fits_cases,
            "exploratory": fits_cases and chosen_on_results and number > 1,
            "self_scored": search.self_scored or search.scorer_exposed,
            "no_change_passes": contract.passes_no_change("compare"),
            "loose_alpha": contract.alpha > USUAL_ALPHA,
        }
        if verdict.estimate is None:
            return verdict
        if search.check:
            kept = tuple(label for label in verdict.labels if label != "same_work_unchecked")
            verdict = verdict.model_copy(update={"labels": kept})
        return verdict.labelled(*(label for label, holds in applies.items() if holds))


def _unusable_original(problem: str, evaluated: Run) -> FindoutError:
    if evaluated.failure and evaluated.failure.cause == "no_metric":
        return FindoutError(
            "no_metric",
            f"The eval command ran, but {evaluated.failure.why.rstrip('.')}.",
            "This thread's metric and commit are fixed: start a new one with the right metric, or "
            "after committing code that prints this one.",
        )
    return FindoutError(
        "original_fails",
        f"On the code as it is committed, {problem}.",
        "Trials see only committed files, the data and what --read grants. If the code or a "
        "command must change, commit that and start a new thread; else mend the cause.",
    )


def try_commands(arms: Arms, seed: int) -> tuple[dict[str, Run], list[str]]:
    """Each command once on the original, by its name, and what is wrong with them."""
    search, problems = arms.search, []
    with arms.pair(search.base, search.base, search.eval) as pair:
        runs = {
            name: pair.run_on_candidate(command, seed_for(seed, -1, 0))
            for name, command in search.commands.items()
        }
    for name, run in runs.items():
        if name == "check":
            why = check_failure(run)
        else:
            both = dict.fromkeys(ARMS.arms, run)
            why = run.failure.why if run.failure else different_work(both, search.frame.contract)
        problems += [f"the {name} command failed: {why}"] if why else []
    return runs, problems
