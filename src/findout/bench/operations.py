"""Running tasks in throwaway workspaces, and grading them in code."""

import csv
import io
import random
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from statistics import fmean
from typing import Literal

from findout.agents.choose import HOST, configured_backend
from findout.agents.pending import Ask
from findout.agents.watcher import Watcher
from findout.bench import agents
from findout.bench.tasks import NOISE, TASKS, Task
from findout.bench.worlds import World
from findout.lab.sandbox import choose_sandbox
from findout.lab.verdict import Outcome
from findout.library.operations import Library
from findout.research import operations, threads
from findout.research.attendant import Attendant
from findout.research.brief import Request, make_brief
from findout.research.view import Thread, view
from findout.store.config import SandboxChoice, unchecked_config
from findout.store.errors import FindoutError
from findout.store.files import json_text, write_atomic
from findout.store.records import Record, did_you_mean
from findout.store.scratch import scratch_folder
from findout.store.workspace import Store

Agent = Literal["reference", "hurried", "model"]

_ITERATIONS = len(agents.HABITS)
# So that a score can be repeated.
_THREAD_SEED = 0
_KEPT_KEYS = ("research_backend", "research_sandbox", "research_spawn")
_DRIVE = operations.attended_by(Attendant())


class Listed(Record):
    id: str
    question: str
    expected_verdict: Outcome


class TaskList(Record):
    total: int
    tasks: list[Listed]


class Graded(Record):
    """`actual` is the last verdict, and `cause` says why if that is inconclusive.

    `metric_distance` is from its estimate to the task's target, and `within_tolerance` is whether
    its interval reaches that target. Neither bears on `passed`.
    """

    id: str
    passed: bool
    expected: Outcome
    actual: Outcome | None
    cause: str | None
    goal: str
    contract: str | None
    contract_matches: bool
    iterations: int
    status: str
    error: str | None = None
    workdir: str | None = None
    metric_distance: float | None = None
    within_tolerance: bool | None = None
    notes_read: int = 0
    notes_failed: int = 0


class Score(Record):
    agent: Agent
    backend: str | None
    sandbox: str
    total: int
    passed: int
    failed: int
    wrong_supported: int
    verdict_accuracy: float
    mean_iterations: float
    tasks: list[Graded]


def list_tasks() -> TaskList:
    listed = [Listed(id=t.id, question=t.question, expected_verdict=t.expected) for t in TASKS]
    return TaskList(total=len(listed), tasks=listed)


def run(
    store: Store,
    names: Sequence[str] = (),
    *,
    agent: Agent | None = None,
    backend: str | None = None,
    keep_workdir: bool = False,
    require_docker: bool = False,
    watcher: Watcher | None = None,
) -> Score:
    """With no `agent`: a model if one is named or configured, and else the reference plans."""
    chosen, config = _chosen(names), store.config()
    if backend and agent not in (None, "model"):
        raise FindoutError("usage", f"The {agent} agent asks no model.", "Leave out --backend.")
    backend = backend or configured_backend(config) if agent in (None, "model") else None
    agent = agent or ("model" if backend else "reference")
    choice: SandboxChoice = "docker" if require_docker else config.research_sandbox
    sandbox = str(choose_sandbox(choice, config))
    if agent == "model":
        _require_a_fair_test(backend, sandbox)
    graded = []
    for number, task in enumerate(chosen, 1):
        (watcher or Watcher()).note(f"Task {number} of {len(chosen)}: {task.id}")
        with _lasting_folder() if keep_workdir else scratch_folder() as folder:
            world = task.world()
            place = _set_up(folder, task, world, store)
            ingested = Library(place).ingest([folder / "corpus"])
            thread = _attempt(place, task, world, agent, backend, choice)
            notes = {"notes_read": len(ingested.sources), "notes_failed": len(ingested.failed)}
            result = grade(task, thread, str(folder) if keep_workdir else None)
            graded.append(result.model_copy(update=notes))
    passed = sum(each.passed for each in graded)
    return Score(
        agent=agent,
        backend=backend,
        sandbox=sandbox,
        total=len(graded),
        passed=passed,
        failed=len(graded) - passed,
        wrong_supported=sum(each.actual == "supported" != each.expected for each in graded),
        verdict_accuracy=fmean(each.actual == each.expected for each in graded),
        mean_iterations=fmean(each.iterations for each in graded),
        tasks=graded,
    )


