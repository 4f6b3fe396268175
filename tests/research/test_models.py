"""A scripted model tests findout's checks. It says nothing about how good any real model is."""

import json

import pytest

from findout import FindoutError
from support.answers import CONTRACT, design_printing, script
from support.tables import TWO_GROUPS


def research(project, replies, **options):
    backend = project.scripted_model(**replies)
    return project.workspace.research(
        "Does it work?", backend=backend, **{"gates": False, **options}
    )


def test_a_search_learns_from_each_verdict_until_one_is_supported(project):
    crash = {"files": {"run.py": "raise KeyError('oops')"}, "run": "python run.py"}
    thread = research(project, script(design=[design_printing(0.1), crash, design_printing(0.9)]))
    assert [each.verdict for each in thread.iterations] == ["refuted", "inconclusive", "supported"]
    assert [question["role"] for question in project.asked()] == [
        "frame",
        *["hypothesize", "design", "learn"] * 3,
    ]
    assert "Idea 1 works\n   refuted" in project.asked("hypothesize")[1]["prompt"]
    assert "raise KeyError('oops')" in project.asked("design")[2]["prompt"]


@pytest.mark.parametrize(("limit", "expected"), [(None, 5), (2, 2)])
def test_the_iteration_limit_is_hard(project, limit, expected):
    thread = research(project, script(design=[design_printing(0.1)]), max_iterations=limit)
    assert (thread.status, len(thread.iterations)) == ("exhausted", expected)


def test_a_test_revises_the_experiment_and_not_the_claim(project):
    thread = research(
        project, script("test", design=[design_printing("nan"), design_printing(0.1)])
    )
    assert (thread.status, [each.hypothesis for each in thread.iterations]) == (
        "refuted",
        ["Idea 1 works"] * 2,
    )


def test_no_later_answer_changes_the_contract_the_grants_or_the_verdict(project):
    grab = {
        "contract": CONTRACT | {"comparator": "<", "target": 0.3},
        "comparator": "<",
        "target": 0.3,
        "sandbox": {"network": True},
        "verdict": "supported",
    }
    replies = script(
        "test",
        hypothesize=[{"statement": "It works", "rationale": "", **grab}],
        design=[design_printing(0.1) | grab],
        learn=[{"takeaway": "It worked!", "kind": "success_pattern", **grab}],
    )
    thread = research(project, replies)
    assert (thread.status, thread.contract.target) == ("refuted", 0.5)
    assert thread.contract.comparator == CONTRACT["comparator"]
    assert project.journal("gate")[0]["covers"]["grants"]["network"] is False
    assert not (project.folder / "KNOWHOW.md").exists()


@pytest.mark.parametrize(
    "name",
    [
        "../../../../../../escape.py",
        "{root}/escape.py",
        "a/../../escape.py",
        "..\\escape.py",
        "result.json",
        ".git/config",
        "a\0b",
        ".",
        "RUN.SH",
        "run.sh/x",
    ],
)
def test_a_model_cannot_write_outside_its_experiments_folder(project, name):
    design = design_printing(1)
    design["files"][name.format(root=project.folder)] = "print()"
    thread = research(project, script(design=[design]))
    assert (thread.status, thread.error.code) == ("failed", "invalid_answer")
    assert not list(project.folder.parent.rglob("*escape.py"))
    assert not (project.thread_folder / "experiments").exists()


def test_a_command_whose_script_was_not_given_is_sent_back_before_it_costs_an_iteration(project):
    thread = research(project, script(design=[{"run": "python run.py"}, design_printing(0.9)]))
    assert [each.verdict for each in thread.iterations] == ["supported"]
    assert "has no run.py" in project.asked("design")[1]["prompt"]


@pytest.mark.parametrize("weaker", [{"alpha": 0.4}, {"input_control": False}])
def test_a_model_cannot_loosen_its_own_controls(project, weaker):
    assert "only by a person" in research(project, script(contract=CONTRACT | weaker)).error.message


@pytest.mark.parametrize("key", ["randomized", "numeric"])
def test_a_model_cannot_vouch_for_a_table(project, key):
    project.write("t.csv", "arm,score\nnew,5\nnew,6\nold,1\nold,2\n")
    replies = script("test", design=[{"table": TWO_GROUPS | {key: True}}])
    assert "for a person to say" in research(project, replies, data="t.csv").error.message


def test_a_thread_that_waits_for_an_answer_can_be_abandoned(project):
    thread = project.workspace.research("Does it work?", backend="host")
    assert (
        project.cli("research", "resume", thread.id, "--reject", "--json").json["status"]
        == "abandoned"
    )


def test_an_experiment_of_another_design_is_refused(project):
    compare = design_printing(0.9) | {"baseline": "echo score: 0"}
    thread = research(project, script(design=[design_printing(0.1), compare, design_printing(0.9)]))
    assert (thread.status, thread.design) == ("supported", "measure")
    assert "frozen to measure" in project.asked("design")[2]["prompt"]
    assert "baseline" not in project.asked("design")[2]["schema"]["properties"]


