"""A project as format 1 stored it, with one phase done and one waiting. Never regenerate it."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from support.workflow import Repo

STORED = Path(__file__).with_name("project-1")


@pytest.fixture
def repo(project):
    repo = Repo(project.folder)
    repo.git("init", "--quiet", "--initial-branch=main")
    history = (STORED / "history.txt").read_bytes()
    subprocess.run(["git", "fast-import", "--quiet"], input=history, check=True)
    repo.git("reset", "--hard", "--quiet")
    shutil.copytree(STORED / "planning", repo.folder / ".planning", dirs_exist_ok=True)
    return repo


def test_a_checked_phase_is_still_done_and_passes_the_audit(repo):
    assert repo.cli("progress", "--json").json["phases"][0]["state"] == "done"
    assert repo.workspace.audit().problems == []


def test_a_paused_run_goes_on(repo):
    plan = {
        "title": "Sort the words",
        "objective": "Add a function that sorts words.",
        "hypothesis": "sorted() is enough",
        "predicted_outcome": "The words come out in order",
        "files_modified": ["words.py"],
        "tasks": [{"name": "Sort", "action": "Add in_order, and its test."}],
        "verification_commands": [{"run": "python test_sort.py"}],
    }
    (run,) = (repo.folder / ".planning/runs").glob("plan-phase-*")
    ran = repo.cli("answer", run.name, "--file", "-", "--json", stdin=json.dumps({"plans": [plan]}))
    assert ran.json.get("status") == "done", ran.out
