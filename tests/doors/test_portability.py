"""The parts that need no POSIX, run without it. This is no run on Windows."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from support import needs

WITHOUT_POSIX = Path(needs.__file__).with_name("without_posix")
IMPORT_ALL = """
import importlib, pkgutil, findout
for module in pkgutil.walk_packages(findout.__path__, "findout."):
    try:
        module.name.endswith("__main__") or importlib.import_module(module.name)
    except ImportError:
        print(module.name)
"""
# In one process, since starting is most of a command's time.
RUN_ALL = """
import contextlib, io, json, shlex, sys
from findout.cli.main import main
ran = {}
for command in sys.argv[1:]:
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(out):
        try:
            main(shlex.split(command))
        except SystemExit as ending:
            ran[command] = ending.code or 0, out.getvalue()
print(json.dumps(ran))
"""
PORTABLE = {
    "ingest docs": "gauge",
    "retrieve sea": "3.2 mm",
    "survey 'How fast is the sea level rising?' --sources docs": "REPORT.md",
    "decision init --question 'Which wall?'": "initialized",
    "finding create Rise 'It rises.' --source docs/gauge.md --quote 'risen by 3.2 mm'": "verified",
    "candidate create Stone": "stone",
    "criteria set Height=5": "Height",
    "criteria lock": "",
    "research --plan plan.toml --no-gates": "supported",
    "audit": "",
    "report --html page.html": "page.html",
    "doctor": "use WSL",
}
REFUSED = ("demo", "survey 'Why?' --sources docs --backend command:cat")


def python(program, *arguments):
    done = subprocess.run(
        [sys.executable, "-c", program, *arguments],
        env=os.environ | {"PYTHONPATH": str(WITHOUT_POSIX)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.slow
def test_every_module_imports_but_the_program_that_runs_trials():
    assert python(IMPORT_ALL).split() == ["findout.lab.supervisor"]


@pytest.mark.slow
def test_the_portable_commands_work_and_the_others_refuse(project):
    project.write("docs/gauge.md", "# The gauge\n\nThe sea level has risen by 3.2 mm a year.\n")
    project.write("sea.csv", "now,then\n" + "".join(f"{9 + n % 3},{n % 2}\n" for n in range(20)))
    table = {"table": {"outcome": "now", "minus": "then"}}
    project.plan(table, data="sea.csv")
    ran = json.loads(python(RUN_ALL, *PORTABLE, *REFUSED))
    for command, said in PORTABLE.items():
        assert (ran[command][0], said in ran[command][1]) == (0, True), ran[command][1]
    for command in REFUSED:
        assert (ran[command][0], "use WSL" in ran[command][1]) == (1, True), ran[command][1]
