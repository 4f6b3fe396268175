"""How much faster a thread is on two Dask workers than on one, with this machine beside both.

Whole threads are timed through the public API, so each figure holds connecting, sending the
files, starting the sandboxes and the journal. Trials sleep, so the cores are not the limit.
"""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

from findout import Workspace

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from support.cluster import start_cluster

TRIALS = 40
ROUNDS = 5
TARGET = 1.7
PLAN = f"""
question = "Do trials spread over workers?"
hypothesis = [{{ statement = "It runs", run = "sh -c 'sleep 0.1; echo x: {{seed}}'" }}]

[contract]
metric = "x"
comparator = ">"
target = 0
assume = "normal"  # which never stops early
max_trials = {TRIALS}
"""


def thread_seconds(executor: str) -> float:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        config = {
            "research_executor": executor,
            "research_sandbox": "bubblewrap",
            "research_persist_knowledge": False,
        }
        (folder / ".planning").mkdir()
        (folder / ".planning/config.json").write_text(json.dumps(config))
        (folder / "plan.toml").write_text(PLAN)
        started = time.perf_counter()
        thread = Workspace(folder).research(plan=folder / "plan.toml", gates=False)
        seconds = time.perf_counter() - started
    assert (thread.status, thread.iterations[0].trials) == ("supported", TRIALS)
    return seconds


def main() -> int:
    with (
        tempfile.TemporaryDirectory() as first,
        tempfile.TemporaryDirectory() as second,
        start_cluster(first, 1) as one,
        start_cluster(second, 2) as two,
    ):
        executors = {"this machine": "local", "one worker": one.address, "two workers": two.address}
        for executor in executors.values():  # each process imports findout once
            thread_seconds(executor)
        rounds = [[*map(thread_seconds, executors.values())] for _ in range(ROUNDS)]
    seconds = dict(zip(executors, map(statistics.median, zip(*rounds, strict=True)), strict=True))
    print(f"A thread of {TRIALS} trials of 100 ms: medians of {ROUNDS} alternating rounds.\n")
    print("| trials run on | seconds | speed, against one worker |\n|---|---|---|")
    for name, taken in seconds.items():
        print(f"| {name} | {taken:.2f} | {seconds['one worker'] / taken:.2f} |")
    met = seconds["one worker"] / seconds["two workers"] >= TARGET
    print(f"\nTarget {'met' if met else 'MISSED'}: two workers at least {TARGET} times as fast.")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