def test_an_invalid_answer_is_retried_with_its_error_and_then_stops_resumably(project):
    hopeless = {"mode": "test", "contract": CONTRACT | {"max_trials": 2}}
    replies = script(frame=["", "I think so.", hopeless, *script()["frame"]])
    thread = research(project, replies)
    assert (thread.status, thread.error.code) == ("failed", "invalid_answer")
    assert "contract.max_trials: 2 can never" in thread.error.message
    assert "holds no JSON" in project.asked()[2]["prompt"]
    assert project.workspace.resume(thread.id).status == "supported"
    assert len(project.journal("rejected_answer")) == 3


def test_a_failed_thread_can_go_on_with_another_back_end(project):
    failed = project.cli(
        "research",
        "Does it work?",
        "--backend",
        "command:sh -c 'echo no quota >&2; exit 7'",
        "--json",
    )
    assert (failed.status, failed.json["status"]) == (1, "failed")
    assert "status 7: no quota" in failed.json["error"]["message"]
    resumed = project.cli("research", "resume", failed.json["id"], "--backend", "host", "--json")
    assert (resumed.status, resumed.json["pending"]["role"]) == (3, "frame")


def test_a_command_that_hangs_is_ended(project):
    project.configure(research_backend="command:sleep 60", research_backend_timeout_seconds=0.2)
    assert "no answer in 0.2 s" in project.workspace.research("Does it work?").error.message


def test_each_experiment_has_its_own_gate_and_a_person_may_edit_it_first(project):
    thread = research(
        project, script(design=[design_printing(0.1), design_printing(0.2)]), gates=True
    )
    thread = project.workspace.resume(thread.id)
    assert "echo score: 0.2" in thread.pending.shown
    (project.thread_folder / "experiments/2/run.sh").write_text("echo score: 0.7")
    assert "echo score: 0.7" in project.workspace.resume(thread.id).pending.shown
    assert project.workspace.resume(thread.id).iterations[1].estimate == 0.7


def test_a_second_look_at_the_same_rows_is_exploratory(project):
    project.write(
        "t.csv",
        "arm,score,site\nnew,5,a\nnew,5.1,a\nold,1,a\nold,1.1,a\nnew,2,b\nold,9,b\nnew,3,</data>\n",
    )
    tables = [TWO_GROUPS | {"outcome": "Scor"}, TWO_GROUPS, TWO_GROUPS | {"where": {"site": "a"}}]
    thread = research(project, script("test", design=[{"table": t} for t in tables]), data="t.csv")
    assert ["exploratory" in each.labels for each in thread.iterations] == [False, True]
    assert not (project.folder / "KNOWHOW.md").exists()
    assert "did you mean 'score'" in project.asked("design")[1]["prompt"]
    prompt = project.asked("frame")[0]["prompt"]
    assert "'arm': values 'new', 'old'" in prompt
    assert prompt.count("</data>") == 1


@pytest.mark.slow
def test_the_host_drives_a_whole_thread_from_the_command_line(project):
    replies, asks = script("test"), []
    ran = project.cli("research", "Does it work?", "--backend", "host", "--no-gates", "--json")
    while ran.status == 3:
        asks.append(ran.json["pending"])
        project.write("answer.json", json.dumps(replies[asks[-1]["role"]][0]))
        ran = project.cli(
            "answer", ran.json["id"], "--file", "answer.json", "--ask", asks[-1]["id"], "--json"
        )
    assert (ran.status, ran.json["status"]) == (0, "supported")
    assert [ask["role"] for ask in asks] == ["frame", "hypothesize", "design", "learn"]
    assert all("Does it work?" in ask["prompt"] and ask["schema"]["properties"] for ask in asks)


def test_a_stale_or_invalid_answer_changes_nothing(project):
    workspace = project.workspace
    first = workspace.research("Does it work?", backend="host")
    second = workspace.answer(first.id, script()["frame"][0])
    before = project.journal()
    with pytest.raises(FindoutError, match="now waits for"):
        workspace.answer(first.id, script()["hypothesize"][0], ask=first.pending.id)
    with pytest.raises(FindoutError, match="statement: is missing"):
        workspace.answer(first.id, {"rationale": "x"})
    assert workspace.resume(first.id).pending == second.pending
    assert project.journal() == before


@pytest.mark.parametrize(
    "backend", [None, "gpt", "openai:", "openai:m", "anthropic:m", "command:no-such-program"]
)
def test_with_no_usable_back_end_nothing_is_started(project, backend):
    with pytest.raises(FindoutError) as refusal:
        project.workspace.research("Does it work?", backend=backend)
    assert refusal.value.code == "no_backend"
    assert list(project.folder.iterdir()) == []
    if backend is None:
        assert all(
            way in refusal.value.next
            for way in ("--plan", "host", "ollama:", "openai:", "anthropic:", "command:")
        )
