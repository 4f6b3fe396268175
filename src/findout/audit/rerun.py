"""Running experiments again on fresh seeds. The new trials are judged, and recorded nowhere."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from findout.audit.casebook import Casebook
from findout.audit.graph import Node
from findout.audit.results import Rerun
from findout.audit.scripts import gate_of
from findout.lab.experiment import Experiment, Tally
from findout.lab.session import Session
from findout.lab.trials import Commands
from findout.lab.verdict import Verdict
from findout.research import gates, threads
from findout.research.attendant import Attendant
from findout.research.change.arms import ARMS, Arms, gaming, rig_for
from findout.research.change.judging import Voided, unmeasured
from findout.research.change.progress import progress_of
from findout.research.change.search import HOLDOUT
from findout.research.experiments import make_rig
from findout.research.history import History
from findout.research.pending import Gate
from findout.store.errors import FindoutError, plain_os_errors
from findout.store.journal import Unsaved
from findout.store.scratch import scratch_folder
from findout.store.text import count, one_line, visible

OnTrial = Callable[[Tally], None]


@dataclass(frozen=True)
class _Job:
    """`run` takes a scratch folder."""

    gate: Gate
    same_code: bool
    run: Callable[[Path, OnTrial], Verdict]


def rerun_threads(
    parts: Sequence[Casebook], attendant: Attendant | None, *, gates_on: bool
) -> tuple[list[Rerun], dict[str, Any] | None]:
    """With the gate, if nobody approved it. No setting of the workspace turns that off, since the
    workspace may be someone else's."""
    attendant, results, jobs = attendant or Attendant(), [], []
    for book, history, node in (each for part in parts for each in _conclusive(part)):
        try:
            with plain_os_errors():
                jobs.append((book, node, _job(history, node)))
        except FindoutError as error:
            results.append(_result(node, "not run", why=error.message))
            if error.code not in ("runs_no_code", "not_sound"):
                remark = book.unchecked if error.code == "no_commit" else book.problem
                remark(history.folder, f"{_named(node)} was not run again. {error.message}", node)
    if jobs and gates_on and not attendant.decide(gate := _gate([job for *_, job in jobs])):
        waiting = [_result(node, "not run", why="Nobody approved it.") for _, node, _ in jobs]
        return [*results, *waiting], asdict(gate)
    return [*results, *(_run(*each, attendant) for each in jobs)], None


def _conclusive(book: Casebook) -> Iterator[tuple[Casebook, History, Node]]:
    for thread_id in threads.thread_ids(book.store):
        thread = book.nodes[book.id("thread", thread_id)]
        verdicts = [book.nodes[each] for each in thread.rests_on]
        if verdicts := [each for each in verdicts if each.state != "inconclusive"]:
            history = threads.read_thread(book.store, thread_id)
            yield from ((book, history, each) for each in verdicts)


def _job(history: History, node: Node) -> _Job:
    number = int(node.name.rpartition("#")[2])
    if node.strength in ("broken", "unchecked"):
        raise FindoutError("not_sound", node.why, "")
    if history.brief.change:
        return _change_job(history, number, node)
    iteration, brief, store = history.iterations[number - 1], history.brief, history.store
    assert iteration.procedure
    assert history.frame
    if (commands := iteration.procedure.commands) is None:
        raise FindoutError("runs_no_code", "It runs no code: the audit judged its table again.", "")
    folder = None if brief.plan else history.scripts_folder(number, iteration.repairs)
    rig, contract = make_rig(store, brief, history.settings, folder), history.frame.contract
    programs = brief.plan.programs if brief.plan else list(commands.arms.values())
    code = rig.code(programs, everything=not brief.plan)
    in_full = gates.worth_showing(rig, programs, code) if brief.plan else list(code)
    gate = gates.execute_gate(
        store, rig, programs, code, in_full=in_full, about=[f"Thread: {one_line(history.id)}"]
    )

    def run(scratch: Path, on_trial: OnTrial) -> Verdict:
        with Session(rig, contract, code, programs, scratch) as session:
            return _experiment(history, number, commands, session, on_trial)

    then = gate_of(history, number)
    return _Job(gate, bool(then and then["covers"]["files"] == gate.covers["files"]), run)


