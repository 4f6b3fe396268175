"""Time and memory at a usual size and at ten times it. Neither should grow faster than the work.

Time is the CPU's, with that of any workers. Memory is the peak of what Python allocates in this
process, from a second run. Name some cases to run only those.
"""

import json
import os
import random
import shutil
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

from findout import Contract, Workspace
from findout.decision import operations as decisions
from findout.decision.desk import Desk
from findout.decision.project import initialise
from findout.lab.table.analysis import judge_table
from findout.lab.table.sample import read_sample
from findout.lab.table.spec import TableSpec
from findout.library.operations import Library
from findout.memory import dead_ends
from findout.memory import operations as memory
from findout.research import operations as threads
from findout.store.files import write_atomic
from findout.store.workspace import Store
from findout.survey.check.operations import check_report

TIMES = 10
# Sorting, caches and noise are allowed for. Growth by the square would give 100.
MOST_GROWTH = 15

Work = Callable[[], object]


def sentences(count: int, seed: int = 0) -> list[str]:
    draw = random.Random(seed)
    words = ["".join(draw.choices("bdgklmnprst", k=3)) + "ation" for _ in range(300)]
    return [
        f"The {' '.join(draw.choices(words, k=10))} rose by {number}.5 mm."
        for number in range(count)
    ]


def prose(count: int, seed: int = 0) -> str:
    ends = ("\n\n" if at % 5 == 4 else " " for at in range(count))
    return "".join(each + end for each, end in zip(sentences(count, seed), ends, strict=True))


def long_text(folder: Path, size: int) -> Work:
    write_atomic(folder / "long.md", prose(size))
    return lambda: Workspace(folder).ingest(folder / "long.md").sources[0]


def many_files(folder: Path, size: int) -> Work:
    (folder / "docs").mkdir()
    for number in range(size):
        (folder / f"docs/{number}.md").write_text(prose(20, number), "utf-8")
    return lambda: Workspace(folder).ingest(folder / "docs").sources[size - 1]


def table(folder: Path, size: int) -> Work:
    draw = random.Random(0)
    rows = (f"{draw.choice(('new', 'old'))},{draw.gauss(10, 2):.4f}\n" for _ in range(size))
    write_atomic(folder / "data.csv", "arm,score\n" + "".join(rows))
    spec = TableSpec(outcome="score", group="arm", treatment="new", control="old")
    contract = Contract(metric="effect", comparator=">", target=0)
    return lambda: judge_table(read_sample(folder / "data.csv", spec), spec, contract, 1)


def planned(folder: Path, hypotheses: int) -> Path:
    settings = {"research_sandbox": "subprocess", "research_gates": {"experiment_execution": False}}
    write_atomic(folder / ".planning/config.json", json.dumps(settings))
    ideas = (
        f'[[hypothesis]]\nstatement = "{each}"\nrun = "echo score: {at % 2}"\n'
        for at, each in enumerate(sentences(hypotheses))
    )
    contract = '{ metric = "score", comparator = ">", target = 0.5, deterministic = true }'
    plan = f'question = "Which?"\nmode = "all"\ncontract = {contract}\n{"".join(ideas)}'
    write_atomic(folder / "plan.toml", plan)
    return folder / "plan.toml"


def run(folder: Path, size: int) -> Work:
    plan = planned(folder, size)
    return lambda: Workspace(folder).research(plan=plan).iterations[size - 1]


def paused(folder: Path, size: int) -> str:
    thread = Workspace(folder).research(plan=planned(folder, size))
    assert (thread.status, len(thread.iterations)) == ("paused", size), thread
    return thread.id


def status(folder: Path, size: int) -> Work:
    name = paused(folder, size)
    return lambda: Workspace(folder).status(name)


def resume(folder: Path, size: int) -> Work:
    name = paused(folder, size)
    return lambda: Workspace(folder).resume(name)


