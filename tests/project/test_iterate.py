"""What follows a miss, and planning through the MCP server. The back ends are scripts."""

import json

import pytest
from mcp import StdioServerParameters
from mcp.types import ElicitResult

from findout.library.operations import Library
from findout.project.monitoring.progress import progress
from findout.project.planning import roadmap
from findout.project.planning.init import Brief, initialise
from findout.project.planning.product import stored_targets
from findout.store.errors import FindoutError
from findout.store.files import write_atomic
from support.deciding import calling
from support.plans import draft, only_the_planner
from support.project import FINDOUT
from support.workflow import MENDED, PROGRAM, edit, repository

pytestmark = pytest.mark.slow

PHASE = ".planning/milestones/v0.1/phases/01-spacing"
FIRST = draft(hypothesis="Stripping the text counts words between any spaces")
STRIPPED = PROGRAM.replace("text.split", "text.strip().split")
SCORED = {"run": "python score.py", "metric": "score", "comparator": ">", "target": 5}
SCORED |= {"deterministic": True}


@pytest.fixture
def repo(project):
    score = "from words import count\nprint('score:', 7 - count('a   b') * 1.5)\n"
    repo = repository(project, **{"score.py": score})
    initialise(repo.store, Brief("Count words", requirements=["Any spacing"]))
    roadmap.add(repo.store, "Spacing", "Count words between any spaces", covers=["REQ-01"])
    only_the_planner(repo, execution_retries=0)
    return repo


def missed(repo, plan=FIRST, program=STRIPPED):
    agent = repo.agent(
        {"plan_phase": [{"plans": [plan]}], "execute": [edit({"words.py": program})]}
    )
    assert repo.run("plan-phase", agent, phase="1").status == "done"
    with pytest.raises(FindoutError, match="has not missed"):
        repo.run("iterate", agent, phase="1")
    assert repo.run("execute-phase", agent, phase="1").outcome["plans"][0]["status"] == "failed"


def test_another_approach_replaces_the_plan_and_no_falsified_one_returns(repo):
    missed(repo)
    second = draft(hypothesis="Lower case makes the count right")
    script = {"plan_phase": [{"plans": [FIRST]}, {"plans": [second]}]}
    agent = repo.agent(script | {"execute": [edit({"words.py": STRIPPED})]})
    run = repo.run("iterate", agent, phase="1")
    assert (run.outcome["written"], run.outcome["set_aside"]) == (["01-02"], ["01-01"])
    assert "4 != 2" in repo.asked()[0]["prompt"]
    assert "has just been falsified" in repo.asked()[1]["prompt"]
    assert "Stripping" in repo.read(f"{PHASE}/set-aside/01-01-PLAN.md")
    assert "01-02, in place of 01-01" in repo.read(".planning/STATE.md")
    assert repo.run("execute-phase", agent, phase="1").status == "failed"

    note = "A split with no argument will count words between any spaces."
    write_atomic(path := repo.folder.parent / "notes.md", note)
    Library(repo.store).ingest([path])
    found = {"findings": [{"text": note, "passage": "p1", "quote": note}]}
    script = {"research_phase": [found], "plan_phase": [{"plans": [FIRST]}, {"plans": [draft()]}]}
    agent = repo.agent(script | {"execute": [edit({"words.py": MENDED})]})
    assert repo.run("iterate", agent, phase="1", survey=True).outcome["written"] == ["01-03"]
    assert note in repo.asked("plan_phase")[0]["prompt"]
    assert repo.run("execute-phase", agent, phase="1").status == "done"
    assert repo.on_main("words.py") == MENDED


def test_accepting_is_a_persons_and_is_shown_as_such(repo, monkeypatch):
    missed(repo)
    assert repo.cli("iterate", "1", "--accept").status == 2
    with monkeypatch.context() as inside:
        inside.setenv("FINDOUT_IN_AGENT", "1")
        with pytest.raises(FindoutError, match="inside an agent"):
            repo.run("accept-miss", phase="1", reason="It is hard")
    said = repo.cli("iterate", "1", "--accept", "--reason", "Rare in our texts", "--json").json
    assert said["how"] == "unattended"
    assert [each.state for each in progress(repo.store).phases] == ["accepted"]
    assert "not merged: 01-01 | Rare in our texts" in repo.read(".planning/STATE.md")
    assert "Done" not in repo.read(".planning/REQUIREMENTS.md")
    assert repo.on_main("words.py") == PROGRAM
    with pytest.raises(FindoutError, match="has accepted"):
        repo.run("iterate", "host", phase="1")


def test_a_lowered_target_says_so_wherever_it_is_shown(repo):
    missed(repo, draft(contract=SCORED), MENDED)
    for name, target in (("01-01", 6.0), ("01-01", 5.0), ("01-09", 3.0)):
        with pytest.raises(FindoutError, match=r"does not lower|measured target"):
            repo.run("lower-target", phase="1", name=name, target=target, reason="Why")
    assert repo.cli("iterate", "1", "--lower", "01-01=3", "--reason", "Enough").status == 0
    assert "(a person lowered the target from 5 to 3)" in repo.read(f"{PHASE}/01-01-PLAN.md")
    agent = repo.agent({"execute": [edit({"words.py": MENDED})]})
    assert repo.run("execute-phase", agent, phase="1").status == "done"

    targets = json.dumps([SCORED | {"name": "Score"}])
    repo.write(".planning/PRODUCT-QUALITY.md", f"---\ntargets: {targets}\n---\nMine.\n")
    repo.run("lower-target", phase="1", name="Score", target=2.5, reason="Enough")
    (target,) = stored_targets(repo.store)
    assert target["name"] == "Score (a person lowered the target from 5 to 2.5)"
    assert float(target["target"]) == 2.5


def test_an_agent_plans_through_the_server_and_the_person_is_asked(project):
    repo = repository(project)
    repo.configure(workflow={"research": False})

    async def person(context, request):
        return ElicitResult(action="accept", content={"q1": "No"})

    arguments = ["-C", str(repo.folder), "mcp", "--toolsets", "project,threads"]
    server = StdioServerParameters(command=FINDOUT, args=arguments)
    with calling(server, elicitation_callback=person) as send:

        def call(tool, **given):
            return send(tool, given).structured_content

        def answer(run, given):
            ids = {"id": run["id"], "ask": run["pending"]["id"]}
            return call("thread_answer", **ids, answer=given, wait_seconds=120)

        assert call("init", goal="Count words")["standing_checks"]
        assert call("roadmap_add", name="Spacing")["added"] == ["1"]
        assert call("roadmap")["uncovered"] == []
        assert call("workflow_context", workflow="plan-phase", argument="1")["has_plans"] is False
        run = call("plan_phase", phase=1, wait_seconds=120)
        question = {"ask": "Is a hyphen a break?", "options": [{"label": "No"}, {"label": "Yes"}]}
        run = answer(answer(run, {"questions": [question]}), {"plans": [draft()]})
        assert run["written"] == ["01-01"]
        assert [(c["by"], c["how"]) for c in run["clarifications"]] == [("human", "elicitation")]
        assert call("iterate", phase="1", accept=True)["error"]["code"] == "no_miss"