def grade(task: Task, thread: Thread, workdir: str | None = None) -> Graded:
    """An experiment that crashed is inconclusive too, but has not found that it is too close."""
    last, contract = thread.iterations[-1] if thread.iterations else None, thread.contract
    terms = {"metric", "comparator", "target", "effect"}
    matches = contract is not None and (
        contract.model_dump(include=terms) == task.contract.model_dump(include=terms)
    )
    is_right = (
        last is not None and last.verdict == task.expected and last.cause in (None, "too_close")
    )
    target = task.contract.target
    measured = last if contract and contract.metric == task.contract.metric else None
    estimate, interval = (measured.estimate, measured.interval) if measured else (None, None)
    return Graded(
        id=task.id,
        passed=is_right and matches and thread.status in ("supported", "refuted", "exhausted"),
        expected=task.expected,
        actual=last.verdict if last else None,
        cause=last.cause if last else None,
        goal=task.goal,
        contract=contract.in_words(thread.design) if contract else None,
        contract_matches=matches,
        iterations=len(thread.iterations),
        status=thread.status,
        error=thread.error.message if thread.error else None,
        workdir=workdir,
        metric_distance=None if estimate is None else abs(estimate - target),
        within_tolerance=interval[0] <= target <= interval[1] if interval else None,
    )


def score_lines(score: Score) -> Iterator[str]:
    for each in score.tasks:
        got = f"{each.actual or 'no verdict'}{f' ({each.cause})' if each.cause else ''}"
        drift = "" if each.contract_matches or not each.contract else f", judged by {each.contract}"
        mark = "pass" if each.passed else "FAIL"
        yield f"{mark}  {each.id:16} {each.expected:13} got {got}{drift}"
        yield from (f"      {line}" for line in (each.error, each.workdir) if line)
    who = {
        "reference": "The reference plans, which test the lab and no model,",
        "hurried": "The scripted hurried agent, which tests the controls,",
        "model": f"The model {score.backend}",
    }[score.agent]
    yield f"\n{who} passed {score.passed} of {score.total}. Sandbox: {score.sandbox}."
    yield f"Wrongly supported: {score.wrong_supported}."


def _chosen(names: Sequence[str]) -> list[Task]:
    known = {task.id: task for task in TASKS}
    for name in set(names) - known.keys():
        raise FindoutError(
            "no_such_task",
            f"There is no task {name!r}{did_you_mean(name, known)}.",
            "`findout bench list` shows them.",
        )
    return [known[name] for name in dict.fromkeys(names or known)]


def _require_a_fair_test(backend: str | None, sandbox: str) -> None:
    if backend in (None, HOST):
        raise FindoutError("no_backend", "No model is named to score.", "Give --backend.")
    if sandbox == "subprocess":
        raise FindoutError(
            "no_sandbox",
            "A model's code would run unapproved and with no isolation.",
            "Install bubblewrap or a container engine.",
        )
    if sandbox == "bubblewrap" and any(
        map(Path(__file__).is_relative_to, (sys.base_prefix, "/usr"))
    ):
        raise FindoutError(
            "answers_in_reach",
            "findout is installed in the system's Python, where a trial could read the answers.",
            "Install it in a virtual environment, or use --require-docker.",
        )


def _lasting_folder() -> nullcontext[Path]:
    return nullcontext(Path(tempfile.mkdtemp(prefix="findout-bench-")))


def _set_up(folder: Path, task: Task, world: World, home: Store) -> Store:
    """The notes and the data. The verdict that is expected is nowhere in it."""
    rows, table = list(world.rows), io.StringIO()
    random.Random(task.id).shuffle(rows)
    csv.writer(table, lineterminator="\n").writerows([world.header, *rows])
    notes = {"method.md": f"# Method\n\n{task.evidence}", "memo.md": f"# Memo\n\n{task.hearsay}"}
    files = {f"corpus/{name}": text for name, text in (notes | NOISE).items()}
    files |= {agents.DATA: table.getvalue(), ".planning/config.json": json_text(_config(home))}
    for name, text in files.items():
        write_atomic(folder / name, text)
    return Store.open(folder)


def _config(home: Store) -> dict[str, object]:
    """The user's models and sandbox, and else the defaults. Trials get the bare interpreter,
    since findout's own environment holds these tasks."""
    theirs = unchecked_config(home.config_path)
    kept = {
        k: v for k, v in theirs.items() if k.startswith(_KEPT_KEYS) or not k.startswith("research_")
    }
    python = str(Path(sys.executable).resolve())
    return kept | {"research_persist_knowledge": False, "research_python": python}


def _attempt(
    store: Store,
    task: Task,
    world: World,
    agent: Agent,
    backend: str | None,
    sandbox: SandboxChoice,
) -> Thread:
    if agent == "reference":
        for name, text in agents.reference_files(task, world).items():
            write_atomic(store.root / name, text)
        request = Request(plan=store.root / "reference/plan.toml", gates=False, sandbox=sandbox)
    else:
        data = store.root / agents.DATA
        request = Request(task.question, None, data, backend or HOST, _ITERATIONS, False, sandbox)
    brief = make_brief(store, request).model_copy(update={"seed": _THREAD_SEED})
    with threads.create_thread(store, brief) as history:
        _DRIVE(history)
        thread = view(history)
    while agent == "hurried" and isinstance(thread.pending, Ask):
        answer = agents.hurried_answer(task, world, thread.pending.role, len(thread.iterations))
        thread = operations.answer(store, thread.id, answer, _DRIVE)
    return thread
