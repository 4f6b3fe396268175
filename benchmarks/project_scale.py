"""`findout progress` and `findout drift` on a project of 100 phases, beside one of two."""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from findout.project.files import reports
from findout.project.files.done import Checked, phase_digest, record
from findout.project.files.layout import Layout, plan_id
from findout.project.files.plan import plan_text, read_plan
from findout.project.files.roadmap import Phase
from findout.project.files.roadmap_writing import roadmap_text
from findout.project.files.tasks import Task
from findout.store.files import write_atomic
from findout.store.journal import Journal
from findout.store.workspace import Store

FINDOUT = Path(sys.executable).with_name("findout")
PLANS = 3
ROUNDS = 15
TARGET = 2
PROSE = "Read each record of the feed, validate its fields and store it in the ledger. "


def plan_of(phase: Phase, number: int) -> str:
    module = f"src/feed_{phase.number}_{number}.py"
    commands: list[object] = [f"python -m pytest -q tests/test_feed_{phase.number}.py"]
    if number == 1:
        commands.append({"run": f"python soak.py --feed {phase.number}", "tier": "deferred"})
    fields = {
        "phase": phase.number,
        "plan": number,
        "type": "execute",
        "wave": number,
        "depends_on": [plan_id(phase.number, number - 1)] * (number > 1),
        "files_modified": [module],
        "hypothesis": f"Feed {phase.number} can be imported in one pass",
        "predicted_outcome": "Every sample record is in the ledger",
        "verification_commands": commands,
        "must_haves": {
            "truths": ["No record is lost", "A bad record is reported"],
            "artifacts": [{"path": module, "provides": "the importer", "min_lines": 20}],
        },
    }
    tasks = [Task(f"Step {n}", (module,), PROSE * 6, "`pytest -q`", "It passes.") for n in range(3)]
    return plan_text(fields, f"Import feed {phase.number}. {PROSE}", tasks)


def executed(layout: Layout, phase: Phase) -> None:
    """Its summaries, its verification, and a journal with prompts and the checks' output."""
    folder, commit = layout.folders[phase.number], "c" * 40
    run = layout.runs / f"execute-phase-{phase.number}-{int(phase.number):010x}"
    journal, reflections = Journal.create(run / "journal.jsonl", {"step": "execute-phase"}), []
    for name, path in folder.plans.items():
        plan = read_plan(path, name)
        for step in range(8):
            journal.note("check", {"plan": name, "step": step, "output": PROSE * 25})
        record(journal, Checked("plan", layout.milestone, name, plan.digest, commit, ok=True))
        summary = reports.summary_text(plan, [PROSE] * 4, plan.files_modified, "2026-01-01")
        write_atomic(folder.summary_path(name), summary)
        said = (plan.hypothesis, plan.predicted_outcome, "All were", "confirmed")
        reflections.append(reports.Reflection(*said, ("pytest: exit 0",), name))
    sections = {"Checks": PROSE * 20, "Reflection": reports.reflection_text(reflections)}
    reports.write_report(folder.document("VERIFICATION"), {"status": "passed"}, "Passed", sections)
    digest = phase_digest(folder)
    record(journal, Checked("phase", layout.milestone, phase.number, digest, commit, ok=True))
    journal.note("end", {"status": "done"})


def project(root: Path, count: int) -> Store:
    """All of its phases are planned, and all but the last are done."""
    store = Store.open(root)
    phases = [
        Phase(
            str(n),
            f"Feed {n}",
            f"Import every record of feed {n} into the ledger",
            depends_on=(str(n - 1),) * (n > 1),
            type="implement",
            success_criteria=("No record is lost", "A bad record is reported"),
        )
        for n in range(1, count + 1)
    ]
    write_atomic(store.planning / "PROJECT.md", f"# Feeds\n\n## What This Is\n\n{PROSE}\n")
    write_atomic(store.planning / "ROADMAP.md", roadmap_text("Feeds", "v1.0", phases))
    layout = Layout.of(store)
    for phase in phases:
        for n in range(1, PLANS + 1):
            path = layout.folder(phase.number, phase.name).plan_path(plan_id(phase.number, n))
            write_atomic(path, plan_of(phase, n))
    layout = Layout.of(store)
    for phase in phases[:-1]:
        executed(layout, phase)
    return store


def milliseconds(store: Store, command: str, *, cold: bool) -> float:
    if cold:
        shutil.rmtree(store.cache, ignore_errors=True)
    started = time.perf_counter()
    subprocess.run([FINDOUT, "-C", store.root, command], capture_output=True, check=True)
    return (time.perf_counter() - started) * 1000


def main() -> int:
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        small, large = (project(Path(folder, str(count)), count) for count in (2, 100))
        seen = json.loads(
            subprocess.check_output([FINDOUT, "-C", large.root, "progress", "--json"])
        )
        assert (seen["current_phase"], len(seen["deferred"])) == ("100", 100), seen["why"]
        for command, cold in (("progress", False), ("drift", False), ("progress", True)):
            rounds = [
                [milliseconds(store, command, cold=cold) for store in (small, large)]
                for _ in range(ROUNDS)
            ]
            two, hundred = map(statistics.median, zip(*rounds, strict=True))
            missed |= not cold and hundred > TARGET * two
            print(
                f"{command}{', with its cache deleted' * cold}: {two:.0f} ms on 2 phases, "
                f"{hundred:.0f} ms on 100, {hundred / two:.2f} times."
            )
    print(f"Target {'MISSED' if missed else 'met'}: at most {TARGET} times.")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
