"""A rig in use, on this machine or on a cluster."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

from findout.lab.contract import Contract
from findout.lab.executor import Assignment, Executor, Job
from findout.lab.local import LocalExecutor
from findout.lab.output import Failure, Run
from findout.lab.rig import Rig


class Session:
    """Starts on first use, so that replaying a journal starts nothing.

    `approved` holds the digest of each file as it passed the gate.
    """

    def __init__(
        self,
        rig: Rig,
        contract: Contract,
        approved: dict[Path, str],
        programs: Iterable[str],
        base: Path,
    ) -> None:
        self.rig = rig
        self.teardown_failure: Failure | None = None
        self._executor = _executor(Assignment(rig, contract, approved, tuple(programs)), base)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.teardown_failure = self._executor.close()

    def probes(self) -> Path:
        """A folder for changed copies of the data, which commands can read."""
        return self._executor.probes()

    def run(self, command: str, seed: int, probe: Path | None = None) -> Run:
        """Run one command from a clean folder; with `probe` in place of the data, if given."""
        return self._executor.run(Job((command,), seed, probe))[0]

    def run_job(self, job: Job, contract: Contract, upcoming: Iterable[Job] = ()) -> list[Run]:
        """On this machine each command goes through `run`, which a subclass may replace."""
        if self.rig.scheduler:
            return self._executor.run(job, upcoming)
        return job.run_here(contract, self.run)


def _executor(assignment: Assignment, base: Path) -> Executor:
    if assignment.rig.scheduler is None:
        return LocalExecutor(assignment, base)
    from findout.lab.cluster.client import ClusterExecutor  # Dask is optional, and slow to import

    return ClusterExecutor(assignment, base)
