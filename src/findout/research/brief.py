"""What a thread was asked to do: checked in full before anything is written."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from findout.agents.choose import default_backend, require_agent_may_choose
from findout.agents.model_settings import ModelSettings
from findout.agents.watcher import Watcher
from findout.lab.commands import is_script, named_files, scripts_of
from findout.lab.grants import Grants
from findout.lab.judge import require_decidable
from findout.lab.place import choose_place
from findout.research.change import request as changes
from findout.research.change.patches import read_patch
from findout.research.change.search import Search
from findout.research.plan import MOST_ITERATIONS, Plan
from findout.research.proposals import Hypothesis
from findout.research.steering.checkpoint import Point, points_for, points_of_a_change_search
from findout.store import digests
from findout.store.budgets import Budget
from findout.store.config import Config, SandboxChoice
from findout.store.errors import FindoutError
from findout.store.records import KeyProblem, Problem, Record
from findout.store.toml import TomlFile
from findout.store.workspace import Store

DEFAULT_ITERATIONS = 5

_LONGEST_QUESTION = 4000

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Request:
    """`by_agent`: it came through a tool call, so it may not do what only a person may."""

    question: str | None = None
    plan: PathLike | None = None
    data: PathLike | None = None
    backend: str | None = None
    max_iterations: int | None = None
    gates: bool = True
    sandbox: SandboxChoice | None = None
    grants: Grants = field(default_factory=Grants)
    by_agent: bool = False
    budget: str | None = None
    change: changes.ChangeRequest = field(default_factory=changes.ChangeRequest)
    checkpoints: str | bool | None = None


class Settings(ModelSettings):
    """How a thread runs. Unlike the contract, a person may change these on resuming."""

    execute_gate: bool
    memory_gate: bool
    sandbox: SandboxChoice | None = None
    checkpoints: tuple[Point, ...] = ()
    unattended: bool = False


class Brief(Record):
    """Paths are relative to the workspace where they lie inside it. A `hypothesis` is the
    first one, of a thread that a synthesis seeded."""

    question: str
    max_iterations: int
    seed: int
    settings: Settings
    data: str | None = None
    grants: Grants
    plan: Plan | None = None
    plan_file: str | None = None
    plan_digest: str | None = None
    hypothesis: Hypothesis | None = None
    change: Search | None = None

    def data_in(self, store: Store) -> Path | None:
        return None if self.data is None else store.root / self.data


def make_brief(store: Store, request: Request, watcher: Watcher | None = None) -> Brief:
    config = store.config()
    _check_arguments(request, config)
    data = store.locate(request.data) if request.data is not None else None
    grants = request.grants.relative_to(Path.cwd())
    plan = file = None
    if request.plan is not None:
        file = TomlFile.read(store.locate(request.plan), "bad_plan")
        plan = file.parse(Plan)
        data = _check_plan(plan, file, data)
        grants |= plan.sandbox.relative_to(file.path.parent)
        grants |= Grants(read=_scripts_outside(plan, file.path.parent))
    elif not request.backend:
        edit, watcher = bool(request.change.given), watcher or Watcher()
        backend = default_backend(config, watcher, edit=edit, by_agent=request.by_agent)
        request = replace(request, backend=backend)
    settings = settings_for(store, request, has_grants=grants != Grants())
    iterations = _iterations(request, plan, settings)
    change = None
    if plan and file:
        change = _planned_search(store, request, plan, file, data)
    elif request.change.given:
        change = changes.search_for_agent(
            store, request.change, iterations, data, request.question or ""
        )
    if change:
        changes.require_no_cluster(config)
        points = points_of_a_change_search(config.research_gates.interactive, request.checkpoints)
        # Its gate covers the budget, so whoever proposed that, it becomes the person's.
        if request.budget is not None and settings.execute_gate:
            settings = settings.with_budget(request.budget, by_agent=False)
        is_agents = settings.budget_by_agent and not settings.execute_gate
        settings = settings.model_copy(update={"checkpoints": points, "budget_by_agent": is_agents})
    if plan is None:
        settings.open_backend(store, edit=change is not None)
    if plan is None or plan.design != "table":
        choose_place(config, request.sandbox, grants)
    return Brief(
        question=plan.question if plan else (request.question or "").strip(),
        max_iterations=iterations,
        seed=secrets.randbits(31),
        settings=settings,
        data=data and store.portable(data),
        grants=grants.with_paths(lambda path: store.portable(Path(path))),
        plan=plan,
        plan_file=file and store.portable(file.path),
        plan_digest=file and digests.of_value(file.text),
        change=change,
    )


def _iterations(request: Request, plan: Plan | None, settings: Settings) -> int:
    if plan:
        return min(len(plan.hypothesis), request.max_iterations or MOST_ITERATIONS)
    if request.change.given and settings.budget != Budget():
        return request.max_iterations or request.change.iterations_on_a_budget
    return request.max_iterations or DEFAULT_ITERATIONS


def _planned_search(
    store: Store, request: Request, plan: Plan, file: TomlFile, data: Path | None
) -> Search | None:
    changes.require_suits(request.change, plan)
    if not plan.eval:
        return None
    patches = []
    for at, planned in enumerate(plan.hypothesis):
        with _blaming(file, "hypothesis", at, "patch"):
            patches.append(read_patch(file.path.parent, planned.patch or ""))
    try:
        return changes.search_for_plan(store, request.change, plan, file.path.parent, patches, data)
    except KeyProblem as problem:
        raise file.error(Problem(problem.location, str(problem))) from None


def settings_for(store: Store, request: Request, *, has_grants: bool = False) -> Settings:
    config = store.config()
    # An agent can write a plan, so the grants in its plan always go before a person.
    must_ask = request.by_agent and has_grants
    default = config.scheduler.default_for(edit=bool(request.change.given))
    settings = Settings(
        execute_gate=must_ask or (request.gates and config.research_gates.before_running),
        memory_gate=request.gates and config.research_gates.kg_write,
        sandbox=request.sandbox,
        checkpoints=points_for(config.research_gates.interactive, request.checkpoints),
        unattended=not request.gates,
        backend=None if request.plan else request.backend or config.research_backend,
        backend_folder=store.portable(Path.cwd()),
        budget_by_agent=request.by_agent,
        default_budget=Budget() if request.plan else default,
    )
    if request.budget is None:
        return settings
    return settings.with_budget(request.budget, by_agent=request.by_agent)


def _usage(message: str, next: str) -> FindoutError:
    return FindoutError("usage", message, next)


def _check_arguments(request: Request, config: Config) -> None:
    question = (request.question or "").strip()
    if bool(question) == (request.plan is not None):
        raise _usage(
            "Give either a question or a plan."
            if question
            else "There is no question and no plan.",
            "Give a question in quotes, or the path of a plan (--plan at the command line).",
        )
    if question.endswith(".toml") and (" " not in question or os.path.isfile(question)):
        raise _usage(
            f"{question!r} looks like a plan, and would be taken as a question for a model.",
            "Give it as the plan (--plan at the command line). If it is a question, end it with "
            "a question mark.",
        )
    if len(question) > _LONGEST_QUESTION:
        raise _usage(
            f"The question is over {_LONGEST_QUESTION:,} characters.", "Pass long material as data."
        )
    if request.max_iterations is not None and not 1 <= request.max_iterations <= MOST_ITERATIONS:
        raise _usage(f"max-iterations must be from 1 to {MOST_ITERATIONS}.", "Correct it.")
    if request.by_agent:
        require_agent_may_choose(request.backend, config)


@contextmanager
def _blaming(file: TomlFile, *location: str | int) -> Iterator[None]:
    try:
        yield
    except KeyProblem as problem:
        raise file.error(Problem((*location, *problem.location), str(problem))) from None
    except FindoutError as error:
        raise file.error(Problem(location, error.message), next=error.next) from None


def _check_plan(plan: Plan, file: TomlFile, data: Path | None) -> Path | None:
    """Returns the data: the one given beside the plan, else the plan's own."""
    folder = file.path.parent
    with _blaming(file, "contract"):
        if not plan.eval:  # a change search shares its alpha in its own way
            require_decidable(plan.contract, plan.design, len(plan.hypothesis))
    with _blaming(file, "data"):
        if data is None and plan.data:
            data = (folder / os.path.expanduser(plan.data)).resolve()
            if not os.path.exists(data):
                raise KeyProblem(
                    f"{plan.data} does not exist (it is relative to the plan's folder)"
                )
        if data is None and plan.needs_data:
            raise KeyProblem("is missing, and the hypotheses need it")
    with _blaming(file, "sandbox", "read"):
        for path in plan.sandbox.relative_to(folder).read:
            if not os.path.exists(path):
                raise KeyProblem(f"{path} does not exist")
    for at, planned in enumerate(plan.hypothesis):
        for key, command in (("run", planned.run), ("baseline", planned.baseline)):
            with _blaming(file, "hypothesis", at, key):
                for script in scripts_of(command) if command and not plan.commands() else ():
                    if not os.path.exists(folder / script) and not shutil.which(script):
                        raise KeyProblem(f"{script} is not in the plan's folder")
        if planned.table and data:
            from findout.lab.table.sample import require_judgeable

            with _blaming(file, "hypothesis", at, "table"):
                require_judgeable(data, planned.table, plan.contract)
    return data


def _scripts_outside(plan: Plan, folder: Path) -> tuple[str, ...]:
    """Naming a script, as in `python ../bench.py`, grants reading it. The gate shows that."""
    commands = [*plan.programs, *plan.commands().values()]
    paths = (Path(os.path.normpath(path)) for c in commands for path in named_files(c, folder))
    return tuple(str(p) for p in paths if is_script(p) and not p.is_relative_to(folder))
