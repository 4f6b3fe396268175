"""Running a back end's program to a deadline, and leaving nothing of it behind."""

import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from findout.agents.refusals import Unavailable, without_keys
from findout.store.errors import FindoutError
from findout.store.files import require_room

MOST_BYTES = 32_000_000

Stop = Literal["deadline", "idle", "flood", "early"]


@dataclass(frozen=True)
class Output:
    """`status` is None while the program runs, and if it was stopped."""

    out: str
    err: str
    status: int | None = None
    stopped: Stop | None = None

    @property
    def last_words(self) -> str:
        return without_keys(self.err.strip().rpartition("\n")[2])


def cancellation() -> FindoutError:
    return FindoutError("interrupted", "The run was interrupted.", "")


def run(
    argv: Sequence[str],
    stdin: str,
    folder: Path,
    *,
    seconds: float,
    cancelled: threading.Event,
    environment: Mapping[str, str] | None = None,
    idle_seconds: float | None = None,
    stop_early: Callable[[Output], bool] | None = None,
    leaves_children: bool = False,
) -> Output:
    """`leaves_children`: if the program succeeds, what it started may run on."""
    # Files and not pipes: a program that never reads, or leaves a child, cannot block us.
    with ExitStack() as stack:
        given, out, err = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(3))
        given.write(stdin.encode("utf-8", "replace"))
        given.seek(0)

        def printed() -> tuple[str, str]:
            data = (os.pread(file.fileno(), MOST_BYTES, 0) for file in (out, err))
            said, complained = (each.decode("utf-8-sig", "replace") for each in data)
            return said, complained

        try:
            process = subprocess.Popen(
                argv,
                cwd=folder,
                env=environment,
                stdin=given,
                stdout=out,
                stderr=err,
                start_new_session=True,
            )
        except OSError as error:
            raise Unavailable(
                "failed",
                f"{argv[0]} could not be started in {folder}: {error.strerror}.",
                "Mend or reinstall it, or choose another --backend.",
            ) from None
        started = heard = time.monotonic()
        size, stopped = 0, None
        with _ending_with_us(process, leaves_children):
            while not stopped and not _has_ended(process):
                now, before = time.monotonic(), size
                size = sum(os.fstat(file.fileno()).st_size for file in (out, err))
                heard = now if size != before else heard
                if cancelled.is_set():
                    raise cancellation()
                stops: dict[Stop, object] = {
                    "flood": size > MOST_BYTES,
                    "early": stop_early and size != before and stop_early(Output(*printed())),
                    "deadline": now - started > seconds,
                    "idle": idle_seconds and now - heard > idle_seconds,
                }
                stopped = next((stop for stop, holds in stops.items() if holds), None)
        if process.returncode and not stopped:
            require_room(Path(tempfile.gettempdir()))
        return Output(*printed(), None if stopped else process.returncode, stopped)


def _has_ended(process: "subprocess.Popen[bytes]") -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(timeout=0.1)
    return process.returncode is not None


@contextmanager
def _ending_with_us(process: "subprocess.Popen[bytes]", leaves_children: bool) -> Iterator[None]:
    """The guard's pipe closes even at a kill -9, so no agent edits on beside a resumed run."""
    with ExitStack() as stack:
        stack.callback(process.wait)
        try:
            guard = subprocess.Popen(
                ["/bin/sh", "-c", f"read _; kill -s KILL -- -{process.pid}"],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            stack.enter_context(guard)
            stack.callback(guard.kill)
            yield
        finally:
            if not leaves_children or process.returncode != 0:
                with suppress(OSError):
                    os.killpg(process.pid, signal.SIGKILL)


def overran(who: str, output: Output, seconds: float, idle: float, *, task: bool) -> Unavailable:
    """The error for a program that had to be stopped."""
    if output.stopped == "flood":
        message = f"{who} printed over {MOST_BYTES // 10**6} MB."
        return Unavailable("failed", message, "Choose another --backend.")
    key = f"research_{'task' if task else 'backend'}_timeout_seconds"
    what = f"{'did not finish' if task else 'gave no answer'} in {seconds:g} s"
    if output.stopped == "idle":
        key, what = "scheduler.idle_timeout_seconds", f"printed nothing for {idle:g} s"
    return Unavailable(
        "timeout",
        f"{who} {what}, and was stopped.",
        f"Try again, raise {key}, or choose another --backend.",
    )
