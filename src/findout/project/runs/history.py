"""Where runs live, and what a run's journal says."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from findout.agents.model_settings import ModelSettings
from findout.research.pending import Pending, pending_from
from findout.store import digests
from findout.store.config import SandboxChoice
from findout.store.errors import FindoutError
from findout.store.journal import Data, Entry, Journal
from findout.store.records import did_you_mean
from findout.store.text import slug
from findout.store.workspace import Store

_ID = re.compile(r"[a-z0-9][a-z0-9-]{0,60}-[0-9a-f]{10}")
_SETTLED_BY = {"gate": "gate", "ask": "answer", "task": "task", "checkpoint": "checkpoint"}


class Settings(ModelSettings):
    """A person may change these on resuming. `unattended`: questions are not waited for."""

    execute_gate: bool = True
    memory_gate: bool = True
    sandbox: SandboxChoice | None = None
    unattended: bool = False


@dataclass(frozen=True)
class History:
    store: Store
    id: str
    journal: Journal

    @property
    def start(self) -> Data:
        return self.journal.entries[0].data

    @property
    def settings(self) -> Settings:
        return Settings.model_validate([self.start["settings"], *self.journal.all("settings")][-1])

    @property
    def ending(self) -> Data | None:
        return self.journal.find("end")

    @property
    def error(self) -> Data | None:
        return next((entry.data for entry in self._sitting if entry.kind == "stop"), None)

    @property
    def waiting(self) -> list[Pending]:
        paused = (entry.data for entry in self._sitting if entry.kind == "pause")
        return [
            pending_from(each)
            for each in {each["id"]: each for each in paused}.values()
            if not (self.ending or self.error or self.is_settled(each["kind"], each["id"]))
        ]

    @property
    def pending(self) -> Pending | None:
        return next(iter(self.waiting), None)

    def is_settled(self, kind: str, pending_id: str) -> bool:
        return self.journal.find(_SETTLED_BY[kind], pending_id) is not None

    def last_word(self, ask_id: str) -> Entry | None:
        """The host's latest answer to an ask, or the reason that it was refused."""
        said = (e for e in reversed(self.journal.entries) if e.kind in ("offered", "refused"))
        return next((entry for entry in said if entry.data["ask"] == ask_id), None)

    @property
    def _sitting(self) -> list[Entry]:
        """The entries since the step's function last ran from the top."""
        entries = list(self.journal.entries)
        starts = (at for at, entry in enumerate(entries) if entry.kind == "resumed")
        return entries[max(starts, default=0) :]


def is_run(store: Store, run_id: str) -> bool:
    return bool(_ID.fullmatch(run_id)) and _journal_of(store, run_id).exists()


def run_ids(store: Store, start: str = "") -> list[str]:
    names = (path.parent.name for path in store.planning.glob(f"runs/{start}*/journal.jsonl"))
    return sorted(filter(_ID.fullmatch, names))


def resolve_id(store: Store, given: str) -> str:
    """A whole id, or the start of just one."""
    if is_run(store, given):
        return given
    known = run_ids(store)
    matches = [name for name in known if given and name.startswith(given)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        said = f"{given!r} starts {', '.join(matches[:5])}."
        raise FindoutError("ambiguous_run", said, "Give the whole id.")
    raise FindoutError(
        "no_such_run",
        f"There is no run {given[:80]!r} in {store.root}{did_you_mean(given[:80], known)}.",
        "`findout run status` lists the runs; -C DIR names another workspace.",
    )


def read(store: Store, run_id: str) -> History:
    return History(store, run_id, Journal(_journal_of(store, run_id)))


def lock_name(run_id: str) -> str:
    return f"run-{run_id}"


def is_running(store: Store, run_id: str) -> bool:
    return store.is_locked(lock_name(run_id))


@contextmanager
def held(store: Store, run_id: str, wait_seconds: float = 0.5) -> Iterator[History]:
    """The run, for the one process that may write to it. The wait outlasts one that only looks."""
    busy = FindoutError(
        "already_running",
        f"The run {run_id} is already running in another process.",
        f"Follow it with `findout run status {run_id}`.",
    )
    with store.lock(lock_name(run_id), wait_seconds=wait_seconds, busy=busy):
        yield read(store, run_id)


def unfinished(store: Store, step: str, arguments: Data) -> str | None:
    alike = run_ids(store, _stem(step, arguments))
    return next((name for name in alike if not read(store, name).ending), None)


@contextmanager
def created(store: Store, step: str, arguments: Data, settings: Settings) -> Iterator[str]:
    """A new run's id. It reads as running until the block ends, by when it should be held."""
    run_id = _stem(step, arguments) + secrets.token_hex(2)
    while is_run(store, run_id):
        run_id = _stem(step, arguments) + secrets.token_hex(2)
    start = {"run": "project", "id": run_id, "step": step, "arguments": arguments}
    with store.promise(lock_name(run_id)):
        Journal.create(_journal_of(store, run_id), start | {"settings": settings.to_json()})
        yield run_id


def _stem(step: str, arguments: Data) -> str:
    """The same for the same command, which is how an unfinished run is found."""
    first = next((value for value in arguments.values() if isinstance(value, str)), "")
    words = slug(slug(f"{step} {first}")[:32])
    return f"{words}-{digests.of_value([step, arguments])[:6]}"


def _journal_of(store: Store, run_id: str) -> Path:
    return store.planning / "runs" / run_id / "journal.jsonl"
