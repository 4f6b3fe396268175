"""A change search as it was asked for, checked in full before anything is written."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path

from pydantic import ValidationError

from findout.lab.commands import Command, uses_data
from findout.lab.contract import BUILT_IN_METRICS, Contract
from findout.lab.judge import require_decidable
from findout.research.change import paths
from findout.research.change.goal import is_about_speed
from findout.research.change.search import CONFIRMING_PAIRS, Patch, Search
from findout.research.plan import Plan
from findout.research.proposals import Frame
from findout.store import git
from findout.store.config import Config
from findout.store.errors import FindoutError
from findout.store.records import Authored, KeyProblem, describe
from findout.store.repository import Repository
from findout.store.text import read_text
from findout.store.workspace import Store

_LONGEST_GUIDE = 20_000
# Two copies of one program can differ steadily by a little, and that is no improvement.
_LEAST_MEASURED_GAIN = 0.01
_BESIDE_A_PLAN = ("check", "holdout", "screen")


@dataclass(frozen=True)
class ChangeRequest:
    """The flags of `findout research --edit`."""

    edit: str | Sequence[str] = ()
    eval: str | None = None
    metric: str | None = None
    minimize: bool = False
    maximize: bool = False
    check: str | None = None
    holdout: str | None = None
    screen: bool = False
    guide: str | os.PathLike[str] | None = None
    same: Sequence[str] = ()
    timeout: float | None = None

    @property
    def given(self) -> list[str]:
        values = ((each.name, getattr(self, each.name)) for each in fields(self))
        return [
            name for name, value in values if value is not False and value not in (None, (), [])
        ]

    @property
    def iterations_on_a_budget(self) -> int:
        """A budget is meant to be used. With screening, more patches cost no alpha."""
        return 100 if self.screen else 20


class _Commands(Authored):
    eval: Command
    check: Command | None
    holdout: Command | None


def search_for_agent(
    store: Store, asked: ChangeRequest, iterations: int, data: Path | None, goal: str = ""
) -> Search:
    for name in ("edit", "eval"):
        if not getattr(asked, name):
            raise _usage(f"A change search needs --{name}.")
    if is_assumed := not asked.metric:
        if asked.maximize or not is_about_speed(goal):
            raise FindoutError(
                "usage",
                "A change search needs --metric, unless its goal is plainly to take less time.",
                "Add --metric NAME, for a number that --eval prints, with --minimize or "
                f"--maximize. findout measures these itself: {', '.join(BUILT_IN_METRICS)}.",
            )
        asked = replace(asked, metric="wall_seconds")
    if (asked.metric or "").strip() in BUILT_IN_METRICS and not asked.maximize:
        asked = replace(asked, minimize=True)
    if asked.minimize == asked.maximize:
        raise _usage("A change search needs one of --minimize and --maximize.")
    here = Path.cwd()
    folder = here if here.is_relative_to(store.root) else store.root
    edit = [asked.edit] if isinstance(asked.edit, str) else asked.edit
    frame = Frame(mode="search", contract=_contract(asked), experiments=iterations)
    commands = _commands(asked.eval, asked.check, asked.holdout, data)
    try:
        found = _search(store, folder, edit, commands, frame, asked.screen, data)
    except KeyProblem as problem:
        raise FindoutError("usage", f"--{problem.location[0]}: {problem}.", "Correct it.") from None
    guide = None if asked.guide is None else read_text(store.locate(asked.guide))
    if len(guide or "") > _LONGEST_GUIDE:
        raise FindoutError(
            "too_large", f"The guide is over {_LONGEST_GUIDE:,} characters.", "Shorten it."
        )
    return found.model_copy(update={"guide": guide, "metric_assumed": is_assumed})


def search_for_plan(
    store: Store,
    asked: ChangeRequest,
    plan: Plan,
    folder: Path,
    patches: Sequence[Patch],
    data: Path | None,
) -> Search:
    """Raises KeyProblem for a fault of the plan's."""
    commands = _commands(plan.eval, asked.check or plan.check, asked.holdout or plan.holdout, data)
    screen = asked.screen or plan.screen
    found = _search(store, folder, plan.edit, commands, plan.frame, screen, data)
    return found.model_copy(update={"patches": tuple(patches)})


def require_suits(asked: ChangeRequest, plan: Plan) -> None:
    if unsuited := [name for name in asked.given if not plan.eval or name not in _BESIDE_A_PLAN]:
        raise FindoutError(
            "usage",
            f"--{unsuited[0]} cannot be used with this plan.",
            "A plan of patches has its own edit, eval and contract, and asks no agent.",
        )