def _change_job(history: History, number: int, node: Node) -> _Job:
    search, store, progress = history.brief.change, history.store, progress_of(history)
    assert search
    assert progress
    # The held-out test, and that of a screened stack, put all that was kept against the original.
    tested = history.journal.find("candidate", number)
    commit, parent = (
        (tested["commit"], tested["parent"]) if tested else (progress.commit, search.base)
    )
    command = search.holdout if number == HOLDOUT and search.holdout else search.eval
    repository = search.repository_in(store)
    try:
        diff = repository.diff(parent, commit)
    except FindoutError:
        diff = b""
    if not diff:
        raise FindoutError("no_commit", "The commit that it tested is not in this repository.", "")
    rig = rig_for(store, history.brief, history.settings, search)
    covers = {"commits": [commit, parent], "command": command, **gates.rig_covers(store, rig)}
    lines = (
        f"findout is about to run commit {commit[:12]} against {parent[:12]}.",
        f"Verdict: {one_line(node.name)}",
        *gates.numbered(diff),
        *(f"Command: {one_line(each)}" for each in (command, *rig.hooks.commands().values())),
        *gates.rig_lines(rig),
    )

    def run(scratch: Path, on_trial: OnTrial) -> Verdict:
        def fenced(tally: Tally) -> None:
            if failure := gaming(tally.trials[-1], search):
                raise Voided(failure)
            on_trial(tally)

        try:
            with Arms(search, repository, rig, scratch).pair(commit, parent, command) as pair:
                return _experiment(history, number, ARMS, pair, fenced)
        except Voided as voided:
            return unmeasured(voided.failure)

    return _Job(Gate(gates.gate_id(covers), "execute", visible("\n".join(lines))), True, run)


def _experiment(
    history: History, number: int, commands: Commands, session: Session, on_trial: OnTrial
) -> Verdict:
    frame, seed = history.frame_at(number), secrets.randbits(31)
    experiment = Experiment(number, commands, frame.contract, frame.experiments, seed, "again")
    return experiment.run(session, Unsaved(history.journal.path, {}, ""), on_trial)


def _gate(jobs: Sequence[_Job]) -> Gate:
    shown = {job.gate.id: job.gate.shown for job in jobs}
    opening = f"To test {count(len(jobs), 'verdict')} again. This one approval covers them all."
    covers = {"gates": list(shown)}
    return Gate(gates.gate_id(covers), "execute", "\n\n".join((opening, *shown.values())), covers)


def _run(book: Casebook, node: Node, job: _Job, attendant: Attendant) -> Rerun:
    attendant.note(f"{node.name}: {node.title}")
    path, result = book.top.root / node.path, partial(_result, node, same_code=job.same_code)
    try:
        with plain_os_errors(), scratch_folder() as scratch:
            verdict = job.run(scratch.resolve() / "work", attendant.trial)
    except FindoutError as error:
        book.problem(path, f"{_named(node)} was not run again. {error.message}", node)
        return result("not run", why=error.message)
    attendant.verdict(verdict)
    again = f"{verdict.verdict}: {verdict.measured}"
    if verdict.verdict == node.state:
        book.counts["rerun"] += 1
        return result("replicated", again=again)
    said = (
        f"{_named(node)} was {node.state}, but run again it is {verdict.verdict}. {verdict.reason}"
    )
    said += "" if job.same_code else " The files in its folder have changed since."
    # Too few wins is chance. A script that fails, or the opposite verdict, is not.
    is_undecided = verdict.verdict == "inconclusive"
    is_chance = is_undecided and verdict.estimate is not None
    (book.unchecked if is_chance else book.problem)(path, said, node)
    return result("undecided" if is_undecided else "contradicted", again=again, why=verdict.reason)


def _result(node: Node, outcome: str, **more: object) -> Rerun:
    recorded = f"{node.state}: {node.details['measured']}"
    about = {"verdict": node.name, "outcome": outcome, "recorded": recorded}
    return Rerun.model_validate(about | more)


def _named(node: Node) -> str:
    return f"h{node.name.rpartition('#')[2]}"
