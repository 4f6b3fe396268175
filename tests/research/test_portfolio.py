import re
from itertools import accumulate

import pytest

from findout import FindoutError
from findout.research.portfolio.operations import run_portfolio
from findout.store.workspace import Store

pytestmark = pytest.mark.slow

PORTFOLIO = ".planning/research/PORTFOLIO.md"


def waiting(project, question, command, **keys):
    return project.workspace.research(plan=project.plan(command, question=question, **keys)).id


def test_it_ranks_and_keeps_to_its_concurrency(project):
    for question, command in (
        ("A | a?", "false"),
        ("B?", "echo score: 0"),
        ("C?", "echo score: 1"),
    ):
        waiting(project, question, command)
    ran = project.cli("research", "portfolio", "--no-gates", "--concurrency", 2, "--json")
    assert (ran.status, ran.json["ran"], ran.json["supported"]) == (0, 3, 1)
    rows = re.findall(r"^\| \d \| \S+ \| (\w+) .* \| ran \| (.*\?)", project.read(PORTFOLIO), re.M)
    assert rows == [("supported", "C?"), ("refuted", "B?"), ("exhausted", "A \\| a?")]
    steps = [1 if line.startswith("Started") else -1 for line in ran.err.splitlines()]
    assert max(accumulate(steps)) == 2
    assert project.cli("research", "portfolio", "--json").json["skipped"] == 3


def test_it_never_approves_a_gate(project):
    thread_id = waiting(project, "A?", "echo score: 1")
    ran = project.cli("research", "portfolio", "--force")
    assert (ran.status, project.journal("gate"), project.journal("trial")) == (3, [], [])
    assert f"findout research resume {thread_id}" in ran.out


def test_one_failure_hides_no_other_thread(project):
    project.write("setup.sh", "exit 1")
    failed = project.run_plan("echo score: 1", setup="sh setup.sh")
    store = Store.open(project.folder)
    done = run_portfolio(store, [failed.id, failed.id[:6], "nothing"])
    assert [each.action for each in done.threads] == ["skipped-interrupted", "not-found"]
    project.write("setup.sh", "exit 0")
    project.configure(research_portfolio_concurrency=64)
    assert run_portfolio(store, force=True).threads[0].status == "supported"
    for wrong in ({"concurrency": 0}, {"topic": "nothing"}):
        with pytest.raises(FindoutError, match=next(iter(wrong.keys())) + "|seeded"):
            run_portfolio(store, **wrong)


def test_timed_trials_never_overlap(project):
    log = project.write("log/runs.txt", "")
    project.write("run.sh", f"echo in >> '{log}'; sleep 0.15; echo out >> '{log}'")
    keys = {
        "contract": {"metric": "wall_seconds", "comparator": "<", "target": 30},
        "sandbox": {"write": ["log"]},
    }
    for question in ("A?", "B?"):
        waiting(project, question, "sh run.sh", **keys)
    assert run_portfolio(Store.open(project.folder), gates_off=True).supported == 2
    lines = log.read_text().split()
    assert len(lines) >= 20
    assert lines == ["in", "out"] * (len(lines) // 2)


def test_a_checkpoint_does_not_block_it_and_approves_no_code(project):
    plan = project.plan("echo score: 1")
    asked = project.cli("research", "--plan", plan, "--interactive=design", "--json").json
    assert asked["pending"]["kind"] == "checkpoint"
    assert run_portfolio(Store.open(project.folder)).paused == 1
    assert project.workspace.status(asked["id"]).pending.kind == "gate"
    assert [each["by"] for each in project.journal("checkpoint")] == ["default"]
    assert not project.journal("trial")
