"""What can be done with runs. The CLI and the server both come through here."""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path

from findout.agents.oracle import accept_from_host
from findout.agents.pending import Assignment, Paused
from findout.agents.scheduler import giving_up
from findout.agents.watcher import Watcher
from findout.project.files.layout import phase_number
from findout.project.runs import history as runs
from findout.project.runs import questions
from findout.project.runs.authorship import persons_changes
from findout.project.runs.history import History
from findout.project.runs.options import Options as Options
from findout.project.runs.options import change_settings, first_settings
from findout.project.runs.run import Rejected, Run
from findout.project.runs.steps import find_step
from findout.project.runs.view import Listed, RunList, RunView, view
from findout.research import gates
from findout.research.attendant import Attendant
from findout.research.pending import Gate, How, Pending
from findout.research.steering.checkpoint import Checkpoint
from findout.store import git
from findout.store.errors import FindoutError, plain_os_errors
from findout.store.journal import Data
from findout.store.repository import Repository
from findout.store.workspace import Store
from findout.store.worktree import Worktree

_SECONDS_TO_LET_GO = 5

# Moves a held run on: here and now with `advance`, or not at all if a worker is to do it.
Driver = Callable[[History], None]


def advance(history: History, attendant: Attendant) -> None:
    """Run until the step ends, pauses or stops. A stop is recorded, and can be resumed."""
    if history.ending:
        return
    journal, run = history.journal, None
    if len(journal.entries) > 1:
        journal.note("resumed", {})
    try:
        with plain_os_errors(), persons_changes(history.store, history.id) as theirs:
            run = Run(history, attendant, theirs)
            outcome = find_step(history.start["step"]).function(run, **history.start["arguments"])
            status = "done" if outcome.ok else "failed"
            _end(
                history, {"status": status, "outcome": outcome.to_json(), "lines": outcome.lines()}
            )
    except Rejected:
        _end(history, {"status": "abandoned"})
    except Paused as paused:
        noted = {each.id for each in history.waiting}
        awaited = (run.waiting if run else {}) | {paused.pending.id: paused.pending}
        for name in sorted(awaited.keys() - noted):
            journal.note("pause", asdict(awaited[name]))
    except FindoutError as error:
        journal.note("stop", error.to_json())


def attended_by(attendant: Attendant) -> Driver:
    return lambda history: advance(history, attendant)


def start(
    store: Store,
    name: str,
    arguments: Data,
    options: Options,
    drive: Driver,
    watcher: Watcher | None = None,
) -> RunView:
    """The same command goes on with its unfinished run, if it has one, and approves nothing."""
    step, arguments = find_step(name), json.loads(json.dumps(arguments))
    if "phase" in arguments:  # so that 02 and 2 are the same run
        arguments["phase"] = phase_number(arguments["phase"])
    watcher = watcher or Watcher()
    with ExitStack() as new:
        if run_id := runs.unfinished(store, name, arguments):
            watcher.note(f"Going on with the unfinished run {run_id}.")
        else:
            if step.refuse:
                step.refuse(store, **arguments)
            settings = first_settings(store, step, options, watcher)
            with store.lock("runs"):
                run_id = runs.unfinished(store, name, arguments)
                run_id = run_id or new.enter_context(runs.created(store, name, arguments, settings))
        with runs.held(store, run_id) as history:
            new.close()
            change_settings(history, options)
            drive(history)
            return view(history)


def resume(
    store: Store,
    run_id: str,
    drive: Driver,
    options: Options,
    *,
    how: How | None,
    shown: str | None = None,
    reject: bool = False,
    answers: object = None,
) -> RunView:
    """Decide the gate that was shown (`shown`, else the one that waits now), and go on.

    With no `how`, no gate is approved. `answers` are for questions, and never pass a gate.
    """
    run_id = runs.resolve_id(store, run_id)
    # Read before the lock is ours: a gate that comes up while we wait for it has not been shown.
    first = runs.read(store, run_id).pending
    shown = shown or (first.id if first else None)
    if reject and answers is not None:
        raise FindoutError("usage", "--answers cannot go with --reject.", "Give just one.")
    with (_taken_from_its_wait if reject else runs.held)(store, run_id) as history:
        pending = next((each for each in history.waiting if each.id == shown), None)
        if answers is not None and not isinstance(pending, Checkpoint):
            said = f"The run {run_id} has put no questions to you."
            raise FindoutError("nothing_asked", said, view(history).next or "Leave --answers out.")
        change_settings(history, options)
        if isinstance(pending, Gate) and (how or reject):
            gates.record_decision(history, pending, approved=not reject, how=how or "unattended")
        if reject and not (isinstance(pending, Gate) and pending.gate == "kg_write"):
            _end(history, {"status": "abandoned"})
        elif isinstance(pending, Checkpoint) and answers is not None:
            way = how if how == "elicitation" else "answers"
            questions.resolve(history.journal, pending, answers, by="human", how=way)
        elif isinstance(pending, Checkpoint) and how == "unattended":
            why = "resumed without answers"
            questions.resolve(history.journal, pending, {}, by="default", how=why)
        drive(history)
        return view(history)


