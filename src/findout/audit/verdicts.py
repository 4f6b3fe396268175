"""A thread's verdicts, judged again by the lab's rule from the raw runs or the table."""

from findout.audit.casebook import Casebook
from findout.audit.graph import Node
from findout.audit.lines import compare
from findout.audit.reports import differences
from findout.evidence.verdicts import table_verdict
from findout.lab.experiment import Tally, recorded_trials
from findout.lab.output import Run
from findout.lab.rig import is_recorded_data
from findout.lab.trials import Commands, Trial, seed_for, trial_of
from findout.lab.verdict import DOUBTS, LABELS, Verdict
from findout.research.change.arms import ARMS, gaming
from findout.research.change.judging import unmeasured
from findout.research.change.progress import conclusion_of, progress_of
from findout.research.change.search import HOLDOUT
from findout.research.grd import ONE_RUN
from findout.research.history import History
from findout.research.proposals import Procedure
from findout.research.steering.replication import _compared
from findout.store.errors import FindoutError
from findout.store.journal import Data
from findout.store.text import count

_JUDGED = {"verdict", "cause", "estimate", "interval", "level", "trials", "details"}


def check_verdicts(book: Casebook, history: History, thread: Node) -> list[Node]:
    journal, progress = history.journal, progress_of(history)
    has_its_data, nodes = _check_data(book, history, thread), []
    judged = [(i.number, i.hypothesis.statement, i.procedure, v) for i, v in history.judged]
    if progress and progress.holdout:
        judged.append(
            (HOLDOUT, "The held-out evaluation", Procedure(commands=ARMS), progress.holdout)
        )
    for number, statement, procedure, recorded in judged:
        node = _node(book, history, number, statement, recorded)
        nodes.append(node)
        _rate(node, progress.qualified(recorded) if progress else recorded)
        if 0 < number <= grd_iterations(history) and ONE_RUN in recorded.labels:
            node.weaken("unchecked", LABELS[ONE_RUN])
            book.unchecked(history.folder, f"h{number}: {LABELS[ONE_RUN]}", node)
            continue
        with book.checking(journal.path, node):
            assert procedure
            if procedure.table and not has_its_data:
                book.problem(history.data or journal.path, _OTHER_DATA, node)
                continue
            _require_same(number, recorded, _again(book, history, number, procedure))
            book.counts["verdict"] += 1
    if has_its_data is False:
        book.problem(history.data or journal.path, _OTHER_DATA, *nodes)
    _check_terms(book, history, thread, nodes)
    return nodes


_OTHER_DATA = "It is gone, or is not the data that the thread measured."


def grd_iterations(history: History) -> int:
    """How many of them GRD ran, before findout took the thread over."""
    return int((history.journal.entries[0].data.get("grd") or {}).get("iterations", 0))


def _check_data(book: Casebook, history: History, thread: Node) -> bool | None:
    """None if there is none to check. Scripts' verdicts follow from their trials without it."""
    data, record = history.data, history.journal.find("data")
    if data is None or record is None:
        return None
    if not data.exists():
        if history.design != "table":
            book.unchecked(data, "The data that the thread measured is not here.", thread)
        return None
    book.counts["data"] += 1
    return is_recorded_data(data, record)


def _check_terms(book: Casebook, history: History, thread: Node, verdicts: list[Node]) -> None:
    brief, path = history.brief, history.journal.path
    asked = brief.change.frame if brief.change else brief.plan.frame if brief.plan else None
    if asked and history.is_frozen and not history.resolutions and history.frame != asked:
        book.problem(path, "Its contract is not the one that it started with.", thread, *verdicts)
    if history.ending not in (None, "abandoned", conclusion := conclusion_of(history)):
        said = f"It ends {history.ending}, but its verdicts make it {conclusion}."
        book.problem(path, said, thread)


def _node(book: Casebook, history: History, number: int, statement: str, verdict: Verdict) -> Node:
    name, path = f"{history.id}#{number}", history.journal.path
    place = path if path.exists() else history.folder
    details = {"measured": verdict.measured, "reason": verdict.reason}
    node = book.add("verdict", name, statement, place, state=verdict.verdict, details=details)
    if verdict.over == "rows":
        title = f"{count(verdict.trials, 'row')} of {history.brief.data}"
        node.rests_on = [book.add("trials", name, title, history.data or path).id]
    elif trials := recorded_trials(history.journal, number):
        listed = [
            {"seed": each.seed, "value": each.value, "failure": each.failure and each.failure.cause}
            for each in trials
        ]
        title = count(len(trials), "trial")
        node.rests_on = [book.add("trials", name, title, path, details={"trials": listed}).id]
    return node


