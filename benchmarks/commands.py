"""Everyday commands on the worked example's workspace, beside the least that any could cost."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support.tutorials import DOCS, run_tutorial

ROUNDS = 7
FLOOR = "import typer, pydantic\nclass Record(pydantic.BaseModel): name: str"
REPORT = "research report is-anything"
DRAWING = f"{REPORT}, drawing its figures"
COMMANDS = (
    "research status",
    REPORT,
    "retrieve compressor",
    "ingest notes",
    "finding list",
    "decision status",
    "dead-end list",
    "doctor",
    "audit",
    "why decision",
    "report --html page.html",
    "export trials",
)


def milliseconds(name: str, argv: list[str], folder: Path) -> float:
    if name == DRAWING:
        for figures in folder.glob(".planning/research/threads/*/figures"):
            shutil.rmtree(figures)
    started = time.perf_counter()
    subprocess.run(argv, cwd=folder, capture_output=True, check=True)
    return (time.perf_counter() - started) * 1000


def main() -> None:
    findout = str(Path(sys.executable).with_name("findout"))
    timed = {"Python, typer and pydantic alone": [sys.executable, "-c", FLOOR]}
    timed |= {command: [findout, *command.split()] for command in COMMANDS}
    timed[DRAWING] = timed[REPORT]
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "example")).mkdir()
        os.environ["FINDOUT_HOME"] = str(Path(scratch, "home"))
        run_tutorial(DOCS / "tutorials" / "example.md", folder, until="sed ")
        rounds = [[milliseconds(*each, folder) for each in timed.items()] for _ in range(ROUNDS)]
    print("| Command | ms |\n|---|---|")
    for name, each in zip(timed, zip(*rounds, strict=True), strict=True):
        print(f"| {name} | {statistics.median(each):,.0f} |")


if __name__ == "__main__":
    main()