def require_no_cluster(config: Config) -> None:
    if config.research_executor not in (None, "local"):
        raise FindoutError(
            "no_cluster",
            "A change search runs only on this machine, and research_executor names a cluster.",
            "To run it here: findout settings set research_executor local",
        )


def _usage(message: str) -> FindoutError:
    form = 'findout research "GOAL" --edit PATHS --eval "CMD" --metric NAME --minimize'
    return FindoutError("usage", message, f"The form is: {form}")


def _commands(run: str | None, check: str | None, holdout: str | None, data: object) -> _Commands:
    try:
        commands = _Commands.model_validate({"eval": run, "check": check, "holdout": holdout})
    except ValidationError as error:
        raise _usage(f"--{describe(error, _Commands)}.") from None
    if data is None and any(uses_data(command) for _, command in commands if command):
        raise _usage("A command uses {data}, and there is no --data.")
    return commands


def _contract(asked: ChangeRequest) -> Contract:
    terms = {
        "metric": asked.metric,
        "comparator": "<" if asked.minimize else ">",
        "target": 0,
        "same": asked.same,
        "timeout_seconds": asked.timeout,
    }
    if (asked.metric or "").strip() in BUILT_IN_METRICS:
        gain = -_LEAST_MEASURED_GAIN if asked.minimize else _LEAST_MEASURED_GAIN
        terms |= {"effect": "ratio", "target": 1 + gain}
    try:
        return Contract.model_validate(terms)
    except ValidationError as error:
        raise _usage(f"--{describe(error, Contract).replace('_seconds:', ':')}.") from None


def _shared(frame: Frame, *, screen: bool, holdout: bool) -> Frame:
    """Alpha is shared by every test that can give a verdict. Screening gives none."""
    contract = frame.contract
    if screen and "max_trials" not in contract.model_fields_set and not contract.range:
        contract = contract.model_copy(update={"max_trials": CONFIRMING_PAIRS})
    experiments = (1 if screen else frame.experiments) + holdout
    try:
        require_decidable(contract, "compare", experiments)
    except KeyProblem as problem:
        raise KeyProblem(str(problem), "contract", *problem.location) from None
    return Frame(mode=frame.mode, contract=contract, experiments=experiments, design="compare")


def _search(
    store: Store,
    folder: Path,
    edit: Sequence[str],
    commands: _Commands,
    frame: Frame,
    screen: bool,
    data: Path | None,
) -> Search:
    repository, base = _head_of(folder)
    layout = paths.Layout(repository.top, folder, repository.files(base))
    editable = layout.editable(edit)
    named = {name: layout.named_by(command, name) for name, command in commands if command}
    protected = {path for found in named.values() for path in found}
    if data and folder.is_relative_to(data):
        raise KeyProblem("cannot be the folder in which the commands run", "data")
    if data and data.is_relative_to(repository.top):
        protected.add(layout.from_top(data))
    # Naming a path exactly, or a path inside a folder, is the person's word that it may change.
    protected = {path for path in protected if not any(paths.within(e, [path]) for e in editable)}
    layout.require_something_editable(editable, protected)
    held_out = {*named.get("holdout", ())} - {*named["eval"], *named.get("check", ())}
    scripts = layout.run_by(commands.eval)
    home = Path(scripts[0]).parent.as_posix() if scripts else layout.from_top(folder)
    return Search(
        repository=store.portable(repository.top),
        base=base,
        folder=layout.from_top(folder),
        edit=editable,
        protected=tuple(sorted(protected)),
        hidden=tuple(sorted(filter(paths.is_material, held_out & protected))),
        self_scored=any(path in editable for path in scripts),
        scorer_exposed=paths.within(home, editable),
        **dict(commands),
        screen=screen,
        guide=None,
        frame=_shared(frame, screen=screen, holdout=bool(commands.holdout)),
        patches=(),
    )


def _head_of(folder: Path) -> tuple[Repository, str]:
    top = git.top_level(folder)
    advice = "A change search starts from a commit: run git init, and commit the code."
    if top is None:
        raise FindoutError("not_a_repository", f"{folder} is not in a git repository.", advice)
    try:
        return Repository(top), git.commit_of(top, "HEAD")
    except FindoutError:
        raise FindoutError("not_a_repository", f"{top} has no commit yet.", advice) from None
