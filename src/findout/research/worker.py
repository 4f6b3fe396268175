"""Running a thread or a survey in a process of its own, which outlives whoever asked for it."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Protocol

from findout.agents.watcher import Watcher
from findout.store.errors import FindoutError
from findout.store.workspace import Store
from findout.survey.run import history as survey_history


class Identified(Protocol):
    @property
    def id(self) -> str: ...


Leave = Callable[[Identified], None]


@contextmanager
def handing_over(
    store: Store, lock_name: Callable[[str], str], module: str = __name__
) -> Iterator[Leave]:
    """Gives a driver that leaves a run to a worker, which starts as the block ends.

    Nobody holds the run in between, so its lock is promised, or it would read as `failed`.
    """
    left: list[str] = []
    with ExitStack() as promises:

        def leave(run: Identified) -> None:
            promises.enter_context(store.promise(lock_name(run.id)))
            left.append(run.id)

        yield leave
        for run_id in left:
            _run_detached(store, run_id, module)


def _run_detached(store: Store, run_id: str, module: str) -> None:
    """Returns once the worker holds the run."""
    log = store.cache / "worker.log"
    with log.open("ab") as errors:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", module, str(store.root), run_id],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            start_new_session=True,
        )
    threading.Thread(target=process.wait, daemon=True).start()
    assert process.stdout
    with process.stdout:
        if not process.stdout.readline():
            raise FindoutError("worker_failed", "The run's worker did not start.", f"See {log}.")


def _carry_on_thread(store: Store, thread_id: str) -> None:
    from findout.research import operations  # which loads the lab, and a survey needs none of it
    from findout.research.attendant import Attendant
    from findout.research.history import History

    def drive(history: History) -> None:
        signal_ready()
        attendant = Attendant()
        attendant.audience = "person"  # the server asks them, once the thread has paused
        operations.advance(history, attendant)

    operations.carry_on(store, thread_id, drive)


def _carry_on_survey(store: Store, survey_id: str) -> None:
    with survey_history.held(store, survey_id) as history:
        signal_ready()
        from findout.survey.run.loop import advance

        advance(history, Watcher())


def signal_ready() -> None:
    with suppress(BrokenPipeError):  # the server has gone, which is no reason to stop
        os.write(1, b"ready\n")
    os.dup2(2, 1)


def work(carry_on: Callable[[Store, str], None]) -> None:
    """A worker's main. `carry_on` signals once it holds the run."""
    try:
        carry_on(Store.open(sys.argv[1]), sys.argv[2])
    except FindoutError as error:
        if error.code != "already_running":
            raise
        signal_ready()


def _carry_on(store: Store, run_id: str) -> None:
    is_survey = survey_history.is_survey(store, run_id)
    (_carry_on_survey if is_survey else _carry_on_thread)(store, run_id)


if __name__ == "__main__":
    work(_carry_on)
