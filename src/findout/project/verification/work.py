"""A phase's plans, and what the journals say was done about them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from findout.project.checks.gather import gather
from findout.project.checks.model import Checks
from findout.project.checks.outcome import Outcome
from findout.project.files.done import Checked, Kind, Ledger, PlanState, phase_digest, record
from findout.project.files.layout import Layout, PhaseFolder, phase_number
from findout.project.files.plan import Plan, read_plans
from findout.project.files.roadmap import read_roadmap
from findout.project.runs import history
from findout.project.runs.run import Run
from findout.project.runs.trunk import Trunk
from findout.research.view import command_line
from findout.store import git
from findout.store.errors import FindoutError
from findout.store.journal import Journal
from findout.store.repository import Repository
from findout.store.workspace import Store

# The status of a plan whose work was on the branch before findout checked it.
BY_HAND = "verified"

_RECORDS = {".planning", ".research", "KNOWHOW.md"}
_ATTEMPTS = ("work_checked", "merge_checked", "checked_since")


class Project:
    """As it stands when this is made."""

    def __init__(self, store: Store, trunk: Trunk | None = None, tip: str | None = None) -> None:
        self.store, self.layout, self.trunk = store, Layout.of(store), trunk or Trunk.of(store)
        self.ledger, self.tip = Ledger.of(self.layout), tip or self.trunk.tip()
        self._journals: dict[str, Journal] = {}

    @classmethod
    def for_run(cls, run: Run) -> Self:
        trunk = Trunk.for_run(run)
        return cls(run.store, trunk, trunk.tip_for(run))

    def afresh(self) -> "Project":
        return Project(self.store, self.trunk, self.tip)

    def phase(self, phase: str) -> "PhaseWork":
        number = phase_number(phase)
        folder = self.layout.folders.get(number)
        if folder is None or not folder.plans:
            read_roadmap(self.layout).phase(number)
            raise FindoutError(
                "no_plans",
                f"Phase {number} has no plan, so there is nothing to check.",
                f"Run `{command_line(self.store, 'plan-phase', number)}`, or write one by hand.",
            )
        return PhaseWork(self, folder)

    @cached_property
    def phases(self) -> list["PhaseWork"]:
        return [PhaseWork(self, each) for each in self.layout.folders.values() if each.plans]

    def journal(self, run: str) -> Journal:
        if run not in self._journals:
            self._journals[run] = history.read(self.store, run).journal
        return self._journals[run]

    def outcomes(self, checked: Checked) -> list[Outcome]:
        """What the run that recorded a plan found of it, in order."""
        return [
            Outcome.model_validate(entry.data)
            for entry in self.journal(checked.run).entries
            if entry.kind in _ATTEMPTS and entry.data["subject"] == checked.subject
        ]

    def record(
        self, run: Run, kind: Kind, subject: str, digest: str, *, ok: bool, **said: str
    ) -> None:
        milestone = self.layout.milestone
        record(run.journal, Checked(kind, milestone, subject, digest, self.tip, ok, **said))

    def uncommitted_note(self) -> list[str]:
        names = list(filter(is_code, self.trunk.repository.uncommitted()))
        return [f"Not checked, since not committed: {', '.join(names[:10])}"] if names else []


@dataclass(frozen=True)
class PhaseWork:
    project: Project
    folder: PhaseFolder

    @property
    def number(self) -> str:
        return self.folder.number

    @cached_property
    def digest(self) -> str:
        return phase_digest(self.folder)

    @cached_property
    def plans(self) -> list[Plan]:
        return read_plans(self.folder)

    @cached_property
    def checks(self) -> dict[str, Checks]:
        return {plan.id: gather(self.project.store, plan) for plan in self.plans}

    @property
    def is_accepted(self) -> bool:
        """A person chose to live with its misses."""
        return self.project.ledger.passed("accepted", self.number, self.digest)

    def state(self, plan: Plan) -> PlanState:
        return self.project.ledger.plan_state(self.folder, plan.id, plan.digest)

    def attempt(self, plan: Plan) -> tuple[Checked, list[Outcome]] | None:
        """The last time that the plan, as it now reads, was tried."""
        checked = self.project.ledger.latest("plan", plan.id, plan.digest)
        return (checked, self.project.outcomes(checked)) if checked else None

    @cached_property
    def landed(self) -> list[Outcome]:
        """Oldest first. Each takes the main branch from its base to its commit."""
        ids = {plan.id for plan in self.plans}
        done = (
            e for e in self.project.ledger.entries if e.kind == "plan" and e.subject in ids and e.ok
        )
        last = (found[-1] for found in map(self.project.outcomes, done) if found)
        return [each for each in last if each.passed and each.base and self._is_there(each.base)]

    @cached_property
    def base(self) -> str | None:
        """The branch before the phase. For work done by hand, before its plans were committed."""
        if self.landed:
            return self.landed[0].base
        paths = [str(plan.path) for plan in self.plans]
        adding = _commits(self.project, "--reverse", self.project.tip, "--", *paths)[:1]
        if not adding:
            return None
        return self._if_older(_commits(self.project, "-2", "--first-parent", *adding)[-1])

    def base_of_unexecuted(self, plan: Plan) -> str | None:
        """After all that findout merged, so that other work cannot pass for this plan's."""
        project, repository = self.project, self.project.trunk.repository
        merged = [
            each.commit
            for each in project.ledger.entries
            if each.kind == "plan" and each.ok and each.status != BY_HAND
        ]
        tried = [each.base for each in (self.attempt(plan) or (None, []))[1]]
        latest = None
        for commit in filter(None, (self.base, *tried, *merged[-1:])):
            is_on_the_branch = self._is_there(commit) and repository.contains(project.tip, commit)
            if is_on_the_branch and (latest is None or repository.contains(commit, latest)):
                latest = commit
        return latest and self._if_older(latest)

    def _if_older(self, commit: str) -> str | None:
        changed = code_changes(self.project.trunk.repository, commit, self.project.tip)
        return commit if changed else None

    def _is_there(self, commit: str) -> bool:
        try:
            return bool(git.commit_of(self.project.trunk.repository.top, commit))
        except FindoutError:  # history was rewritten, or this is a shallow clone
            return False


def is_code(path: str) -> bool:
    """Anything but findout's own records."""
    return _RECORDS.isdisjoint(path.split("/"))


def code_changes(repository: Repository, before: str, after: str) -> list[str]:
    return [each.path for each in repository.changes(before, after) if is_code(each.path)]


def _commits(project: Project, *arguments: str) -> list[str]:
    return git.run(project.trunk.repository.top, "rev-list", *arguments).decode().split()