def answer(
    store: Store, run_id: str, given: object, drive: Driver, ask_id: str | None = None
) -> RunView:
    """An answer to an ask is checked when the run is driven: see `RunView.refused`."""
    run_id = runs.resolve_id(store, run_id)
    first = runs.read(store, run_id).pending
    with runs.held(store, run_id) as history:
        waits = _that_waits(history, ask_id, first)
        if isinstance(waits, Checkpoint):
            questions.resolve(history.journal, waits, given, by="host", how="answer")
        elif isinstance(waits, Assignment):
            if not Worktree.reopened(Path(waits.folder)):
                raise FindoutError(
                    "worktree_gone",
                    f"The worktree {waits.folder} is gone or broken, so it holds no edit.",
                    f"`findout run resume {run_id}` makes it afresh. Edit it, and answer again.",
                )
            accept_from_host(history.journal, waits, waits.id, given)
        else:
            history.journal.note("offered", {"ask": waits.id, "given": given})
        drive(history)
        return view(history, ask=waits.id)


def status(store: Store, run_id: str, ask: str | None = None) -> RunView:
    run_id = runs.resolve_id(store, run_id)
    running, history = runs.is_running(store, run_id), runs.read(store, run_id)
    if not (running or history.ending or history.pending or history.error):
        running, history = runs.is_running(store, run_id), runs.read(store, run_id)  # just begun?
    shown = view(history, running=running, ask=ask)
    if ask and shown.pending and shown.pending.id != ask:
        raise _stale(history, ask)
    return shown


def list_runs(store: Store) -> RunList:
    """Oldest first. One run that cannot be read does not hide the others."""
    found = []
    for run_id in runs.run_ids(store):
        try:
            run = status(store, run_id)
            why = run.error.message if run.error else None
            found.append(
                Listed(id=run_id, status=run.status, step=run.step, started=run.started, why=why)
            )
        except FindoutError as error:
            found.append(Listed(id=run_id, status="unreadable", step=error.message))
    return RunList(runs=sorted(found, key=lambda each: each.started))


@contextmanager
def _taken_from_its_wait(store: Store, run_id: str) -> Iterator[History]:
    """A process that is waiting for a back end sees the first lock, and lets go."""
    with store.lock(giving_up(run_id)), runs.held(store, run_id, _SECONDS_TO_LET_GO) as history:
        yield history


def _end(history: History, ending: Data) -> None:
    store = history.store
    if top := git.top_level(store.root):
        with store.lock("worktrees"):
            for folder in store.cache.glob(f"worktrees/{history.id}-*"):
                Worktree.discard(top, folder)
        Repository(top).drop_references(f"refs/findout/{history.id}")
    history.journal.step("end", None, lambda: ending)


def _that_waits(history: History, ask_id: str | None, first: Pending | None) -> Pending:
    waiting, shown = history.waiting, view(history)
    if not waiting:
        said = f"The run {history.id} is {shown.status}, and has asked nothing."
        raise FindoutError("nothing_asked", said, shown.next or "See `findout progress`.")
    if ask_id is None and len(waiting) > 1:
        said = f"{len(waiting)} things wait: {', '.join(each.id for each in waiting)}."
        raise FindoutError("usage", said, "Say which you are answering, with --ask.")
    wanted = ask_id or (first.id if first else "")
    if (found := next((each for each in waiting if each.id == wanted), None)) is None:
        raise _stale(history, wanted)
    if isinstance(found, Gate):
        raise FindoutError(
            "gate_waiting",
            f"The run {history.id} waits at a gate, and an answer never approves one.",
            f"A person approves it with: {view(history, ask=found.id).next}",
        )
    return found


def _stale(history: History, ask_id: str) -> FindoutError:
    waiting = ", ".join(each.id for each in history.waiting)
    return FindoutError(
        "stale_ask",
        f"The run {history.id} waits for {waiting}, not for {ask_id[:80] or 'an earlier ask'}.",
        "Read its status, and answer what it shows.",
    )
