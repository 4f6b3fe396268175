"""Handing jobs to a Dask scheduler's workers, and taking the results in the order asked for."""

import asyncio
import math
import threading
import time
import warnings
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any

from distributed import Client, KilledWorker

from findout.lab.cluster import worker
from findout.lab.cluster.parcel import pack
from findout.lab.executor import Assignment, Job
from findout.lab.output import Failure, Run
from findout.lab.place import require_no_writes
from findout.store.errors import FindoutError
from findout.store.files import remove
from findout.store.text import one_line, shorten

OUR_RELEASE = version("findout")
CONNECT_SECONDS = 10
NO_WORKER_SECONDS = 60

_LOOK_EVERY_SECONDS = 0.5
_MOST_AHEAD = 256
_AHEAD_PER_WORKER = 3
_RESUME = "The trials so far are kept."


class ClusterExecutor:
    """One job a worker at a time. Dask runs a dead worker's job again on another."""

    def __init__(self, assignment: Assignment, base: Path) -> None:
        assert assignment.rig.scheduler
        self._assignment, self._base = assignment, base
        self._address = assignment.rig.scheduler
        self._client: Any = None
        self._parcel: Any = None
        self._started: dict[Job, tuple[Any, str]] = {}
        self._listed: list[str] = []
        self._list_again_at = -math.inf
        self._a_job_ended = threading.Event()
        self._waiting = False

    def probes(self) -> Path:
        return self._base / "probes"

    def run(self, job: Job, upcoming: Iterable[Job] = ()) -> list[Run]:
        self._waiting = True
        with self._plain_errors():
            self._connect()
            ahead = [job, *islice(upcoming, _MOST_AHEAD)]
            self._fill_idle_workers(ahead)
            wanted, _ = self._started[job]
            while not wanted.done():
                self._a_job_ended.wait(_LOOK_EVERY_SECONDS)
                self._a_job_ended.clear()
                if not wanted.done():
                    self._fill_idle_workers(ahead)
            result: list[Run] | FindoutError = self._result(self._started.pop(job)[0])
        self._waiting = False
        if isinstance(result, FindoutError):
            raise result
        return result

    def close(self) -> Failure | None:
        """Once the client has gone, each worker ends what runs and removes its files."""
        try:
            if self._client and self._assignment.rig.hooks.teardown and not self._waiting:
                return self._tear_down()
            return None
        finally:
            if self._client:
                self._client.close(timeout=CONNECT_SECONDS)
            remove(self._base)

    def _tear_down(self) -> Failure | None:
        try:
            with self._plain_errors():
                for future, _ in self._started.values():
                    self._result(future)
                endings = {
                    address: self._client.submit(
                        worker.finish, self._client.id, workers=[address], pure=False
                    )
                    for address in self._client.nthreads()
                }
                failures = [self._result(future, on) for on, future in endings.items()]
        except FindoutError as error:
            return Failure(cause=error.code, why=error.message)
        return next(filter(None, failures), None)

    def _connect(self) -> None:
        if self._client is None:
            require_no_writes(self._assignment.rig.grants)
            parcel = pack(self._assignment)
            self._client = connect(self._address)
            self._workers()
            with warnings.catch_warnings():  # Dask advises scatter, which dies with its worker
                warnings.filterwarnings("ignore", "Sending large graph")
                self._parcel = self._client.submit(worker.hold, parcel, pure=False)

    def _workers(self) -> list[str]:
        """Not asked for every trial: a job for a worker that has gone moves to another."""
        if time.monotonic() >= self._list_again_at:
            alive = self._workers_alive()
            if new := [address for address in alive if address not in self._listed]:
                require_same_findout(self._client, self._address, new)
            self._listed, self._list_again_at = alive, time.monotonic() + _LOOK_EVERY_SECONDS
        return self._listed

    def _workers_alive(self) -> list[str]:
        deadline = time.monotonic() + NO_WORKER_SECONDS
        while not (workers := list(self._client.nthreads())):
            if time.monotonic() > deadline:
                raise FindoutError(
                    "cluster_failed",
                    f"The scheduler at {self._address} has had no worker for "
                    f"{NO_WORKER_SECONDS} seconds.",
                    f"Start one with `dask worker {self._address}`. {_RESUME}",
                )
            time.sleep(_LOOK_EVERY_SECONDS)
        return workers

    def _fill_idle_workers(self, jobs: list[Job]) -> None:
        """The first job is needed now. Left to choose, Dask would favour who has the parcel."""
        workers = self._workers()
        busy = [address for future, address in self._started.values() if not future.done()]
        for job in jobs[: _AHEAD_PER_WORKER * len(workers)]:
            if job not in self._started:
                address = min(workers, key=busy.count)
                if address in busy and job is not jobs[0]:
                    return
                self._submit(job, address)
                busy.append(address)

    def _submit(self, job: Job, address: str) -> None:
        future = self._client.submit(
            worker.run_job,
            self._client.id,
            self._parcel,
            job,
            workers=[address],
            allow_other_workers=True,
            pure=False,
        )
        future.add_done_callback(lambda _: self._a_job_ended.set())
        self._started[job] = future, address

    def _result(self, future: Any, only_on: str | None = None) -> Any:
        while True:
            try:
                return future.result(timeout=_LOOK_EVERY_SECONDS)
            except TimeoutError:
                if future.status == "error":
                    raise
                if only_on not in (None, *self._workers_alive()):
                    return None

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except FindoutError:
            raise
        except KilledWorker:
            raise FindoutError(
                "cluster_failed",
                f"Every worker of {self._address} that took one trial died.",
                f"See the workers' logs. {_RESUME}",
            ) from None
        except (Exception, CancelledError, asyncio.CancelledError) as error:
            if isinstance(error, OSError) and error.filename:  # a file here, not the cluster
                raise
            raise FindoutError(
                "cluster_failed",
                f"The cluster at {self._address} failed: {_brief(error)}",
                f"See that the scheduler runs, and read its log. {_RESUME}",
            ) from error


def connect(address: str) -> Any:
    try:
        return Client(  # type: ignore[no-untyped-call]
            address, timeout=CONNECT_SECONDS, set_as_default=False, name="findout"
        )
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        if isinstance(error, TypeError) and "ssl_context" in str(error):
            raise FindoutError(
                "cluster_unavailable",
                f"{address} needs certificates, and Dask has none on this machine.",
                "Set ca-file and client.cert below distributed.comm.tls, in Dask's own config.",
            ) from None
        raise FindoutError(
            "cluster_unavailable",
            f"No Dask scheduler answers at {address}: {_brief(error)}",
            'Start it, or correct research_executor; "local" runs trials on this machine.',
        ) from None


def require_same_findout(client: Any, address: str, workers: list[str]) -> None:
    """Another release might read a result differently."""
    found: dict[str, object] = {address: None}
    with suppress(ImportError):
        found[address] = client.run_on_scheduler(version, "findout")
    found |= client.run(version, "findout", workers=workers, on_error="return")
    for where, theirs in found.items():
        if theirs != OUR_RELEASE and not isinstance(
            theirs, OSError
        ):  # which is a worker that just died
            has = f"findout {theirs}" if isinstance(theirs, str) else "no findout"
            raise FindoutError(
                "cluster_mismatch",
                f"{where} has {has}, and this machine has {OUR_RELEASE}.",
                "Install the same release, with its extra `cluster`, on the scheduler and workers.",
            )


def _brief(error: BaseException) -> str:
    return shorten(one_line(str(error) or type(error).__name__), 300)
