"""Reading in other processes: for all cores, and so that a parser's crash loses one file only.

Not multiprocessing: its spawning re-runs a script that has no main guard, and it would fork in
the server, where that is unsafe.
"""

import gc
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any, Literal, Self, TypeVar

from findout.store.errors import FindoutError

Result = TypeVar("Result")

_SECONDS_A_FILE = 300
# trafilatura has one parser for the whole process, and several pools may be at work in it.
_HERE = threading.Lock()


@dataclass(frozen=True)
class _Worker:
    requests: IO[bytes]
    replies: IO[bytes]
    kill: Callable[[], object]
    wait: Callable[[], object]

    def exchange(self, request: object) -> Any:
        watchdog = threading.Timer(_SECONDS_A_FILE, self.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            pickle.dump(request, self.requests)
            self.requests.flush()
            return pickle.load(self.replies)
        finally:
            watchdog.cancel()

    def end(self) -> None:
        for step in (self.kill, self.wait, self.requests.close, self.replies.close):
            with suppress(OSError):
                step()


class Pool:
    """`call` may be used from many threads. A worker starts when it is first needed.

    `hurried` saves the workers' start-up. Where it is safe they are forked, at once; elsewhere
    this process is one of the `size`.
    """

    def __init__(self, size: int, *, hurried: bool = False) -> None:
        self._idle: queue.LifoQueue[_Worker | Literal["here"] | None] = queue.LifoQueue()
        self._started: list[_Worker] = []
        self._closed = False
        forks = hurried and size > 1 and _has_one_thread()
        here = hurried and not forks
        for _ in range(size - here):
            self._idle.put(self._start(_fork) if forks else None)
        if here:
            self._idle.put("here")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        for worker in self._started:
            worker.end()

    def call(self, function: Callable[..., Result], *arguments: object) -> Result:
        worker = self._idle.get()
        if worker == "here":
            try:
                with _HERE:
                    return function(*arguments)
            finally:
                self._idle.put(worker)
        try:
            worker = worker or self._start(_spawn)
            outcome = worker.exchange((function, arguments))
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

    def _start(self, make: Callable[[], _Worker]) -> _Worker:
        if self._closed:
            raise EOFError
        self._started.append(worker := make())
        return worker


def _has_one_thread() -> bool:
    """Libraries' native threads count too, and only Linux shows them."""
    with suppress(OSError):
        return hasattr(os, "fork") and len(os.listdir("/proc/self/task")) == 1
    return False


def _spawn() -> _Worker:
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
    assert process.stdin
    assert process.stdout
    return _Worker(process.stdin, process.stdout, process.kill, process.wait)


def _fork() -> _Worker:
    (its_requests, requests), (replies, its_replies) = os.pipe(), os.pipe()
    if not (pid := os.fork()):
        try:
            gc.freeze()  # or a collection might close the parent's files, under reused numbers
            os.dup2(its_requests, 0)
            os.dup2(its_replies, 1)
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
            for number in map(int, os.listdir("/proc/self/fd")):  # such as the parent's locks
                if number > 2:
                    with suppress(OSError):
                        os.close(number)
            _serve()
        finally:
            os._exit(0)
    os.close(its_requests)
    os.close(its_replies)
    return _Worker(
        os.fdopen(requests, "wb"),
        os.fdopen(replies, "rb"),
        lambda: os.kill(pid, signal.SIGKILL),
        lambda: os.waitpid(pid, 0),
    )


def _serve() -> None:
    gc.set_threshold(50_000)  # as in the CLI, for a quicker start
    requests, replies = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library's stray print must not corrupt the replies
    while True:  # until EOFError, when findout has gone
        function, arguments = pickle.load(requests)
        try:
            outcome = function(*arguments)
        except FindoutError as error:
            outcome = error
        pickle.dump(outcome, replies)
        replies.flush()


if __name__ == "__main__":
    _serve()
