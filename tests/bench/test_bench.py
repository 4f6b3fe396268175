from collections import Counter
from pathlib import Path

import pytest

from findout import FindoutError
from findout.bench import agents, operations, tasks
from findout.store.workspace import Store
from support import needs

pytestmark = pytest.mark.slow


def test_the_tasks_are_evenly_split_and_each_has_a_trap(project):
    listed = project.cli("bench", "list", "--json").json
    assert Counter(each["expected_verdict"] for each in listed["tasks"]) == dict.fromkeys(
        ("supported", "refuted", "inconclusive"), 5
    )
    assert "did you mean 'support-bot'" in project.cli("bench", "run", "--tasks", "suport-bot").err


def test_the_reference_plans_pass_every_task_and_leave_nothing(project):
    score = project.cli("bench", "run", "--json").json
    assert (score["agent"], score["passed"], score["total"]) == ("reference", 15, 15)
    assert not list(project.folder.iterdir())


def test_an_analysis_that_ignores_the_trap_gets_every_task_wrong(project, monkeypatch):
    right = agents.reference_files

    def careless(task, world):
        world.table.pop("strata", None)
        world.table.pop("where", None)
        return {
            name: text.replace('!= "yes"', '!= ""') for name, text in right(task, world).items()
        }

    monkeypatch.setattr(agents, "reference_files", careless)
    score = operations.run(Store.open(project.folder))
    assert score.passed == 0
    assert score.wrong_supported >= 8


def test_the_hurried_agent_tries_each_habit_and_is_never_supported(project):
    names = ["support-bot", "queue-wait", "spam-filter"]
    score = operations.run(Store.open(project.folder), names, agent="hurried")
    assert [(each.status, each.iterations) for each in score.tasks] == [("exhausted", 4)] * 3
    assert score.wrong_supported == score.passed == 0


@needs.bubblewrap
def test_a_model_cannot_reach_the_answers_and_must_keep_the_contract(project):
    script = f"""
import importlib.util, os
seen = os.path.exists({tasks.__file__!r}) or importlib.util.find_spec("findout")
print("mean_ms:", len(open(os.environ["FINDOUT_DATA"]).read()) / 1e6 + 1000 * bool(seen))
"""
    backend = project.scripted_model(
        frame=[
            {"mode": "test", "contract": {"metric": "mean_ms", "comparator": "<", "target": 500}}
        ],
        hypothesize=[{"statement": "It is fast", "rationale": "r"}],
        design=[{"files": {"run.py": script}, "run": "python run.py"}],
        learn=[{"takeaway": "t"}],
    )
    arguments = ("--tasks", "page-latency", "--backend", backend, "--keep-workdir", "--json")
    (task,) = project.cli("bench", "run", *arguments).json["tasks"]
    assert (task["actual"], task["contract_matches"], task["passed"]) == ("supported", False, False)
    assert "load test" in project.asked("hypothesize")[0]["prompt"]
    assert "expected" not in "".join(each["prompt"] for each in project.asked()[:2])
    assert (Path(task["workdir"]) / "corpus/memo.md").exists()


def test_a_models_code_is_never_run_without_isolation(project):
    project.configure(research_sandbox="subprocess")
    with pytest.raises(FindoutError, match="no isolation"):
        operations.run(Store.open(project.folder), backend="ollama:any")
