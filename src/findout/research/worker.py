"""Running a thread in a process of its own, which outlives whoever asked for it."""

import os
import subprocess
import sys
import threading
from contextlib import suppress

from findout.research import operations
from findout.research.attendant import Attendant
from findout.research.history import History
from findout.store.errors import FindoutError
from findout.store.workspace import Store


def run_detached(store: Store, thread_id: str) -> None:
    """Returns once the worker holds the thread, so that its status is never a false `failed`."""
    log = store.cache / "worker.log"
    with log.open("ab") as errors:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(store.root), thread_id],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            start_new_session=True,
        )
    threading.Thread(target=process.wait, daemon=True).start()
    assert process.stdout
    with process.stdout:
        if not process.stdout.readline():
            raise FindoutError("worker_failed", "The thread's worker did not start.", f"See {log}.")


def _drive(history: History) -> None:
    _signal_ready()
    operations.advance(history, Attendant())


def _signal_ready() -> None:
    with suppress(BrokenPipeError):  # the server has gone, which is no reason to stop
        os.write(1, b"ready\n")
    os.dup2(2, 1)


if __name__ == "__main__":
    try:
        operations.carry_on(Store.open(sys.argv[1]), sys.argv[2], _drive)
    except FindoutError as error:
        if error.code != "already_running":
            raise
        _signal_ready()
