"""Where a project stands, and the next command."""

from dataclasses import dataclass
from functools import cached_property

from findout.project.files import deferred
from findout.project.files.charter import read_project
from findout.project.files.done import Ledger, product_digest
from findout.project.files.in_git import left_to_commit
from findout.project.files.layout import Layout
from findout.project.files.plan import read_plans, require_executable, waves
from findout.project.files.roadmap import Roadmap, read_roadmap
from findout.project.files.state import read_state
from findout.project.monitoring import advice
from findout.project.monitoring.advice import Advice
from findout.project.monitoring.standing import Standing, percent, standings
from findout.store.errors import FindoutError
from findout.store.records import Record
from findout.store.workspace import Store


class Problem(Record):
    message: str
    next: str

    @classmethod
    def of(cls, error: FindoutError) -> "Problem":
        return cls(message=error.message, next=error.next)


class OpenCheck(Record):
    id: str
    phase: str
    description: str
    command: str


class Waiting(Record):
    """A run that has not ended."""

    id: str
    status: str
    next: str


class Progress(Record):
    """`percent` counts what findout checked, and `claimed_percent` also what summaries say."""

    project: str
    milestone: str
    stage: str
    done: bool
    percent: int
    claimed_percent: int
    current_phase: str | None
    total_plans: int
    total_summaries: int
    phases: list[Standing]
    deferred: list[OpenCheck]
    runs: list[Waiting]
    blockers: tuple[str, ...]
    problems: list[Problem]
    warnings: list[str]
    why: str
    next: str | None
    optional: list[str]


@dataclass(frozen=True)
class Situation:
    """A project's files, each read when it is first wanted."""

    layout: Layout

    @classmethod
    def of(cls, store: Store) -> "Situation":
        return cls(Layout.of(store))

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger.of(self.layout)

    @cached_property
    def roadmap(self) -> Roadmap:
        path = self.layout.roadmap
        return read_roadmap(self.layout) if path.exists() else Roadmap(path, ())

    @cached_property
    def phases(self) -> list[Standing]:
        return standings(self.layout, self.roadmap, self.ledger)

    @property
    def current(self) -> Standing | None:
        return next((each for each in self.phases if not each.settled), None)

    def open_checks(self) -> tuple[list[deferred.Deferred], list[Problem]]:
        """And the files that may hold more, but cannot be read."""
        declared, problems = [], []
        for folder in self.layout.folders.values():
            try:
                declared += deferred.of_phase(folder)
            except FindoutError as error:
                problems.append(Problem.of(error))
        found = deferred.with_those_of_state(self.layout, self.ledger, declared)
        return [each for each in found if each.open], problems

    def require_sound_plans(self, phase: Standing) -> None:
        plans = read_plans(self.layout.folder(phase.number))
        waves(plans, [name for each in self.phases for name in each.plans])
        for plan in plans:
            if phase.plans[plan.id] in ("planned", "changed"):
                require_executable(plan)


def progress(store: Store) -> Progress:
    return progress_in(Situation.of(store))


def progress_in(project: Situation) -> Progress:
    layout, phases, current = project.layout, project.phases, project.current
    store = layout.store
    still_open, problems = project.open_checks()
    if current:
        try:
            project.require_sound_plans(current)
        except FindoutError as error:
            problems += [] if Problem.of(error) in problems else [Problem.of(error)]
        said = advice.for_phase(current, reviews=store.config().code_review.enabled)
    elif phases:
        said = advice.after_the_phases(layout, project.ledger, product_digest(layout), still_open)
    else:
        said = advice.before_the_roadmap(layout)
    if problems:
        stage = "integration" if said.stage == "done" else said.stage
        said = Advice(stage, ("progress", "health"), "Mend the files above, and check them.")
    runs = _waiting(store, project.ledger)
    why, next_command = said.why, store.command(*said.words) if said.words else None
    optional = [store.command(*words) for words in said.optional]
    if first := next((each for each in runs if each.status in ("paused", "running")), None):
        optional = [next_command] if next_command and first.status == "paused" else []
        why, next_command = f"The run {first.id} is {first.status}.", first.next
    most = 100 if said.stage == "done" else 99
    return Progress(
        project=read_project(layout).name if layout.project.exists() else store.root.name,
        milestone=layout.milestone,
        stage=said.stage,
        done=said.stage == "done",
        percent=min(most, percent(phases, "done")),
        claimed_percent=min(most, percent(phases, "done", "claimed")),
        current_phase=current.number if current else None,
        total_plans=sum(len(each.plans) for each in phases),
        total_summaries=sum(len(each.documents("SUMMARY")) for each in layout.folders.values()),
        phases=phases,
        deferred=[
            OpenCheck(id=each.id, phase=each.phase, description=each.description, command=each.run)
            for each in still_open
        ],
        runs=runs,
        blockers=read_state(layout).blockers,
        problems=problems,
        warnings=_warnings(project),
        why=why,
        next=next_command,
        optional=optional,
    )


def _warnings(project: Situation) -> list[str]:
    ticked = {each.number for each in project.roadmap.phases if each.ticked}
    return [
        *project.roadmap.warnings,
        *(f"{said} What it recorded does not count." for said in project.ledger.damaged),
        *(
            f"The roadmap ticks phase {each.number}, which findout has not verified."
            for each in project.phases
            if each.number in ticked and not each.settled and each.state != "claimed"
        ),
        *(said for each in project.phases for said in _off_the_branch(project, each)),
        *(left_to_commit(project.layout.store) if project.ledger.entries else ()),
    ]


def _off_the_branch(project: Situation, phase: Standing) -> list[str]:
    store, found = project.layout.store, []
    for name, state in phase.plans.items():
        history = project.ledger.history("plan", name)
        if (
            state in ("claimed", "planned")
            and history
            and project.ledger.is_off_branch(history[-1])
        ):
            again = ("execute-phase", phase.number, *["--claimed"] * (state == "claimed"))
            found.append(
                f"Plan {name} was checked at {history[-1].commit[:12]}, which is not in this "
                "branch's history. After a rebase, a squash or a shallow clone, "
                f"`{store.command('verify-phase', phase.number)}` checks it again. "
                f"If the work is gone, `{store.command(*again)}` does it again."
            )
    return found


def _waiting(store: Store, ledger: Ledger) -> list[Waiting]:
    unfinished = {each.id for each in ledger.runs if each.last_kind != "end"}
    if not unfinished:
        return []
    from findout.project.runs import history, view  # slow to import, and most often not needed

    found = []
    for name in sorted(unfinished.intersection(history.run_ids(store))):
        run = view.view(history.read(store, name), running=history.is_running(store, name))
        if run.error or run.status in ("paused", "running"):
            # An ask or a gate has to be read before it is answered, and `run status` shows it.
            step = run.next if run.error and run.next else store.command("run", "status", name)
            found.append(Waiting(id=name, status="stopped" if run.error else run.status, next=step))
    return found
