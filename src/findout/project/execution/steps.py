"""`execute-phase` and `quick`."""

from collections.abc import Sequence

from findout.project.checks.checker import approve
from findout.project.checks.gather import gains, gather, require_sound
from findout.project.checks.model import Checks
from findout.project.execution import claim
from findout.project.execution.phase import Planned, documents
from findout.project.execution.quick import quick_plan, refuse_bad_task
from findout.project.execution.results import Executed, PlanResult
from findout.project.execution.waves import Waves
from findout.project.files.layout import Layout, phase_number
from findout.project.files.plan import Plan, read_plan
from findout.project.files.roadmap_writing import mark_phase
from findout.project.files.state import add_row, update_state
from findout.project.runs.run import Run
from findout.project.runs.steps import step
from findout.project.runs.trunk import Trunk
from findout.store.clock import today
from findout.store.text import count
from findout.store.workspace import Store


def _refuse_bad_phase(store: Store, phase: str, claimed: bool = False) -> None:
    Trunk.of(store)
    planned = Planned.of(store, phase)
    claim.require_free(store, planned.folder.number)
    planned.left(planned.states(), claimed=claimed)


@step("execute-phase", needs="edits", refuse=_refuse_bad_phase)
def execute_phase(run: Run, phase: str, claimed: bool = False) -> Executed:
    """`claimed`: also execute the plans that have a SUMMARY which findout never checked."""
    with claim.executing(run.store, phase_number(phase), run.id):
        return _execute(run, phase, claimed)


def _execute(run: Run, phase: str, claimed: bool) -> Executed:
    trunk, planned = Trunk.for_run(run), Planned.of(run.store, phase)
    folder, plans = planned.folder, planned.plans
    states = run.once("states", [plan.digest for plan in plans], planned.states)
    states = states | dict.fromkeys(planned.done_by_others(run.id), "done")
    results: dict[str, PlanResult] = {}
    if waves := planned.left(states, claimed=claimed):
        left = [plan for wave in waves for plan in wave]
        done = [gather(run.store, plan) for plan in plans if states[plan.id] == "done"]
        done.append(_gains(run))
        checks = {plan.id: gather(run.store, plan) for plan in left}
        about = [
            f"Phase {folder.number}: {count(len(left), 'plan')}, to merge into {trunk.branch}."
        ]
        checker = approve(run, [*checks.values(), *done], [*about, *_warnings(run, trunk)])
        milestone = planned.layout.milestone
        executing = Waves(run, trunk, checker, milestone, checks, done, folder.summary_path)
        results = {each.id: each for each in executing.execute(waves)}
    every = [results.get(plan.id) or _from_before(plan, states[plan.id]) for plan in plans]
    if any(each.status == "merged" for each in every):
        _note_progress(run, planned, every)
        subject = f"Record the execution of phase {folder.number}"
        trunk.commit_documents(run, documents(planned.layout, folder.path), subject)
    executed = Executed(phase=folder.number, branch=trunk.branch, plans=every)
    # Verification writes the reflection on a failure too. A conflict needs only another try.
    then = "execute-phase" if executed.causes == {"conflict"} else "verify-phase"
    if executed.causes and executed.causes <= {"no_change", "fence"}:  # nothing to reflect on
        then = "iterate"
    if not executed.causes and any(each.status == "merged" for each in every):
        then = "review" if run.config.code_review.enabled else "eval"
    ending = {"ok": not executed.causes, "next": run.store.command(then, folder.number)}
    return executed.model_copy(update=ending)


@step("quick", needs="edits", refuse=refuse_bad_task)
def quick(run: Run, task: str, checks: Sequence[str], may_change: Sequence[str]) -> Executed:
    """With no `checks`, the model proposes them, and the gate shows them."""
    trunk, layout = Trunk.for_run(run), Layout.of(run.store)
    path = quick_plan(run, trunk, task, checks, may_change)
    number = path.name.partition("-")[0]
    plan = read_plan(path, f"quick-{number}")
    own = {plan.id: require_sound(run.store, plan)}
    about = [f"Task: {plan.title}, to merge into {trunk.branch}.", *_warnings(run, trunk)]
    kept, summary = [_gains(run)], path.with_name(f"{number}-SUMMARY.md")
    checker = approve(run, [*own.values(), *kept], about)
    executing = Waves(run, trunk, checker, layout.milestone, own, kept, lambda _: summary)
    (result,) = executing.execute([[plan]])
    if result.commit:
        row = {"#": number, "Description": plan.title, **run.once("dated", None, _today)}
        row |= {"Commit": result.commit[:7], "Directory": f"quick/{path.parent.name}"}
        with run.store.lock("project"):
            add_row(layout, "Quick Tasks Completed", row)
        trunk.commit_documents(run, [path, summary, layout.state], f"Record quick task {number}")
    shown = result.branch and f"git diff {trunk.branch}...{result.branch}"
    then = f"git show {result.commit[:7]}" if result.commit else shown
    return Executed(ok=result.commit is not None, next=then, branch=trunk.branch, plans=[result])


def _gains(run: Run) -> Checks:
    """As they were when the step began, since its own plans become done while it runs."""
    return Checks.model_validate(run.once("gains", None, lambda: gains(run.store).to_json()))


def _today() -> dict[str, str]:
    return {"Date": today()}


def _warnings(run: Run, trunk: Trunk) -> list[str]:
    code = [name for name in trunk.uncommitted if ".planning/" not in name]
    names = ", ".join(code[:5]) + ", ..." * (len(code) > 5)
    said = [f"Your uncommitted changes ({names}) stay as they are, unseen by agent and checks."]
    for line in said * bool(code):
        run.tell(line)
    return said * bool(code)


def _from_before(plan: Plan, state: str) -> PlanResult:
    if state == "done":
        return PlanResult(id=plan.id, title=plan.title, status="done")
    why = "findout never checked its SUMMARY. verify-phase does; --claimed executes it again."
    return PlanResult(id=plan.id, title=plan.title, status="claimed", why=why)


def _note_progress(run: Run, planned: Planned, results: Sequence[PlanResult]) -> None:
    plans = {each.id: (each.title, each.status in ("merged", "done")) for each in results}
    done = sum(is_done for _, is_done in plans.values())
    layout, number = planned.layout, planned.folder.number
    with run.store.lock("project"):
        update_state(
            layout, phase=number, plan=f"{done} of {len(plans)}", status="Not yet verified"
        )
        if layout.roadmap.exists():
            mark_phase(layout, number, done=False, plans=plans)
