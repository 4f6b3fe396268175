"""Trying a plan: each command runs once, and nothing is recorded."""

from typing import Any

from findout.lab.contract import Contract
from findout.lab.judge import rule_for
from findout.lab.output import Run
from findout.lab.session import Session
from findout.lab.table.sample import read_sample
from findout.lab.trials import different_work, seed_for
from findout.research import gates
from findout.research.attendant import Attendant
from findout.research.brief import Brief, Request, make_brief
from findout.research.change.arms import Arms, rig_for
from findout.research.change.duration import runs_in_all
from findout.research.change.fence import problems_on_the_original
from findout.research.change.gate import search_gate
from findout.research.change.judging import try_commands
from findout.research.change.search import Search
from findout.research.experiments import describe, make_rig
from findout.research.pending import Gate
from findout.research.plan import Plan
from findout.store.errors import FindoutError
from findout.store.records import Record
from findout.store.scratch import scratch_folder
from findout.store.workspace import Store

# The input control runs each arm at most this many more times.
_CONTROL_RUNS = 3


class TriedCommand(Run):
    command: str


class DryRun(Record):
    """`seconds` is the least and the most that the thread's trials may take."""

    dry_run: bool = True
    ok: bool
    question: str
    contract: Contract
    design: str
    runs: list[TriedCommand] = []
    tables: list[dict[str, Any]] = []
    problems: list[str] = []
    seconds: tuple[float, float] | None = None
    pending: Gate | None = None
    next: str | None = None


def dry_run(store: Store, request: Request, attendant: Attendant) -> DryRun:
    if request.plan is None:
        raise FindoutError("usage", "A dry run needs a plan.", "Add --plan plan.toml.")
    brief = make_brief(store, request)
    plan, data = brief.plan, brief.data_in(store)
    assert plan
    result = DryRun(ok=True, question=plan.question, contract=plan.contract, design=plan.design)
    if plan.design == "table":
        from findout.lab.table.analysis import account

        assert data
        specs = [planned.table for planned in plan.hypothesis if planned.table]
        tables = [account(read_sample(data, spec), spec, plan.contract) for spec in specs]
        return result.model_copy(update={"tables": tables})
    if brief.change:
        return _try_search(store, brief, brief.change, result, attendant)

    rig = make_rig(store, brief, brief.settings)
    code = rig.code(plan.programs)
    statements = [planned.statement for planned in plan.hypothesis]
    about = describe(store, plan.frame, plan.hypothesis[0].procedure, statements)
    gate = gates.execute_gate(
        store,
        rig,
        plan.programs,
        code,
        in_full=gates.worth_showing(rig, plan.programs, code),
        about=about,
    )
    if brief.settings.execute_gate and not attendant.decide(gate):
        return _unapproved(result, gate)
    with (
        scratch_folder() as scratch,
        Session(rig, plan.contract, code, plan.programs, scratch / "work") as session,
    ):
        runs = {
            command: session.run(command, seed_for(brief.seed, 0, 0)) for command in plan.programs
        }
    problems = _problems(plan, runs)
    if session.teardown_failure:
        problems.append(f"teardown: {session.teardown_failure.why}")
    return result.model_copy(
        update={
            "ok": not problems,
            "runs": [TriedCommand(command=command, **dict(run)) for command, run in runs.items()],
            "problems": problems,
            "seconds": None if problems else _duration(brief, plan, runs),
        }
    )


def _unapproved(result: DryRun, gate: Gate) -> DryRun:
    advice = "A dry run records nothing to resume. Run it at a terminal, or add --no-gates."
    return result.model_copy(update={"ok": False, "pending": gate, "next": advice})


def _try_search(
    store: Store, brief: Brief, search: Search, result: DryRun, attendant: Attendant
) -> DryRun:
    """The commands run on the original. The patches are applied to it, and not run."""
    rig, repository = rig_for(store, brief, brief.settings, search), search.repository_in(store)
    gate = search_gate(store, brief, brief.settings, search, rig)
    if brief.settings.execute_gate and not attendant.decide(gate):
        return _unapproved(result, gate)
    with scratch_folder() as scratch:
        arms = Arms(search, repository, rig, scratch / "work")
        runs, problems = try_commands(arms, brief.seed)
    for line in problems_on_the_original(search, repository):
        attendant.note(line)
    run_seconds = runs["eval"].wall_seconds
    seconds = tuple(round(n * run_seconds, 2) for n in runs_in_all(search, brief.max_iterations))
    tried = [
        TriedCommand(command=search.commands[name], **dict(run))
        for name, run in runs.items()
        if name != "check"
    ]
    return result.model_copy(
        update={
            "ok": not problems,
            "runs": tried,
            "problems": problems,
            "seconds": None if problems else seconds,
        }
    )


def _problems(plan: Plan, runs: dict[str, Run]) -> list[str]:
    found = [f"{command}: {run.failure.why}" for command, run in runs.items() if run.failure]
    for planned in plan.hypothesis:
        if planned.run and planned.baseline:
            candidate, baseline = runs[planned.run], runs[planned.baseline]
            if not (candidate.failure or baseline.failure) and (
                difference := different_work(
                    {"candidate": candidate, "baseline": baseline}, plan.contract
                )
            ):
                found.append(f"{planned.run}: {difference}")
    return found


def _duration(brief: Brief, plan: Plan, runs: dict[str, Run]) -> tuple[float, float]:
    contract = plan.contract
    rule = rule_for(contract.on_values_of(plan.design), len(plan.hypothesis))
    fewest, most = rule.most_trials if contract.assume else rule.fewest_trials(), rule.most_trials
    if any(run.items is not None for run in runs.values()):
        fewest = most = contract.item_seeds
    if brief.data and contract.input_control:
        most += _CONTROL_RUNS
    trial_seconds = [
        sum(runs[command].wall_seconds for command in (planned.run, planned.baseline) if command)
        for planned in plan.hypothesis[: brief.max_iterations]
    ]
    certain = trial_seconds if plan.frame.mode == "all" else trial_seconds[:1]
    return round(fewest * sum(certain), 2), round(most * sum(trial_seconds), 2)
