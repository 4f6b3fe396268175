"""Done means checked: a journal records that findout ran the checks, for the files as they read.

Each journal is read and verified once. What it says is then cached, by its size and times.
"""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from findout.project.files.in_git import off_the_branch
from findout.project.files.layout import Layout, PhaseFolder
from findout.project.files.pages import read_whole
from findout.project.files.plan import digest_of
from findout.store import digests
from findout.store.errors import FindoutError
from findout.store.files import write_atomic
from findout.store.journal import Journal
from findout.store.workspace import Store

Kind = Literal["plan", "phase", "review", "eval", "accepted", "deferred", "integration", "product"]
PlanState = Literal["done", "claimed", "changed", "failed", "planned"]

_CACHE_FORMAT = 1


@dataclass(frozen=True)
class Checked:
    """`run` and `at` come from the journal."""

    kind: Kind
    milestone: str
    subject: str
    digest: str
    commit: str
    ok: bool
    status: str = ""
    verdict: str = ""
    run: str = ""
    at: str = ""


@dataclass(frozen=True)
class RunFacts:
    id: str
    last_kind: str


def record(journal: Journal, checked: Checked) -> None:
    data = {key: value for key, value in asdict(checked).items() if key not in ("run", "at")}
    journal.step("ledger", data, lambda: data)


def plan_digests(folder: PhaseFolder) -> dict[str, str]:
    return {name: digest_of(read_whole(path)) for name, path in folder.plans.items()}


def phase_digest(folder: PhaseFolder) -> str:
    return digests.of_value(plan_digests(folder))


def product_digest(layout: Layout) -> str:
    return digests.of_value({n: phase_digest(f) for n, f in layout.folders.items() if f.plans})


class Ledger:
    """What this milestone's runs have checked. A journal that is `damaged` counts for nothing."""

    def __init__(
        self,
        milestone: str,
        journals: dict[str, Any],
        damaged: list[str],
        store: Store | None = None,
    ) -> None:
        self.damaged, self._store = damaged, store
        self.runs = [RunFacts(run, facts["last_kind"]) for run, facts in journals.items()]
        entries = (Checked(**each) for facts in journals.values() for each in facts["checked"])
        self.entries = sorted((e for e in entries if e.milestone == milestone), key=lambda e: e.at)
        self._about: dict[tuple[str, str], list[Checked]] = {}
        for each in self.entries:
            self._about.setdefault((each.kind, each.subject), []).append(each)

    @classmethod
    def of(cls, layout: Layout) -> "Ledger":
        cache = layout.store.cache / "runs.json"
        known, journals, damaged = _cached(cache), {}, []
        runs = str(layout.runs)
        for run in sorted(os.listdir(runs)) if layout.runs.is_dir() else []:
            path = f"{runs}/{run}/journal.jsonl"
            try:
                status = os.stat(path)
                stamp = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
                fresh = known.get(run, {}).get("stamp") == stamp
                journals[run] = known[run] if fresh else _facts(Path(path), run) | {"stamp": stamp}
            except (FileNotFoundError, NotADirectoryError):
                continue
            except FindoutError as error:
                if error.code != "journal_damaged":
                    raise
                damaged.append(error.message)
        if journals != known:
            with suppress(OSError):  # a workspace that cannot be written is only slower
                if not (ignore := cache.with_name(".gitignore")).exists():
                    write_atomic(ignore, "*\n")
                write_atomic(cache, json.dumps({"format": _CACHE_FORMAT, "runs": journals}))
        return cls(layout.milestone, journals, damaged, layout.store)

    def is_off_branch(self, checked: Checked | None) -> bool:
        """Whether a plan passed at a commit that a reset, a rebase or a squash has taken away."""
        return bool(checked and checked.ok and checked.commit in self._off_branch)

    @cached_property
    def _off_branch(self) -> set[str]:
        commits = {e.commit for e in self.entries if e.kind == "plan" and e.ok and e.commit}
        return off_the_branch(self._store, commits) if self._store else set()

    def history(self, kind: Kind, subject: str) -> list[Checked]:
        """Oldest first, whatever the files read then."""
        return self._about.get((kind, subject), [])

    def latest(self, kind: Kind, subject: str, digest: str) -> Checked | None:
        return next((e for e in reversed(self.history(kind, subject)) if e.digest == digest), None)

    def passed(self, kind: Kind, subject: str, digest: str) -> bool:
        found = self.latest(kind, subject, digest)
        return bool(found and found.ok)

    def plan_state(self, folder: PhaseFolder, plan: str, digest: str = "") -> PlanState:
        history = self.history("plan", plan)
        if history:
            digest = digest or digest_of(read_whole(folder.plans[plan]))
            if not (found := self.latest("plan", plan, digest)):
                return "changed" if any(each.ok for each in history) else "planned"
            # Otherwise a SUMMARY that is still there suggests the same work under another hash.
            if not self.is_off_branch(found):
                return "done" if found.ok else "failed"
        return "claimed" if folder.summary_name(plan) in folder.names else "planned"


def _cached(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, KeyError, TypeError):
        stored = json.loads(path.read_bytes())
        if stored["format"] == _CACHE_FORMAT:
            return dict(stored["runs"])
    return {}


def _facts(path: Path, run: str) -> dict[str, Any]:
    entries = Journal(path).entries
    checked = [e.data | {"run": run, "at": e.at} for e in entries if e.kind == "ledger"]
    return {"last_kind": entries[-1].kind, "checked": checked}