def _rate(node: Node, verdict: Verdict) -> None:
    node.why = "It follows from its measurements. Whether they test its words is for a reader."
    if verdict.verdict == "inconclusive":
        node.weaken("weak", f"It settled nothing. {verdict.reason}")
    for label in verdict.labels:
        node.weaken("weak" if label in DOUBTS else "fair", LABELS.get(label, label))


def _again(book: Casebook, history: History, number: int, procedure: Procedure) -> Verdict | None:
    """None where a search measured too little for any verdict."""
    frame, journal = history.frame, history.journal
    assert frame
    if procedure.table:
        assert history.data
        table = procedure.table.to_json()
        return table_verdict(journal, history.data, table, frame.contract, frame.experiments)
    assert procedure.commands
    first = _from_trials(book, history, number, procedure.commands)
    if first is None or not journal.find("replica", number):
        return first
    is_paired = any("baseline" in each.runs for each in recorded_trials(journal, -number))
    second = _from_trials(book, history, -number, ARMS if is_paired else Commands(run=ARMS.run))
    assert second
    return _compared(
        first, second, same_number=bool(history.data) and procedure.design == "measure"
    )


def _from_trials(
    book: Casebook, history: History, number: int, commands: Commands
) -> Verdict | None:
    frame, journal, search = history.frame, history.journal, history.brief.change
    assert frame
    tally = Tally(frame.contract, commands.design, frame.experiments)
    for turn, trial in enumerate(recorded_trials(journal, number), 1):
        if tally.trials and tally.settled:
            raise _differs(f"h{abs(number)} has trials after those that settled it.")
        if trial.seed != seed_for(history.brief.seed, number, turn):
            raise _differs(f"Trial {turn} of h{abs(number)} has another's seed, or is missing.")
        if not _follows_from_its_runs(trial, commands, history):
            raise _differs(f"Trial {turn} of h{abs(number)} does not follow from its runs.")
        tally.add(trial)
        book.counts["trial"] += 1
        if search and (failure := gaming(trial, search)):
            return unmeasured(failure, turn)
    control = _control(history, number)
    if control.get("ignores_input"):
        return tally.voided("ignores_input", control["ignores_input"])
    if tally.trials and tally.settled:
        verdict = tally.verdict()
        return verdict if verdict.estimate is None else verdict.labelled(*control.get("labels", ()))
    if search:
        return None
    raise _differs(f"The {count(len(tally.trials), 'trial')} of h{abs(number)} settle nothing.")


def _control(history: History, number: int) -> Data:
    versions = [t["version"] for t in history.journal.all("trial") if t["iteration"] == number]
    where = {"iteration": number, "version": versions[-1] if versions else None}
    return history.journal.find("control", where) or {}


def _follows_from_its_runs(trial: Trial, commands: Commands, history: History) -> bool:
    assert history.frame
    contract = history.frame.contract

    def reported(run: Run) -> object:
        if contract.built_in:
            return getattr(run, contract.metric)
        return run.printed.get(contract.metric)

    again = trial_of(trial.runs, commands, contract, trial.seed)
    causes = [each.failure and each.failure.cause for each in (again, trial)]
    values = (run for run in trial.runs.values() if run.value is not None)
    is_same = again.value == trial.value and causes[0] == causes[1]
    return is_same and all(run.value == reported(run) for run in values)


def _require_same(number: int, recorded: Verdict, again: Verdict | None) -> None:
    if again is None:
        if recorded.verdict != "inconclusive" or recorded.estimate is not None:
            raise _differs(f"h{number} is recorded as {recorded.verdict}, but its trials are few.")
        return
    ours, theirs = (each.model_dump(mode="json", include=_JUDGED) for each in (again, recorded))
    for key, given, said in differences(_figures(ours), theirs):
        raise _differs(f"h{number} records the {key} {said}, but its measurements give {given}.")
    for _ in compare(again.reason, recorded.reason).changed:
        raise _differs(f'h{number} records "{recorded.reason}", and not "{again.reason}"')
    if lost := set(again.doubts) - set(recorded.labels):
        raise _differs(f"h{number} has lost its caveat {', '.join(sorted(lost))}.")


def _figures(verdict: Data) -> Data:
    """Its details without their sentences, which another version may word differently."""
    details = {k: v for k, v in verdict["details"].items() if isinstance(v, int | float | dict)}
    return verdict | {"details": details}


def _differs(message: str) -> FindoutError:
    return FindoutError("verdict_differs", message, "Restore the journal from version control.")
