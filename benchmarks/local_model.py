"""Run threads on a real local model, and say whether each came out right.

    ollama serve &
    python benchmarks/local_model.py ollama:MODEL

Not part of the tests: it takes minutes, and what it measures is the model as much as findout.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

from findout import Workspace
from public_data import DATA

# The question, its data, and the status that a correct analysis ends in.
TASKS = [
    ("Are Gentoo penguins heavier than Adelie penguins?", "penguins.csv", "supported"),
    ("Does drug 2 give more extra sleep than drug 1?", "sleep.csv", "supported"),
    (
        "Is looking up an item in a Python set at least twice as fast as in a list?",
        None,
        "supported",
    ),
]


def main(backend: str) -> None:
    workspace = Workspace(tempfile.mkdtemp(prefix="findout-local-model-"))
    for question, data, expected in TASKS:
        started = time.monotonic()
        thread = workspace.research(
            question,
            data=data and DATA / "experiments" / data,
            backend=backend,
            max_iterations=2,
            gates=False,
        )
        journal = Path(thread.folder, "journal.jsonl").read_text("utf-8").splitlines()
        kinds = [json.loads(line)["kind"] for line in journal]
        print(f"\n{question}")
        print(
            f"  {thread.status} (a correct analysis: {expected}), "
            f"{time.monotonic() - started:.0f} s"
        )
        print(
            f"  {kinds.count('answer')} answers accepted, {kinds.count('rejected_answer')} rejected"
        )
        if thread.contract:
            print(
                f"  {thread.mode}, {thread.design}: "
                f"{thread.contract.model_dump(exclude_defaults=True)}"
            )
        for iteration in thread.iterations:
            print(f"  h{iteration.number} {iteration.verdict}: {iteration.hypothesis}")
            print(f"     {iteration.details.get('claim', '')} {iteration.reason}")
        if thread.error:
            print(f"  {thread.error.code}: {thread.error.message}")
        sys.stdout.flush()
    print(f"\nThe journals are in {workspace.path}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
