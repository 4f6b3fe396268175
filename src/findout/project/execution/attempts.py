"""An agent's work on one plan: a commit for each task, the checks, and a few more tries."""

from collections.abc import Callable
from functools import partial

from findout.agents.calls import Edit
from findout.agents.prompting import Prompts
from findout.project.checks.checker import Checker
from findout.project.checks.model import Checks
from findout.project.checks.outcome import Outcome
from findout.project.files.plan import Plan
from findout.project.files.tasks import Task
from findout.project.runs.run import Run
from findout.project.runs.trunk import Trunk, message_for
from findout.store.records import Record
from findout.store.text import shorten

ROLE = "execute"
# Each task is a sitting of the agent's. Past this many, it gets the plan in one.
_MOST_TASKS_APART = 8

render = Prompts("findout.project.execution").render


class Attempt(Record):
    """The last try. `said` is the agent's own account, which proves nothing."""

    outcome: Outcome
    tries: int
    said: list[str]


def commit_edit(
    run: Run,
    trunk: Trunk,
    role: str,
    number: int | str,
    parent: str,
    prompt: Callable[[], str],
    subject: str,
    *,
    plan: str = "",
    onto: str | None = None,
) -> tuple[str, Edit]:
    """The agent edits `parent`. The commit goes on `onto` if given, and is that if it is empty."""
    edit, onto = run.edit(role, number, trunk.repository, parent, prompt), onto or parent

    def commit() -> dict[str, str]:
        if not trunk.repository.changes(onto, edit.after):
            return {"commit": onto}
        message = message_for(run, subject, shorten(edit.summary, 1500), plan)
        return {"commit": trunk.commit(run, edit.after, onto, message)}

    return run.once("committed", [role, number], commit)["commit"], edit


def attempt(
    run: Run, trunk: Trunk, checker: Checker, plan: Plan, checks: Checks, base: str
) -> Attempt:
    def work(name: str, parent: str, title: str, onto: str, **shown: object) -> tuple[str, Edit]:
        context = {"task": None, "failed": None, "kept": False} | shown
        folder = run.store.root.relative_to(trunk.repository.top).as_posix()
        prompt = partial(render, ROLE, plan=plan, checks=checks, folder=folder, **context)
        subject = f"{plan.id}: {title}"
        return commit_edit(run, trunk, ROLE, name, parent, prompt, subject, plan=plan.id, onto=onto)

    commit, said = base, []
    for number, task in enumerate(_tasks_apart(plan) or [None], 1):
        title = task.name if task and task.name else plan.title
        run.tell(f"{plan.id}: {title}")
        commit, edit = work(f"task-{number}", commit, title, commit, task=task, number=number)
        said.append(edit.summary)
    outcome, tries = checker.check_work(checks, commit, base), 1
    # A measured prediction is judged once: trying until it holds would spend its error rate.
    while outcome.cause not in (None, "refuted") and tries <= run.config.execution_retries:
        tries += 1
        run.tell(f"{plan.id}: try {tries}, after this: {outcome.why}")
        start = base if outcome.cause == "fence" else commit
        if start != commit:
            run.tell(f"{plan.id}: starts afresh. Refused: git diff {base[:12]} {commit[:12]}")
        # One commit for the whole plan, so that no refused edit stays in its history.
        commit, edit = work(
            f"try-{tries}", start, plan.title, base, failed=outcome, kept=start != base
        )
        said = [*(said if start != base else []), edit.summary]
        outcome = checker.check_work(checks, commit, base)
    return Attempt(outcome=outcome, tries=tries, said=said)


def agents_tasks(plan: Plan) -> list[Task]:
    return [task for task in plan.tasks if not task.type.startswith("checkpoint")]


def _tasks_apart(plan: Plan) -> list[Task | None]:
    tasks = agents_tasks(plan)
    return [*tasks] if 1 < len(tasks) <= _MOST_TASKS_APART else []
