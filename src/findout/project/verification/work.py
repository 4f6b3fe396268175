"""A phase's plans, and what the journals say was done about them."""

import os
import re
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
from findout.store import git
from findout.store.errors import FindoutError
from findout.store.journal import Journal
from findout.store.repository import Repository
from findout.store.workspace import OWN_NAMES, Store

# The status of a plan whose work was on the branch before findout checked it.
BY_HAND = "verified"
# How the status starts, of a plan that a person took as done.
ACCEPTED = "accepted by a person"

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
                f"Run `{self.store.command('plan-phase', number)}`, or write one by hand.",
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

    def is_claimed(self, plan: Plan) -> bool:
        """A file or a person says that it was done, and no check has ever shown it."""
        history = self.project.ledger.history("plan", plan.id)
        was_shown = any(each.ok and not each.status.startswith(ACCEPTED) for each in history)
        return self.state(plan) in ("claimed", "changed") and not was_shown

    def persons_word(self, plan: Plan) -> str | None:
        checked = self.project.ledger.latest("plan", plan.id, plan.digest)
        is_accepted = checked and checked.status.startswith(ACCEPTED)
        return f"{plan.id} was {checked.status}" if checked and is_accepted else None

    def missing_files(self, plan: Plan) -> list[str]:
        """Of its files_modified. One that the branch once held may have been deleted by it."""
        project, root = self.project, self.project.store.root
        inside = (n for n in plan.files_modified if not n.startswith(("/", "..", "~")))
        return [
            name
            for name in inside
            if not os.path.lexists(root / name)
            and not git.run(root, "rev-list", "-1", project.tip, "--", f":(glob){name}")
        ]

    def before_its_commits(self, plan: Plan) -> str | None:
        """findout and GRD name the plan in a subject, as `01-02: ...` or `feat(01-02): ...`."""
        project, summary = self.project, self.folder.summary_path(plan.id)
        # Ids start again in each milestone, so look no further back than a namesake's SUMMARY.
        namesakes = (f":(glob)**/{summary.name}", f":(exclude,literal){summary}")
        since = [f"^{each}" for each in _commits(project, "-1", project.tip, "--", *namesakes)]
        top, named = (
            project.trunk.repository.top,
            re.compile(rf"(?:\w+\()?{re.escape(plan.id)}\)?:"),
        )
        log = git.text(top, "rev-list", "--reverse", "--format=%P\t%s", project.tip, *since)
        for parents, _, subject in (line.partition("\t") for line in log.split("\n")):
            if parents and named.match(subject):
                return self._if_older(parents.split()[0])
        return None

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
            if each.kind == "plan" and each.ok and not each.status.startswith((BY_HAND, ACCEPTED))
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
    return OWN_NAMES.isdisjoint(path.split("/"))


def code_changes(repository: Repository, before: str, after: str) -> list[str]:
    return [each.path for each in repository.changes(before, after) if is_code(each.path)]


def _commits(project: Project, *arguments: str) -> list[str]:
    return git.run(project.trunk.repository.top, "rev-list", *arguments).decode().split()
