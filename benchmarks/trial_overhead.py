"""What a trial costs beyond running its command bare.

Whole threads are timed through the public API and divided by their trials, so the figure holds
everything: starting the sandbox, resetting the folder, parsing, and the journal's fsync.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from findout import Workspace

TRIALS = 40
ROUNDS = 7
TARGET_MS = 25
PLAN = f"""
question = "What does a trial cost?"
hypothesis = [{{ statement = "It runs", run = "python run.py" }}]

[contract]
metric = "x"
comparator = ">"
target = 0
assume = "normal"  # which never stops early
max_trials = {TRIALS}
"""


def bare_ms(folder: Path) -> float:
    started = time.perf_counter()
    for _ in range(TRIALS):
        subprocess.run([sys.executable, "run.py"], cwd=folder, capture_output=True, check=True)
    return (time.perf_counter() - started) * 1000 / TRIALS


def thread_ms(folder: Path) -> float:
    started = time.perf_counter()
    thread = Workspace(folder).research(plan=folder / "plan.toml", gates=False)
    assert (thread.status, thread.iterations[0].trials) == ("supported", TRIALS)
    return (time.perf_counter() - started) * 1000 / TRIALS


def main() -> int:
    print(f"Milliseconds a trial: medians of {ROUNDS} alternating rounds of {TRIALS} trials.\n")
    print("| sandbox | files beside the plan | bare | in a thread | extra |\n|---|---|---|---|---|")
    worst = 0.0
    for sandbox, files in (("bubblewrap", 1), ("bubblewrap", 500), ("subprocess", 1)):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / ".planning").mkdir()
            (folder / ".planning/config.json").write_text(json.dumps({"research_sandbox": sandbox}))
            (folder / "plan.toml").write_text(PLAN)
            for script in ("run", *(f"module_{n}" for n in range(1, files))):
                (folder / f"{script}.py").write_text("print('x: 1')\n")
            rounds = [(bare_ms(folder), thread_ms(folder)) for _ in range(ROUNDS)]
        bare, in_thread = map(statistics.median, zip(*rounds, strict=True))
        print(f"| {sandbox} | {files} | {bare:.1f} | {in_thread:.1f} | {in_thread - bare:.1f} |")
        worst = max(worst, in_thread - bare)
    print(f"\nTarget {'met' if worst <= TARGET_MS else 'MISSED'}: at most {TARGET_MS} ms extra.")
    return int(worst > TARGET_MS)


if __name__ == "__main__":
    sys.exit(main())
