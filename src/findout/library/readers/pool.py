"""Reading in other processes: for both cores, and so that a parser's crash loses one file only.

Not multiprocessing: spawning re-runs a script that has no main guard, and forking is unsafe in
the server.
"""

import gc
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal, Self, TypeVar

from findout.store.errors import FindoutError

Result = TypeVar("Result")

_SECONDS_A_FILE = 300
# trafilatura has one parser for the whole process, and several pools may be at work in it.
_HERE = threading.Lock()


class Pool:
    """`call` may be used from many threads. A worker starts when it is first needed.

    With `also_here`, this process is one of the `size`, and saves a worker's start-up.
    """

    def __init__(self, size: int, *, also_here: bool = False) -> None:
        self._idle: queue.LifoQueue[subprocess.Popen[bytes] | Literal["here"] | None] = (
            queue.LifoQueue()
        )
        self._started: list[subprocess.Popen[bytes]] = []
        self._closed = False
        for _ in range(size - also_here):
            self._idle.put(None)
        if also_here:
            self._idle.put("here")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        for worker in self._started:
            worker.kill()
            with suppress(OSError, ValueError):
                worker.communicate()

    def call(self, function: Callable[..., Result], *arguments: object) -> Result:
        worker = self._idle.get()
        if worker == "here":
            try:
                with _HERE:
                    return function(*arguments)
            finally:
                self._idle.put(worker)
        try:
            worker = worker or self._start()
            outcome = _exchange(worker, (function, arguments))
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            worker = None
            raise FindoutError(
                "damaged",
                f"Its reader crashed, or took over {_SECONDS_A_FILE} s.",
                "Save it again from another program, or convert it to text.",
            ) from None
        finally:
            self._idle.put(worker)
        if isinstance(outcome, Exception):
            raise outcome
        result: Result = outcome
        return result

    def _start(self) -> "subprocess.Popen[bytes]":
        if self._closed:
            raise EOFError
        worker = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._started.append(worker)
        return worker


def _exchange(worker: "subprocess.Popen[bytes]", request: object) -> Any:
    assert worker.stdin
    assert worker.stdout
    watchdog = threading.Timer(_SECONDS_A_FILE, worker.kill)
    watchdog.daemon = True
    watchdog.start()
    try:
        pickle.dump(request, worker.stdin)
        worker.stdin.flush()
        return pickle.load(worker.stdout)
    finally:
        watchdog.cancel()


def _serve() -> None:
    gc.set_threshold(50_000)  # as in the CLI, for a quicker start
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library's stray print must not corrupt the replies
    while True:  # until EOFError, when findout has gone
        function, arguments = pickle.load(sys.stdin.buffer)
        try:
            outcome = function(*arguments)
        except FindoutError as error:
            outcome = error
        pickle.dump(outcome, replies)
        replies.flush()


if __name__ == "__main__":
    _serve()
