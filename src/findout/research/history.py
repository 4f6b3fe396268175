"""A thread as its journal tells it. Every view is made from this."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, TypeVar

from findout.lab.contract import Design
from findout.lab.shares import shares_at
from findout.lab.verdict import Verdict
from findout.research.brief import Brief, Settings
from findout.research.grounding import Grounding, ShownPassage
from findout.research.pending import Gate, Pending, pending_from
from findout.research.proposals import Frame, Hypothesis, Procedure, Takeaway
from findout.research.steering.checkpoint import MORE_ITERATIONS, Resolution
from findout.store.journal import Data, Entry, Journal
from findout.store.records import Record
from findout.store.workspace import Store

Ending = Literal["supported", "refuted", "exhausted", "abandoned"]


Result = TypeVar("Result", bound=Record)


@dataclass(frozen=True)
class Iteration:
    """`procedure` is the one that is judged: the last repair, if there are any."""

    number: int
    hypothesis: Hypothesis
    procedure: Procedure | None
    verdict: Verdict | None
    takeaway: Takeaway | None
    repairs: int = 0


@dataclass(frozen=True)
class History:
    """Reads the journal afresh each time, so it follows a thread that is running."""

    store: Store
    id: str
    journal: Journal

    @property
    def folder(self) -> Path:
        return self.journal.path.parent

    def experiment_folder(self, iteration: int) -> Path:
        return self.folder / "experiments" / str(iteration)

    def diff_path(self, iteration: int) -> Path:
        return self.experiment_folder(iteration) / "change.diff"

    def step(
        self, kind: str, number: int | None, result: type[Result], do: Callable[[], Result]
    ) -> Result:
        """What `do` gave for that iteration, or with None for the thread. It runs only once."""
        where = {} if number is None else {"iteration": number}
        data = self.journal.step(kind, number, lambda: where | do().to_json())
        return result.model_validate(data)

    def scripts_folder(self, iteration: int, repairs: int) -> Path:
        folder = self.experiment_folder(iteration)
        return folder.with_name(f"{iteration}-repair-{repairs}") if repairs else folder

    def replica_folder(self, iteration: int) -> Path:
        """Beside the first script's folder, so that neither can read the other."""
        return self.experiment_folder(iteration).with_name(f"{iteration}-replica")

    @cached_property
    def brief(self) -> Brief:
        return Brief.model_validate(self.journal.entries[0].data)

    @property
    def data(self) -> Path | None:
        return self.brief.data_in(self.store)

    @property
    def settings(self) -> Settings:
        changes = self.journal.all("settings")
        return Settings.model_validate(changes[-1]) if changes else self.brief.settings

    @property
    def frame(self) -> Frame | None:
        """Until it is frozen, the latest draft."""
        found = self.journal.find("frame") or next(reversed(self.journal.all("draft_frame")), None)
        return Frame.model_validate(found) if found else None

    @property
    def max_iterations(self) -> int:
        added = sum(each.adds_iterations for each in self.resolutions)
        return self.brief.max_iterations + MORE_ITERATIONS * added

    def frame_at(self, number: int, *, extended_after: int | None = None) -> Frame:
        """With that iteration's share of alpha."""
        frame = self.frame
        assert frame
        shares = shares_at(self.journal, frame.experiments, number, extended_after=extended_after)
        return frame.model_copy(update={"experiments": shares})

    @property
    def is_frozen(self) -> bool:
        return self.journal.find("frame") is not None

    @property
    def resolutions(self) -> list[Resolution]:
        return [Resolution.model_validate(each) for each in self.journal.all("checkpoint")]

    @property
    def design(self) -> Design | None:
        if first := self.journal.find("procedure", 1):
            return Procedure.model_validate(first).design
        return self.frame.design if self.frame else None

    @property
    def passages(self) -> list[ShownPassage]:
        """What the thread was grounded on, at the start or at a re-survey."""
        return [*{each.id: each for found in self.groundings for each in found.passages}.values()]

    @property
    def groundings(self) -> list[Grounding]:
        found = (*self.journal.all("ground"), *self.journal.all("resurvey"))
        return [Grounding.model_validate(each) for each in found]

    @property
    def is_unstarted(self) -> bool:
        """Seeded, and waiting for someone to want it run."""
        return self.brief.hypothesis is not None and self._last.kind == "start"

    @property
    def iterations(self) -> list[Iteration]:
        numbers = range(1, len(self.journal.all("hypothesis")) + 1)
        repairs = self.journal.all("repair")
        return [self._finished.get(n) or self._iteration(n, repairs) for n in numbers]

    @cached_property
    def _finished(self) -> dict[int, Iteration]:
        """One that has its takeaway never changes, and a run asks for them all at every step."""
        return {}

    def _iteration(self, number: int, repairs: list[Data]) -> Iteration:
        procedure, verdict, takeaway = (
            self.journal.find(kind, number) for kind in ("procedure", "verdict", "takeaway")
        )
        mended = [each for each in repairs if each["iteration"] == number]
        procedure = mended[-1] if mended else procedure
        found = Iteration(
            number,
            Hypothesis.model_validate(self.journal.find("hypothesis", number)),
            Procedure.model_validate(procedure) if procedure else None,
            Verdict.model_validate(verdict) if verdict else None,
            Takeaway.model_validate(takeaway) if takeaway else None,
            len(mended),
        )
        if verdict and takeaway:
            self._finished[number] = found
        return found

    @property
    def latest(self) -> Iteration | None:
        return next(reversed(self.iterations), None)

    @property
    def judged(self) -> list[tuple[Iteration, Verdict]]:
        return [(each, each.verdict) for each in self.iterations if each.verdict]

    @property
    def conclusion(self) -> Ending:
        """What the verdicts so far amount to. Only a test can end refuted."""
        verdicts = {verdict.verdict for _, verdict in self.judged}
        if "supported" in verdicts:
            return "supported"
        is_test = self.frame is not None and self.frame.mode == "test"
        return "refuted" if is_test and "refuted" in verdicts else "exhausted"

    @property
    def ending(self) -> Ending | None:
        found = self.journal.find("end")
        return found["status"] if found else None

    @property
    def pending(self) -> Pending | None:
        return pending_from(self._last.data) if self._last.kind == "pause" else None

    @property
    def error(self) -> Data | None:
        return self._last.data if self._last.kind == "stop" else None

    @property
    def wait(self) -> Data | None:
        return self._last.data if self._last.kind == "wait" else None

    @property
    def _last(self) -> Entry:
        entries = reversed(self.journal.entries)
        return next(entry for entry in entries if entry.kind not in ("settings", "resumed"))

    @property
    def has_concluded(self) -> bool:
        """The experiments are over, though the memory gate may still be waiting."""
        pending = self.pending
        return bool(self.ending) or (isinstance(pending, Gate) and pending.gate == "kg_write")
