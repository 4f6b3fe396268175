"""What can be done with threads. The CLI, the server and the Python API all come through here.

What runs a thread is imported where it is used, since reading one needs none of it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from findout.agents.pending import Ask, Assignment, Paused
from findout.agents.watcher import Watcher
from findout.research import gates, threads
from findout.research.answers import check_answer
from findout.research.attendant import Attendant
from findout.research.brief import Request, Settings, make_brief
from findout.research.grd.finding import labelled_finding
from findout.research.grd.stored import is_grds
from findout.research.history import History
from findout.research.pending import Gate, How
from findout.research.steering.checkpoint import Checkpoint, points_for, points_of_a_change_search
from findout.research.steering.checkpoints import why_unattended
from findout.research.steering.choices import resolve
from findout.research.synthesis.paused import paused_syntheses
from findout.research.thread_files import are_current, write_thread_files
from findout.research.view import Problem, Thread, ThreadList, UnreadableThread, view
from findout.store import digests, imprint
from findout.store.config import SandboxChoice
from findout.store.errors import FindoutError, plain_os_errors
from findout.store.text import read_text
from findout.store.workspace import Store

# As `gate_id`, it decides none.
NO_GATE = "no gate was shown"

# Moves a held thread on: here and now with `advance`, or not at all if a worker is to do it.
Driver = Callable[[History], None]

_SECONDS_TO_LET_GO = 20


def advance(history: History, attendant: Attendant) -> None:
    """Run until the thread ends, pauses or stops. A stop is recorded, and can be resumed."""
    from findout.research.change.loop import ChangeLoop
    from findout.research.loop import Loop

    if history.ending and (are_current(history) or is_grds(history.folder)):
        return
    try:
        with plain_os_errors():
            if not history.ending:
                _note_changed_plan(history, attendant)
                (ChangeLoop if history.brief.change else Loop)(history, attendant).run()
    except Paused as paused:
        gates.record_pause(history, paused)
    except FindoutError as error:
        history.journal.note("stop", error.to_json())
    write_thread_files(history)


def attended_by(attendant: Attendant) -> Driver:
    return lambda history: advance(history, attendant)


def start(store: Store, request: Request, drive: Driver, watcher: Watcher | None = None) -> Thread:
    """`watcher` is told which back end was picked, if nobody chose one."""
    with threads.create_thread(store, make_brief(store, request, watcher)) as history:
        drive(history)
        return view(history)


def resume(
    store: Store,
    thread_id: str,
    drive: Driver,
    *,
    how: How,
    approve: bool = True,
    gate_id: str | None = None,
    gates_off: bool = False,
    backend: str | None = None,
    sandbox: SandboxChoice | None = None,
    budget: str | None = None,
    checkpoints: str | bool | None = None,
    answers: object = None,
    by_agent: bool = False,
) -> Thread:
    """Decide the gate that was shown (`gate_id`, else the one that waits now), and go on.

    `answers` are for a checkpoint, and never pass a gate. Without them, a person at a terminal is
    asked again, and anyone else takes the checkpoint's recommended options.
    """
    from findout.research.change.candidates import remove_worktree

    thread_id = threads.resolve_id(store, thread_id)
    # Read before the lock is ours: a gate that comes up while we wait for it has not been shown.
    before = threads.read_thread(store, thread_id)
    shown = gate_id or (before.pending.id if before.pending else None)
    hold = _taken_from_its_wait if before.wait and not approve else threads.hold_thread
    with hold(store, thread_id) as history:
        pending = history.pending
        settings = history.settings
        if history.ending and budget is not None:
            raise _past_any_budget(history)
        if not history.ending:
            settings = _changed(history, gates_off, backend, sandbox, budget, checkpoints, by_agent)
        if answers is not None:
            if not approve:
                raise FindoutError("usage", "--answers cannot go with --reject.", "Give just one.")
            way = how if how == "elicitation" else "answers"
            resolve(history, _checkpoint_that_waits(history, shown), answers, by="human", how=way)
            if budget is None:  # the answers may have adjusted it
                settings = settings.with_budgets_of(history.settings)
        elif isinstance(pending, Checkpoint) and pending.id == shown and approve:
            is_left_to_the_loop = how == "terminal" or gates_off or why_unattended(history)
            if not is_left_to_the_loop:
                resolve(history, pending, {}, by="default", how="resumed without answers")
        if not approve and not isinstance(pending, Gate):
            remove_worktree(history)
            history.journal.step("end", None, lambda: {"status": "abandoned"})
        if settings != history.settings and not history.ending:
            history.journal.note("settings", settings.to_json())
        if isinstance(pending, Gate) and pending.id == shown:
            gates.record_decision(history, pending, approved=approve, how=how)
        drive(history)
        return view(history)


def carry_on(store: Store, thread_id: str, drive: Driver) -> Thread:
    """Go on without deciding any gate."""
    with threads.hold_thread(store, threads.resolve_id(store, thread_id)) as history:
        drive(history)
        return view(history)


def answer(
    store: Store, thread_id: str, given: object, drive: Driver, *, ask_id: str | None = None
) -> Thread:
    from findout.agents.oracle import accept_from_host

    thread_id = threads.resolve_id(store, thread_id)
    waiting = threads.read_thread(store, thread_id).pending
    with threads.hold_thread(store, thread_id) as history:
        check = partial(check_answer, history=history)
        shown = ask_id or (waiting.id if waiting else "")
        if isinstance(waits := _question_that_waits(history), Checkpoint):
            resolve(history, _checkpoint_that_waits(history, shown), given, by="host", how="answer")
        else:
            accept_from_host(history.journal, waits, shown, given, check)
        drive(history)
        return view(history)


def status(store: Store, thread_id: str) -> Thread:
    return _status(store, threads.resolve_id(store, thread_id))


def _status(store: Store, thread_id: str) -> Thread:
    running = threads.is_running(store, thread_id)
    history = threads.read_thread(store, thread_id)
    if not (running or history.ending or history.pending or history.error):
        running = threads.is_running(store, thread_id)  # it may have started as we read
        history = threads.read_thread(store, thread_id)
    return view(history, running=running)


def list_threads(store: Store) -> ThreadList:
    """One thread that cannot be read does not hide the others."""
    found, unreadable = [], []
    for thread_id in threads.thread_ids(store):
        try:
            with plain_os_errors():
                found.append(_status(store, thread_id))
        except FindoutError as error:
            unreadable.append(UnreadableThread(id=thread_id, error=Problem(**error.to_json())))
    return ThreadList(threads=found, unreadable=unreadable, syntheses=paused_syntheses(store))


def report(store: Store, thread_id: str) -> tuple[Thread, str]:
    """The thread, and the text of its FINDING.md."""
    thread = status(store, thread_id)
    history = threads.read_thread(store, thread.id)
    if history.has_concluded and is_grds(history.folder):
        return thread, labelled_finding(history)
    if thread.finding is None and thread.next is None and thread.status != "running":
        thread = carry_on(store, thread.id, attended_by(Attendant()))  # writes a lost FINDING.md
    if thread.finding is None:
        raise FindoutError(
            "not_finished",
            f"The thread {thread.id} is {thread.status}, and has no finding yet.",
            thread.next or "Wait for it to finish.",
        )
    return thread, imprint.read_for_showing(Path(thread.finding))


@contextmanager
def _taken_from_its_wait(store: Store, thread_id: str) -> Iterator[History]:
    """The process that is waiting out a rate limit sees the first lock, and lets go."""
    from findout.agents.scheduler import giving_up

    with (
        store.lock(giving_up(thread_id)),
        threads.hold_thread(store, thread_id, wait_seconds=_SECONDS_TO_LET_GO) as history,
    ):
        yield history


def _past_any_budget(history: History) -> FindoutError:
    change, how = view(history).change, "Start a new thread with that budget."
    if change and change.kept:
        how = (
            f"To go on from what it kept, run `git switch -c NEW_BRANCH {change.branch}`, then "
            "start the search again with that budget."
        )
    said = f"The thread {history.id} has ended ({history.ending}), and a budget cannot reopen it."
    return FindoutError("thread_ended", said, how)


def _checkpoint_that_waits(history: History, shown: str | None) -> Checkpoint:
    pending = _question_that_waits(history)
    if not isinstance(pending, Checkpoint):
        raise FindoutError(
            "nothing_asked",
            f"The thread {history.id} waits for an answer ({pending.role}), not at a checkpoint.",
            f"Give it with: {view(history).next}",
        )
    if pending.id != shown:
        raise FindoutError(
            "stale_ask",
            f"Those answers are for {shown or 'something earlier'}, but {pending.id} waits now.",
            "Read the thread's status, and answer the checkpoint that it shows.",
        )
    return pending


def _question_that_waits(history: History) -> Ask | Assignment | Checkpoint:
    pending, thread = history.pending, view(history)
    if isinstance(pending, Gate):
        raise FindoutError(
            "gate_waiting",
            f"The thread {history.id} waits at a gate, and an answer never approves one.",
            f"A person approves it with: {thread.next}",
        )
    if pending is None:
        raise FindoutError(
            "nothing_asked",
            f"The thread {history.id} is {thread.status}, and has asked nothing.",
            thread.next or "Start a new thread.",
        )
    return pending


def _changed(
    history: History,
    gates_off: bool,
    backend: str | None,
    sandbox: SandboxChoice | None,
    budget: str | None,
    checkpoints: str | bool | None,
    by_agent: bool,
) -> Settings:
    changes: dict[str, object] = {}
    if gates_off:
        changes |= {"execute_gate": False, "memory_gate": False, "unattended": True}
    if checkpoints is not None:
        interactive = history.store.config().research_gates.interactive
        choose = points_of_a_change_search if history.brief.change else points_for
        changes["checkpoints"] = choose(interactive, checkpoints)
    if sandbox:
        changes["sandbox"] = sandbox
    if backend:
        changes |= {"backend": backend, "backend_folder": history.store.portable(Path.cwd())}
    settings = history.settings.model_copy(update=changes)
    if budget is not None:
        settings = settings.with_budget(budget, by_agent=by_agent)
    if backend or (budget and settings.backend and not history.brief.plan):
        settings.open_backend(history.store, edit=history.brief.change is not None)
    return settings


def _note_changed_plan(history: History, attendant: Attendant) -> None:
    brief = history.brief
    with suppress(FindoutError):  # a plan that has gone is not needed either
        if (
            brief.plan_file
            and digests.of_value(read_text(history.store.root / brief.plan_file))
            != brief.plan_digest
        ):
            attendant.note(
                f"{brief.plan_file} has changed. This thread keeps the plan that it started with; "
                "start a new thread to use the new one."
            )
