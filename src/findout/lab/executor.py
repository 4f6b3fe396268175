"""What runs a session's commands: this machine, or a cluster."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from findout.lab.contract import Contract
from findout.lab.output import Failure, Run
from findout.lab.rig import Rig
from findout.lab.turns import is_timed, turn


@dataclass(frozen=True)
class Assignment:
    """What all of a session's jobs share. `approved` is each file's digest at the gate."""

    rig: Rig
    contract: Contract
    approved: dict[Path, str]
    programs: tuple[str, ...]


@dataclass(frozen=True)
class Job:
    """Commands that run on one machine, in order, in one turn, up to the first that fails."""

    commands: tuple[str, ...]
    seed: int
    probe: Path | None = None

    def run_here(
        self,
        contract: Contract,
        run: Callable[[str, int, Path | None], Run],
        while_waiting: Callable[[], None] = lambda: None,
    ) -> list[Run]:
        runs: list[Run] = []
        with turn(alone=is_timed(contract), while_waiting=while_waiting):
            for command in self.commands:
                runs.append(run(command, self.seed, self.probe))
                if runs[-1].failure:
                    break
        return runs


class Executor(Protocol):
    def run(self, job: Job, upcoming: Iterable[Job] = ()) -> list[Run]:
        """`upcoming` jobs may be started early. Their results wait until they are asked for."""

    def probes(self) -> Path:
        """A folder for changed copies of the data."""

    def close(self) -> Failure | None:
        """End everything that runs. Returns why teardown failed, if it did."""
