"""A verdict from a journal's raw runs, by the lab's own rule."""

from dataclasses import dataclass
from typing import Any

from findout.audit.casebook import Casebook
from findout.audit.graph import Node
from findout.audit.lines import compare
from findout.audit.reports import differences
from findout.lab.contract import Contract
from findout.lab.experiment import Tally, recorded_trials
from findout.lab.output import Run
from findout.lab.trials import Commands, Trial, seed_for, trial_of
from findout.lab.verdict import DOUBTS, LABELS, Verdict
from findout.research.change.arms import ARMS, gaming
from findout.research.change.judging import unmeasured
from findout.research.change.search import Search
from findout.store.errors import FindoutError
from findout.store.journal import Data, Journal
from findout.store.text import count

_JUDGED = {"verdict", "cause", "estimate", "interval", "level", "trials", "details"}


@dataclass(frozen=True)
class Terms:
    contract: Contract
    experiments: int
    seed: int
    search: Search | None = None


def verdict_node(
    book: Casebook, name: str, title: str, verdict: Verdict, journal: Journal, number: int
) -> Node:
    details = {"measured": verdict.measured, "reason": verdict.reason}
    node = book.add("verdict", name, title, journal.path, state=verdict.verdict, details=details)
    node.why = "It follows from its measurements. Whether they test its words is for a reader."
    if verdict.verdict == "inconclusive":
        node.weaken("weak", f"It settled nothing. {verdict.reason}")
    for label in verdict.labels:
        node.weaken("weak" if label in DOUBTS else "fair", LABELS.get(label, label))
    listed = [
        {"seed": each.seed, "value": each.value, "failure": each.failure and each.failure.cause}
        for each in recorded_trials(journal, number)
    ]
    if listed:
        title = count(len(listed), "trial")
        node.rests_on = [
            book.add("trials", name, title, journal.path, details={"trials": listed}).id
        ]
    return node


def from_trials(
    book: Casebook, journal: Journal, number: int, terms: Terms, name: str
) -> Verdict | None:
    """None where a search, which may give an experiment up, has too few for any verdict."""
    trials = recorded_trials(journal, number)
    commands = _commands(journal, number, trials)
    if not _are_as_drawn(journal, number, trials, terms):
        raise _differs(f"A trial of {name} is missing, repeated or on a seed that was not drawn.")
    tally = Tally(terms.contract, commands.design, terms.experiments)
    for turn, trial in enumerate(trials, 1):
        if tally.trials and tally.settled:
            raise _differs(f"{name} has trials after those that settled it.")
        if not _follows_from_its_runs(trial, commands, terms.contract):
            raise _differs(f"Trial {turn} of {name} does not follow from its runs.")
        tally.add(trial)
        book.counts["trial"] += 1
        if terms.search and (failure := gaming(trial, terms.search)):
            return unmeasured(failure, turn)
    where = {"iteration": number, "version": version_of(journal, number)}
    control = journal.find("control", where) or {}
    if control.get("ignores_input"):
        return tally.voided("ignores_input", control["ignores_input"])
    if tally.trials and tally.settled:
        verdict = tally.verdict()
        return verdict if verdict.estimate is None else verdict.labelled(*control.get("labels", ()))
    if terms.search:
        return None
    raise _differs(f"The {count(len(trials), 'trial')} of {name} settle nothing.")


def version_of(journal: Journal, number: int) -> str | None:
    """Of the files, as an iteration last ran them."""
    trials = reversed(journal.all("trial"))
    return next((each["version"] for each in trials if each["iteration"] == number), None)


def require_same(name: str, recorded: Verdict, again: Verdict | None) -> None:
    if again is None:
        if recorded.verdict != "inconclusive" or recorded.estimate is not None:
            raise _differs(f"{name} is recorded as {recorded.verdict}, but its trials are too few.")
        return
    ours, theirs = (each.model_dump(mode="json", include=_JUDGED) for each in (again, recorded))
    if again.over == "rows":
        _excuse_newer_note(ours["details"], theirs["details"])
    for key, given, said in differences(_figures(ours), theirs):
        raise _differs(f"{name} records the {key} {said}, but its measurements give {given}.")
    if compare(again.reason, recorded.reason).changed:
        raise _differs(f'{name} records "{recorded.reason}", and not "{again.reason}"')
    if lost := set(again.doubts) - set(recorded.labels):
        raise _differs(f"{name} has lost its caveat {', '.join(sorted(lost))}.")


def _excuse_newer_note(again: dict[str, Any], recorded: dict[str, Any]) -> None:
    """An earlier version did not look for copied rows."""
    from findout.lab.table.duplicates import WARNING

    if WARNING not in str(recorded.get("notes")):
        again["notes"] = [note for note in again["notes"] if not note.startswith(WARNING)]


def _are_as_drawn(journal: Journal, number: int, trials: list[Trial], terms: Terms) -> bool:
    """An earlier version drew other seeds, so either all are today's or none is."""
    where = number, version_of(journal, number)
    turns = [t["number"] for t in journal.all("trial") if (t["iteration"], t["version"]) == where]
    seeds = [each.seed for each in trials]
    drawn = [seed_for(terms.seed, number, turn) for turn in turns]
    are_earlier = set(seeds).isdisjoint(drawn) and len(set(seeds)) == len(seeds)
    return turns == list(range(1, len(turns) + 1)) and (seeds == drawn or are_earlier)


def _commands(journal: Journal, number: int, trials: list[Trial]) -> Commands:
    """Only whether there is a baseline matters. A failed trial may have run just one arm."""
    planned = (journal.find("procedure", abs(number)) or {}).get("commands") or {}
    is_paired = planned.get("baseline") or any("baseline" in each.runs for each in trials)
    return ARMS if is_paired else Commands(run=ARMS.run)


def _follows_from_its_runs(trial: Trial, commands: Commands, contract: Contract) -> bool:
    def reported(run: Run) -> object:
        if contract.built_in:
            return getattr(run, contract.metric)
        return run.printed.get(contract.metric)

    again = trial_of(trial.runs, commands, contract, trial.seed)
    causes = [each.failure and each.failure.cause for each in (again, trial)]
    values = (run for run in trial.runs.values() if run.value is not None)
    is_same = again.value == trial.value and causes[0] == causes[1]
    return is_same and all(run.value == reported(run) for run in values)


def _figures(verdict: Data) -> Data:
    """Its details without their sentences, which another version may word differently."""
    details = {k: v for k, v in verdict["details"].items() if isinstance(v, int | float | dict)}
    return verdict | {"details": details}


def _differs(message: str) -> FindoutError:
    return FindoutError("verdict_differs", message, "Restore the journal from version control.")
