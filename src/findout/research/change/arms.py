"""Running commands on commits. Each gets its own export, so only what is committed can matter."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from findout.lab.grants import Grants
from findout.lab.output import Failure, Run
from findout.lab.rig import Rig, find_python
from findout.lab.session import Session
from findout.lab.trials import Commands, Trial
from findout.research.brief import Brief, Settings
from findout.research.change.request import require_no_cluster
from findout.research.change.search import Search
from findout.research.experiments import make_rig
from findout.store.files import remove
from findout.store.repository import Repository
from findout.store.workspace import Store

# Both arms run one command, so a Pair is told which arm to run.
ARMS = Commands(run="candidate", baseline="baseline")

_ABOUT_THE_METRIC = ("no_metric", "bad_result", "not_a_number")


def rig_for(store: Store, brief: Brief, settings: Settings, search: Search) -> Rig:
    """The rig as if commands ran in the person's own folder, which they never do."""
    folder = search.repository_in(store).top / search.folder
    require_no_cluster(store.config())
    rig = make_rig(store, brief, settings, folder)
    python = rig.python
    if not rig.container:
        python = find_python(store.config().research_python, store.root, folder)
    return replace(rig, python=python, left_out=frozenset())


class Pair(Session):
    """The candidate's session, with the baseline's beside it."""

    command: str
    baseline: Session
    shared: Path

    def run(self, command: str, seed: int, probe: Path | None = None) -> Run:
        if command == ARMS.baseline:
            return self.baseline.run(self.command, seed, probe)
        return self.run_on_candidate(self.command, seed, probe)

    def run_on_candidate(self, command: str, seed: int, probe: Path | None = None) -> Run:
        return super().run(command, seed, probe)

    def probes(self) -> Path:
        return self.shared


@dataclass(frozen=True)
class Arms:
    """`scratch` is emptied before and after each use."""

    search: Search
    repository: Repository
    rig: Rig
    scratch: Path

    @contextmanager
    def pair(self, candidate: str, baseline: str, command: str) -> Iterator[Pair]:
        remove(self.scratch)
        shared = self.scratch / "probes"
        shared.mkdir(parents=True)
        contract, programs = self.search.frame.contract, list(self.search.commands.values())
        try:
            # Names of one length, since even that can move a timing.
            ours, theirs = self._rig(candidate, "a", shared), self._rig(baseline, "b", shared)
            with (
                Pair(ours, contract, ours.code(programs), programs, self.scratch / "a-run") as pair,
                Session(
                    theirs, contract, theirs.code(programs), programs, self.scratch / "b-run"
                ) as pair.baseline,
            ):
                pair.command, pair.shared = command, shared
                yield pair
        finally:
            remove(self.scratch)

    def alone(self, commit: str) -> Rig:
        """For commands that are compared with nothing. The caller removes `scratch`."""
        (probes := self.scratch / "probes").mkdir(parents=True)
        return self._rig(commit, "a", probes)

    def _rig(self, commit: str, name: str, probes: Path) -> Rig:
        rig, top, export = self.rig, self.repository.top, self.scratch / name
        self.repository.export(commit, export)
        (export / self.search.folder).mkdir(parents=True, exist_ok=True)
        data = rig.data
        # Data and granted paths are often not committed, and scripts expect them in their place.
        for path in (*rig.readable, *rig.writable):
            place = export / os.path.relpath(path, top)
            if not path.is_relative_to(top) or not place.parent.resolve().is_relative_to(export):
                continue
            if path == rig.data:
                remove(data := place)
            if not os.path.lexists(place):
                place.parent.mkdir(parents=True, exist_ok=True)
                place.symlink_to(path)
        read = Grants(read=tuple(map(str, (export, probes, *rig.readable))))
        return replace(rig, folder=export / self.search.folder, data=data, grants=rig.grants | read)


def check_failure(run: Run, *, should_print: bool = False) -> str | None:
    """Why a run of the check did not pass. It need report no metric."""
    if run.failure and run.failure.cause not in _ABOUT_THE_METRIC:
        return run.failure.why
    if should_print and not has_printed(run):
        return "it printed nothing, unlike on the original, so it seems to have ended early"
    return None


def has_printed(run: Run) -> bool:
    return bool(run.stdout.strip() or run.stderr.strip())


def gaming(trial: Trial, search: Search) -> Failure | None:
    """The evaluator is the same in both arms, so it should report in the same way in both."""
    if trial.failure:
        return None
    ours, theirs = trial.runs["candidate"], trial.runs["baseline"]
    more = any(a > b for a, b in zip(ours.times_reported, theirs.times_reported, strict=True))
    if more and not search.self_scored:
        why = "the result was printed more often with the patch than without it"
        return Failure(cause="prints_own_score", why=why)
    if (lost := sorted(theirs.reported.keys() - ours.reported.keys())) and not search.self_scored:
        return Failure(cause="different_work", why=f"with the patch, {lost[0]} is not reported")
    if theirs.stdout.strip() and not ours.stdout.strip():
        return Failure(cause="different_work", why="with the patch, the evaluator prints nothing")
    return None
