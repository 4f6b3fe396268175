"""Everyday commands on the worked example's workspace, beside the least that any could cost."""

import os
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
COMMANDS = (
    "research status",
    "research report is-anything",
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


def milliseconds(argv: list[str], folder: Path) -> float:
    started = time.perf_counter()
    subprocess.run(argv, cwd=folder, capture_output=True, check=True)
    return (time.perf_counter() - started) * 1000


def main() -> None:
    findout = str(Path(sys.executable).with_name("findout"))
    timed = {"Python, typer and pydantic alone": [sys.executable, "-c", FLOOR]}
    timed |= {command: [findout, *command.split()] for command in COMMANDS}
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "example")).mkdir()
        os.environ["FINDOUT_HOME"] = str(Path(scratch, "home"))
        run_tutorial(DOCS / "tutorials" / "example.md", folder, until="sed ")
        rounds = [[milliseconds(argv, folder) for argv in timed.values()] for _ in range(ROUNDS)]
    print("| Command | ms |\n|---|---|")
    for name, each in zip(timed, zip(*rounds, strict=True), strict=True):
        print(f"| {name} | {statistics.median(each):,.0f} |")


if __name__ == "__main__":
    main()
