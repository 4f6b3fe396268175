"""One small survey by a real local model, of a loopback web made from the public data.

    ollama serve &
    python benchmarks/survey_local_model.py ollama:MODEL

Not part of the tests: it takes minutes, and what it measures is the model as much as findout.
"""

import os
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from findout.cli.terminal import Terminal
from findout.store.files import json_text, write_atomic
from findout.store.workspace import Store
from findout.survey.run import operations
from findout.survey.run.view import survey_lines
from public_data import DATA

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support.loopback_web import build_web
from support.services import serve_services

QUESTION = "What is an RNA pseudoknot, and what does it do?"


def main(backend: str) -> None:
    store = Store.open(tempfile.mkdtemp(prefix="findout-local-survey-"))
    config = {"research_backend_timeout_seconds": 3600}  # a model on a CPU is slow
    write_atomic(store.planning / "config.json", json_text(config))
    with serve_services() as services, Terminal() as watcher:
        os.environ.update(services.environment("tavily"))
        os.environ.pop("TAVILY_API_KEY", None)
        build_web(services, DATA)
        started = time.monotonic()
        request = operations.Request(QUESTION, effort="simple", backend=backend, budget="20m")
        survey = operations.start(store, request, operations.watched_by(watcher))
    print(*survey_lines(survey), sep="\n")
    print(f"{time.monotonic() - started:.0f} s, {survey.usage.in_words()}.")
    print(f"{len(survey.findings)} claims kept. Dropped:")
    for reason, times in Counter(each.reason for each in survey.dropped).most_common():
        print(f"  {times} because {reason}")
    if survey.report:
        print(f"\n{Path(survey.report).read_text('utf-8')}")
    print(f"The workspace is {store.root}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