def many_threads(folder: Path, size: int) -> Work:
    first = folder / ".planning/research/threads" / paused(folder, 5)
    for number in range(1, size):
        shutil.copytree(first, first.with_name(f"{first.name}-{number}"))
    return lambda: threads.list_threads(Store.open(folder)).threads[size - 1]


def findings(folder: Path, size: int) -> Work:
    initialise(folder, "strict", question="Which?")
    for number, claim in enumerate(sentences(size), 1):
        page = f"---\nid: '{number:04}'\ntitle: Finding {number}\n---\n\n## Claim\n\n{claim}\n"
        (folder / f".research/findings/{number:04}-finding.md").write_text(page, "utf-8")
    return lambda: decisions.status(Desk(Store.open(folder)))


def report(folder: Path, size: int) -> Work:
    """A tenth of its figures are wrong, and each source is cited twenty times."""
    said, listed = [], []
    for number in range(1, size // 20 + 1):
        (folder / f"{number}.md").write_text(prose(40, number), "utf-8")
        listed.append(f"{number}. [Source {number}]({number}.md)\n")
        for at, each in enumerate(sentences(20, number)):
            quote = each[:-1].replace(".5", ".7" if at % 10 == 0 else ".5")
            said.append(f'They say "{quote}" [{number}].\n\n')
    write_atomic(folder / "report.md", "".join([*said, "## References\n\n", *listed]))
    return lambda: check_report(Library(Store.open(folder)), folder / "report.md")


def many_dead_ends(folder: Path, size: int) -> Work:
    store, (*tried, new) = Store.open(folder), sentences(size + 1)
    entries = [dead_ends.DeadEnd(approach=each, sources=(each,), evidence=()) for each in tried]
    dead_ends.add_dead_ends(store, entries, "2026-01-01")
    return lambda: (memory.check(store, new), memory.add(store, approach=new, phase="1"))


CASES = {
    "text": (long_text, 2000, "ingest one text, by its sentences"),
    "files": (many_files, 50, "ingest a folder, by its files"),
    "table": (table, 10_000, "judge a table, by its rows"),
    "run": (run, 20, "run a plan, by its hypotheses"),
    "status": (status, 20, "a thread's status, by its iterations"),
    "resume": (resume, 20, "resume a thread, by its iterations"),
    "threads": (many_threads, 20, "`research status`, by threads"),
    "findings": (findings, 200, "`decision status` with no cache, by findings"),
    "report": (report, 100, "`check`, by citations"),
    "dead-ends": (many_dead_ends, 100, "check and add a dead end, by entries"),
}


def cpu_seconds() -> float:
    spent = os.times()
    return time.process_time() + spent.children_user + spent.children_system


def measure(prepare: Callable[[Path, int], Work], size: int) -> tuple[float, float]:
    """Seconds and megabytes."""
    with tempfile.TemporaryDirectory() as top:
        folder, fresh = Path(top, "work"), Path(top, "fresh")
        folder.mkdir()
        work = prepare(folder, size)
        shutil.copytree(folder, fresh)
        started = cpu_seconds()
        work()
        seconds = cpu_seconds() - started
        shutil.rmtree(folder)
        fresh.rename(folder)
        tracemalloc.start()
        work()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return seconds, peak / 1e6


def main() -> None:
    print(f"| Work | Usual size | Time | At {TIMES} times | Memory | At {TIMES} times |")
    print("|---|---|---|---|---|---|")
    missed = []
    for name in sys.argv[1:] or CASES:
        prepare, usual, about = CASES[name]
        measure(prepare, min(usual, 20))  # for the imports
        (took, used), (then_took, then_used) = (measure(prepare, usual * n) for n in (1, TIMES))
        growth = then_took / took, then_used / used
        print(
            f"| {about} | {usual:,} | {took * 1000:,.0f} ms | x{growth[0]:.1f} "
            f"| {used:.1f} MB | x{growth[1]:.1f} |",
            flush=True,
        )
        missed += [name] * (max(growth) > MOST_GROWTH)
    if missed:
        sys.exit(f"Over x{MOST_GROWTH}: {', '.join(missed)}")


if __name__ == "__main__":
    main()
