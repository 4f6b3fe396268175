"""autopilot on real repositories, with a scripted agent."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from findout.project.course import Course
from findout.research.attendant import Attendant
from findout.store.errors import FindoutError
from support import workflow
from support.project import Project
from support.workflow import MENDED, PHASES, RUN_TESTS, edit, repository

pytestmark = pytest.mark.slow

PLAIN = {"workflow": {"research": False}, "research_gates": {"plan_clarification": False}}


def planned(name):
    plan = {
        "title": f"Add {name}",
        "objective": f"Add the file {name}.",
        "hypothesis": f"Readers want {name}",
        "predicted_outcome": f"{name} exists",
        "files_modified": [name],
        "tasks": [{"name": f"Write {name}", "action": "Write it."}],
        "verification_commands": [f"test -f {name}"],
    }
    return {"plans": [plan]}


SCRIPT = {
    "execute:plan 01-01": [edit({"words.py": MENDED})],
    "plan_phase": [planned("manual")],
    "execute:the file manual": [edit({"manual": "Read me.\n"})],
    "code_review": [{"findings": []}],
}


def two_phases(project, **config):
    """The first has a plan, and the second none."""
    repo = repository(project)
    repo.roadmap("Count", "Explain")
    repo.phase_plan("01-01", RUN_TESTS)
    repo.configure(**PLAIN | config)
    repo.commit("Plan")
    return repo


def steps(run):
    assert run.error is None, run.error
    return [
        [each["step"] + "!" * (not each["ok"]) for each in phase["steps"]]
        for phase in run.outcome["phases"]
    ]


def test_it_takes_each_phase_to_its_boundary_within_a_budget_and_behind_the_gate(project):
    repo = two_phases(project)
    gate = repo.run("autopilot", repo.agent(SCRIPT), gates=True, budget="3calls", milestone=True)
    assert (RUN_TESTS in gate.pending.shown, repo.asked()) == (True, [])
    assert repo.approve(gate).error.code == "budget_spent"
    second = repo.run("autopilot", gates=True, budget="20calls", milestone=True)
    assert ("test -f manual" in second.pending.shown, repo.on_main("manual")) == (True, None)
    run = repo.approve(second)
    judged = ["execute-phase", "review", "eval", "verify-phase"]
    assert steps(run) == [judged, ["plan-phase", *judged]]
    assert [each["step"] for each in run.outcome["product"]] == ["integrate", "verify-product"]
    assert (run.id, run.status, len(repo.asked("execute"))) == (gate.id, "done", 2)
    assert (repo.on_main("words.py"), repo.on_main("manual")) == (MENDED, "Read me.\n")
    assert repo.on_main(".planning/ROADMAP.md").count("- [x] **Phase") == 2
    assert repo.on_main(".planning/GENOME.md").count("## Snapshot 2") == 2
    assert "confirmed" in repo.on_main(f"{PHASES}/01-phase/01-VERIFICATION.md")
    assert Course.of(repo.store).phases == []


def test_a_miss_is_planned_again_and_a_second_one_stops_it_clearly(project):
    repo = two_phases(project, execution_retries=0)
    script = {"execute": [edit({"manual.txt": "Done.\n"})], "plan_phase": [planned("manual")]}
    run = repo.run("autopilot", repo.agent(script))
    missed = ["execute-phase!", "verify-phase!"]
    assert steps(run) == [[*missed, "iterate", *missed]]
    assert run.lines[-1] == "Stopped at phase 1, which did not pass. Not started: phase 2."
    assert (run.status, repo.on_main("manual.txt")) == ("failed", None)
    again = SCRIPT | {"plan_phase": [planned("guide")], "execute": [edit({"guide": ""})]}
    run = repo.run("autopilot", repo.agent(again), last="1", skip_review=True)
    assert steps(run) == [["iterate", "execute-phase", "eval", "verify-phase"]]
    assert repo.on_main(f"{PHASES}/01-phase/01-01-PLAN.md") is None
    assert repo.git("status", "--short", "--untracked-files=no") == ""


def test_a_plan_that_met_a_conflict_is_done_again_on_top(project):
    repo = two_phases(project)
    repo.phase_plan("01-02", "grep -q Counts words.py")
    turns = [edit({"words.py": "# Counts.\n"}), edit({"words.py": f"{MENDED}# Counts.\n"})]
    run = repo.run("autopilot", repo.agent(SCRIPT | {"execute:plan 01-02": turns}), last="1")
    assert steps(run)[0][:3] == ["execute-phase!", "execute-phase", "review"]
    assert (run.status, repo.on_main("words.py")) == ("done", f"{MENDED}# Counts.\n")


def test_it_refines_before_the_review_and_keeps_only_what_passes(project):
    repo = two_phases(project, refinement_loop=True)
    tidy = MENDED + "# Tidy.\n"
    script = {
        "critique": [{"change": "Tidy it"}, {"change": "Shorten it"}, {"change": ""}],
        "refine": [edit({"words.py": tidy}), edit({"words.py": workflow.PROGRAM})],
    }
    run = repo.run("autopilot", repo.agent(SCRIPT | script))
    judged = ["execute-phase", "refine", "review", "eval", "verify-phase"]
    assert steps(run) == [judged, ["plan-phase", *judged]]
    assert (run.status, repo.on_main("words.py")) == ("done", tidy)
    assert "reverted" in repo.on_main(f"{PHASES}/01-phase/01-REFINEMENT.md")
    assert repo.git("status", "--short", "--untracked-files=no") == ""
    assert (Course.of(repo.store).phases, repo.cli("audit").status) == ([], 0)


def test_without_parallelization_each_plan_starts_from_the_last_ones_work(project):
    repo = two_phases(project, parallelization=False)
    repo.phase_plan("01-02", "grep -q Counts words.py")
    add = "with open(folder / 'words.py', 'a') as file: file.write('# Counts.\\n')"
    agent = repo.agent(SCRIPT | {"execute:plan 01-02": [edit(python=add)]})
    run = repo.run("autopilot", agent, last="1")
    assert steps(run) == [["execute-phase", "review", "eval", "verify-phase"]]
    assert repo.on_main("words.py") == f"{MENDED}# Counts.\n"


def test_a_shallow_clone_goes_on_from_a_phase_whose_commits_it_lacks(project, tmp_path):
    origin = two_phases(project)
    assert origin.run("autopilot", origin.agent(SCRIPT), last="1").status == "done"
    origin.commit("Keep the journals")
    origin.git("clone", "--quiet", "--depth=1", origin.folder.as_uri(), tmp_path / "shallow")
    repo = workflow.Repo(tmp_path / "shallow")
    repo.configure(**PLAIN)
    run = repo.run("autopilot", repo.agent(SCRIPT), milestone=True)
    assert steps(run) == [
        ["execute-phase", "eval", "verify-phase"],
        ["plan-phase", "execute-phase", "review", "eval", "verify-phase"],
    ]
    assert len(repo.asked("execute")) == 1
    assert (run.status, repo.on_main("manual")) == ("done", "Read me.\n")
    assert repo.git("rev-parse", "--is-shallow-repository") == "true"
    assert repo.cli("-C", str(repo.folder), "audit").status == 0


def test_a_late_failure_undoes_nothing_that_another_run_finished(project):
    repo = two_phases(project, execution_retries=0)
    repo.phase_plan(
        "01-02", "test -f manual", depends_on=["01-01"], objective="Add the file manual."
    )
    repo.commit("Plan more")
    wrong = edit({"words.py": "def count(text):\n    return 0\n"})
    agent = repo.agent(SCRIPT | {"execute:plan 01-01": [wrong]})

    class Overtaken(Attendant):
        def note(self, text):
            if text == "01-01: Do the work of 01-01":
                repo.write("words.py", MENDED)
                repo.git("commit", "--quiet", "-m", "By hand", "words.py")
                verified = repo.run("verify-phase", phase="1")
                assert verified.outcome["verdicts"]["01-01"] == "confirmed"

    run = repo.run("autopilot", agent, attendant=Overtaken(), last="1", skip_review=True)
    assert steps(run) == [["execute-phase", "eval", "verify-phase"]]
    assert [each for each in repo.entries(run, "ledger") if not each["ok"]] == []
    assert (len(repo.asked("execute")), repo.on_main("words.py")) == (2, MENDED)
    assert [leg.number for leg in Course.of(repo.store).phases] == ["2"]


def test_the_host_can_do_it_all(project):
    repo = two_phases(project)
    run = repo.run("autopilot", "host")
    while waiting := run.pending:
        keys = (key for key in SCRIPT if key.partition(":")[0] == waiting.role)
        (answer,) = next(SCRIPT[key] for key in keys if key.partition(":")[2] in waiting.prompt)
        for name, text in answer.get("files", {}).items():
            Path(waiting.folder, name).write_text(text)
        run = repo.answer(run, {} if waiting.kind == "task" else answer)
        assert run.refused is None
    assert (run.status, repo.on_main("words.py")) == ("done", MENDED)
    assert repo.on_main("manual") == "Read me.\n"


def test_a_dry_run_shows_the_course_and_a_bad_range_is_refused(project):
    repo = two_phases(project)
    shown = repo.cli("autopilot", "--dry-run", "--from", "01", "--skip-review").out.splitlines()
    assert shown[:2] == [
        "Phase 1 (Count), planned: execute-phase, eval, verify-phase",
        "Phase 2 (Explain), unplanned: plan-phase, execute-phase, eval, verify-phase",
    ]
    assert [leg.steps for leg in Course.of(repo.store, skip_execute=True).phases] == [
        ["plan-phase"]
    ]
    for choices, code in (
        ({"first": "2"}, "not_ready"),
        ({"first": "2", "last": "1"}, "usage"),
        ({"last": "7"}, "no_such_phase"),
        ({"skip_plan": True}, "no_plans"),
    ):
        with pytest.raises(FindoutError) as caught:
            repo.run("autopilot", "host", **choices)
        assert caught.value.code == code
    assert not (repo.folder / ".planning/runs").exists()


def final_tree(repo):
    """Reports name commits, runs and times, which no two runs share."""
    varying = r"[0-9a-f]{7,40}|\d{4}-\d\d-\d\d(T[\d:.]+Z)?|\d+min|\d+(\.\d+)? ?m?s\b"
    names = repo.git("ls-tree", "-r", "--name-only", "main").splitlines()
    return {name: re.sub(varying, "*", repo.on_main(name).replace("'", "")) for name in names}


def test_killed_at_every_step_and_inside_git_it_reaches_the_same_tree(project, tmp_path):
    script = {
        "execute:was refused": [edit({"notes": "Right.\n"})],
        "execute:plan 01-02": [edit({"notes": "Wrong.\n", "draft": ""})],
    } | SCRIPT
    repos, log = [], tmp_path / "kills"
    crashing = [sys.executable, Path(workflow.__file__).with_name("crashing.py"), log]
    for name, program in (("calm", [sys.executable, "-m", "findout"]), ("killed", crashing)):
        (tmp_path / name).mkdir()
        repos.append(repo := two_phases(Project(tmp_path / name)))
        repo.phase_plan("01-02", "grep -q Right notes")
        repo.write("mine", "Staged.\n")
        repo.git("add", "mine")
        done = subprocess.run(
            [*program, "autopilot", "--no-gates", "--backend", repo.agent(script)],
            cwd=repo.folder,
            env=os.environ | {"TMPDIR": str(tmp_path)},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr[-2000:]
    calm, killed = repos
    assert final_tree(killed) == final_tree(calm)
    assert (killed.on_main("notes"), killed.on_main("manual")) == ("Right.\n", "Read me.\n")
    for words in (
        ("log", "--format=%s"),
        ("status", "--short"),
        ("for-each-ref", "--format=%(refname)"),
    ):
        assert killed.git(*words) == calm.git(*words)
    assert not [*killed.folder.glob(".git/**/*.lock"), *killed.folder.glob(".git/worktrees/*")]
    (journal,) = killed.folder.glob(".planning/runs/*/journal.jsonl")
    entries = map(json.loads, journal.read_text().splitlines())
    steps_taken = sum(bool(entry["key"]) and entry["kind"] != "told" for entry in entries)
    kills = [json.loads(line) for line in log.read_text().splitlines()]
    assert {at for at, where, *_ in kills if where == "before"} == {*range(steps_taken)}
    assert {where for _, where, *_ in kills} == {
        *("before", "after", "half-made worktree", "stale index.lock", "branch moved"),
        *("stale lock on a reference", "half-updated checkout"),
    }
