"""A session's part on one Dask worker: its own copy of the files, its sandbox and its setup."""

import sys
import tempfile
import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from distributed import get_client, get_worker

from findout.lab.cluster.parcel import Parcel
from findout.lab.executor import Job
from findout.lab.local import LocalExecutor
from findout.lab.output import Failure, Run
from findout.lab.place import WORKERS_PYTHON
from findout.lab.probes import ProbeKind, make_probe
from findout.lab.rig import Rig, find_python
from findout.lab.sandbox import choose_sandbox
from findout.store.errors import FindoutError, plain_os_errors
from findout.store.files import remove

_LOOK_EVERY_SECONDS = 1.0

_benches: dict[str, "_Bench"] = {}
_opening = threading.Lock()


def hold(parcel: Parcel) -> Parcel:
    """As a task's result, a parcel is sent once, and outlives any worker that dies."""
    return parcel


def run_job(session: str, parcel: Parcel, job: Job) -> list[Run] | FindoutError:
    """`session` is the id of its Dask client. A refusal is a result, so that it is not logged."""
    try:
        with _opening:
            if session not in _benches:
                _benches[session] = _Bench(session)
            bench = _benches[session]
        with plain_os_errors():
            return bench.run(parcel, job)
    except FindoutError as error:
        return FindoutError(
            error.code, f"On the worker {get_worker().address}: {error.message}", error.next
        )


def finish(session: str) -> Failure | None:
    """Wait for the job under way, then tear down."""
    bench = _benches.get(session)
    return bench.close() if bench else None


class _Bench:
    def __init__(self, session: str) -> None:
        self._session = session
        self._client: Any = get_client()
        self._root = Path(tempfile.mkdtemp("", "findout-", get_worker().local_directory)).resolve()
        self._executor: LocalExecutor | None = None
        self._probes: dict[ProbeKind, Path] = {}
        self._busy = threading.Lock()
        self._closed = False
        threading.Thread(target=self._end_with_the_session, daemon=True).start()

    def run(self, parcel: Parcel, job: Job) -> list[Run]:
        with self._busy:
            if self._closed:
                raise FindoutError("cluster_failed", "The session has ended.", "Try again.")
            if self._executor is None:
                files = self._root / "files"
                remove(files)
                assignment = parcel.unpack(files)
                assignment = replace(assignment, rig=_on_this_machine(assignment.rig))
                self._executor = LocalExecutor(assignment, self._root / "work", moved_to=files)
            if job.probe:
                job = replace(job, probe=self._same_probe(self._executor, job.probe))
            return self._executor.run(job)

    def _same_probe(self, executor: LocalExecutor, probe: Path) -> Path:
        """Probes are seeded, so one can be made again here, and need not be sent."""
        kind = cast(ProbeKind, probe.parent.name)
        if kind not in self._probes:
            assert executor.rig.data
            self._probes[kind] = make_probe(executor.rig.data, kind, executor.probes()).path
        return self._probes[kind]

    def close(self) -> Failure | None:
        with self._busy:
            self._closed = True
            executor, self._executor = self._executor, None
            try:
                return executor.close() if executor else None
            finally:
                remove(self._root)

    def _end_with_the_session(self) -> None:
        """However findout ends, even by SIGKILL, its trials and its files do not stay behind."""
        pause = threading.Event()
        with suppress(Exception):  # without a scheduler, the session is over too
            while self._client.run_on_scheduler(_is_connected, self._session):
                pause.wait(_LOOK_EVERY_SECONDS)
        self._closed = True
        while self._busy.locked():
            if executor := self._executor:
                executor.abandon()
            pause.wait(0.05)
        try:
            with suppress(FindoutError):
                self.close()
        finally:
            del _benches[self._session]


def _is_connected(session: str, dask_scheduler: Any) -> bool:
    return session in dask_scheduler.clients


def _on_this_machine(rig: Rig) -> Rig:
    if rig.container:
        return rig
    choose_sandbox(rig.sandbox)
    if rig.python == WORKERS_PYTHON:
        return replace(rig, python=Path(sys.executable))
    return replace(rig, python=find_python(str(rig.python), Path.cwd(), Path.cwd()))
