"""The one kind of run: asking, editing, gates, questions, budgets and going on."""

from pathlib import Path

import pytest

from findout.agents.asking import InvalidAnswer
from findout.project.runs import operations
from findout.project.runs.steps import Outcome, step
from findout.project.runs.view import list_lines
from findout.research.attendant import Attendant
from findout.research.gates import gate_over
from findout.store.errors import FindoutError
from findout.store.records import Record
from findout.store.repository import Repository
from support.workflow import edit, repository


class Number(Record):
    value: int


class Said(Outcome):
    said: list[str]

    def lines(self):
        return self.said


def even(answer):
    if answer.value % 2:
        raise InvalidAnswer("it must be even.")


@step("pick", needs="answers")
def pick(run, times=1):
    def one(number):
        return str(run.within(number).ask("pick", 1, Number, lambda: "Pick.", even).value)

    return Said(said=run.together(one, range(times)))


@step("guarded", needs="nothing")
def guarded(run):
    run.require(gate_over("execute", {"commands": ["ls"]}, ["Command: ls"]))
    chosen = run.choose("colour", "About paint.", {"Which colour?": ["Red", "Blue"]})
    return Said(said=[choice.label or choice.text for choice in chosen.choices])


@step("touch", needs="edits")
def touch(run):
    return Said(said=run.edit("touch", 1, Repository(run.store.root), "main", str).changed)


@pytest.fixture
def repo(project):
    return repository(project)


def refusal(do, *arguments):
    with pytest.raises(FindoutError) as caught:
        do(*arguments)
    return caught.value.code


def test_a_models_answer_is_repaired_and_the_outcome_joins_the_json(repo):
    run = repo.run("pick", repo.agent({"pick": [{"value": 1}, {"value": 2}]}))
    assert (run.status, run.to_json()["said"]) == ("done", ["2"])
    assert "it must be even" in repo.asked()[1]["prompt"]
    assert repo.cli("run", "status", run.id).out.startswith("2\nUsed: 2 calls")
    assert [each["id"] for each in repo.cli("run", "--json").json["runs"]] == [run.id]


def test_the_host_answers_several_asks_in_any_order_under_the_same_check(repo):
    run = repo.run("pick", "host", times=2)
    (queued,) = run.queue
    assert refusal(repo.answer, run, {"value": 2}, "ask-0") == "stale_ask"
    refused = repo.answer(run, {"value": 3}, queued.id)
    assert refused.pending.id == queued.id
    assert "must be even" in refused.refused.message
    rest = repo.answer(run, {"value": 4}, queued.id)
    assert (rest.pending.id, rest.queue, rest.refused) == (run.pending.id, [], None)
    assert sorted(repo.answer(rest, {"value": 6}).lines) == ["4", "6"]


def test_only_resuming_approves_a_gate(repo):
    run = repo.run("guarded", gates=True)
    assert refusal(repo.answer, run, {"approve": True}) == "gate_waiting"
    again = repo.run("guarded", gates=True)
    assert (again.id, again.pending) == (run.id, run.pending)
    asked = repo.approve(run)
    assert refusal(repo.answer, asked, {"q1": "Green"}) == "invalid_answer"
    assert repo.answer(asked, {"q1": "blue"}).lines == ["Blue"]
    unattended = repo.run("guarded")
    assert (unattended.lines, unattended.id != run.id) == (["Red"], True)


def test_rejecting_a_gate_abandons_the_run(repo):
    class Refuser(Attendant):
        def decide(self, gate):
            return False

    assert repo.run("guarded", gates=True, attendant=Refuser()).status == "abandoned"
    run = repo.run("guarded", gates=True)
    assert repo.cli("run", "resume", run.id, "--reject", "--json").json["status"] == "abandoned"


def test_a_spent_budget_stops_the_run_and_a_larger_one_repeats_nothing(repo):
    agent = repo.agent({"pick": [{"value": 2}]})
    stopped = repo.run("pick", agent, budget="2calls", times=3)
    assert (stopped.status, stopped.error.code) == ("failed", "budget_spent")
    assert "[The budget of 2 calls is spent" in list_lines(operations.list_runs(repo.store))[0]
    done = repo.run("pick", budget="3calls", times=3)
    assert (done.id, done.status, len(repo.asked())) == (stopped.id, "done", 3)


def test_an_edit_is_measured_without_litter_and_its_worktree_is_removed(repo):
    agent = repo.agent({"touch": [edit({"new.py": "", "__pycache__/new.pyc": ""})]})
    assert repo.run("touch", agent).lines == ["new.py"]
    assert len(repo.git("worktree", "list").splitlines()) == 1


def test_a_hosts_edit_survives_being_shown_again_and_a_lost_worktree_is_made_afresh(repo):
    run = repo.run("touch", "host")
    folder = Path(run.pending.folder)
    (folder / ".git").unlink()
    assert refusal(repo.answer, run, {}) == "worktree_gone"
    repo.approve(run)
    (folder / "new.py").write_text("")
    assert repo.answer(repo.run("touch"), {"summary": "Added it."}).lines == ["new.py"]


def test_a_tool_call_cannot_choose_a_program_and_a_refusal_leaves_no_run(repo):
    options = operations.Options("command:sh", by_agent=True)
    assert refusal(operations.start, repo.store, "pick", {}, options, print) == "person_only"
    assert refusal(repo.run, "touch", "ollama:small")
    assert not operations.list_runs(repo.store).runs
